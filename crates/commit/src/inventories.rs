//! Players' bags, and the running totals of items that came from nowhere.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{Mail, Operation, PlayerInventory};
use hexshard_protocol::{
    BagLimits, Code, GameState, Inventory, ItemId, Items, PlayerId, Refusal, Unique, UniqueId, Uniques,
};

use crate::refusals::{Checked, refuse, require};
use crate::staged::Staged;

const MAX_ISSUE: u64 = 1 << 40;
/// Leaves a running total ample room within 64 bits for what new accounts get.
const MAX_ISSUED: u64 = 1 << 53;
/// As many as a game can define.
const BAG_KINDS: usize = 8192;

pub(crate) struct Inventories {
    limits: BagLimits,
    bags: Staged<PlayerId, Inventory>,
    /// The players whose bags the server should hear of, whether or not they changed.
    reported: BTreeSet<PlayerId>,
    issued_before: BTreeMap<ItemId, i64>,
    issued: Staged<ItemId, i64>,
    /// Those that the action in hand has taken out of bags by count.
    displaced: BTreeMap<ItemId, Vec<Unique>>,
    /// How many of those the latest change took.
    just_displaced: Option<(ItemId, usize)>,
    /// What it has put into bags by count.
    gains: Vec<(PlayerId, ItemId, u32)>,
}

pub(crate) struct InventoryChanges {
    pub(crate) bags: Vec<(PlayerId, Inventory)>,
    pub(crate) issued: Vec<(ItemId, i64)>,
    pub(crate) reported: Vec<PlayerInventory>,
}

fn count_in(bag: &Inventory, item: ItemId) -> u32 {
    bag.items.get(&item).copied().unwrap_or(0)
}

/// Gives the new count.
fn change_count(bag: &mut Inventory, item: ItemId, change: i64) -> Checked<u32> {
    let held = count_in(bag, item);
    let count = match u32::try_from(change.saturating_add(held.into())) {
        Ok(1..) if held == 0 && bag.items.len() >= BAG_KINDS => {
            return refuse(Code::BagFull, format!("a bag holds at most {BAG_KINDS} kinds of item"));
        }
        Ok(count) => count,
        Err(_) if change < 0 => {
            return refuse(Code::NotEnoughItems, format!("the bag holds only {held} of item {}", item.0));
        }
        Err(_) => return refuse(Code::BagFull, format!("the bag cannot hold more of item {}", item.0)),
    };
    match count {
        0 => bag.items.remove(&item),
        _ => bag.items.insert(item, count),
    };
    Ok(count)
}

/// Counts must include it already.
fn add_unique(bag: &mut Inventory, unique: Unique) -> Checked {
    let id = unique.id;
    require(bag.uniques.get(id).is_none(), format_args!("the bag has unique item {} already", id.0))?;
    Uniques::check_count(bag.uniques.len() + 1)?;
    bag.uniques.insert(unique);
    Ok(())
}

fn missing(id: UniqueId) -> Refusal {
    Refusal::new(Code::NotEnoughItems, format!("the bag does not hold unique item {}", id.0))
}

fn check_revision(unique: &Unique, expected: Option<u32>) -> Checked {
    let Unique { id, revision, .. } = *unique;
    match expected.filter(|&expected| expected != revision) {
        Some(expected) => {
            refuse(Code::Changed, format!("unique item {} is at revision {revision}, not {expected}", id.0))
        }
        None => Ok(()),
    }
}

/// Whether the operation stores some of the item in cargo or mail, where control cannot add data to them.
fn stores(operation: &Operation, item: ItemId) -> bool {
    match operation {
        Operation::PutThing { thing } | Operation::Post { mail: Mail::Thing(thing), .. } => {
            thing.cargo.contains_key(&item)
        }
        Operation::Post { mail: Mail::Shipment { items, .. }, .. } => items.contains_key(&item),
        Operation::Post { mail: Mail::Grant { item: granted, .. }, .. } => *granted == item,
        _ => false,
    }
}

impl Inventories {
    pub(crate) fn new(
        limits: BagLimits,
        bags: Vec<(PlayerId, Inventory)>,
        issued: Vec<(ItemId, i64)>,
    ) -> Self {
        Self {
            limits,
            bags: bags.into_iter().collect(),
            reported: BTreeSet::new(),
            issued_before: issued.into_iter().collect(),
            issued: Staged::default(),
            displaced: BTreeMap::new(),
            just_displaced: None,
            gains: Vec::new(),
        }
    }

    pub(crate) fn report(&mut self, player: PlayerId) {
        self.reported.insert(player);
    }

    /// For a change. If that is refused, the whole action is undone.
    fn open(&mut self, player: PlayerId) -> &mut Inventory {
        let bag = self.bags.get_or_default(player);
        bag.version += 1;
        bag
    }

