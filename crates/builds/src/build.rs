//! A file's blocks, put in their place as chunks of edits.

use std::collections::BTreeMap;

use hexshard_protocol::api::ImportReport;
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Cuboid};

use crate::error::BuildError;
use crate::limits::Limits;
use crate::minecraft::{Placing, Schematic, Tally};
use crate::palette::{BuiltIn, Palette};
use crate::vox::Scene;

/// One block in a layer costs the layer's memory, so a count of blocks alone bounds nothing.
const MAX_CHUNKS: usize = 4096;
/// A scene's models may overlap, and so list a cell more than once. So may a schematic's regions.
const MAX_OVERLAP: u64 = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Build {
    /// With [`Block::UNEDITED`] wherever the file has nothing.
    pub chunks: BTreeMap<ChunkPos, Chunk>,
    pub block_count: u64,
    pub bounds: Cuboid,
    pub report: ImportReport,
}

/// The box around a file's blocks, in the file's own coordinates.
struct Extent {
    low: [i64; 3],
    high: [i64; 3],
    listed: u64,
}

impl Extent {
    const EMPTY: Self = Self { low: [i64::MAX; 3], high: [i64::MIN; 3], listed: 0 };

    fn add(&mut self, place: [i64; 3], max_blocks: u64) -> Result<(), BuildError> {
        self.low = std::array::from_fn(|axis| self.low[axis].min(place[axis]));
        self.high = std::array::from_fn(|axis| self.high[axis].max(place[axis]));
        self.listed += 1;
        if self.listed > max_blocks.saturating_mul(MAX_OVERLAP) {
            return Err(BuildError::TooManyBlocks(max_blocks));
        }
        Ok(())
    }

    /// The cells that it takes with its lowest corner `at` one.
    fn bounds(&self, at: BlockPos, room: Cuboid) -> Result<Cuboid, BuildError> {
        if self.listed == 0 {
            return Err(BuildError::Empty);
        }
        let size = std::array::from_fn(|axis| self.high[axis] - self.low[axis] + 1);
        let corner: [i32; 3] = at.into();
        let end = |axis: usize| i32::try_from(i64::from(corner[axis]) + size[axis] - 1).ok();
        let far_corner = || Some(BlockPos::new(end(0)?, end(1)?, end(2)?));
        let max = far_corner().filter(|&max| room.contains(at) && room.contains(max));
        max.map(|max| Cuboid { min: at, max }).ok_or(BuildError::DoesNotFit { size })
    }

    /// For a place within it, once [`Self::bounds`] has found room.
    fn cell(&self, at: BlockPos, place: [i64; 3]) -> BlockPos {
        let corner: [i32; 3] = at.into();
        [0, 1, 2].map(|axis| (i64::from(corner[axis]) + place[axis] - self.low[axis]) as i32).into()
    }
}

impl Build {
    /// Reads a file of any format, told apart by its content, and puts its lowest corner `at` a cell.
    pub fn read(file: &[u8], at: BlockPos, limits: Limits) -> Result<Self, BuildError> {
        Self::read_in(file, at, limits, &BuiltIn)
    }

    /// As [`Self::read`], for a game that has blocks of its own.
    pub fn read_in(
        file: &[u8],
        at: BlockPos,
        limits: Limits,
        game: &impl Palette,
    ) -> Result<Self, BuildError> {
        match file {
            [b'V', b'O', b'X', b' ', ..] => Self::of_scene(&Scene::read(file)?, at, limits, game),
            [0x1f, 0x8b, ..] => Self::of_schematic(&Schematic::read(file, limits, game)?, at, limits, game),
            _ => Err(BuildError::UnknownFormat),
        }
    }

    /// Each cell that it sets, with its block.
    pub fn cells(&self) -> impl Iterator<Item = (BlockPos, Block)> {
        self.chunks.iter().flat_map(|(&at, chunk)| chunk.cells_other_than(Block::UNEDITED, at))
    }

