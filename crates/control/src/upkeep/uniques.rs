//! The audit's check that each item with data is in one place, and is included in the counts there.

use std::collections::HashMap;
use std::fmt;

use hexshard_protocol::{EntityId, Items, MailId, PlayerId, UniqueId, Uniques};

use crate::store::durable::InventoryScope;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Bag(PlayerId, InventoryScope),
    Thing(EntityId),
    Letter(MailId),
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bag(player, scope) if *scope != InventoryScope::default() => {
                write!(f, "the bag of {player} in {scope}")
            }
            Self::Bag(player, _) => write!(f, "the bag of {player}"),
            Self::Thing(thing) => write!(f, "thing {}", thing.0),
            Self::Letter(letter) => write!(f, "mail {letter}"),
        }
    }
}

pub(super) struct UniqueCensus {
    /// The highest id that has been set aside for anyone.
    last_id: u64,
    holders: HashMap<UniqueId, Holder>,
}

impl UniqueCensus {
    pub(super) fn new(last_id: u64) -> Self {
        Self { last_id, holders: HashMap::new() }
    }

    pub(super) fn count(&self) -> u64 {
        self.holders.len() as u64
    }

    /// Gives a line for each breach.
    pub(super) fn add(&mut self, holder: Holder, counts: &Items, uniques: &Uniques) -> Vec<String> {
        let mut breaches = Vec::new();
        if let Err(refusal) = uniques.check(counts) {
            breaches.push(format!("in {holder}, {}", refusal.message));
        }
        for id in uniques.iter().map(|unique| unique.id) {
            if let Some(other) = self.holders.insert(id, holder).filter(|&other| other != holder) {
                breaches.push(format!("unique item {} exists twice: in {other} and in {holder}", id.0));
            }
            if id.0 > self.last_id {
                breaches.push(format!("unique item {} in {holder} has an id that was never given out", id.0));
            }
        }
        breaches
    }
}
