//! A game's stack and carrying limits, as control and zones both apply them to a player's bag.

use std::collections::BTreeMap;

use crate::api::{Bulk, Manifest};
use crate::{Code, ItemId, Items, Refusal};

/// By default there are none.
#[derive(Debug, Clone, Default)]
pub struct BagLimits {
    /// Only the items that a limit bears on, each with its name.
    limited: BTreeMap<ItemId, (Bulk, String)>,
    carry_limit_g: u64,
}

fn count_of(bag: &Items, item: ItemId) -> u32 {
    bag.get(&item).copied().unwrap_or(0)
}

fn kilograms(grams: u128) -> f64 {
    grams as f64 / 1000.0
}

impl BagLimits {
    pub fn of(manifest: &Manifest) -> Self {
        let blocks = manifest
            .blocks
            .iter()
            .flat_map(|block| block.variants().map(move |id| (ItemId::from(id), block.bulk, &block.name)));
        let mut limited = BTreeMap::new();
        for (id, mut bulk, name) in blocks.chain(manifest.items.iter().map(|it| (it.id, it.bulk, &it.name))) {
            if manifest.carry_limit_g.is_none() {
                bulk.weight_g = 0;
            }
            if bulk != Bulk::default() {
                limited.insert(id, (bulk, name.clone()));
            }
        }
        Self { limited, carry_limit_g: manifest.carry_limit_g.unwrap_or(u64::MAX) }
    }

    pub fn bears_on(&self, item: ItemId) -> bool {
        self.limited.contains_key(&item)
    }

    fn bulk(&self, item: ItemId) -> Bulk {
        self.limited.get(&item).map(|(bulk, _)| *bulk).unwrap_or_default()
    }

    pub fn weight_g(&self, bag: &Items) -> u128 {
        bag.iter().map(|(&item, &count)| u128::from(self.bulk(item).weight_g) * u128::from(count)).sum()
    }

    /// How many more of the item the bag takes.
    pub fn room(&self, bag: &Items, item: ItemId) -> u32 {
        self.room_at(count_of(bag, item), self.weight_g(bag), item)
    }

    /// The same for a bag that has `count` of the item, and weighs `weight_g` in all.
    pub fn room_at(&self, count: u32, weight_g: u128, item: ItemId) -> u32 {
        let bulk = self.bulk(item);
        let in_stack = bulk.stack.unwrap_or(u32::MAX).saturating_sub(count);
        let spare_g = u128::from(self.carry_limit_g).saturating_sub(weight_g);
        let by_weight = spare_g.checked_div(bulk.weight_g.into()).unwrap_or(u128::MAX);
        by_weight.min(in_stack.into()) as u32
    }

    /// As much of `wanted` as an empty bag takes, in order of id.
    pub fn fill(&self, wanted: &Items) -> Items {
        let (mut bag, mut weight_g) = (Items::new(), 0);
        for (&item, &count) in wanted {
            let count = count.min(self.room_at(0, weight_g, item));
            weight_g += u128::from(self.bulk(item).weight_g) * u128::from(count);
            bag.extend((count > 0).then_some((item, count)));
        }
        bag
    }

    /// Refuses a change that raises a count or the weight, and leaves it over its limit. So a bag that a new game has
    /// put over a limit keeps what it has, and can shed or swap it.
    pub fn check(&self, before: &Items, after: &Items) -> Result<(), Refusal> {
        if self.limited.is_empty() {
            return Ok(());
        }
        for (&item, &count) in after {
            if let Some((Bulk { stack: Some(stack), .. }, name)) = self.limited.get(&item)
                && count > count_of(before, item).max(*stack)
            {
                let message = format!("a bag holds at most {stack} {name}, and that would make {count}");
                return Err(Refusal::new(Code::BagFull, message));
            }
        }
        let (weight_g, limit_g) = (self.weight_g(after), u128::from(self.carry_limit_g));
        if weight_g > limit_g && weight_g > self.weight_g(before) {
            let (weight, limit) = (kilograms(weight_g), kilograms(limit_g));
            let message = format!("a bag carries at most {limit} kg, and that would make {weight} kg");
            return Err(Refusal::new(Code::BagFull, message));
        }
        Ok(())
    }
}
