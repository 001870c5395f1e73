//! Other players: friends, a zone's members, and moderation.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use hexshard_world::Block;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{PlayerId, Rights, ServerId, ZoneId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub player_id: PlayerId,
    /// Empty once the account has been deleted.
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FriendStatus {
    Friends,
    /// The caller has asked.
    Sent,
    /// The other player has asked.
    Received,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Friend {
    #[serde(flatten)]
    pub person: Person,
    pub status: FriendStatus,
    /// Where a friend is playing now. Null for the others.
    #[schema(required)]
    pub zone_id: Option<ZoneId>,
}

/// What a zone records about a player.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ZonePlayer {
    #[serde(flatten)]
    pub person: Person,
    pub is_member: bool,
    /// Their ids.
    pub roles: Vec<String>,
    pub invited: bool,
    pub muted: bool,
    pub banned: bool,
    /// Null unless they are banned and the caller may moderate.
    #[schema(required)]
    pub ban_reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Membership {
    /// The ids of all the member's roles. Their permissions add up.
    #[schema(value_type = Vec<String>)]
    pub roles: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ZoneBan {
    /// Shown to the player.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Occupant {
    #[serde(flatten)]
    pub person: Person,
    /// Their instance.
    pub server_id: ServerId,
    #[serde(flatten)]
    pub rights: Rights,
    /// In this zone.
    pub muted: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ZoneKick {
    pub player_id: PlayerId,
    /// Shown to the player.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Placement {
    #[schema(value_type = u16)]
    pub block: Block,
    /// Null for air, and for a block that an import, a server or an operator put there.
    #[schema(required)]
    pub placer: Option<Person>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rollback {
    pub player_id: PlayerId,
    /// How far back to go: 60 by default, and never further than the zone's log is kept.
    pub minutes: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RolledBack {
    /// The cells that were put back.
    pub changed: usize,
    /// The cells that stay empty because the zone is at its block limit.
    pub over_limit: usize,
    pub block_count: u64,
    /// For undoing it. Absent from a preview, and if nothing changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// Present if the zone's log does not reach back as far as was asked. Edits before this time stay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_begins_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PastRollback {
    pub id: u64,
    pub at: DateTime<Utc>,
    /// Whose edits it took back. The name is empty once the account is deleted.
    pub player: Person,
    /// The cells that it put back.
    pub changed: u64,
    /// False once it has been undone, unless some blocks then found no room.
    pub can_undo: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RollbackUndone {
    /// The cells that are again as the player left them.
    pub changed: usize,
    /// The cells that stay as they are because someone has changed them since the rollback.
    pub changed_since: usize,
    /// The cells that stay empty because the zone is at its block limit. Another undo tries them again.
    pub over_limit: usize,
    pub block_count: u64,
}
