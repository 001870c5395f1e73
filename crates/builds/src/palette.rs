//! What a game adds to the built-in blocks.

use hexshard_world::Block;

/// A game's own types of block. An export names them in the file, so that an import gives them back.
pub trait Palette {
    /// `0xRRGGBB`, or `None` to leave it to the block's id.
    fn colour(&self, block: Block) -> Option<u32>;
    fn name(&self, block: Block) -> Option<&str>;
    fn block_named(&self, name: &str) -> Option<Block>;
}

/// For a game that adds nothing.
pub(crate) struct BuiltIn;

impl Palette for BuiltIn {
    fn colour(&self, _: Block) -> Option<u32> {
        None
    }

    fn name(&self, _: Block) -> Option<&str> {
        None
    }

    fn block_named(&self, _: &str) -> Option<Block> {
        None
    }
}
