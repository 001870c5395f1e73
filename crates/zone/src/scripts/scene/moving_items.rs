//! Taking items out of bags and cargo, and putting them in. The caller says where they come from or go.

use hexshard_protocol::api::Hold;
use hexshard_protocol::{Code, EntityId, ItemId, Refusal, Unique, UniqueId, Uniques};

use super::HookScene;
use crate::rules::{HookError, HookResult};
use crate::world::item_name;

pub(super) fn missing(id: UniqueId) -> HookError {
    HookError::Refused(Refusal::new(Code::NotEnoughItems, format!("unique item {} is not there", id.0)))
}

impl HookScene<'_, '_> {
    /// Takes plain ones first. Gives those with data that it has had to take too.
    pub(super) fn take_out(&mut self, id: EntityId, item: ItemId, count: u32) -> HookResult<Vec<Unique>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        if let Some(player) = self.bag_to_change(id, item, -i64::from(count))? {
            return Ok(self.change()?.take_items(player, item, count));
        }
        let left = self.change_cargo(id, item, -i64::from(count))?;
        Ok(self.record_mut(id)?.uniques.take_uncovered(item, left))
    }

    pub(super) fn take_unique_out(&mut self, id: EntityId, unique: UniqueId) -> HookResult<Unique> {
        if id.player().is_some() {
            let player = self.player(id)?;
            return self.change()?.take_unique(player, unique).ok_or_else(|| missing(unique));
        }
        let taken = self.record_mut(id)?.uniques.remove(unique).ok_or_else(|| missing(unique))?;
        self.change_cargo(id, taken.item, -1)?;
        Ok(taken)
    }

    /// `count` includes the `uniques`.
    pub(super) fn put_in(
        &mut self,
        id: EntityId,
        item: ItemId,
        count: u32,
        uniques: Vec<Unique>,
    ) -> HookResult {
        if count == 0 {
            return Ok(());
        }
        let Some(player) = self.bag_to_change(id, item, count.into())? else {
            self.change_cargo(id, item, count.into())?;
            let held = &mut self.record_mut(id)?.uniques;
            Uniques::check_count(held.len() + uniques.len()).map_err(HookError::Refused)?;
            uniques.into_iter().for_each(|unique| held.insert(unique));
            return Ok(());
        };
        let plain = count.saturating_sub(uniques.len() as u32);
        if plain > 0 {
            self.change()?.change_items(player, item, plain.into());
        }
        for unique in uniques {
            self.count_bytes(unique.data.0.to_string().len())?;
            self.change()?.put_unique(player, unique);
        }
        Ok(())
    }

    /// Takes a neighbour's player's gift of an item whose data only the store has.
    pub(crate) fn receive_unique(
        &mut self,
        from: Hold,
        to: EntityId,
        id: UniqueId,
        item: ItemId,
    ) -> HookResult {
        let to = self.player(to)?;
        self.change()?.receive_unique(from, to, id, item);
        Ok(())
    }

    /// The player, unless the entity is a thing.
    fn bag_to_change(&self, id: EntityId, item: ItemId, change: i64) -> HookResult<Option<Hold>> {
        let Some(player_id) = id.player() else { return Ok(None) };
        self.tx.check_items(player_id, item, change).map_err(|held| self.bad_count(item, held, change))?;
        // The actor may be a neighbour's player, whose bag only the store can check.
        let actor = self.cause.actor.filter(|actor| actor.player_id == player_id);
        actor.map_or_else(|| self.player(id), Ok).map(Some)
    }

    /// How many more items of any sort the thing holds.
    pub(super) fn cargo_room(&self, id: EntityId) -> HookResult<u32> {
        let load = self.record(id)?.cargo.values().fold(0, |load: u32, &count| load.saturating_add(count));
        Ok(self.thing(id)?.0.cargo.saturating_sub(load))
    }

    /// Gives the new count.
    fn change_cargo(&mut self, id: EntityId, item: ItemId, change: i64) -> HookResult<u32> {
        let (kind, cargo) = (self.thing(id)?.0, &self.record(id)?.cargo);
        let held = cargo.get(&item).copied().unwrap_or(0);
        let count = u32::try_from(change.saturating_add(held.into()))
            .map_err(|_| self.bad_count(item, held, change))?;
        if change > self.cargo_room(id)?.into() {
            let message = format!("the {} holds at most {} items", kind.name, kind.cargo);
            return Err(HookError::Refused(Refusal::new(Code::BagFull, message)));
        }
        let cargo = &mut self.record_mut(id)?.cargo;
        cargo.insert(item, count);
        cargo.retain(|_, count| *count > 0);
        Ok(count)
    }

    fn bad_count(&self, item: ItemId, held: u32, change: i64) -> HookError {
        let name = item_name(self.tx.manifest(), item);
        HookError::Refused(if change < 0 {
            let needed = change.unsigned_abs();
            Refusal::new(Code::NotEnoughItems, format!("that takes {needed} {name}, and there are {held}"))
        } else {
            Refusal::new(Code::BagFull, format!("there is no room for more {name}"))
        })
    }
}
