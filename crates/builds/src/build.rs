//! A file's blocks, put in their place as chunks of edits.

use std::collections::BTreeMap;

use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Cuboid};

use crate::error::BuildError;
use crate::palette::{BuiltIn, Palette};
use crate::schem::Schematic;
use crate::vox::Scene;

/// One block in a layer costs the layer's memory, so a count of blocks alone bounds nothing.
const MAX_CHUNKS: usize = 4096;
/// A scene's models may overlap, and so list a cell more than once.
const MAX_OVERLAP: u64 = 4;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The cells that the build must lie in.
    pub room: Cuboid,
    pub max_blocks: u64,
    pub max_unpacked_bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Build {
    /// With [`Block::UNEDITED`] wherever the file has nothing.
    pub chunks: BTreeMap<ChunkPos, Chunk>,
    pub block_count: u64,
    pub bounds: Cuboid,
}

enum Source<'a> {
    /// With the block for each of its colours.
    Vox(Scene, Box<[Block; 256]>),
    Schem(Schematic<'a>),
}

impl Source<'_> {
    fn each_block(
        &self,
        visit: impl FnMut([i64; 3], Block) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        match self {
            Self::Vox(scene, blocks) => scene.each_voxel(blocks, visit),
            Self::Schem(schematic) => schematic.each_block(visit),
        }
    }

    /// The lowest corner and the size of the box around its blocks.
    fn measure(&self, max_blocks: u64) -> Result<([i64; 3], [i64; 3]), BuildError> {
        let (mut low, mut high, mut listed) = ([i64::MAX; 3], [i64::MIN; 3], 0);
        self.each_block(|place, _| {
            for axis in 0..3 {
                (low[axis], high[axis]) = (low[axis].min(place[axis]), high[axis].max(place[axis]));
            }
            listed += 1;
            if listed > max_blocks.saturating_mul(MAX_OVERLAP) {
                Err(BuildError::TooManyBlocks(max_blocks))
            } else {
                Ok(())
            }
        })?;
        if listed == 0 {
            Err(BuildError::Empty)
        } else {
            Ok((low, std::array::from_fn(|axis| high[axis] - low[axis] + 1)))
        }
    }
}

impl Build {
    /// Reads a file of either format, told apart by its content, and puts its lowest corner `at` a cell.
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
        let source = match file {
            [b'V', b'O', b'X', b' ', ..] => {
                let scene = Scene::read(file)?;
                let blocks = scene.blocks(game).into();
                Source::Vox(scene, blocks)
            }
            [0x1f, 0x8b, ..] => Source::Schem(Schematic::read(file, limits.max_unpacked_bytes)?),
            _ => return Err(BuildError::UnknownFormat),
        };
        let (low, size) = source.measure(limits.max_blocks)?;
        let corner: [i32; 3] = at.into();
        let cell_at = |offset: [i64; 3]| {
            let metres = |axis: usize| i32::try_from(i64::from(corner[axis]) + offset[axis]).ok();
            let cell = || Some(BlockPos::new(metres(0)?, metres(1)?, metres(2)?));
            cell().filter(|&cell| limits.room.contains(cell)).ok_or(BuildError::DoesNotFit { size })
        };
        let bounds = Cuboid { min: cell_at([0; 3])?, max: cell_at(size.map(|cells| cells - 1))? };

        let mut build = Self { chunks: BTreeMap::new(), block_count: 0, bounds };
        source.each_block(|place, block| {
            let cell = cell_at(std::array::from_fn(|axis| place[axis] - low[axis]))?;
            let chunk = build.chunks.entry(cell.chunk()).or_insert_with(|| Chunk::filled(Block::UNEDITED));
            build.block_count += u64::from(chunk.get(cell) == Block::UNEDITED);
            chunk.set(cell, block);
            if build.block_count > limits.max_blocks {
                return Err(BuildError::TooManyBlocks(limits.max_blocks));
            }
            if build.chunks.len() > MAX_CHUNKS { Err(BuildError::TooScattered(MAX_CHUNKS)) } else { Ok(()) }
        })?;
        Ok(build)
    }
}