    /// Makes air of the empty cells within its bounds, so that they too replace what is there.
    pub fn fill_with_air(&mut self) -> Result<(), BuildError> {
        let Cuboid { min, max } = self.bounds;
        let (low, high) = (min.chunk(), max.chunk());
        let sides = [high.x - low.x, high.y - low.y, high.z - low.z];
        if sides.into_iter().fold(1, |count: usize, side| count.saturating_mul(side as usize + 1))
            > MAX_CHUNKS
        {
            return Err(BuildError::TooScattered(MAX_CHUNKS));
        }
        for at in places(low.into(), high.into()).map(ChunkPos::from) {
            let (first, last) = (at.cell(0, 0, 0), at.cell(31, 31, 31));
            let mut filled = Chunk::filled(Block::AIR);
            if !(self.bounds.contains(first) && self.bounds.contains(last)) {
                filled = Chunk::filled(Block::UNEDITED);
                let cells = places(first.into(), last.into()).map(BlockPos::from);
                for cell in cells.filter(|&cell| self.bounds.contains(cell)) {
                    filled.set(cell, Block::AIR);
                }
            }
            if let Some(blocks) = self.chunks.get(&at) {
                filled.apply(blocks);
            }
            self.chunks.insert(at, filled);
        }
        Ok(())
    }

    fn within(bounds: Cuboid) -> Self {
        Self { chunks: BTreeMap::new(), block_count: 0, bounds, report: ImportReport::default() }
    }

    fn of_scene(
        scene: &Scene,
        at: BlockPos,
        limits: Limits,
        game: &impl Palette,
    ) -> Result<Self, BuildError> {
        let (blocks, mut extent) = (scene.blocks(game), Extent::EMPTY);
        scene.each_voxel(&blocks, |place, _| extent.add(place, limits.max_blocks))?;
        let mut build = Self::within(extent.bounds(at, limits.room)?);
        scene.each_voxel(&blocks, |place, block| build.set(extent.cell(at, place), block, limits))?;
        build.report.in_file = build.block_count;
        Ok(build)
    }

    fn of_schematic(
        schematic: &Schematic,
        at: BlockPos,
        limits: Limits,
        game: &impl Palette,
    ) -> Result<Self, BuildError> {
        let (mut extent, mut tally) = (Extent::EMPTY, Tally::new(schematic));
        schematic.each_block(|place, state, placing| {
            tally.count(state);
            if placing.block().is_some() { extent.add(place, limits.max_blocks) } else { Ok(()) }
        })?;
        if extent.listed == 0
            && let Some(commonest) = tally.report(game).left_out.into_iter().next()
        {
            return Err(BuildError::AllLeftOut(commonest.name));
        }
        let mut build = Self::within(extent.bounds(at, limits.room)?);
        schematic.each_block(|place, _, placing| match placing.block() {
            Some(block) => build.set(extent.cell(at, place), block, limits),
            None => Ok(()),
        })?;
        if tally.placings().any(Placing::needs_neighbours) {
            schematic.each_block(|place, state, placing| {
                let Some(first) = placing.block().filter(|_| placing.needs_neighbours()) else {
                    return Ok(());
                };
                let cell = extent.cell(at, place);
                // A later region may have put something else there.
                if build.get(cell) != first {
                    return Ok(());
                }
                let beside = |[x, y, z]: [i32; 3]| {
                    let BlockPos { x: at_x, y: at_y, z: at_z } = cell;
                    build.get(BlockPos::new(at_x.wrapping_add(x), at_y.wrapping_add(y), at_z.wrapping_add(z)))
                };
                let block = placing.among(beside).unwrap_or(first);
                tally.recount(state, block);
                build.set(cell, block, limits)
            })?;
        }
        build.report = tally.report(game);
        Ok(build)
    }

    fn get(&self, cell: BlockPos) -> Block {
        self.chunks.get(&cell.chunk()).map_or(Block::UNEDITED, |chunk| chunk.get(cell))
    }

    fn set(&mut self, cell: BlockPos, block: Block, limits: Limits) -> Result<(), BuildError> {
        let chunk = self.chunks.entry(cell.chunk()).or_insert_with(|| Chunk::filled(Block::UNEDITED));
        self.block_count += u64::from(chunk.get(cell) == Block::UNEDITED);
        chunk.set(cell, block);
        if self.block_count > limits.max_blocks {
            return Err(BuildError::TooManyBlocks(limits.max_blocks));
        }
        if self.chunks.len() > MAX_CHUNKS { Err(BuildError::TooScattered(MAX_CHUNKS)) } else { Ok(()) }
    }
}

/// Every place from one corner of a box to the other.
fn places(low: [i32; 3], high: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    let rows = (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| (y, z)));
    rows.flat_map(move |(y, z)| (low[0]..=high[0]).map(move |x| [x, y, z]))
}
