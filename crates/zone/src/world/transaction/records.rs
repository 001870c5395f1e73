//! Values and timers.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Records, Saved, Timer, WorldValue};
use hexshard_protocol::{Code, Refusal};

use super::Transaction;
use crate::world::journal::{Key, Write};
use crate::world::records::{timer_keys, value_keys};

impl Transaction<'_> {
    pub(crate) fn value(&self, name: &str) -> Option<&Saved> {
        self.read(Key::Value(name.into()));
        self.world.value(name)
    }

    pub(crate) fn set_value(&mut self, name: &str, saved: Option<Saved>) -> Result<(), Refusal> {
        if saved.is_some() && self.value(name).is_none() {
            let world = &*self.world;
            self.check_room("values", &world.values, world.new_names(value_keys()), |it| {
                world.value(it).is_some()
            })?;
        }
        self.write(Key::Value(name.into()), Write::Value(saved));
        Ok(())
    }

    pub(crate) fn timer(&self, name: &str) -> Option<&Timer> {
        self.read(Key::Timer(name.into()));
        self.world.timer(name)
    }

    pub(crate) fn set_timer(&mut self, name: &str, timer: Option<Timer>) -> Result<(), Refusal> {
        if timer.is_some() && self.timer(name).is_none() {
            let world = &*self.world;
            self.check_room("timers", &world.timers, world.new_names(timer_keys()), |it| {
                world.timer(it).is_some()
            })?;
        }
        self.write(Key::Timer(name.into()), Write::Timer(timer));
        Ok(())
    }

    /// As this hex last heard it. Only petitions change it.
    pub(crate) fn world_value(&self, name: &str) -> Option<&WorldValue> {
        self.world.world_values.get(name)
    }

    fn check_room<'a, T>(
        &self,
        what: &str,
        committed: &'a BTreeMap<String, T>,
        new: impl Iterator<Item = &'a String>,
        exists: impl Fn(&str) -> bool,
    ) -> Result<(), Refusal> {
        let at_most = committed.len() + self.world.journal.key_count();
        check_limit(what, at_most, || committed.keys().chain(new).filter(|name| exists(name)).count())
    }
}

/// Counts only when `at_most` leaves it in doubt.
pub(super) fn check_limit(what: &str, at_most: usize, count: impl FnOnce() -> usize) -> Result<(), Refusal> {
    if at_most < Records::MAX_EACH || count() < Records::MAX_EACH {
        return Ok(());
    }
    Err(Refusal::new(Code::LimitReached, format!("a zone has at most {} {what}", Records::MAX_EACH)))
}
