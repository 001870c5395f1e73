//! Terrain as a pure function of its stored settings and the position.
//!
//! Only edits are stored, so a generator may never change once released: new behaviour gets a new variant.

mod concealment;
mod designed;
mod hills;
mod layered;
mod map;
mod noise;

use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::chunk::Chunk;
use crate::hex::{Hex, HexGrid};
use crate::position::{BlockPos, ChunkPos};
pub use designed::{DesignedLand, SpawnPoint};
use hills::Hills;
pub use layered::{BadRule, Biome, Deposit, LandRules, Landscape, NoiseLayer, Scatter, Structure};
pub use map::{BadMap, Beyond, BiomeImage, BuildCells, FixedBuild, Heightmap, Image, ImageArea, Map};

/// How far a hex's spawn point lies from its edge 0: ten seconds' walk.
const SPAWN_TO_BORDER_MM: i64 = 44_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "generator", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Terrain {
    /// Rolling land with woods, shallow lakes and snow. No slope is too steep to walk.
    Hills { seed: u64 },
    /// Level grass. `height` is the first free cell.
    Flat { height: u8 },
    /// Land from a game's rules and models.
    Layered { seed: u64, rules: Landscape },
    /// The same, on a game's map: a heightmap, a biome image and builds. The map is a file of its own.
    ///
    /// Whatever asks it for land panics while [`Self::missing_map`] names that file.
    Designed(DesignedLand),
}

impl Terrain {
    /// The heights at which players may place and remove. All below is stone, so nobody falls out.
    pub const BUILD_HEIGHTS: std::ops::Range<i32> = 0..256;

    /// An owned zone is empty space on a lawn that lies just outside it, below height 0.
    pub const OWNED_ZONE: Self = Self::Flat { height: 0 };

    /// `None` if it is the same for any.
    pub fn seed(&self) -> Option<u64> {
        match *self {
            Self::Hills { seed } | Self::Layered { seed, .. } => Some(seed),
            Self::Designed(ref land) => Some(land.seed()),
            Self::Flat { .. } => None,
        }
    }

    /// `None` unless it is made from a game's rules.
    #[doc(hidden)]
    pub fn rules(&self) -> Option<&LandRules> {
        match self {
            Self::Layered { rules, .. } => Some(rules.rules()),
            Self::Designed(land) => Some(land.rules().rules()),
            Self::Hills { .. } | Self::Flat { .. } => None,
        }
    }

    /// Other land of the same kind.
    pub fn with_seed(&self, seed: u64) -> Self {
        match self {
            Self::Hills { .. } => Self::Hills { seed },
            Self::Flat { .. } => self.clone(),
            Self::Layered { rules, .. } => Self::Layered { seed, rules: rules.clone() },
            Self::Designed(land) => Self::Designed(land.with(seed, land.rules().clone())),
        }
    }

    /// The same ground without a game's structures, which are most of its stored size.
    #[doc(hidden)]
    pub fn without_structures(&self) -> Self {
        match self {
            Self::Layered { seed, rules } => Self::Layered { seed: *seed, rules: rules.without_structures() },
            Self::Designed(land) => Self::Designed(land.with(land.seed(), land.rules().without_structures())),
            other => other.clone(),
        }
    }

    pub fn block_at(&self, cell: BlockPos) -> Block {
        match *self {
            Self::Hills { seed } => Hills(seed).block_at(cell),
            Self::Flat { height } => flat_layer(height, cell.y),
            Self::Layered { seed, ref rules } => rules.land(seed, None).block_at(cell),
            Self::Designed(ref land) => land.block_at(cell),
        }
    }

    pub fn chunk(&self, at: ChunkPos) -> Chunk {
        match *self {
            Self::Hills { seed } => Hills(seed).chunk(at),
            Self::Flat { height } => Chunk::from_layers(|y| [flat_layer(height, at.cell(0, y, 0).y); 1024]),
            Self::Layered { seed, ref rules } => rules.land(seed, None).chunk(at),
            Self::Designed(ref land) => land.chunk(at),
        }
    }

    /// The first cell above the ground. Water, a tree, a structure or a build may stand in it.
    pub fn surface(&self, x: i32, z: i32) -> BlockPos {
        let y = match *self {
            Self::Hills { seed } => Hills(seed).height(x, z),
            Self::Flat { height } => i32::from(height),
            Self::Layered { seed, ref rules } => rules.land(seed, None).height(x, z),
            Self::Designed(ref land) => land.land().height(x, z),
        };
        BlockPos::new(x, y, z)
    }

    /// The land as seen from afar: the first cell above the ground or its water, and the block under that cell.
    /// Trees, structures and builds are left out.
    pub fn top(&self, x: i32, z: i32) -> (i32, Block) {
        match *self {
            Self::Hills { seed } => Hills(seed).top(x, z),
            Self::Flat { height } => (i32::from(height), Block::GRASS),
            Self::Layered { seed, ref rules } => rules.land(seed, None).top(x, z),
            Self::Designed(ref land) => land.land().top(x, z),
        }
    }

    /// Where newcomers to a hex appear: a short walk west of its edge 0, on dry land if any is near.
    /// On a map it is the designer's spawn point, or else dry land near the hex's centre.
    pub fn spawn(&self, grid: HexGrid, hex: Hex) -> BlockPos {
        if let Self::Designed(land) = self {
            return land.spawn(grid, hex);
        }
        let mut point = grid.centre(hex);
        point.x += grid.inradius_mm() - SPAWN_TO_BORDER_MM.min(grid.inradius_mm() * 3 / 4);
        let BlockPos { x, z, .. } = point.block();
        let range = (grid.radius_m() as i32 / 3).min(96);
        let candidates = (0..=range).step_by(4).flat_map(|offset| [z + offset, z - offset]);
        let is_open_land = |cell: &BlockPos| {
            let around = [(0, 0), (3, 0), (-3, 0), (0, 3), (0, -3)];
            around.iter().all(|(dx, dz)| self.block_at(self.surface(cell.x + dx, cell.z + dz)) == Block::AIR)
        };
        candidates.map(|z| self.surface(x, z)).find(is_open_land).unwrap_or_else(|| self.surface(x, z))
    }
}

fn flat_layer(height: u8, y: i32) -> Block {
    soil(i32::from(height).saturating_sub(y), Block::GRASS, Block::DIRT)
}

/// The block `depth` cells below the first free one.
fn soil(depth: i32, top: Block, below: Block) -> Block {
    match depth {
        ..=0 => Block::AIR,
        1 => top,
        2..=4 => below,
        _ => Block::STONE,
    }
}
