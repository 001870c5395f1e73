//! Items and credits as hooks see them. Whatever is not merely moved is declared, so that the audit balances.

use hexshard_protocol::api::{Amount, Credits, Mail, Operation, Petition, Recipient};
use hexshard_protocol::{Code, EntityId, ItemId, Items, PlayerId, Refusal, ZoneId};
use serde_json::Value;

use super::HookScene;
use crate::rules::{HookError, HookResult, Inventories, Land};
use crate::world::item_name;

fn credits(amount: u64) -> HookResult<Credits> {
    Amount::from(amount).checked().map_err(|refusal| HookError::fail(refusal.message))
}

impl HookScene<'_, '_> {
    /// Puts items in or takes them out. The caller says where they come from or go.
    fn change_items(&mut self, id: EntityId, item: ItemId, change: i64) -> HookResult {
        if change == 0 {
            return Ok(());
        }
        let Some(player_id) = id.player() else { return self.change_cargo(id, item, change) };
        self.tx.check_items(player_id, item, change).map_err(|held| self.bad_count(item, held, change))?;
        // The actor may be a neighbour's player, whose bag only the store can check.
        let actor = self.cause.actor.filter(|actor| actor.player_id == player_id);
        let player = actor.map_or_else(|| self.player(id), Ok)?;
        self.change()?.change_items(player, item, change);
        Ok(())
    }

    fn change_cargo(&mut self, id: EntityId, item: ItemId, change: i64) -> HookResult {
        let (kind, cargo) = (self.thing(id)?.0, &self.record(id)?.cargo);
        let held = cargo.get(&item).copied().unwrap_or(0);
        let count = u32::try_from(change.saturating_add(held.into()))
            .map_err(|_| self.bad_count(item, held, change))?;
        let load: i64 = cargo.values().map(|&count| i64::from(count)).sum();
        if change > 0 && load + change > kind.cargo.into() {
            let message = format!("the {} holds at most {} items", kind.name, kind.cargo);
            return Err(HookError::Refused(Refusal::new(Code::BagFull, message)));
        }
        let cargo = &mut self.record_mut(id)?.cargo;
        cargo.insert(item, count);
        cargo.retain(|_, count| *count > 0);
        Ok(())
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

impl Inventories for HookScene<'_, '_> {
    fn items(&mut self, id: EntityId) -> HookResult<Items> {
        match id.player() {
            Some(player_id) => self.tx.bag(player_id).ok_or_else(|| self.absent(id)),
            None => Ok(self.record(id)?.cargo.clone()),
        }
    }

    fn count(&mut self, id: EntityId, item: ItemId) -> HookResult<u32> {
        match id.player() {
            Some(player_id) => self.tx.count(player_id, item).ok_or_else(|| self.absent(id)),
            None => Ok(self.record(id)?.cargo.get(&item).copied().unwrap_or(0)),
        }
    }

    fn issue(&mut self, id: EntityId, item: ItemId, change: i64) -> HookResult {
        if change.unsigned_abs() > u32::MAX.into() {
            return Err(HookError::fail(format!("a count is at most {}", u32::MAX)));
        }
        self.change_items(id, item, change)?;
        if change == 0 { Ok(()) } else { self.operate(Operation::Issue { item, change }) }
    }

    fn move_items(&mut self, from: EntityId, to: EntityId, item: ItemId, count: u32) -> HookResult {
        self.change_items(from, item, -i64::from(count))?;
        self.change_items(to, item, count.into())
    }

    fn send(&mut self, to: ZoneId, data: Value, load: Option<(EntityId, Items)>) -> HookResult {
        if to.world().is_some() && to.world() == self.zone_id().world() {
            self.check_hex(to.part())?;
        }
        let saved = self.versioned(data)?;
        let mut items = Items::new();
        if let Some((from, load)) = load {
            items.extend(load.into_iter().filter(|&(_, count)| count > 0));
            items.iter().try_for_each(|(&item, &count)| self.change_items(from, item, -i64::from(count)))?;
        }
        let mail = Mail::Shipment { from: self.zone_id(), saved, items, returned: false };
        self.operate(Operation::Post { to: Recipient::Zone(to), mail })
    }

    fn unload(&mut self, into: EntityId) -> HookResult {
        let parcel = std::mem::take(&mut self.cause.parcel);
        parcel.into_iter().try_for_each(|(item, count)| self.change_items(into, item, count.into()))
    }

    fn charge(&mut self, key: &str, player: EntityId, amount: u64, note: Value) -> HookResult {
        if Some(self.player(player)?) != self.cause.actor {
            return Err(HookError::fail("only the player whose request this hook answers can be charged"));
        }
        self.petition(key, Petition::Charge { amount: credits(amount)? }, note)
    }

    fn pay(&mut self, key: &str, player_id: PlayerId, amount: u64, note: Value) -> HookResult {
        self.petition(key, Petition::Pay { player_id, amount: credits(amount)? }, note)
    }
}
