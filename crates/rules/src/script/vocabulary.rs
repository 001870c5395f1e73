//! A game's names and data as scripts have them, for its tests to have them in the same way.

use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::Property;
use hexshard_protocol::{FactionId, ItemId};
use hexshard_world::Block;
use hexshard_zone::{HookError, HookResult};
use mlua::{Lua, Value};

use super::{json, names};

/// A name that the game lacks gives an error that names the nearest.
#[derive(Clone, Copy)]
pub struct Vocabulary<'a>(pub &'a Manifest);

fn in_words<T>(found: HookResult<T>) -> Result<T, String> {
    found.map_err(|error| match error {
        HookError::Failed(fault) => fault.message,
        other => other.to_string(),
    })
}

impl Vocabulary<'_> {
    pub fn item(self, name: &str) -> Result<ItemId, String> {
        in_words(names::item_id(self.0, name))
    }

    pub fn block(self, name: &str) -> Result<Block, String> {
        in_words(names::block_id(self.0, name))
    }

    pub fn kind(self, name: &str) -> Result<u16, String> {
        in_words(names::kind_id(self.0, name))
    }

    pub fn faction(self, name: &str) -> Result<FactionId, String> {
        in_words(names::faction_id(self.0, name))
    }

    pub fn property(self, name: &str) -> Result<Property, String> {
        in_words(names::property_id(self.0, name))
    }

    pub fn item_name(self, item: ItemId) -> String {
        names::item_name(self.0, item)
    }

    pub fn block_name(self, block: Block) -> String {
        names::block_name(self.0, block)
    }

    pub fn kind_name(self, kind: u16) -> String {
        names::kind_name(self.0, kind)
    }

    pub fn faction_name(self, faction: FactionId) -> Option<String> {
        names::faction_name(self.0, faction)
    }
}

/// Saved data as a script is given it.
pub fn data_to_luau(lua: &Lua, data: &serde_json::Value) -> mlua::Result<Value> {
    json::to_lua(lua, data)
}

/// As a script's data is saved, within the same bounds.
pub fn data_from_luau(value: &Value) -> Result<serde_json::Value, String> {
    json::to_json(value)
}

/// What to write in place of a name that is not one of `known`.
pub fn suggest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    crate::suggestion::suggestion(given, known)
}
