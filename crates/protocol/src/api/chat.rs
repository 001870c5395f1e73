//! Chat beyond one zone: channels, chat groups and block lists.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Person;
use crate::growth::is_default;
use crate::{ChatGroupId, FactionId, PlayerId};

/// Who hears a line. Only players who are online do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// Everyone in the world of the hex where it is said.
    World,
    /// Those of one faction in that world.
    Faction(FactionId),
    /// A chat group's members, wherever they are.
    Group(ChatGroupId),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChatLine {
    /// Counted from 1 across the cluster. No line appears after one with a higher number.
    pub number: u64,
    pub channel: Channel,
    /// Null for a line from the game.
    pub from: Option<PlayerId>,
    /// The speaker's, or empty.
    pub name: String,
    pub text: String,
    /// For a chat group's line: those who were its members when the line was said, and whom the server holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: Vec<PlayerId>,
}

impl ChatLine {
    pub const MAX_CHARS: usize = 1024;
}

/// The lines after a sync's `chat_after`, for the players whom the server holds as of that sync. The server shows a
/// faction's lines to that faction alone, and no line to a player who has blocked its speaker.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChatPage {
    /// In order.
    #[serde(deserialize_with = "super::versions::known_items")]
    pub lines: Vec<ChatLine>,
    /// The next sync's `chat_after`. If it is short of `head`, sync again at once.
    pub through: u64,
    /// The number of the newest line.
    pub head: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChatGroup {
    pub id: ChatGroupId,
    pub name: String,
    pub owner_id: PlayerId,
    /// In the order that they joined.
    pub members: Vec<Person>,
    /// Those who have yet to answer.
    pub invited: Vec<Person>,
}

impl ChatGroup {
    pub const NAME_CHARS: usize = 32;
    /// Those who are invited count too.
    pub const MAX_MEMBERS: usize = 100;
    /// The most groups that a player is in, and the most invitations that wait for them.
    pub const MAX_PER_PLAYER: usize = 20;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChatGroupInvitation {
    /// The group's.
    pub id: ChatGroupId,
    pub name: String,
    pub invited_by: Person,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChatGroups {
    pub groups: Vec<ChatGroup>,
    pub invitations: Vec<ChatGroupInvitation>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BlockedPlayers {
    pub blocks: Vec<Person>,
}

impl BlockedPlayers {
    pub const MAX_PLAYERS: usize = 500;
}
