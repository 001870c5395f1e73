//! What owned zones record about players, their roles, and who is whose friend.

use async_trait::async_trait;
use hexshard_protocol::{OwnedZoneId, PlayerId};

use super::Span;
use crate::store::Stored;
use hexshard_protocol::api::Role;

/// All that one zone records about one player.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RelationRow {
    pub(crate) player: PlayerId,
    /// The ids of a member's roles.
    pub(crate) roles: Option<Vec<String>>,
    pub(crate) invited: bool,
    pub(crate) muted: bool,
    /// The reason for a ban, which may be empty.
    pub(crate) ban: Option<String>,
}

impl RelationRow {
    pub(crate) fn none(player: PlayerId) -> Self {
        Self { player, roles: None, invited: false, muted: false, ban: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Member,
    Invited,
    Muted,
    Banned,
}

/// Another player, of whom at least one of these holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct FriendRow {
    pub(crate) player: PlayerId,
    pub(crate) was_asked: bool,
    pub(crate) has_asked: bool,
}

#[async_trait]
pub(crate) trait Members: Send {
    async fn relations(&mut self, zone: OwnedZoneId, players: &[PlayerId]) -> Stored<Vec<RelationRow>>;
    /// In order of player, with the number of all such.
    async fn find_relations(
        &mut self,
        zone: OwnedZoneId,
        relation: Relation,
        span: Span,
    ) -> Stored<(Vec<RelationRow>, u64)>;
    /// The custom ones, oldest first.
    async fn roles(&mut self, zone: OwnedZoneId) -> Stored<Vec<Role>>;
    /// Those of `others` who have asked the player and been asked.
    async fn friends_among(&mut self, player: PlayerId, others: &[PlayerId]) -> Stored<Vec<PlayerId>>;
    /// Friends first, then those who wait for the player's answer and are not blocked. With the number of all.
    async fn friends(&mut self, player: PlayerId, span: Span) -> Stored<(Vec<FriendRow>, u64)>;
    async fn friends_asked(&mut self, player: PlayerId) -> Stored<u64>;
}

#[async_trait]
pub(crate) trait MembersMut: Send {
    /// A row that records nothing is removed.
    async fn put_relation(&mut self, zone: OwnedZoneId, relation: &RelationRow) -> Stored<()>;
    async fn put_role(&mut self, zone: OwnedZoneId, role: &Role) -> Stored<()>;
    /// Also takes it from the members who have it.
    async fn remove_role(&mut self, zone: OwnedZoneId, role: &str) -> Stored<()>;
    async fn ask_friend(&mut self, from: PlayerId, to: PlayerId) -> Stored<()>;
    /// Removes what each has asked of the other.
    async fn unfriend(&mut self, one: PlayerId, other: PlayerId) -> Stored<()>;
    /// Removes the player's relation to every zone, and their friendships.
    async fn forget_relations(&mut self, player: PlayerId) -> Stored<()>;
}
