//! Reading a `.vox` file's models and placing them by its scene graph.

use dot_vox::{DEFAULT_PALETTE, Dict, DotVoxData, Frame, SceneNode};
use hexshard_world::{Block, BlockKind};

use super::BLOCK_PROPERTY;
use crate::error::BuildError;
use crate::palette::Palette;

/// Ends a graph that has a cycle, or that shares its groups to list a model billions of times.
const MAX_VISITS: usize = 1 << 20;
const MAX_SECTIONS: usize = 1 << 18;
/// Of all but the voxels. The library takes over ten times as much memory for a list of empty frames.
const MAX_SCENE_BYTES: usize = 8 << 20;

/// A turn or mirror that keeps the axes, and then a shift.
#[derive(Clone, Copy)]
struct Placement {
    /// For each axis of the result: the axis that it comes from, and its sign.
    rows: [(usize, i64); 3],
    shift: [i64; 3],
}

impl Placement {
    const NONE: Self = Self { rows: [(0, 1), (1, 1), (2, 1)], shift: [0; 3] };

    fn of(frame: &Frame) -> Result<Self, BuildError> {
        let shift = frame.position().map_or([0; 3], |at| [at.x, at.y, at.z].map(i64::from));
        let Some(text) = frame.attributes.get("_r") else { return Ok(Self { shift, ..Self::NONE }) };
        // The library's own reading of a rotation panics on a bad one.
        let axes = |bits: usize| [bits & 3, bits >> 2 & 3];
        let bits = text
            .parse()
            .ok()
            .filter(|&bits| matches!(axes(bits), [first @ 0..3, second @ 0..3] if first != second));
        let bits = bits.ok_or(BuildError::Damaged("a node has an impossible rotation"))?;
        let [first, second] = axes(bits);
        let row = |axis, index: usize| (axis, if bits >> (4 + index) & 1 == 0 { 1 } else { -1 });
        Ok(Self { rows: [row(first, 0), row(second, 1), row(3 - first - second, 2)], shift })
    }

    fn turn(&self, point: [i64; 3]) -> [i64; 3] {
        self.rows.map(|(axis, sign)| sign * point[axis])
    }

    fn around(&self, inner: &Self) -> Self {
        let shift = self.turn(inner.shift);
        Self {
            rows: self.rows.map(|(axis, sign)| (inner.rows[axis].0, sign * inner.rows[axis].1)),
            shift: std::array::from_fn(|axis| shift[axis] + self.shift[axis]),
        }
    }
}

pub(crate) struct Scene {
    data: DotVoxData,
    /// Each visible use of a model.
    instances: Vec<(usize, Placement)>,
}

impl Scene {
    pub(crate) fn read(file: &[u8]) -> Result<Self, BuildError> {
        let (models, nodes) = count_sections(file)?;
        let data = dot_vox::load_bytes(file).or(Err(BuildError::Damaged("its sections cannot be read")))?;
        // The library skips what it cannot read, which would import part of a build.
        if (data.models.len(), data.scenes.len()) != (models, nodes) {
            return Err(BuildError::Damaged("a model or a node of its scene cannot be read"));
        }
        // Without a scene, several models are the frames of an animation.
        let instances = if nodes == 0 {
            Vec::from_iter((models > 0).then_some((0, Placement::NONE)))
        } else {
            instances(&data)?
        };
        Ok(Self { data, instances })
    }

    /// `0xRRGGBB` for each place in the file's palette.
    pub(crate) fn colours(&self) -> [u32; 256] {
        std::array::from_fn(|index| {
            let colour = self.data.palette.get(index).or(DEFAULT_PALETTE.get(index));
            colour.map_or(0, |colour| u32::from_be_bytes([0, colour.r, colour.g, colour.b]))
        })
    }

    /// For each place in the file's palette, the game's block that it names, or else the block of its colour.
    pub(crate) fn blocks(&self, game: &impl Palette) -> [Block; 256] {
        let mut blocks = self.colours().map(block_of);
        for material in &self.data.materials {
            let named = material.properties.get(BLOCK_PROPERTY).and_then(|name| game.block_named(name));
            let place = material.id.checked_sub(1).and_then(|index| blocks.get_mut(index as usize));
            if let (Some(place), Some(named)) = (place, named) {
                *place = named;
            }
        }
        blocks
    }

