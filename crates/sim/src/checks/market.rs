//! Checks on the records that the instances of an owned zone share.

use std::collections::BTreeSet;

use hexshard_model::Store;
use hexshard_protocol::api::Operation;

use super::breach::{Breach, require};
use super::game::count_of;
use crate::coverage::{Coverage, Probe};
use crate::market::{ALARM, COUNT, DEATHS, DUMMY, KILLS, RINGS, UNCLAIMED_DEATHS, VENDOR, WARES, view};

/// All that the applied actions have done at the market.
#[derive(Default)]
pub(super) struct Trades {
    adds: u64,
    alarms_set: BTreeSet<String>,
    alarms_rung: BTreeSet<String>,
    is_dummy_down: bool,
    /// How often its stored health has fallen to 0, whether by a request or by a swing.
    kills: u64,
}

impl Trades {
    pub(super) fn note(&mut self, operations: &[Operation], coverage: &mut Coverage) -> Result<(), Breach> {
        let was_dummy_down = self.is_dummy_down;
        if let Some(health) = operations.iter().find_map(dummy_health) {
            self.is_dummy_down = health == 0;
            self.kills += u64::from(self.is_dummy_down && !was_dummy_down);
        }
        for operation in operations {
            match operation {
                Operation::PutValue { name, .. } if name == COUNT => {
                    self.adds += 1;
                    coverage.add(Probe::SharedAdd);
                }
                Operation::PutValue { name, .. } if name.starts_with(ALARM) => {
                    require!(TimersFireOnce, self.alarms_rung.insert(name.clone()), "{name} rang twice");
                    coverage.add(Probe::SharedTimerFired);
                }
                Operation::PutValue { name, .. } if name == KILLS => {
                    let is_fatal = !was_dummy_down && operations.iter().any(|it| dummy_health(it) == Some(0));
                    require!(KillsCountOnce, is_fatal, "a blow is rewarded that did not kill the dummy");
                }
                Operation::PutValue { name, .. } if name == DEATHS => coverage.add(Probe::SharedDeath),
                Operation::PutValue { name, .. } if name == UNCLAIMED_DEATHS => {
                    coverage.add(Probe::DeathTakenOver)
                }
                Operation::PutTimer { name, timer: Some(_) } if name.starts_with(ALARM) => {
                    self.alarms_set.insert(name.clone());
                }
                Operation::ChangeItems { item: WARES, change: 1, .. }
                    if operations.iter().any(saves_vendor) =>
                {
                    coverage.add(Probe::Sale);
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn check(&self, store: &Store) -> Result<(), Breach> {
        for (name, applied) in [(COUNT, self.adds), (RINGS, self.alarms_rung.len() as u64)] {
            let stored = count_of(store, name);
            require!(NoLostUpdate, stored == applied, "{name} is {stored} after {applied} additions");
        }
        for name in &self.alarms_set {
            let (has_rung, is_set) =
                (self.alarms_rung.contains(name), store.records.timers(name).next().is_some());
            require!(TimersFireOnce, has_rung != is_set, "{name} has rung: {has_rung}, and is set: {is_set}");
        }
        let vendors = stocks(store).len();
        require!(NoLostUpdate, vendors <= 1, "{vendors} buyers each found no vendor, and set one up");
        let (kills, deaths, pending) = (self.kills, count_of(store, DEATHS), pending_deaths(store));
        require!(
            KillsCountOnce,
            kills == deaths + pending,
            "{kills} kills, {deaths} deaths, {pending} pending"
        );
        Ok(())
    }

    pub(super) fn check_finished(store: &Store) -> Result<(), Breach> {
        require!(Converges, pending_deaths(store) == 0, "no instance has run a death's hook");
        Ok(())
    }
}

fn pending_deaths(store: &Store) -> u64 {
    store.records.things().map(|(_, thing)| u64::from(thing.pending_deaths)).sum()
}

fn dummy_health(operation: &Operation) -> Option<u16> {
    match operation {
        Operation::PutThing { thing } if thing.kind == DUMMY => Some(thing.health),
        _ => None,
    }
}

fn saves_vendor(operation: &Operation) -> bool {
    matches!(operation, Operation::PutThing { thing } if thing.kind == VENDOR)
}

fn stocks(store: &Store) -> Vec<u32> {
    let vendors = store.records.things().filter(|(_, thing)| thing.kind == VENDOR);
    vendors.map(|(_, vendor)| vendor.cargo.get(&WARES).copied().unwrap_or(0)).collect()
}

/// What every instance must come to tell a player who looks.
pub(crate) fn stored_view(store: &Store) -> String {
    view(count_of(store, COUNT), count_of(store, RINGS), &stocks(store), store.records.things().count())
}
