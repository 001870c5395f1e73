//! What a hook can do about worlds as wholes.

use std::collections::BTreeSet;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::{PortalTarget, WorldPart};
use hexshard_world::Position;
use serde_json::Value;

use super::HookResult;
pub use crate::area::WorldInfo;

pub trait Worlds {
    /// Nothing in an owned zone.
    fn world_info(&self) -> Option<WorldInfo>;
    /// Once committed: sends a player through a portal. If that fails they stay, and `result` hears why, under the
    /// key `travel` and with the note.
    fn travel(&mut self, player: EntityId, to: PortalTarget, at: Option<Position>, note: Value)
    -> HookResult;
    /// Once committed: has this hex's world reset.
    fn reset_world(&mut self, parts: BTreeSet<WorldPart>) -> HookResult;
}
