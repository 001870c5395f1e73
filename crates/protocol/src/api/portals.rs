//! Portals: a game sends a player to another world or owned zone.

use hexshard_world::Position;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Ruling, Saved};
use crate::{OwnedZoneId, Refusal, ZoneId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PortalTarget {
    /// By its id or its name.
    World(String),
    Zone(OwnedZoneId),
}

/// A portal as a game asks for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PortalRequest {
    pub to: PortalTarget,
    /// In millimetres. With none, the player arrives where a join would put them.
    #[schema(value_type = Option<[i64; 3]>)]
    pub position: Option<Position>,
    /// For the ruling, if it fails.
    pub note: Saved,
}

/// A portal whose destination control has found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Portal {
    pub zone_id: ZoneId,
    #[schema(value_type = Option<[i64; 3]>)]
    pub position: Option<Position>,
    pub note: Saved,
}

impl Portal {
    /// The key of the ruling by which a game hears that a portal has failed.
    pub const KEY: &str = "travel";

    pub fn failure(refusal: Refusal, note: Saved) -> Ruling {
        Ruling { key: Self::KEY.into(), refusal: Some(refusal), value: None, note, rows: None, own: None }
    }

    /// With no position, any hex of the world will do, as newcomers overflow from a full spawn.
    pub fn leads_to(&self, zone: ZoneId) -> bool {
        self.zone_id == zone
            || self.position.is_none() && zone.world().is_some() && zone.world() == self.zone_id.world()
    }
}
