//! Players' bags, and the running totals of items that came from nowhere.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::PlayerInventory;
use hexshard_protocol::{Code, Inventory, ItemId, PlayerId};

use crate::refusals::{Checked, refuse, require};
use crate::staged::Staged;

const MAX_ISSUE: u64 = 1 << 40;
/// Leaves a running total ample room within 64 bits for what new accounts get.
const MAX_ISSUED: u64 = 1 << 53;
/// As many as a game can define.
const BAG_KINDS: usize = 8192;

pub(crate) struct Inventories {
    bags: Staged<PlayerId, Inventory>,
    /// The players whose bags the server should hear of, whether or not they changed.
    reported: BTreeSet<PlayerId>,
    issued_before: BTreeMap<ItemId, i64>,
    issued: Staged<ItemId, i64>,
}

pub(crate) struct InventoryChanges {
    pub(crate) bags: Vec<(PlayerId, Inventory)>,
    pub(crate) issued: Vec<(ItemId, i64)>,
    pub(crate) reported: Vec<PlayerInventory>,
}

impl Inventories {
    pub(crate) fn new(bags: Vec<(PlayerId, Inventory)>, issued: Vec<(ItemId, i64)>) -> Self {
        Self {
            bags: bags.into_iter().collect(),
            reported: BTreeSet::new(),
            issued_before: issued.into_iter().collect(),
            issued: Staged::default(),
        }
    }

    pub(crate) fn report(&mut self, player: PlayerId) {
        self.reported.insert(player);
    }

    pub(crate) fn change(&mut self, player: PlayerId, item: ItemId, change: i64) -> Checked {
        if self.bags.get(&player).is_none() {
            self.bags.set(player, Inventory::default());
        }
        let held = |bag: &Inventory| (bag.items.get(&item).copied().unwrap_or(0), bag.items.len());
        let (count, kinds) = self.bags.get(&player).map_or((0, 0), held);
        let count = match u32::try_from(change.saturating_add(count.into())) {
            Ok(1..) if count == 0 && kinds >= BAG_KINDS => {
                return refuse(Code::BagFull, format!("a bag holds at most {BAG_KINDS} kinds of item"));
            }
            Ok(count) => count,
            Err(_) if change < 0 => {
                return refuse(
                    Code::NotEnoughItems,
                    format!("the bag holds only {count} of item {}", item.0),
                );
            }
            Err(_) => return refuse(Code::BagFull, format!("the bag cannot hold more of item {}", item.0)),
        };
        self.bags.change(player, |bag| {
            match count {
                0 => bag.items.remove(&item),
                _ => bag.items.insert(item, count),
            };
            bag.version += 1;
        });
        Ok(())
    }

    pub(crate) fn issue(&mut self, item: ItemId, change: i64) -> Checked {
        require(
            change.unsigned_abs() <= MAX_ISSUE,
            format_args!("at most {MAX_ISSUE} items are issued at once"),
        )?;
        let pending = self.issued.get(&item).copied().unwrap_or(0);
        let total = self.issued_before.get(&item).unwrap_or(&0).saturating_add(pending);
        if total.saturating_add(change).unsigned_abs() > MAX_ISSUED.max(total.unsigned_abs()) {
            return refuse(
                Code::LimitReached,
                format!("the total issued of item {} would pass 2^53", item.0),
            );
        }
        self.issued.set(item, pending + change);
        Ok(())
    }

    pub(crate) fn settle(&mut self, keep: bool) {
        self.bags.settle(keep);
        self.issued.settle(keep);
    }

    pub(crate) fn finish(self) -> InventoryChanges {
        let bag_of =
            |player_id| Some(PlayerInventory { player_id, inventory: self.bags.get(&player_id)?.clone() });
        InventoryChanges {
            reported: self.reported.into_iter().filter_map(bag_of).collect(),
            bags: self.bags.into_changed().collect(),
            issued: self.issued.into_changed().collect(),
        }
    }
}
