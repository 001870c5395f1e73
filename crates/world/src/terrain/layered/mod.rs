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

use super::map::PlacedMap;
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

    pub(super) fn land<'a>(&'a self, seed: u64, map: Option<&'a PlacedMap>) -> Land<'a> {
        Land { ground: Ground { seed, rules: self.rules(), map }, figures: &self.0.1 }
    }
}

/// What rules make of a seed, and of a map if there is one.
#[derive(Clone, Copy)]
pub(super) struct Land<'a> {
    ground: Ground<'a>,
    figures: &'a [Figure],
}

impl Land<'_> {
    pub(super) fn height(self, x: i32, z: i32) -> i32 {
        self.ground.height(x, z)
    }

    pub(super) fn top(self, x: i32, z: i32) -> (i32, Block) {
        let ground = self.ground;
        let top = ground.height(x, z).max(ground.rules.water_level as i32);
        (top, ground.block(&ground.column(x, z, top - 1, top - 1), top - 1))
    }

    pub(super) fn block_at(self, cell: BlockPos) -> Block {
        let (ground, BlockPos { x, y, z }) = (self.ground, cell);
        let block = ground.block(&ground.column(x, z, y, y), y);
        if block != Block::AIR || y >= HEIGHTS.end {
            return block;
        }
        let standing = self.figures.iter().flat_map(|figure| figure.standing_in(ground, [x, z], [x, z]));
        standing.map(|it| it.block_at(cell)).find(|&block| block != Block::AIR).unwrap_or(Block::AIR)
    }

    pub(super) fn may_conceal(self, cell: BlockPos) -> bool {
        self.ground.concealed_around(cell).next().is_some()
    }

    pub(super) fn concealed_at(self, cell: BlockPos, dice: impl Fn([i32; 4]) -> u64) -> Option<Block> {
        let is_built = || self.ground.map.is_some_and(|map| map.built_at(cell).is_some());
        self.ground.concealed_at(cell, dice).filter(|_| !is_built())
    }

    pub(super) fn chunk(self, at: ChunkPos) -> Chunk {
        let (ground, low, high) = (self.ground, at.cell(0, 0, 0), at.cell(31, 31, 31));
        if high.y < HEIGHTS.start {
            return Chunk::filled(ground.rules.rock);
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
            self.figures.iter().flat_map(|it| it.standing_in(ground, [low.x, low.z], [high.x, high.z]))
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
