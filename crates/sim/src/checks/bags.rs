//! Checks on items with data of their own, and on the limits of bags.

use std::collections::BTreeMap;

use hexshard_model::Store;
use hexshard_protocol::api::{Action, Mail, Operation};
use hexshard_protocol::{ItemId, Items, PlayerId, UniqueId};
use serde_json::Value;

use super::breach::{Breach, require};
use crate::coverage::{Coverage, Probe};
use crate::smithy::{BULKS, CARRY_LIMIT_G, REGISTER};

#[derive(Default)]
pub(super) struct Bags {
    /// What the game has said of each sword that it made: its data, or none once it has destroyed it.
    register: BTreeMap<UniqueId, Option<Value>>,
    /// As each bag was last seen.
    counts: BTreeMap<(PlayerId, ItemId), u32>,
}

fn count_in(items: &Items, item: ItemId) -> u32 {
    items.get(&item).copied().unwrap_or(0)
}

/// Whether the game's limits let the bag take one more of the item.
pub(super) fn has_room(items: &Items, item: ItemId) -> bool {
    let Some(&(_, stack, weight_g)) = BULKS.iter().find(|bulk| bulk.0 == item) else { return true };
    count_in(items, item) < stack && weight_of(items) + u64::from(weight_g) <= CARRY_LIMIT_G
}

fn weight_of(items: &Items) -> u64 {
    BULKS.iter().map(|&(item, _, weight_g)| u64::from(count_in(items, item) * weight_g)).sum()
}

impl Bags {
    pub(super) fn note(&mut self, action: &Action, coverage: &mut Coverage) -> Result<(), Breach> {
        for operation in &action.operations {
            match operation {
                Operation::PutValue { name, saved: Some(saved) } => {
                    if let Some(id) = name.strip_prefix(REGISTER).and_then(|id| id.parse().ok()) {
                        self.note_sword(
                            UniqueId(id),
                            Some(saved.data.0.clone()).filter(Value::is_object),
                            coverage,
                        )?;
                    }
                }
                Operation::TakeUnique { .. } => coverage.add(Probe::UniqueTaken),
                Operation::MoveUnique { .. } => coverage.add(Probe::UniqueGivenAcrossBorder),
                Operation::Post { mail: mail @ (Mail::Thing(_) | Mail::Shipment { .. }), .. }
                    if mail.contents().is_some_and(|(_, uniques)| !uniques.is_empty()) =>
                {
                    coverage.add(Probe::UniquePosted)
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A sword starts unworn under a new id, and each change adds one to the wear that it last had.
    fn note_sword(
        &mut self,
        id: UniqueId,
        data: Option<Value>,
        coverage: &mut Coverage,
    ) -> Result<(), Breach> {
        let before = self.register.insert(id, data.clone());
        let follows = match (&before, &data) {
            (None, Some(new)) => new["wear"] == 0,
            (Some(Some(old)), Some(new)) => {
                coverage.add(Probe::UniqueChanged);
                old["name"] == new["name"]
                    && old["wear"].as_u64().map(|wear| wear + 1) == new["wear"].as_u64()
            }
            (Some(Some(_)), None) => true,
            (Some(None), _) | (None, None) => false,
        };
        require!(UniquesIntact, follows, "{id:?} went from {before:?} to {data:?}");
        Ok(())
    }

    /// Each sword that the game has made and not destroyed is in one place, with its data, and is counted there.
    pub(super) fn check_uniques(&self, store: &Store) -> Result<(), Breach> {
        let in_mail: Vec<_> = store.mail.values().filter_map(|letter| letter.mail.contents()).collect();
        let in_bags = store.players.values().map(|row| (&row.inventory.items, &row.inventory.uniques));
        let in_cargo = store.records.things().map(|(_, thing)| (&thing.cargo, &thing.uniques));
        let mut found = BTreeMap::new();
        for (counts, uniques) in
            in_bags.chain(in_cargo).chain(in_mail.iter().map(|(counts, uniques)| (counts, *uniques)))
        {
            for unique in uniques.iter() {
                let (id, is_counted) =
                    (unique.id, uniques.of(unique.item).count() <= count_in(counts, unique.item) as usize);
                require!(UniquesIntact, is_counted, "{id:?} is not counted in {counts:?}");
                require!(
                    UniquesIntact,
                    found.insert(id, &unique.data.0).is_none(),
                    "{id:?} is in two places"
                );
            }
        }
        let living = self.register.iter().filter_map(|(&id, data)| Some((id, data.as_ref()?)));
        let living: BTreeMap<_, _> = living.collect();
        require!(UniquesIntact, found == living, "the store has {found:?}, and should have {living:?}");
        Ok(())
    }

    /// A bag may start over a stack, and then must not gain.
    pub(super) fn check_limits(&mut self, store: &Store) -> Result<(), Breach> {
        for (&player, row) in &store.players {
            let weight_g = weight_of(&row.inventory.items);
            require!(BagsWithinLimits, weight_g <= CARRY_LIMIT_G, "{player} carries {weight_g} g");
            for (item, stack, _) in BULKS {
                let count = count_in(&row.inventory.items, item);
                let before = self.counts.insert((player, item), count).unwrap_or(count);
                require!(
                    BagsWithinLimits,
                    count <= stack.max(before),
                    "{player} has come to {count} of {item:?}"
                );
            }
        }
        Ok(())
    }
}