    /// Visits each voxel with what `palette` has for its colour.
    pub(crate) fn each_voxel<T: Copy>(
        &self,
        palette: &[T; 256],
        mut visit: impl FnMut([i64; 3], T) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        for (model, placement) in &self.instances {
            let model = &self.data.models[*model];
            let pivot = [model.size.x, model.size.y, model.size.z].map(|side| i64::from(side / 2));
            for voxel in &model.voxels {
                // A model turns about its middle. In half cells, a voxel's centre is a whole number.
                let cell = [voxel.x, voxel.y, voxel.z].map(i64::from);
                let centre = placement.turn(std::array::from_fn(|axis| (cell[axis] - pivot[axis]) * 2 + 1));
                let [x, y, z] = std::array::from_fn(|axis| (centre[axis] >> 1) + placement.shift[axis]);
                visit([x, z, -y], palette[usize::from(voxel.i)])?;
            }
        }
        Ok(())
    }
}

/// A kind's exact colour gives that kind back, so that an export imports as it was.
pub(super) fn block_of(rgb: u32) -> Block {
    BlockKind::ALL.iter().find(|kind| kind.colour == rgb).map_or(Block::of_colour(rgb), |kind| kind.block)
}

/// Counts the models and the nodes. It also refuses sections within sections, into which the library
/// would recurse until the stack ran out.
fn count_sections(file: &[u8]) -> Result<(usize, usize), BuildError> {
    let (name, _, mut rest) = next_section(&mut file.get(8..).ok_or(BuildError::Truncated)?)?;
    if name != b"MAIN" {
        return Err(BuildError::Damaged("it has no MAIN section"));
    }
    let (mut models, mut nodes, mut scene_bytes) = (0, 0, 0);
    for _ in 0..MAX_SECTIONS {
        if rest.is_empty() {
            return Ok((models, nodes));
        }
        match next_section(&mut rest)? {
            (_, _, [_, ..]) => return Err(BuildError::Damaged("a section has sections within it")),
            (b"XYZI", ..) => models += 1,
            (name, bytes, _) => {
                nodes += usize::from(matches!(name, b"nTRN" | b"nGRP" | b"nSHP"));
                scene_bytes += bytes;
            }
        }
        if scene_bytes > MAX_SCENE_BYTES {
            return Err(BuildError::Damaged("it has over 8 MiB beside its voxels"));
        }
    }
    Err(BuildError::Damaged("it has far too many sections"))
}

/// Takes a section, and returns its name, the length of its content, and its children.
fn next_section<'a>(input: &mut &'a [u8]) -> Result<(&'a [u8], usize, &'a [u8]), BuildError> {
    let mut take = |count: usize| input.split_off(..count).ok_or(BuildError::Truncated);
    let length = |bytes: &[u8]| bytes.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    let (name, content, children) = (take(4)?, length(take(4)?), length(take(4)?));
    take(content)?;
    Ok((name, content, take(children)?))
}

fn instances(data: &DotVoxData) -> Result<Vec<(usize, Placement)>, BuildError> {
    let is_hidden = |attributes: &Dict| attributes.get("_hidden").is_some_and(|flag| flag == "1");
    let missing = BuildError::Damaged("its scene names a node or a model that is not there");
    let (mut found, mut stack, mut visits) = (Vec::new(), vec![(0, Placement::NONE)], 0);
    while let Some((node, outer)) = stack.pop() {
        visits += 1;
        if visits + stack.len() > MAX_VISITS {
            return Err(BuildError::Damaged("its scene has a cycle or far too many nodes"));
        }
        match data.scenes.get(node as usize).ok_or(missing.clone())? {
            SceneNode::Transform { attributes, layer_id, .. }
                if is_hidden(attributes)
                    || data.layers.get(*layer_id as usize).is_some_and(|layer| layer.hidden()) => {}
            SceneNode::Transform { frames, child, .. } => {
                let inner = frames.first().map_or(Ok(Placement::NONE), Placement::of)?;
                stack.push((*child, outer.around(&inner)));
            }
            SceneNode::Group { children, .. } => {
                stack.extend(children.iter().rev().map(|&child| (child, outer)))
            }
            SceneNode::Shape { models, .. } => {
                let model = models
                    .first()
                    .map(|shape| shape.model_id as usize)
                    .filter(|&model| model < data.models.len());
                found.push((model.ok_or(missing.clone())?, outer));
            }
        }
    }
    Ok(found)
}
