//! Players' bags. A thing's cargo is part of its record.
//!
//! A player who is named by a hold may be a neighbour's, if that server is the action's partner. Their bag cannot be seen
//! from here, so only the store checks a change to it, and the store carries the data of what is moved out by count.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use hexshard_protocol::api::{Hold, Operation};
use hexshard_protocol::wire::Held;
use hexshard_protocol::{GameState, ItemId, Items, PlayerId, Refusal, Unique, UniqueId, Uniques};

use super::Transaction;
use crate::world::bags::{item_keys, unique_keys};
use crate::world::journal::{Key, Write};

impl Transaction<'_> {
    fn read_all(&self, keys: RangeInclusive<Key>) {
        for (key, _) in self.world.journal.latest_in(keys) {
            self.read(key.clone());
        }
    }

    /// Even of one who is leaving. Only then can their bag be read.
    pub(crate) fn is_holder_of(&self, player_id: PlayerId) -> bool {
        self.world.entities.player(player_id).is_some()
    }

    /// `None` unless this zone holds the player.
    pub(crate) fn count(&self, player_id: PlayerId, item: ItemId) -> Option<u32> {
        let player = self.world.entities.player(player_id)?;
        self.read(Key::Item(player.hold, item));
        Some(self.world.count_in(player, item, None))
    }

    pub(crate) fn bag(&self, player_id: PlayerId) -> Option<Items> {
        let player = self.world.entities.player(player_id)?;
        self.read_all(item_keys(player.hold));
        Some(self.world.counts_in(player, None))
    }

    /// In order of id.
    pub(crate) fn uniques(&self, player_id: PlayerId) -> Option<Vec<&Unique>> {
        let player = self.world.entities.player(player_id)?;
        self.read_all(unique_keys(player.hold));
        Some(self.world.uniques_in(player))
    }

    pub(crate) fn unique(&self, player_id: PlayerId, id: UniqueId) -> Option<&Unique> {
        let player = self.world.entities.player(player_id)?;
        self.read(Key::Unique(player.hold, id));
        self.world.unique_in(player, id)
    }

    /// As [`crate::world::World::in_hand`], but the transaction falls with whatever uncommitted change that rests on.
    pub(crate) fn in_hand(&self, player_id: PlayerId, held: Held) -> Option<Held> {
        let hold = self.world.entities.player(player_id)?.hold;
        self.read(held.unique.map_or(Key::Item(hold, held.item), |id| Key::Unique(hold, id)));
        self.world.in_hand(player_id, held)
    }

    /// How many more of the item the game's limits let the bag take.
    pub(crate) fn room(&self, player_id: PlayerId, item: ItemId) -> Option<u32> {
        Some(self.world.bag_limits.room(&self.bag(player_id)?, item))
    }

    /// The count that the bag is expected to hold, if that rules the change out. The store checks every change
    /// again, so this is no read.
    pub(crate) fn check_items(&self, player_id: PlayerId, item: ItemId, change: i64) -> Result<(), u32> {
        let Some(player) = self.world.entities.player(player_id) else { return Ok(()) };
        let count = self.world.count_in(player, item, None);
        u32::try_from(change.saturating_add(count.into())).map(drop).map_err(|_| count)
    }

    /// Foresees whether the store will refuse the transaction, as it now stands, for the game's limits or for the
    /// number of items with data.
    pub(crate) fn check_bags(&self) -> Result<(), Refusal> {
        let world = &*self.world;
        let at_stake = |key: &Key| match *key {
            Key::Item(hold, item) if world.bag_limits.bears_on(item) => Some(hold),
            Key::Unique(hold, _) => Some(hold),
            _ => None,
        };
        let holds: BTreeSet<_> = self.writes.iter().filter_map(at_stake).collect();
        for player in holds.into_iter().filter_map(|hold| world.entities.held(hold)) {
            let before = world.counts_in(player, Some(self.author.transaction));
            world.bag_limits.check(&before, &world.counts_in(player, None))?;
            Uniques::check_count(world.uniques_in(player).len())?;
        }
        Ok(())
    }

    /// Adds plain items, or destroys what [`Self::take_items`] takes.
    pub(crate) fn change_items(&mut self, player: Hold, item: ItemId, change: i64) {
        match u32::try_from(change.saturating_neg()) {
            Ok(count @ 1..) => {
                self.take_items(player, item, count);
            }
            _ => self.change_count(player, item, change),
        }
    }

    fn change_count(&mut self, player: Hold, item: ItemId, change: i64) {
        self.operate(Operation::ChangeItems { player, item, change });
        self.write(Key::Item(player, item), Write::Item(change));
    }

    /// Takes plain ones first. Gives those with data that it has had to take too.
    pub(crate) fn take_items(&mut self, player: Hold, item: ItemId, count: u32) -> Vec<Unique> {
        let uncovered = self.uncovered(player, item, count);
        let plain = count - uncovered.len() as u32;
        if plain > 0 {
            self.change_count(player, item, -i64::from(plain));
        }
        uncovered.into_iter().filter_map(|id| self.take_unique(player, id)).collect()
    }

    /// The items with data that a take of `count` reaches, lowest id first.
    fn uncovered(&self, hold: Hold, item: ItemId, count: u32) -> Vec<UniqueId> {
        let Some(player) = self.world.entities.held(hold) else { return Vec::new() };
        let uniques = self.world.uniques_in(player).into_iter();
        let mut ids: Vec<_> = uniques.filter(|unique| unique.item == item).map(|unique| unique.id).collect();
        let plain = self.world.count_in(player, item, None).saturating_sub(ids.len() as u32);
        ids.truncate(count.saturating_sub(plain) as usize);
        if !ids.is_empty() {
            self.read(Key::Item(hold, item));
            self.read_all(unique_keys(hold));
        }
        ids
    }

    /// Never used before. `None` if the zone has run out, until its next load.
    pub(crate) fn new_unique_id(&mut self) -> Option<UniqueId> {
        self.world.thing_numbers.next().map(UniqueId)
    }

    pub(crate) fn put_unique(&mut self, player: Hold, unique: Unique) {
        // It may be back from elsewhere, and so depend on having left.
        self.read(Key::Unique(player, unique.id));
        self.write(Key::Item(player, unique.item), Write::Item(1));
        self.write(Key::Unique(player, unique.id), Write::Unique(Some(Box::new(unique.clone()))));
        self.operate(Operation::PutUnique { player, unique });
    }

    /// `None` unless the bag is this zone's, and has it.
    pub(crate) fn take_unique(&mut self, player: Hold, id: UniqueId) -> Option<Unique> {
        let unique = self.unique(player.player_id, id)?.clone();
        self.operate(Operation::TakeUnique { player, id, revision: Some(unique.revision) });
        self.write(Key::Item(player, unique.item), Write::Item(-1));
        self.write(Key::Unique(player, id), Write::Unique(None));
        Some(unique)
    }

    /// For a gift from a neighbour's player. Until the store has answered, it shows here as a plain `item`.
    pub(crate) fn receive_unique(&mut self, from: Hold, to: Hold, id: UniqueId, item: ItemId) {
        self.operate(Operation::MoveUnique { from, to, id });
        self.write(Key::Item(from, item), Write::Item(-1));
        self.write(Key::Item(to, item), Write::Item(1));
    }

    /// Does nothing unless the bag is this zone's, and has it.
    pub(crate) fn set_unique_data(&mut self, player: Hold, id: UniqueId, version: u32, data: GameState) {
        let Some(mut unique) = self.unique(player.player_id, id).cloned() else { return };
        let revision = Some(unique.revision);
        unique.set_data(version, data.clone());
        self.operate(Operation::SetUniqueData { player, id, revision, version, data });
        self.write(Key::Unique(player, id), Write::Unique(Some(Box::new(unique))));
    }
}
