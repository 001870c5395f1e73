//! Items and credits as hooks see them. Whatever is not merely moved is declared, so that the audit balances.

use hexshard_protocol::api::{Amount, Credits, Mail, Operation, Petition, Recipient};
use hexshard_protocol::{EntityId, ItemId, Items, PlayerId, ZoneId};
use serde_json::Value;

use super::{HookScene, as_mistake};
use crate::rules::{HookError, HookResult, Inventories, Land, Sale};

fn credits(amount: u64) -> HookResult<Credits> {
    Amount::from(amount).checked().map_err(as_mistake)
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

    fn room(&mut self, id: EntityId, item: ItemId) -> HookResult<u32> {
        match id.player() {
            Some(player_id) => self.tx.room(player_id, item).ok_or_else(|| self.absent(id)),
            None => self.cargo_room(id),
        }
    }

    fn issue(&mut self, id: EntityId, item: ItemId, change: i64) -> HookResult {
        let Ok(count) = u32::try_from(change.unsigned_abs()) else {
            return Err(HookError::fail(format!("a count is at most {}", u32::MAX)));
        };
        if change < 0 {
            self.take_out(id, item, count)?;
        } else {
            self.put_in(id, item, count, Vec::new())?;
        }
        if change == 0 { Ok(()) } else { self.operate(Operation::Issue { item, change }) }
    }

    fn move_items(&mut self, from: EntityId, to: EntityId, item: ItemId, count: u32) -> HookResult {
        let uniques = self.take_out(from, item, count)?;
        self.put_in(to, item, count, uniques)
    }

    fn send(&mut self, to: ZoneId, data: Value, load: Option<(EntityId, Items)>) -> HookResult {
        if to.world().is_some() && to.world() == self.zone_id().world() {
            self.check_hex(to.part())?;
        }
        let saved = self.versioned(data)?;
        let (mut items, mut uniques) = (Items::new(), Vec::new());
        if let Some((from, load)) = load {
            items.extend(load.into_iter().filter(|&(_, count)| count > 0));
            for (&item, &count) in &items {
                uniques.extend(self.take_out(from, item, count)?);
            }
        }
        let mail =
            Mail::Shipment { from: self.zone_id(), saved, items, returned: false, uniques: uniques.into() };
        self.operate(Operation::Post { to: Recipient::Zone(to), mail })
    }

    fn unload(&mut self, into: EntityId) -> HookResult {
        let uniques = std::mem::take(&mut self.cause.parcel_uniques);
        for (item, count) in std::mem::take(&mut self.cause.parcel) {
            self.put_in(into, item, count, uniques.of(item).cloned().collect())?;
        }
        Ok(())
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

    fn buy(&mut self, buyer: EntityId, sale: Sale) -> HookResult {
        self.sell_to(buyer, sale)
    }
}
