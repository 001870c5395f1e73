//! Builds that come in from files.

use hexshard_world::{Block, BlockPos};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::ZoneId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    /// In the build, as it was placed.
    pub blocks: u64,
    /// The cells that held something else before.
    pub changed: u64,
    /// The zone's, with the build in it. For a world, that of all its `hexes` together.
    pub block_count: u64,
    /// The corners of the box around the build, both inside it.
    #[schema(value_type = [i32; 3])]
    pub min: BlockPos,
    #[schema(value_type = [i32; 3])]
    pub max: BlockPos,
    /// Those that the build lies in. Empty for an owned zone.
    #[serde(default)]
    #[schema(required)]
    pub hexes: Vec<ZoneId>,
    #[serde(default)]
    #[schema(required)]
    pub report: ImportReport,
}

/// What became of a Minecraft file's blocks. Each list has its commonest names first, and at most 1,000.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ImportReport {
    /// The file's cells that are not air, before any was left out.
    pub in_file: u64,
    /// Those that became a block of another name.
    pub replaced: Vec<Replacement>,
    pub left_out: Vec<NameCount>,
    /// Those whose look was guessed. They are in one of the other lists too.
    pub unknown: Vec<NameCount>,
    /// The sorts of block that the file needs and the game lacks: a shape, `see_through`, `climbable` or `light`.
    pub lacking: Vec<String>,
}

impl ImportReport {
    pub const MAX_NAMES: usize = 1000;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Replacement {
    /// Minecraft's, with a namespace only if it is a mod's.
    pub name: String,
    /// The name of one of the game's blocks, or a plain colour as `#rrggbb`.
    pub by: String,
    pub count: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct NameCount {
    pub name: String,
    pub count: u64,
}

/// A line of a game's `[import]`: the block that stands in for some of Minecraft's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ImportRule {
    /// Such as `oak_stairs` or `a_mod:pipe`. Each `*` stands for any run of characters.
    pub pattern: String,
    /// A block's first variant, a plain colour, or air to leave them out.
    #[schema(value_type = u16)]
    pub block: Block,
}

impl ImportRule {
    pub const MAX_RULES: usize = 1000;
    pub const MAX_PATTERN_BYTES: usize = 64;

    /// The block of the rule that has the very name, or else of the first whose pattern fits it.
    pub fn find(rules: &[Self], name: &str) -> Option<Block> {
        let exact = rules.iter().find(|rule| rule.pattern == name);
        exact.or_else(|| rules.iter().find(|rule| rule.fits(name))).map(|rule| rule.block)
    }

    fn fits(&self, name: &str) -> bool {
        let Some((start, rest)) = self.pattern.split_once('*') else { return false };
        let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
        between
            .and_then(|name| middle.split('*').try_fold(name, |name, part| Some(name.split_once(part)?.1)))
            .is_some()
    }
}
