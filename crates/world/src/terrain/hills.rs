//! The `hills` generator. Stored worlds depend on every number in this file.

use super::noise::{ONE, hash, smooth};
use super::soil;
use crate::block::Block;
use crate::chunk::Chunk;
use crate::position::{BlockPos, ChunkPos};

const MEAN_HEIGHT: i64 = 42;
/// The one layer of water. Lakes are knee-deep, so nobody needs to swim.
const WATER_Y: i32 = 31;
const ROCK_HEIGHT: i32 = 57;
const SNOW_HEIGHT: i32 = 60;
/// Nothing is generated at or above this.
const CEILING: i32 = 96;

#[derive(Clone, Copy)]
pub(super) struct Hills(pub(super) u64);

/// Each 8×8 plot has at most one tree, whose crown stays inside the plot.
#[derive(Clone, Copy)]
struct Tree {
    root: BlockPos,
    trunk_height: i32,
}

impl Hills {
    /// The octaves' steepest slopes add up to less than one block a metre.
    pub(super) fn height(self, x: i32, z: i32) -> i32 {
        let relief = 20 * smooth(self.0, 8, x, z) + 8 * smooth(self.0, 6, x, z) + smooth(self.0, 4, x, z);
        (((MEAN_HEIGHT * ONE + relief) / ONE) as i32).max(WATER_Y)
    }

    pub(super) fn block_at(self, cell: BlockPos) -> Block {
        block(cell, self.height(cell.x, cell.z), self.tree(cell.x >> 3, cell.z >> 3))
    }

    pub(super) fn top(self, x: i32, z: i32) -> (i32, Block) {
        let height = self.height(x, z);
        let top = height.max(WATER_Y + 1);
        (top, block(BlockPos::new(x, top - 1, z), height, None))
    }

    pub(super) fn chunk(self, at: ChunkPos) -> Chunk {
        let origin = at.cell(0, 0, 0);
        if origin.y >= CEILING {
            return Chunk::filled(Block::AIR);
        }
        let offset = |n: usize| (n as i32 & 31, n as i32 >> 5);
        let heights: [i32; 1024] =
            std::array::from_fn(|n| self.height(origin.x + offset(n).0, origin.z + offset(n).1));
        let trees: [Option<Tree>; 16] = std::array::from_fn(|n| {
            self.tree((origin.x >> 3) + (n as i32 & 3), (origin.z >> 3) + (n as i32 >> 2))
        });
        let (lowest, highest) =
            heights.iter().fold((CEILING, 0), |(low, high), &h| (low.min(h), high.max(h)));
        Chunk::from_layers(|y| match origin.y + y {
            level if level < lowest - 4 => [Block::STONE; 1024],
            level if level > highest + Tree::MAX_HEIGHT => [Block::AIR; 1024],
            _ => std::array::from_fn(|n| {
                let (x, z) = offset(n);
                block(at.cell(x, y, z), heights[n], trees[(z >> 3 << 2 | x >> 3) as usize])
            }),
        })
    }

    fn tree(self, plot_x: i32, plot_z: i32) -> Option<Tree> {
        let dice = hash(!self.0, plot_x, plot_z);
        let woodland = smooth(!self.0, 3, plot_x, plot_z).max(0) * 3 / 4 + ONE / 24;
        if (dice >> 52) as i64 >= woodland {
            return None;
        }
        let (x, z) = (plot_x * 8 + 2 + (dice & 3) as i32, plot_z * 8 + 2 + (dice >> 2 & 3) as i32);
        let root = BlockPos::new(x, self.height(x, z), z);
        (WATER_Y + 3..ROCK_HEIGHT)
            .contains(&root.y)
            .then_some(Tree { root, trunk_height: 6 + (dice >> 4 & 1) as i32 })
    }
}

fn block(cell: BlockPos, height: i32, tree: Option<Tree>) -> Block {
    if cell.y >= height {
        return if cell.y == WATER_Y {
            Block::WATER
        } else {
            tree.map_or(Block::AIR, |tree| tree.block_at(cell))
        };
    }
    let (top, below) = match height {
        _ if height <= WATER_Y + 2 => (Block::SAND, Block::SAND),
        ..ROCK_HEIGHT => (Block::GRASS, Block::DIRT),
        ROCK_HEIGHT..SNOW_HEIGHT => (Block::STONE, Block::STONE),
        _ => (Block::SNOW, Block::STONE),
    };
    soil(height.saturating_sub(cell.y), top, below)
}

impl Tree {
    const MAX_HEIGHT: i32 = 8;

    fn block_at(self, cell: BlockPos) -> Block {
        let (dx, dz) = ((cell.x - self.root.x).abs(), (cell.z - self.root.z).abs());
        match cell.y - self.root.y - self.trunk_height {
            ..0 if dx + dz == 0 => Block::WOOD,
            -2..0 if dx.max(dz) <= 2 && dx + dz < 4 => Block::LEAVES,
            0 if dx.max(dz) <= 1 => Block::LEAVES,
            1 if dx + dz <= 1 => Block::LEAVES,
            _ => Block::AIR,
        }
    }
}
