//! The lines of chat channels, chat groups, and block lists.

use async_trait::async_trait;
use hexshard_protocol::api::{ChatLine, Person};
use hexshard_protocol::{ChatGroupId, PlayerId, WorldId};

use crate::store::Stored;
use crate::system::clock::Time;

#[derive(Debug, Clone)]
pub(crate) struct LineRow {
    pub(crate) id: u64,
    /// Nothing for a chat group's line.
    pub(crate) world: Option<WorldId>,
    pub(crate) line: ChatLine,
}

#[derive(Debug, Clone)]
pub(crate) struct GroupRow {
    pub(crate) id: ChatGroupId,
    pub(crate) name: String,
    pub(crate) owner: PlayerId,
}

#[derive(Debug, Clone)]
pub(crate) struct GroupMemberRow {
    pub(crate) group: ChatGroupId,
    pub(crate) person: Person,
    /// Nothing once they have joined.
    pub(crate) invited_by: Option<Person>,
}

#[async_trait]
pub(crate) trait Chat: Send {
    /// Those that have no number yet, in order of id.
    async fn unnumbered_lines(&mut self, limit: u64) -> Stored<Vec<LineRow>>;
    /// Those of the world and of every chat group, in order.
    async fn lines_after(&mut self, world: Option<WorldId>, after: u64, limit: u64) -> Stored<Vec<ChatLine>>;
    /// Those that are still kept, newest first.
    async fn lines_of(&mut self, speaker: PlayerId, limit: u64) -> Stored<Vec<ChatLine>>;
    /// In order of id.
    async fn chat_groups(&mut self, ids: &[ChatGroupId]) -> Stored<Vec<GroupRow>>;
    /// With those who are invited, in the order that they joined or were invited.
    async fn group_members(&mut self, groups: &[ChatGroupId]) -> Stored<Vec<GroupMemberRow>>;
    /// With the player's invitations.
    async fn memberships(&mut self, player: PlayerId) -> Stored<Vec<GroupMemberRow>>;
    /// Each of the players, with each whom they have blocked, in order.
    async fn blocked_by(&mut self, players: &[PlayerId]) -> Stored<Vec<(PlayerId, PlayerId)>>;
    /// The same, of those in `blocked` alone.
    async fn blocks_among(
        &mut self,
        players: &[PlayerId],
        blocked: &[PlayerId],
    ) -> Stored<Vec<(PlayerId, PlayerId)>>;
}

#[async_trait]
pub(crate) trait ChatMut: Send {
    /// They have no number yet.
    async fn add_lines(&mut self, lines: &[LineRow], at: Time) -> Stored<()>;
    /// Each is a line's id and its number.
    async fn number_lines(&mut self, numbers: &[(u64, u64)]) -> Stored<()>;
    async fn remove_world_lines(&mut self, world: WorldId) -> Stored<()>;
    async fn put_chat_group(&mut self, group: &GroupRow) -> Stored<()>;
    /// With its invitations.
    async fn remove_chat_group(&mut self, id: ChatGroupId) -> Stored<()>;
    /// Puts them last in the group's order.
    async fn put_group_member(
        &mut self,
        group: ChatGroupId,
        player: PlayerId,
        invited_by: Option<PlayerId>,
    ) -> Stored<()>;
    /// Also withdraws the invitations that they have made to it.
    async fn remove_group_member(&mut self, group: ChatGroupId, player: PlayerId) -> Stored<()>;
    async fn add_block(&mut self, player: PlayerId, blocked: PlayerId) -> Stored<()>;
    async fn remove_block(&mut self, player: PlayerId, blocked: PlayerId) -> Stored<()>;
}