    pub(crate) fn change(&mut self, player: PlayerId, item: ItemId, change: i64) -> Checked {
        let bag = self.open(player);
        let left = change_count(bag, item, change)?;
        let displaced = bag.uniques.take_uncovered(item, left);
        self.just_displaced = Some((item, displaced.len()));
        if !displaced.is_empty() {
            self.displaced.entry(item).or_default().extend(displaced);
        }
        self.gains.extend(u32::try_from(change).ok().map(|count| (player, item, count)));
        Ok(())
    }

    pub(crate) fn put_unique(&mut self, player: PlayerId, unique: Unique) -> Checked {
        unique.check()?;
        let bag = self.open(player);
        change_count(bag, unique.item, 1)?;
        add_unique(bag, unique)
    }

    pub(crate) fn take_unique(
        &mut self,
        player: PlayerId,
        id: UniqueId,
        revision: Option<u32>,
    ) -> Checked<Unique> {
        let bag = self.open(player);
        let unique = bag.uniques.remove(id).ok_or_else(|| missing(id))?;
        check_revision(&unique, revision)?;
        change_count(bag, unique.item, -1)?;
        Ok(unique)
    }

    pub(crate) fn set_unique_data(
        &mut self,
        player: PlayerId,
        id: UniqueId,
        revision: Option<u32>,
        version: u32,
        data: GameState,
    ) -> Checked {
        Unique::check_data(&data)?;
        let unique = self.open(player).uniques.get_mut(id).ok_or_else(|| missing(id))?;
        check_revision(unique, revision)?;
        unique.set_data(version, data);
        Ok(())
    }

    /// Puts in as much of a grant as fits, its plain items first. Gives a grant of the rest, if there is any.
    pub(crate) fn take_grant(
        &mut self,
        player: PlayerId,
        item: ItemId,
        count: u32,
        mut uniques: Uniques,
    ) -> Checked<Option<Mail>> {
        self.report(player);
        let empty = Inventory::default();
        let bag = self.bags.get(&player).unwrap_or(&empty);
        let plain = count.saturating_sub(uniques.len() as u32);
        let places = Uniques::MAX.saturating_sub(bag.uniques.len()) as u32;
        let taken = count.min(self.limits.room(&bag.items, item)).min(plain.saturating_add(places));
        if taken == 0 && count > 0 {
            return refuse(Code::BagFull, format!("the bag has no room for item {}", item.0));
        }
        let (bag, left) = (self.open(player), count - taken);
        change_count(bag, item, taken.into())?;
        for unique in uniques.take_uncovered(item, left) {
            add_unique(bag, unique)?;
        }
        Ok((left > 0).then_some(Mail::Grant { item, count: left, uniques }))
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
        // What has just been taken is destroyed, so its data must pass to no other item.
        if let Some((_, count)) = self.just_displaced.take_if(|&mut (taken, _)| taken == item && change < 0)
            && let Some(displaced) = self.displaced.get_mut(&item)
        {
            displaced.truncate(displaced.len() - count.min(change.unsigned_abs() as usize));
        }
        Ok(())
    }

    /// What must hold once all of an action's operations have run, in whichever order it has them.
    pub(crate) fn end_action(&mut self, operations: &[Operation]) -> Checked {
        self.place_displaced()?;
        for (&item, left) in &self.displaced {
            if let Some(unique) = left.first()
                && operations.iter().any(|operation| stores(operation, item))
            {
                let (id, item) = (unique.id.0, item.0);
                let message =
                    format!("the bag has too few plain ones of item {item}: move unique item {id} by its id");
                return refuse(Code::NotEnoughItems, message);
            }
        }
        let empty = Items::new();
        let mut changes = self.bags.on_trial();
        changes.try_for_each(|(before, after)| {
            self.limits.check(before.map_or(&empty, |it| &it.items), &after.items)
        })
    }

    /// Makes a take and a gain by count into a move, by giving the gained items the data of those that were taken.
    fn place_displaced(&mut self) -> Checked {
        for &(player, item, gain) in &self.gains {
            let Some(displaced) = self.displaced.get_mut(&item) else { continue };
            let bag = self.bags.get_or_default(player);
            let plain = (count_in(bag, item) as usize).saturating_sub(bag.uniques.of(item).count());
            let moved = displaced.len().min(plain).min(gain as usize);
            displaced.drain(..moved).try_for_each(|unique| add_unique(bag, unique))?;
        }
        Ok(())
    }

    pub(crate) fn settle(&mut self, keep: bool) {
        self.bags.settle(keep);
        self.issued.settle(keep);
        self.displaced.clear();
        self.just_displaced = None;
        self.gains.clear();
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
