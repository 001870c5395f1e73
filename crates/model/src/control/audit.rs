//! Counting what the store holds.

use std::collections::BTreeMap;

use hexshard_protocol::api::Mail;
use hexshard_protocol::{ItemId, Items, Uniques};

use super::store::{Store, Venue};

impl Store {
    /// Every bag, cargo and letter, dead letters too.
    pub fn holdings(&self) -> impl Iterator<Item = (Items, &Uniques)> {
        let bags = self.players.values().map(|row| (row.inventory.items.clone(), &row.inventory.uniques));
        let cargo = self.records.things().map(|(_, thing)| (thing.cargo.clone(), &thing.uniques));
        let waiting = self.mail.values().map(|letter| &letter.mail);
        let set_aside = self.dead_letters.iter().map(|(_, letter)| &letter.mail);
        bags.chain(cargo).chain(waiting.chain(set_aside).filter_map(Mail::contents))
    }

    /// The holdings, plus placed blocks, less dug terrain, less what was issued. It is empty if items balance.
    pub fn surplus(&self) -> BTreeMap<ItemId, i64> {
        let mut surplus = BTreeMap::new();
        let mut count = |item: ItemId, count: i64| *surplus.entry(item).or_default() += count;
        for (&item, &issued) in &self.issued {
            count(item, -issued);
        }
        for (item, held) in self.holdings().flat_map(|(items, _)| items) {
            count(item, held.into());
        }
        // Building in an owned zone takes and gives no items.
        for (&cell, &block) in self.blocks.logged().iter().filter(|_| self.venue == Venue::World) {
            for (block, change) in [(block, 1), (self.world.terrain.block_at(cell), -1)] {
                if block.is_solid() {
                    count(block.into(), change);
                }
            }
        }
        surplus.retain(|_, count| *count != 0);
        surplus
    }
}
