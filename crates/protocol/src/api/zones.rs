//! Owned zones: their tiers, the directory, and buying and changing one.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use hexshard_world::BlockPos;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Hosting, Pagination, Permission, Permissions, PlaySettings};
use crate::{GameId, OwnedZoneId, PlayerId, Rights};

/// A zone keeps the size and block limit that its tier had on the day it was bought.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tier {
    pub name: String,
    /// Cells along `[x, y, z]`. Y is up.
    pub size: [u32; 3],
    /// In credits.
    pub price: u32,
    pub block_limit: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TierList {
    pub tiers: Vec<Tier>,
}

/// Who may see and enter a zone, beside its owner and its members.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    #[default]
    Public,
    /// The owner's friends, and those invited.
    FriendsOnly,
    InviteOnly,
    Private,
    /// From a later version. It is never sent.
    #[serde(other, skip_serializing)]
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Zone {
    pub id: OwnedZoneId,
    pub name: String,
    pub description: String,
    pub owner_id: PlayerId,
    pub owner_name: String,
    /// The game that it runs.
    #[serde(default)]
    pub game_id: GameId,
    pub size_tier: String,
    /// Cells along `[x, y, z]`, from 0. Y is up.
    pub size: [u32; 3],
    pub coord_x: i32,
    pub coord_y: i32,
    pub visibility: Visibility,
    pub everyone_builds: bool,
    /// For each instance.
    pub max_players: u32,
    pub hosting: Hosting,
    pub settings: PlaySettings,
    /// Block id to asset id.
    #[schema(value_type = BTreeMap<String, String>)]
    pub textures: BTreeMap<u16, String>,
    pub block_count: u64,
    pub block_limit: u64,
    /// On all its instances.
    pub player_count: u64,
    pub instance_count: usize,
    pub visits: u64,
    pub created_at: DateTime<Utc>,
    pub access: ZoneAccess,
}

/// What the caller may do in the zone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ZoneAccess {
    pub can_enter: bool,
    #[serde(flatten)]
    pub rights: Rights,
    #[schema(value_type = Vec<Permission>)]
    #[serde(deserialize_with = "super::versions::known_items")]
    pub permissions: Permissions,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ZoneList {
    pub zones: Vec<Zone>,
    pub pagination: Pagination,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ZoneSearch {
    /// Part of a name or a description, in any case. It is plain text, never a pattern.
    pub search: Option<String>,
    pub size_tier: Option<String>,
    /// `newest` (the default), `popular`, `name` or `near`.
    pub sort: Option<String>,
    /// For `sort=near`. 0 by default.
    pub near_x: Option<i32>,
    pub near_y: Option<i32>,
    /// Only the caller's own.
    pub mine: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewZone {
    pub name: String,
    /// The name of one of `GET /api/tiers`.
    pub size_tier: String,
    pub coord_x: i32,
    pub coord_y: i32,
    pub visibility: Option<Visibility>,
    pub description: Option<String>,
    pub everyone_builds: Option<bool>,
    /// For each instance. 100 by default.
    pub max_players: Option<u32>,
    pub hosting: Option<Hosting>,
    /// By default no PvP, flight, and a spawn in the middle of the floor.
    pub settings: Option<SettingsEdit>,
    /// The name or id of the game that it is to run. By default that of the default world.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
}

/// What is absent stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ZoneEdit {
    pub name: Option<String>,
    pub description: Option<String>,
    pub visibility: Option<Visibility>,
    /// Gives the `build` permission to all who may enter.
    pub everyone_builds: Option<bool>,
    /// For each instance that starts from now on.
    pub max_players: Option<u32>,
    pub hosting: Option<Hosting>,
    pub settings: Option<SettingsEdit>,
    /// Block id to the id of one of the zone's images. It replaces the whole set.
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    pub textures: Option<BTreeMap<u16, String>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsEdit {
    pub pvp: Option<bool>,
    pub flight: Option<bool>,
    #[schema(value_type = Option<[i32; 3]>)]
    pub spawn: Option<BlockPos>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ZoneTransfer {
    /// The new owner.
    pub player_id: PlayerId,
}

/// The zone's new owner, since the caller may no longer see the rest of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ZoneTransferred {
    pub id: OwnedZoneId,
    pub owner_id: PlayerId,
}
