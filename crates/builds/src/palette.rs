//! What a game adds to the built-in blocks.

use hexshard_protocol::api::{BlockType, ImportRule, Manifest};
use hexshard_world::Block;

/// A game's own types of block. An export names them in the file, so that an import gives them back.
pub trait Palette {
    /// `0xRRGGBB`, or `None` to leave it to the block's id.
    fn colour(&self, block: Block) -> Option<u32>;
    fn name(&self, block: Block) -> Option<&str>;
    fn block_named(&self, name: &str) -> Option<Block>;

    /// Those that may stand in for Minecraft's blocks.
    fn block_types(&self) -> &[BlockType] {
        &[]
    }

    fn import_rules(&self) -> &[ImportRule] {
        &[]
    }
}

/// The blocks of a game that has no history, such as one that is being read from its folder.
#[derive(Debug, Clone, Copy)]
pub struct GameBlocks<'a> {
    pub manifest: &'a Manifest,
    pub imports: &'a [ImportRule],
}

impl Palette for GameBlocks<'_> {
    fn colour(&self, block: Block) -> Option<u32> {
        colour_of(self.manifest.block(block)?)
    }

    fn name(&self, block: Block) -> Option<&str> {
        self.manifest.blocks.iter().find(|known| known.id == block).map(|known| known.name.as_str())
    }

    /// A later variant is named as `oak_stairs:2`.
    fn block_named(&self, name: &str) -> Option<Block> {
        let (name, variant) = name.split_once(':').unwrap_or((name, "0"));
        self.manifest.blocks.iter().find(|known| known.name == name)?.variants().nth(variant.parse().ok()?)
    }

    fn block_types(&self) -> &[BlockType] {
        &self.manifest.blocks
    }

    fn import_rules(&self) -> &[ImportRule] {
        self.imports
    }
}

pub(crate) fn colour_of(block: &BlockType) -> Option<u32> {
    u32::from_str_radix(block.colour.strip_prefix('#')?, 16).ok()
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
