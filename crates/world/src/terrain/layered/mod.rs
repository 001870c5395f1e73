//! The `layered` generator, which makes land from a game's rules. Stored worlds depend on every number in
//! `ground.rs`, `figure.rs` and `concealed.rs`.

mod check;
mod concealed;
mod figure;
mod ground;
mod rules;

use std::sync::Arc;

pub use check::BadRule;
pub use rules::{Biome, Deposit, LandRules, NoiseLayer, Scatter, Structure};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::block::Block;
use crate::chunk::Chunk;
use crate::position::{BlockPos, ChunkPos};
use figure::Figure;
use ground::Ground;

/// Below these all is rock, and above them air.
const HEIGHTS: std::ops::Range<i32> = 0..256;

/// [`LandRules`] that have passed their check. It is cheap to clone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Landscape(Arc<(LandRules, Vec<Figure>)>);

impl Landscape {
    /// An error lists at least one fault.
    pub fn new(rules: LandRules) -> Result<Self, Vec<BadRule>> {
        let faults = rules.faults();
        if !faults.is_empty() {
            return Err(faults);
        }
        let figures = rules.structures.iter().zip(0..).map(|(it, place)| Figure::new(it, place)).collect();
        Ok(Self(Arc::new((rules, figures))))
    }

    #[doc(hidden)]
    pub fn rules(&self) -> &LandRules {
        &self.0.0
    }

    pub(super) fn without_structures(&self) -> Self {
        Self(Arc::new((LandRules { structures: Vec::new(), ..self.rules().clone() }, Vec::new())))
    }

    fn ground(&self, seed: u64) -> Ground<'_> {
        Ground { seed, rules: self.rules() }
    }

    pub(super) fn height(&self, seed: u64, x: i32, z: i32) -> i32 {
        self.ground(seed).height(x, z)
    }

    pub(super) fn top(&self, seed: u64, x: i32, z: i32) -> (i32, Block) {
        let ground = self.ground(seed);
        let top = ground.height(x, z).max(self.rules().water_level as i32);
        (top, ground.block(&ground.column(x, z, top - 1, top - 1), top - 1))
    }

    pub(super) fn block_at(&self, seed: u64, cell: BlockPos) -> Block {
        let (ground, BlockPos { x, y, z }) = (self.ground(seed), cell);
        let block = ground.block(&ground.column(x, z, y, y), y);
        if block != Block::AIR || y >= HEIGHTS.end {
            return block;
        }
        let standing = self.0.1.iter().flat_map(|figure| figure.standing_in(ground, [x, z], [x, z]));
        standing.map(|it| it.block_at(cell)).find(|&block| block != Block::AIR).unwrap_or(Block::AIR)
    }

    pub(super) fn may_conceal(&self, seed: u64, cell: BlockPos) -> bool {
        self.ground(seed).concealed_around(cell).next().is_some()
    }

    pub(super) fn concealed_at(
        &self,
        seed: u64,
        cell: BlockPos,
        dice: impl Fn([i32; 4]) -> u64,
    ) -> Option<Block> {
        self.ground(seed).concealed_at(cell, dice)
    }

    pub(super) fn chunk(&self, seed: u64, at: ChunkPos) -> Chunk {
        let (ground, low, high) = (self.ground(seed), at.cell(0, 0, 0), at.cell(31, 31, 31));
        if high.y < HEIGHTS.start {
            return Chunk::filled(self.rules().rock);
        } else if low.y >= HEIGHTS.end {
            return Chunk::filled(Block::AIR);
        }
        let columns: [_; 1024] = std::array::from_fn(|n| {
            ground.column(low.x + (n as i32 & 31), low.z + (n as i32 >> 5), low.y, high.y)
        });
        let (lowest, highest) = columns.iter().fold((i32::MAX, 0), |(lowest, highest), column| {
            (lowest.min(column.rock_height), highest.max(column.height))
        });
        let mut chunk = Chunk::from_layers(|y| match low.y + y {
            y if y < lowest || y >= highest => [ground.block(&columns[0], y); 1024],
            y => std::array::from_fn(|n| ground.block(&columns[n], y)),
        });
        for standing in
            self.0.1.iter().flat_map(|it| it.standing_in(ground, [low.x, low.z], [high.x, high.z]))
        {
            let (min, max) = (standing.bounds.min, standing.bounds.max);
            for z in min.z.max(low.z)..=max.z.min(high.z) {
                for x in min.x.max(low.x)..=max.x.min(high.x) {
                    let floor = columns[((z & 31) << 5 | x & 31) as usize].height.max(low.y);
                    for cell in (floor..=max.y.min(high.y)).map(|y| BlockPos::new(x, y, z)) {
                        if chunk.get(cell) == Block::AIR {
                            chunk.set(cell, standing.block_at(cell));
                        }
                    }
                }
            }
        }
        chunk
    }
}

impl Serialize for Landscape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rules().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Landscape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(LandRules::deserialize(deserializer)?)
            .map_err(|faults| serde::de::Error::custom(&faults[0]))
    }
}
