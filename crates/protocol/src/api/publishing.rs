//! What control and its callers tell each other about the published games.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Mark, Pagination, ScriptFault};
use crate::{GameId, ZoneId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GameSummary {
    pub id: GameId,
    pub name: String,
    /// Revisions are numbered across all games.
    pub revision: u64,
    pub version: u32,
}

/// `GET /api/games`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GameList {
    /// Oldest first.
    pub games: Vec<GameSummary>,
}

/// The reply of `PUT /api/admin/game`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Published {
    pub revision: u64,
    /// False if an equal bundle was in force already.
    pub changed: bool,
    /// Whether it is a game that the cluster did not have.
    #[serde(default)]
    pub added: bool,
}

/// `POST /api/zones/servers/report`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FaultReport {
    /// Null for a game that would not load.
    #[serde(default)]
    pub zone_id: Option<ZoneId>,
    /// Of the game.
    pub revision: u64,
    /// How many times it happened. Once if absent.
    #[serde(default)]
    pub count: u32,
    #[serde(flatten)]
    pub fault: ScriptFault,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HexMark {
    pub q: i32,
    pub r: i32,
    #[serde(flatten)]
    pub mark: Mark,
}

/// `GET /api/worlds/{id}/marks`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct MarkList {
    /// Of the hexes that have one, from the origin outwards.
    pub marks: Vec<HexMark>,
    pub pagination: Pagination,
}
