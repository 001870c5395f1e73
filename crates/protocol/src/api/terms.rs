//! What an owned zone's servers must enforce, as its owner and its leases now have it.

use hexshard_world::{BlockPos, Cuboid};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Permissions;
use crate::wire::Outline;
use crate::{PlayerId, Refusal, Rights, SubZoneId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PlaySettings {
    /// Whether swings hurt.
    pub pvp: bool,
    pub flight: bool,
    /// The cell where visitors appear, or the first free one above it.
    #[schema(value_type = [i32; 3])]
    pub spawn: BlockPos,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Terms {
    /// From 1. It grows whenever anything here may have changed for anyone.
    pub version: u64,
    pub settings: PlaySettings,
    pub sub_zones: Vec<SubZoneOutline>,
    /// For each player that the server holds.
    pub players: Vec<PlayerTerms>,
    #[serde(default)]
    pub owner_id: Option<PlayerId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SubZoneOutline {
    pub id: SubZoneId,
    pub name: String,
    #[schema(value_type = [i32; 3])]
    pub min: BlockPos,
    #[schema(value_type = [i32; 3])]
    pub max: BlockPos,
    pub is_leased: bool,
    /// Null unless it is leased.
    #[serde(default)]
    pub tenant_id: Option<PlayerId>,
}

impl SubZoneOutline {
    pub fn cells(&self) -> Cuboid {
        Cuboid { min: self.min, max: self.max }
    }
}

impl From<&SubZoneOutline> for Outline {
    fn from(&SubZoneOutline { id, ref name, min, max, is_leased, .. }: &SubZoneOutline) -> Self {
        Self { id, name: name.clone(), min, max, is_leased }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PlayerTerms {
    pub player_id: PlayerId,
    /// `can_build` holds outside the sub-zones.
    pub rights: Rights,
    /// The sub-zones that the player may build in: all of them for the owner and admins.
    pub sub_zones: Vec<SubZoneId>,
    /// In this zone alone.
    pub muted: bool,
    /// Set once the player may no longer be here. The server releases them and tells them this.
    pub expelled: Option<Refusal>,
    /// All that their roles and the zone's settings allow them.
    #[serde(default, deserialize_with = "super::versions::known_items")]
    pub permissions: Permissions,
}
