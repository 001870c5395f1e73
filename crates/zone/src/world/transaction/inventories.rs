//! Players' bags. A thing's cargo is part of its record.

use hexshard_protocol::api::{Hold, Operation};
use hexshard_protocol::wire::Held;
use hexshard_protocol::{ItemId, Items, PlayerId};

use super::Transaction;
use crate::world::Player;
use crate::world::journal::{Key, Write};

impl Transaction<'_> {
    fn count_in(&self, player: &Player, item: ItemId) -> u32 {
        let committed = player.inventory.items.get(&item).copied().unwrap_or(0);
        let changes = self.world.journal.entries(&Key::Item(player.hold, item));
        let change: i64 =
            changes.map(|entry| if let Write::Item(change) = entry.write { change } else { 0 }).sum();
        (i64::from(committed) + change).clamp(0, u32::MAX.into()) as u32
    }

    /// `None` unless this zone holds the player.
    pub(crate) fn count(&self, player_id: PlayerId, item: ItemId) -> Option<u32> {
        let player = self.world.entities.player(player_id)?;
        self.read(Key::Item(player.hold, item));
        Some(self.count_in(player, item))
    }

    pub(crate) fn holds(&self, player_id: PlayerId, held: Held) -> bool {
        self.count(player_id, held.item).is_some_and(|count| count > 0)
    }

    pub(crate) fn bag(&self, player_id: PlayerId) -> Option<Items> {
        let player = self.world.entities.player(player_id)?;
        let mut items = player.inventory.items.clone();
        let keys = Key::Item(player.hold, ItemId(0))..=Key::Item(player.hold, ItemId(u16::MAX));
        for (key, _) in self.world.journal.latest_in(keys) {
            if let Key::Item(_, item) = *key {
                items.insert(item, self.count(player_id, item)?);
            }
        }
        items.retain(|_, count| *count > 0);
        Some(items)
    }

    /// The count that the bag is expected to hold, if that rules the change out. The store checks every change
    /// again, so this is no read.
    pub(crate) fn check_items(&self, player_id: PlayerId, item: ItemId, change: i64) -> Result<(), u32> {
        let Some(player) = self.world.entities.player(player_id) else { return Ok(()) };
        let count = self.count_in(player, item);
        u32::try_from(change.saturating_add(count.into())).map(drop).map_err(|_| count)
    }

    /// The player may be a neighbour's, if that server is the action's partner.
    pub(crate) fn change_items(&mut self, player: Hold, item: ItemId, change: i64) {
        self.operate(Operation::ChangeItems { player, item, change });
        self.write(Key::Item(player, item), Write::Item(change));
    }
}
