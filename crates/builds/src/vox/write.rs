//! Writing chunks as a `.vox` file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use dot_vox::{
    Color, DEFAULT_INDEX_MAP, Dict, DotVoxData, Frame, Material, Model, SceneNode, ShapeModel, Size, Voxel,
};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos};

use super::BLOCK_PROPERTY;
use super::read::block_of;
use crate::palette::{BuiltIn, Palette};

/// The format's limits.
const MODEL_SIDE: i32 = 256;
const PALETTE_COLOURS: usize = 255;
/// For a block whose colour nobody knows.
const GREY: u32 = 0x808080;

/// Writes every block of the chunks. Past 255 different ones, the rarest plain colours take their nearest.
pub fn write_vox(chunks: &BTreeMap<ChunkPos, Chunk>) -> Vec<u8> {
    write_vox_in(chunks, &BuiltIn)
}

/// As [`write_vox`], for a game that has blocks of its own.
pub fn write_vox_in(chunks: &BTreeMap<ChunkPos, Chunk>, game: &impl Palette) -> Vec<u8> {
    let cells = || {
        let edits = chunks.iter().flat_map(|(&at, chunk)| chunk.cells_other_than(Block::UNEDITED, at));
        edits.filter(|&(_, block)| block != Block::AIR)
    };
    let Colours { palette, materials, indices } = choose_colours(cells().map(|(_, block)| block), game);
    let mut tiles = BTreeMap::<[i32; 3], Vec<Voxel>>::new();
    for (BlockPos { x, y, z }, block) in cells() {
        let (place, i) = ([x, -1 - z, y], indices[&block]);
        let [x, y, z] = place.map(|n| n.rem_euclid(MODEL_SIDE) as u8);
        tiles.entry(place.map(|n| n.div_euclid(MODEL_SIDE))).or_default().push(Voxel { x, y, z, i });
    }

    let transform = |child, attributes| SceneNode::Transform {
        attributes: Dict::new(),
        frames: vec![Frame::new(attributes)],
        child,
        layer_id: u32::MAX,
    };
    let children = (0..tiles.len() as u32).map(|tile| 2 + tile * 2).collect();
    let mut scenes = vec![transform(1, Dict::new()), SceneNode::Group { attributes: Dict::new(), children }];
    let mut models = Vec::new();
    for (tile, voxels) in tiles {
        let (model, [x, y, z]) = trimmed(tile, voxels);
        scenes.push(transform(scenes.len() as u32 + 1, Dict::from([("_t".into(), format!("{x} {y} {z}"))])));
        let shape = ShapeModel { model_id: models.len() as u32, attributes: Dict::new() };
        scenes.push(SceneNode::Shape { attributes: Dict::new(), models: vec![shape] });
        models.push(model);
    }

    let (index_map, layers) = (DEFAULT_INDEX_MAP.to_vec(), Vec::new());
    let mut file = Vec::new();
    let data = DotVoxData { version: 150, index_map, models, palette, materials, scenes, layers };
    data.write_vox(&mut file).expect("a Vec always has room");
    file
}

/// A model no larger than its voxels, and where its middle lies.
fn trimmed(tile: [i32; 3], mut voxels: Vec<Voxel>) -> (Model, [i32; 3]) {
    let (mut low, mut high) = ([u8::MAX; 3], [0; 3]);
    for Voxel { x, y, z, .. } in &voxels {
        for (axis, &n) in [x, y, z].into_iter().enumerate() {
            (low[axis], high[axis]) = (low[axis].min(n), high[axis].max(n));
        }
    }
    for voxel in &mut voxels {
        (voxel.x, voxel.y, voxel.z) = (voxel.x - low[0], voxel.y - low[1], voxel.z - low[2]);
    }
    let sides: [u32; 3] = std::array::from_fn(|axis| u32::from(high[axis] - low[axis]) + 1);
    let middle =
        std::array::from_fn(|axis| tile[axis] * MODEL_SIDE + i32::from(low[axis]) + sides[axis] as i32 / 2);
    (Model { size: Size { x: sides[0], y: sides[1], z: sides[2] }, voxels }, middle)
}

struct Colours {
    palette: Vec<Color>,
    materials: Vec<Material>,
    /// Each block's place in the palette.
    indices: BTreeMap<Block, u8>,
}

fn choose_colours(blocks: impl Iterator<Item = Block>, game: &impl Palette) -> Colours {
    let mut counts = BTreeMap::<Block, u64>::new();
    blocks.for_each(|block| *counts.entry(block).or_default() += 1);
    let colour = |block: Block| game.colour(block).or(block.colour()).unwrap_or(GREY);
    let mut used: Vec<_> = counts.keys().map(|&block| (block, colour(block))).collect();
    let is_plain_colour = |block: Block| block.kind().is_none() && block.colour().is_some();
    used.sort_by_key(|&(block, _)| (is_plain_colour(block), Reverse(counts[&block])));
    let (kept, merged) = used.split_at(used.len().min(PALETTE_COLOURS));

    let nearest = |rgb: u32| {
        let distance = |other: u32| {
            let channels = other.to_be_bytes().into_iter().zip(rgb.to_be_bytes());
            channels.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
        };
        (0..kept.len()).min_by_key(|&index| distance(kept[index].1)).unwrap_or(0) as u8
    };
    let own = kept.iter().zip(0..=u8::MAX).map(|(&(block, _), index)| (block, index));
    let indices = own.chain(merged.iter().map(|&(block, rgb)| (block, nearest(rgb)))).collect();

    let (mut palette, mut materials) = (Vec::new(), Vec::new());
    for (&(block, rgb), id) in kept.iter().zip(1..) {
        let [_, r, g, b] = rgb.to_be_bytes();
        palette.push(Color { r, g, b, a: 255 });
        if block_of(rgb) != block
            && let Some(name) = game.name(block)
        {
            materials.push(Material { id, properties: Dict::from([(BLOCK_PROPERTY.into(), name.into())]) });
        }
    }
    palette.resize(PALETTE_COLOURS + 1, Color { r: 0, g: 0, b: 0, a: 255 });
    Colours { palette, materials, indices }
}
