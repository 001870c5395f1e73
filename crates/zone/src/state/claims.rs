//! What cells will hold once their uncommitted edits apply.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use hexshard_world::{Block, BlockPos};

/// Each cell's uncommitted blocks, oldest first.
#[derive(Default)]
pub(crate) struct Claims(BTreeMap<BlockPos, Vec<Block>>);

impl Claims {
    pub(crate) fn get(&self, cell: BlockPos) -> Option<Block> {
        self.0.get(&cell)?.last().copied()
    }

    pub(crate) fn add(&mut self, cell: BlockPos, block: Block) {
        self.0.entry(cell).or_default().push(block);
    }

    /// Edits commit oldest first.
    pub(crate) fn remove_applied(&mut self, cell: BlockPos, block: Block) {
        self.remove(cell, |blocks| blocks.iter().position(|&claimed| claimed == block));
    }

    /// Edits are undone newest first.
    pub(crate) fn remove_undone(&mut self, cell: BlockPos, block: Block) {
        self.remove(cell, |blocks| blocks.iter().rposition(|&claimed| claimed == block));
    }

    fn remove(&mut self, cell: BlockPos, find: impl FnOnce(&[Block]) -> Option<usize>) {
        if let Entry::Occupied(mut blocks) = self.0.entry(cell)
            && let Some(place) = find(blocks.get())
        {
            blocks.get_mut().remove(place);
            if blocks.get().is_empty() {
                blocks.remove();
            }
        }
    }
}
