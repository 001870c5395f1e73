//! What a hook can do with items that have data of their own.

use hexshard_protocol::{EntityId, ItemId, UniqueId};
use serde_json::Value;

use super::scene::{HookResult, Sealed};

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct UniqueView {
    pub id: UniqueId,
    pub item: ItemId,
    pub data: Value,
}

/// Those in a player's bag or a thing's cargo, whose counts include them. To change one that is not there is a refusal.
pub trait UniqueItems: Sealed {
    /// In order of id, of one item or of any.
    fn uniques(&mut self, id: EntityId, item: Option<ItemId>) -> HookResult<Vec<UniqueView>>;
    /// Null if the entity does not have it.
    fn item_data(&mut self, id: EntityId, unique: UniqueId) -> HookResult<Value>;
    /// The data is never null.
    fn set_item_data(&mut self, id: EntityId, unique: UniqueId, data: Value) -> HookResult;
    /// Makes one from nothing.
    fn make_unique(&mut self, id: EntityId, item: ItemId, data: Value) -> HookResult<UniqueId>;
    fn destroy_unique(&mut self, id: EntityId, unique: UniqueId) -> HookResult;
    fn move_unique(&mut self, from: EntityId, to: EntityId, unique: UniqueId) -> HookResult;
}
