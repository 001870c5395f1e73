//! Players' bags at their latest: as committed, with the journal laid over them. Nothing here notes a read.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use hexshard_protocol::api::Hold;
use hexshard_protocol::wire::Held;
use hexshard_protocol::{BagLimits, EntityId, ItemId, Items, PlayerId, Unique, UniqueId, Uniques};

use super::journal::{Entry, Key, TransactionId, Write};
use super::{Player, World};

pub(super) fn item_keys(hold: Hold) -> RangeInclusive<Key> {
    Key::Item(hold, ItemId(0))..=Key::Item(hold, ItemId(u16::MAX))
}

pub(super) fn unique_keys(hold: Hold) -> RangeInclusive<Key> {
    Key::Unique(hold, UniqueId(0))..=Key::Unique(hold, UniqueId(u64::MAX))
}

/// How much more one bag takes, worked out once for many questions.
pub(crate) struct BagRoom<'w> {
    limits: &'w BagLimits,
    counts: Items,
    weight_g: u128,
    uniques: usize,
}

impl BagRoom<'_> {
    pub(crate) fn of(&self, item: ItemId) -> u32 {
        self.limits.room_at(self.counts.get(&item).copied().unwrap_or(0), self.weight_g, item)
    }

    /// Whether it takes any of a grant.
    pub(crate) fn takes_some(&self, item: ItemId, count: u32, uniques: &Uniques) -> bool {
        count == 0 || self.of(item) > 0 && (count as usize > uniques.len() || self.uniques < Uniques::MAX)
    }
}

impl World {
    /// Leaves out the changes of the transaction `except`.
    pub(super) fn count_in(&self, player: &Player, item: ItemId, except: Option<TransactionId>) -> u32 {
        let committed = player.inventory.items.get(&item).copied().unwrap_or(0);
        let change = |entry: &Entry| match entry.write {
            Write::Item(change) if Some(entry.author.transaction) != except => change,
            _ => 0,
        };
        let change: i64 = self.journal.entries(&Key::Item(player.hold, item)).map(change).sum();
        (i64::from(committed) + change).clamp(0, u32::MAX.into()) as u32
    }

    pub(super) fn counts_in(&self, player: &Player, except: Option<TransactionId>) -> Items {
        let mut items = player.inventory.items.clone();
        for (key, _) in self.journal.latest_in(item_keys(player.hold)) {
            if let Key::Item(_, item) = *key {
                items.insert(item, self.count_in(player, item, except));
            }
        }
        items.retain(|_, count| *count > 0);
        items
    }

    pub(crate) fn unique_in<'a>(&'a self, player: &'a Player, id: UniqueId) -> Option<&'a Unique> {
        match self.journal.latest(&Key::Unique(player.hold, id)) {
            Some(Write::Unique(unique)) => unique.as_deref(),
            _ => player.inventory.uniques.get(id),
        }
    }

    /// In order of id.
    pub(crate) fn uniques_in<'a>(&'a self, player: &'a Player) -> Vec<&'a Unique> {
        let mut uniques: BTreeMap<_, _> =
            player.inventory.uniques.iter().map(|it| (it.id, Some(it))).collect();
        for (key, write) in self.journal.latest_in(unique_keys(player.hold)) {
            if let (&Key::Unique(_, id), Write::Unique(unique)) = (key, write) {
                uniques.insert(id, unique.as_deref());
            }
        }
        uniques.into_values().flatten().collect()
    }

    /// What the player has in hand if they ask for `held`. It is cheap enough for every input.
    ///
    /// With no plain one in the bag it is the first that has data, so that nobody escapes its wear by not naming it.
    pub(crate) fn in_hand(&self, player_id: PlayerId, held: Held) -> Option<Held> {
        let player = self.entities.player(player_id)?;
        if let Some(id) = held.unique {
            return self.unique_in(player, id).filter(|unique| unique.item == held.item).map(|_| held);
        }
        let count = self.count_in(player, held.item, None) as usize;
        let uniques = self.uniques_in(player).into_iter().filter(|unique| unique.item == held.item);
        match uniques.map(|unique| unique.id).collect::<Vec<_>>() {
            ids if ids.len() < count => Some(held),
            ids => ids.first().map(|&id| Held { unique: Some(id), ..held }),
        }
    }

    pub(crate) fn bag_room(&self, player: &Player) -> BagRoom<'_> {
        let (limits, counts) = (&self.bag_limits, self.counts_in(player, None));
        BagRoom { limits, weight_g: limits.weight_g(&counts), counts, uniques: self.uniques_in(player).len() }
    }

    /// Hands `migrate` each item with data in a thing's cargo, as committed and in each uncommitted version of it.
    pub(crate) fn migrate_cargo(&mut self, id: EntityId, migrate: impl FnMut(&mut Unique)) {
        let committed = self.entities.local_mut(id).and_then(|local| local.record.as_deref_mut());
        let uncommitted =
            self.journal.entries_mut(&Key::Entity(id)).filter_map(|entry| match &mut entry.write {
                Write::Entity(record) => record.as_deref_mut(),
                _ => None,
            });
        committed
            .into_iter()
            .chain(uncommitted)
            .flat_map(|record| record.uniques.iter_mut())
            .for_each(migrate);
    }
}
