//! Items with data of their own, as hooks see them.

use hexshard_protocol::api::Operation;
use hexshard_protocol::{EntityId, GameState, ItemId, Unique, UniqueId};
use serde_json::Value;

use super::moving_items::missing;
use super::{HookScene, current_data};
use crate::rules::{HookError, HookResult, UniqueItems, UniqueView};

impl HookScene<'_, '_> {
    fn unique(&self, id: EntityId, unique: UniqueId) -> HookResult<Option<&Unique>> {
        match id.player() {
            Some(player_id) if self.tx.is_holder_of(player_id) => Ok(self.tx.unique(player_id, unique)),
            Some(_) => Err(self.absent(id)),
            None => Ok(self.record(id)?.uniques.get(unique)),
        }
    }

    fn view_unique(&self, unique: &Unique) -> HookResult<UniqueView> {
        let data = current_data(unique.version, &unique.data, self.version())?.clone();
        Ok(UniqueView { id: unique.id, item: unique.item, data })
    }

    fn checked_item_data(&self, data: Value) -> HookResult<GameState> {
        if data.is_null() {
            return Err(HookError::fail("an item's data cannot be nil: use an empty table"));
        }
        let data = GameState(data);
        Unique::check_data(&data).map_err(|refusal| HookError::fail(refusal.message))?;
        Ok(data)
    }
}

impl UniqueItems for HookScene<'_, '_> {
    fn uniques(&mut self, id: EntityId, item: Option<ItemId>) -> HookResult<Vec<UniqueView>> {
        let uniques = match id.player() {
            Some(player_id) => self.tx.uniques(player_id).ok_or_else(|| self.absent(id))?,
            None => self.record(id)?.uniques.iter().collect(),
        };
        let wanted = uniques.into_iter().filter(|unique| item.is_none_or(|item| item == unique.item));
        wanted.map(|unique| self.view_unique(unique)).collect()
    }

    fn item_data(&mut self, id: EntityId, unique: UniqueId) -> HookResult<Value> {
        self.unique(id, unique)?.map_or(Ok(Value::Null), |unique| Ok(self.view_unique(unique)?.data))
    }

    fn set_item_data(&mut self, id: EntityId, unique: UniqueId, data: Value) -> HookResult {
        let (data, version) = (self.checked_item_data(data)?, self.version());
        let held = self.unique(id, unique)?.ok_or_else(|| missing(unique))?;
        current_data(held.version, &held.data, version)?;
        if held.data == data {
            return self.no_change();
        }
        self.count_bytes(data.0.to_string().len())?;
        if id.player().is_some() {
            let player = self.player(id)?;
            self.change()?.set_unique_data(player, unique, version, data);
        } else if let Some(held) = self.record_mut(id)?.uniques.get_mut(unique) {
            held.set_data(version, data);
        }
        Ok(())
    }

    fn make_unique(&mut self, id: EntityId, item: ItemId, data: Value) -> HookResult<UniqueId> {
        let data = self.checked_item_data(data)?;
        let too_many = || HookError::refuse("too much has been made at once: try again");
        let unique = self.change()?.new_unique_id().ok_or_else(too_many)?;
        self.put_in(id, item, 1, vec![Unique::new(unique, item, self.version(), data)])?;
        self.operate(Operation::Issue { item, change: 1 })?;
        Ok(unique)
    }

    fn destroy_unique(&mut self, id: EntityId, unique: UniqueId) -> HookResult {
        let item = self.take_unique_out(id, unique)?.item;
        self.operate(Operation::Issue { item, change: -1 })
    }

    fn move_unique(&mut self, from: EntityId, to: EntityId, unique: UniqueId) -> HookResult {
        let taken = self.take_unique_out(from, unique)?;
        self.put_in(to, taken.item, 1, vec![taken])
    }
}
