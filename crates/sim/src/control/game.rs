//! What a game keeps and asks for: values, timers, things and petitions. None of control's bounds is modelled.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{Credits, Petition, Records, Saved, Thing, Timer, WorldValue};
use hexshard_protocol::{Code, EntityId, GameState, PlayerId, Refusal, ZoneId};

use super::refusals::refuse;

const OVERDRAFT: u64 = 1_000_000;

#[derive(Clone, Default)]
pub(crate) struct GameTables {
    pub(crate) values: BTreeMap<ZoneId, BTreeMap<String, Saved>>,
    pub(crate) timers: BTreeMap<ZoneId, BTreeMap<String, Timer>>,
    pub(crate) things: BTreeMap<EntityId, (ZoneId, Thing)>,
    pub(crate) world: BTreeMap<String, WorldValue>,
    /// All came from the game's account.
    pub(crate) credits: BTreeMap<PlayerId, u64>,
    /// Each with its player, unless it is the world's.
    pub(super) keys: BTreeSet<(Option<PlayerId>, String)>,
    loads: u64,
}

/// Sets an entry, or removes it.
pub(super) fn put<T: Clone>(records: &mut BTreeMap<String, T>, name: &str, record: &Option<T>) {
    match record {
        Some(record) => records.insert(name.into(), record.clone()),
        None => records.remove(name),
    };
}

impl GameTables {
    pub(super) fn load(&mut self, zone: ZoneId, time_ms: u64) -> Records {
        self.loads += 1;
        let things = self.things.values().filter(|(hex, _)| *hex == zone);
        Records {
            time_ms,
            first_number: self.loads * Records::NUMBERS,
            values: self.values.get(&zone).cloned().unwrap_or_default(),
            timers: self.timers.get(&zone).cloned().unwrap_or_default(),
            things: things.map(|(_, thing)| thing.clone()).collect(),
            world: self.world_after(0),
            revision: 0,
        }
    }

    pub(super) fn world_after(&self, revision: u64) -> Vec<WorldValue> {
        let mut later: Vec<_> = self.world.values().filter(|it| it.revision > revision).cloned().collect();
        later.sort_by_key(|value| value.revision);
        later
    }

    pub(super) fn world_revision(&self) -> u64 {
        self.world.values().map(|value| value.revision).max().unwrap_or(0)
    }

    pub(super) fn world_value(&self, name: &str) -> WorldValue {
        let unset = || WorldValue { name: name.into(), revision: 0, saved: Saved::default() };
        self.world.get(name).cloned().unwrap_or_else(unset)
    }

    fn set_world_value(&mut self, name: &str, saved: Saved) {
        if !saved.data.0.is_null() || self.world.contains_key(name) {
            let revision = self.world_revision() + 1;
            self.world.insert(name.into(), WorldValue { name: name.into(), revision, saved });
        }
    }

    pub(super) fn grant(
        &mut self,
        payer: Result<PlayerId, Refusal>,
        petition: &Petition,
    ) -> Result<(), Refusal> {
        match *petition {
            Petition::Charge { amount: Credits(amount) } => {
                let held = self.credits.entry(payer?).or_default();
                *held = held.checked_sub(amount).map_or_else(|| refuse(Code::InsufficientCredits), Ok)?;
            }
            Petition::Pay { player_id, amount: Credits(amount) } => {
                if amount > OVERDRAFT - self.credits.values().sum::<u64>() {
                    return refuse(Code::InsufficientCredits);
                }
                *self.credits.entry(player_id).or_default() += amount;
            }
            Petition::Set { ref name, ref saved, if_revision } => {
                if if_revision.is_some_and(|expected| expected != self.world_value(name).revision) {
                    return refuse(Code::Changed);
                }
                self.set_world_value(name, saved.clone());
            }
            Petition::Add { ref name, amount, version } => {
                let data = self.world_value(name).saved.data.0;
                let Some(before) = data.as_i64().or(data.is_null().then_some(0)) else {
                    return refuse(Code::BadRequest);
                };
                self.set_world_value(name, Saved { version, data: GameState((before + amount).into()) });
            }
        }
        Ok(())
    }

    /// For a server's own charge. The model has no platform, so the credits go back to the game.
    pub(super) fn charge(&mut self, payer: PlayerId, amount: Credits) -> Result<(), Refusal> {
        self.grant(Ok(payer), &Petition::Charge { amount })
    }
}
