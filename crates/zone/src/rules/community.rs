//! What a hook can do beyond its zone: speak to the world, tell outside programs, and keep leaderboards.

use hexshard_protocol::api::ScoreMode;
use hexshard_protocol::{EntityId, FactionId, PlayerId};
use serde_json::Value;

use super::scene::{HookResult, Sealed};

/// Each of these commits with the hook's other changes, and so never happens if they are undone.
pub trait Announcing: Sealed {
    /// A line for everyone who is online in this world, or for one faction of them. No hex is woken for it. With
    /// `from`, a player of this zone, it is their line: refused if they are muted, and kept from whoever has blocked them.
    fn broadcast(&mut self, text: &str, faction: Option<FactionId>, from: Option<EntityId>) -> HookResult;
    /// An event for the webhooks that want its topic.
    fn publish(&mut self, topic: &str, data: Value) -> HookResult;
}

/// Requests, each of which is answered by [`super::Rules::result`].
pub trait Leaderboards: Sealed {
    /// Changes any player's score on one of this world's boards. A key works once.
    fn score(
        &mut self,
        key: &str,
        board: &str,
        player: PlayerId,
        amount: i64,
        mode: ScoreMode,
        note: Value,
    ) -> HookResult;
    /// Reads a page of a board. It does not use up its key.
    fn top(&mut self, key: &str, query: TopQuery<'_>, note: Value) -> HookResult;
}

/// A page of a leaderboard.
#[derive(Debug, Clone, Copy)]
pub struct TopQuery<'a> {
    pub board: &'a str,
    /// An id or a name. By default this hex's.
    pub world: Option<&'a str>,
    /// Counted from 1.
    pub page: u32,
    /// The rows to a page.
    pub count: u32,
    /// Whose own row to give as well. If the hook answers their request, the answer follows them to any zone.
    pub player: Option<PlayerId>,
}
