//! Files for tests to send.

use std::collections::BTreeMap;

use hexshard_world::{Block, BlockPos, Chunk};

pub(crate) fn vox(cells: impl IntoIterator<Item = ([i32; 3], Block)>) -> Vec<u8> {
    let mut chunks = BTreeMap::new();
    for (cell, block) in cells {
        let cell = BlockPos::from(cell);
        chunks.entry(cell.chunk()).or_insert_with(|| Chunk::filled(Block::UNEDITED)).set(cell, block);
    }
    hexshard_builds::write_vox(&chunks)
}
