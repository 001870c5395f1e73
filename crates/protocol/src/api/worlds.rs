//! Worlds, their hexes, and joining them.

use hexshard_world::{Block, Hex, HexGrid, Terrain};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{GameId, ServerId, WorldId, ZoneId};

/// Who runs a zone's servers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hosting {
    /// Hexshard's own nodes, on demand.
    #[default]
    Nodes,
    /// An outside engine's servers.
    External,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct World {
    pub id: WorldId,
    pub name: String,
    pub seed: u64,
    /// Metres from a hex's centre to its corners.
    pub hex_radius: u32,
    pub rings: u32,
    /// For each hex.
    pub max_players: u32,
    pub hosting: Hosting,
    /// Whether a player may join any hex and fetch any chunk. Without it they join only the hex where they are,
    /// and fetch its chunks and its neighbours'.
    pub free_travel: bool,
    /// The generator and its settings: `{"generator": "hills", "seed": 7}`,
    /// `{"generator": "flat", "height": 32}`, `{"generator": "layered", "seed": 7, "rules": {…}}` or
    /// `{"generator": "designed", "seed": 7, "rules": {…}, "map": "a file's id"}`.
    /// A list of worlds leaves out the rules' structures.
    #[schema(value_type = Object)]
    pub terrain: Terrain,
    /// The name of the game that it runs.
    #[serde(default)]
    pub game: String,
    #[serde(default)]
    pub game_id: GameId,
    /// Whether players have a bag and a state for this world alone. Otherwise they have the game's.
    #[serde(default)]
    pub own_inventories: bool,
    /// Whether it refuses a join from anyone who was last in another world, or in none.
    #[serde(default)]
    pub portals_only: bool,
    /// Whether it takes those who join without naming a world, and have none to return to.
    #[serde(default)]
    pub is_default: bool,
    #[serde(default)]
    pub status: WorldStatus,
    /// How many times it has been reset.
    #[serde(default)]
    pub resets: u32,
}

/// One hex of hills, in the first game.
impl Default for World {
    fn default() -> Self {
        Self {
            id: WorldId(1),
            name: String::new(),
            seed: 0,
            hex_radius: 256,
            rings: 0,
            max_players: 1,
            hosting: Hosting::default(),
            free_travel: false,
            terrain: Terrain::Hills { seed: 0 },
            game: String::new(),
            game_id: GameId::FIRST,
            own_inventories: false,
            portals_only: false,
            is_default: false,
            status: WorldStatus::Open,
            resets: 0,
        }
    }
}

/// Only an open world takes players and runs servers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorldStatus {
    #[default]
    Open,
    Closed,
    Resetting,
    Deleting,
    /// No route gives such a world.
    Deleted,
}

/// What a reset can clear.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorldPart {
    /// All that has been built and dug.
    Blocks,
    /// Things with their cargo, and shipments on their way.
    Things,
    /// The values of the world and its hexes, with timers and marks.
    Values,
    /// The bags, states and places of those who last played the game here.
    Players,
    /// Leaderboards.
    Scores,
}

impl WorldPart {
    pub const ALL: [Self; 5] = [Self::Blocks, Self::Things, Self::Values, Self::Players, Self::Scores];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Blocks => "blocks",
            Self::Things => "things",
            Self::Values => "values",
            Self::Players => "players",
            Self::Scores => "scores",
        }
    }
}

impl World {
    pub fn grid(&self) -> HexGrid {
        HexGrid::new(self.hex_radius)
    }

    /// Where newcomers begin.
    pub fn spawn_hex(&self) -> Hex {
        self.terrain.spawn_hex(self.grid())
    }
}

/// A square of a world's terrain as seen from afar, with no edits, trees or structures.
///
/// It has 33 by 33 samples, in rows of rising x by rising z, and shares those of its edges with its neighbours.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HorizonTile {
    /// Metres between two samples.
    pub step: u32,
    /// The first free cell over the ground or its water.
    #[schema(value_type = Vec<u16>)]
    pub heights: Vec<u8>,
    /// The block that lies on top.
    #[schema(value_type = Vec<u16>)]
    pub blocks: Vec<Block>,
}

impl HorizonTile {
    /// Steps along each side.
    pub const STEPS: i32 = 32;
    /// A level's step is `2^level` metres.
    pub const LEVELS: std::ops::RangeInclusive<u32> = 2..=8;
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct WorldList {
    /// Oldest first.
    pub worlds: Vec<World>,
    pub pagination: Pagination,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Pagination {
    /// Counted from 1.
    pub page: u64,
    pub limit: u64,
    pub total: u64,
    pub pages: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoneStatus {
    Idle,
    Starting,
    Active,
    Full,
    Draining,
    /// From a later version. It is never sent.
    #[serde(other, skip_serializing)]
    Unknown,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct HexSummary {
    pub q: i32,
    pub r: i32,
    pub zone_id: ZoneId,
    pub status: ZoneStatus,
    pub player_count: u32,
    pub max_players: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct HexList {
    /// From the origin outwards.
    pub hexes: Vec<HexSummary>,
    pub pagination: Pagination,
}

/// A seat on a server, and the token that takes it.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Join {
    pub server_host: String,
    pub server_port: u16,
    pub visit_token: String,
    pub server_id: ServerId,
    pub zone_id: ZoneId,
    /// The WebSocket to open. It holds no secret.
    pub url: String,
}
