//! A game's rules for its land, as a world stores them.

use serde::{Deserialize, Serialize};

use crate::block::Block;

/// Lengths are in metres, and a height is that of the first free cell.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LandRules {
    /// The layers add to this and take from it.
    pub height: u32,
    /// Water fills what lies below this height. 0 for none.
    pub water_level: u32,
    /// No lake is deeper.
    pub water_depth: u32,
    /// About how far it is from warm to cold, and from wet to dry.
    pub climate_scale: u32,
    /// All that lies under the soil.
    pub rock: Block,
    pub layers: Vec<NoiseLayer>,
    /// A place has the first that fits it, or else the last.
    pub biomes: Vec<Biome>,
    /// Where two meet, the earlier one wins, as among structures.
    pub deposits: Vec<Deposit>,
    pub structures: Vec<Structure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoiseLayer {
    /// About how far it is from a top to a hollow.
    pub scale: u32,
    /// The most that it raises or lowers the ground.
    pub amplitude: u32,
    /// Sharp crests in place of round tops.
    pub ridged: bool,
}

/// Each range is `[least, most]`. Warmth and moisture run from 0 to 100.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Biome {
    pub height: [u32; 2],
    pub warmth: [u32; 2],
    pub moisture: [u32; 2],
    pub top: Block,
    /// The three cells under the top.
    pub soil: Block,
}

/// The land is cut into squares, each of which may hold one thing, wholly inside it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scatter {
    /// The side of a square.
    pub spacing: u32,
    /// In percent, for each square.
    pub chance: u32,
    /// By their places in the list. Empty for all.
    pub biomes: Vec<u8>,
}

/// A patch of one block that follows the lie of the ground.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deposit {
    pub block: Block,
    pub radius: u32,
    /// How many cells cover it: at 0 it shows.
    pub depth: u32,
    pub thickness: u32,
    pub scatter: Scatter,
    /// Whether a secret of the world places it, in place of the seed. The terrain then shows none of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub concealed: bool,
}

/// A model that stands on dry ground, turned any of four ways. Its lowest layer reaches down to the ground.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    /// Cells along `[x, y, z]`.
    pub size: [u32; 3],
    /// Its cells in order of y, then z, then x, as `[count, block]`.
    pub runs: Vec<(u32, Block)>,
    /// How many of its layers are under the ground at its middle.
    pub sink: u32,
    pub scatter: Scatter,
}

/// Level grass.
impl Default for LandRules {
    fn default() -> Self {
        Self {
            height: 40,
            water_level: 0,
            water_depth: 1,
            climate_scale: 256,
            rock: Block::STONE,
            layers: Vec::new(),
            biomes: vec![Biome::default()],
            deposits: Vec::new(),
            structures: Vec::new(),
        }
    }
}

/// Grass, anywhere.
impl Default for Biome {
    fn default() -> Self {
        Self { height: [0, 255], warmth: [0, 100], moisture: [0, 100], top: Block::GRASS, soil: Block::DIRT }
    }
}

impl Structure {
    /// The runs for cells that are given in order.
    #[doc(hidden)]
    pub fn runs_of(cells: &[Block]) -> Vec<(u32, Block)> {
        cells.chunk_by(Block::eq).map(|run| (run.len() as u32, run[0])).collect()
    }
}
