//! Items and credits as hooks see them. Whatever is not merely moved is declared, so that the audit balances.

use hexshard_protocol::api::{Amount, Credits, Hold, Mail, Operation, Petition, Recipient};
use hexshard_protocol::{Code, EntityId, ItemId, Items, PlayerId, Refusal, ZoneId};
use serde_json::Value;

use super::state::Transaction;
use crate::rules::{Goods, Halt, Hooked, Land};
use crate::state::changes::Record;

fn credits(amount: u64) -> Hooked<Credits> {
    Amount::from(amount).checked().map_err(|refusal| Halt::fail(refusal.message))
}

impl Transaction<'_> {
    /// Puts items in or takes them out. The caller says where they come from or go.
    fn stow(&mut self, id: EntityId, item: ItemId, change: i64) -> Hooked {
        if change == 0 {
            return Ok(());
        }
        let Some(player_id) = id.player() else { return self.stow_cargo(id, item, change) };
        // A neighbour's player has a bag that only the store can check.
        let guest =
            self.actor.filter(|it| it.player_id == player_id && !self.zone.players.contains_key(&player_id));
        let player = match guest {
            Some(guest) => guest,
            None => {
                // The store checks this again, so it is no read.
                self.new_count(item, self.in_bag(player_id, item)?, change)?;
                self.player(id)?.hold
            }
        };
        self.operate(Operation::ChangeItems { player, item, change })?;
        self.zone.play.count_pending(player, item, change);
        self.changes.items.push((player, item, change));
        Ok(())
    }

    /// With the hold under which uncommitted changes to it are kept.
    fn committed_bag(&self, player_id: PlayerId) -> Hooked<(&Items, Hold)> {
        let player = self.zone.players.get(&player_id).ok_or_else(|| self.absent(player_id.into()))?;
        Ok((player.items_before_commit.as_ref().unwrap_or(&player.inventory.items), player.hold))
    }

    /// With the uncommitted changes.
    fn in_bag(&self, player_id: PlayerId, item: ItemId) -> Hooked<u32> {
        let (bag, hold) = self.committed_bag(player_id)?;
        let committed = bag.get(&item).copied().unwrap_or(0);
        let pending = self.zone.play.pending_items.get(&(hold, item)).copied().unwrap_or(0);
        Ok((i64::from(committed) + pending).clamp(0, u32::MAX.into()) as u32)
    }

    fn cargo(&self, id: EntityId) -> Hooked<&Items> {
        self.read(Record::Entity(id));
        self.zone.play.things.get(&id).map(|kept| &kept.thing.cargo).ok_or_else(|| self.absent(id))
    }

    fn stow_cargo(&mut self, id: EntityId, item: ItemId, change: i64) -> Hooked {
        let (thing, kind) = self.thing(id)?;
        if self.world().is_none() {
            return Err(Halt::refuse("things hold no items in an owned zone, which does not keep them"));
        }
        let count = self.new_count(item, thing.cargo.get(&item).copied().unwrap_or(0), change)?;
        let load: i64 = thing.cargo.values().map(|&count| i64::from(count)).sum();
        if change > 0 && load + change > kind.cargo.into() {
            let message = format!("the {} holds at most {} items", kind.name, kind.cargo);
            return Err(Halt::Refused(Refusal::new(Code::BagFull, message)));
        }
        let cargo = &mut self.thing_mut(id)?.cargo;
        cargo.insert(item, count);
        cargo.retain(|_, count| *count > 0);
        Ok(())
    }

    fn new_count(&self, item: ItemId, held: u32, change: i64) -> Hooked<u32> {
        u32::try_from(change.saturating_add(held.into())).map_err(|_| {
            let name = self.zone.item_name(item);
            Halt::Refused(match change {
                ..0 => {
                    let needed = change.unsigned_abs();
                    Refusal::new(
                        Code::NotEnoughItems,
                        format!("that takes {needed} {name}, and there are {held}"),
                    )
                }
                _ => Refusal::new(Code::BagFull, format!("there is no room for more {name}")),
            })
        })
    }
}

impl Goods for Transaction<'_> {
    fn items(&mut self, id: EntityId) -> Hooked<Items> {
        let Some(player_id) = id.player() else { return self.cargo(id).cloned() };
        let (first, last) = (ItemId(0), ItemId(u16::MAX));
        self.read_all(Record::Item(player_id, first)..=Record::Item(player_id, last));
        let (bag, hold) = self.committed_bag(player_id)?;
        let mut items = bag.clone();
        for (&(_, item), _) in self.zone.play.pending_items.range((hold, first)..=(hold, last)) {
            items.insert(item, self.in_bag(player_id, item)?);
        }
        items.retain(|_, count| *count > 0);
        Ok(items)
    }

    fn count(&mut self, id: EntityId, item: ItemId) -> Hooked<u32> {
        let Some(player_id) = id.player() else {
            return Ok(self.cargo(id)?.get(&item).copied().unwrap_or(0));
        };
        self.read(Record::Item(player_id, item));
        self.in_bag(player_id, item)
    }

    fn issue(&mut self, id: EntityId, item: ItemId, change: i64) -> Hooked {
        if change.unsigned_abs() > u32::MAX.into() {
            return Err(Halt::fail(format!("a count is at most {}", u32::MAX)));
        }
        self.stow(id, item, change)?;
        if change == 0 { Ok(()) } else { self.operate(Operation::Issue { item, change }) }
    }

    fn move_items(&mut self, from: EntityId, to: EntityId, item: ItemId, count: u32) -> Hooked {
        self.stow(from, item, -i64::from(count))?;
        self.stow(to, item, count.into())
    }

    fn send(&mut self, to: ZoneId, data: Value, load: Option<(EntityId, Items)>) -> Hooked {
        if to.world().is_some() && to.world() == self.zone_id().world() {
            self.check_hex(to.part())?;
        }
        let saved = self.stamp(data)?;
        let mut items = Items::new();
        if let Some((from, load)) = load {
            items.extend(load.into_iter().filter(|&(_, count)| count > 0));
            items.iter().try_for_each(|(&item, &count)| self.stow(from, item, -i64::from(count)))?;
        }
        let mail = Mail::Shipment { from: self.zone_id(), saved, items, returned: false };
        self.operate(Operation::Post { to: Recipient::Zone(to), mail })
    }

    fn unload(&mut self, into: EntityId) -> Hooked {
        let parcel = std::mem::take(&mut self.parcel);
        parcel.into_iter().try_for_each(|(item, count)| self.stow(into, item, count.into()))
    }

    fn charge(&mut self, key: &str, player: EntityId, amount: u64, note: Value) -> Hooked {
        if Some(self.player(player)?.hold) != self.actor {
            return Err(Halt::fail("only the player whose request this hook answers can be charged"));
        }
        self.petition(key, Petition::Charge { amount: credits(amount)? }, note)
    }

    fn pay(&mut self, key: &str, player_id: PlayerId, amount: u64, note: Value) -> Hooked {
        self.petition(key, Petition::Pay { player_id, amount: credits(amount)? }, note)
    }
}
