//! Values and timers.

use std::collections::BTreeMap;
use std::ops::Range;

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
            self.check_room("values", &self.world.values, value_keys())?;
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
            self.check_room("timers", &self.world.timers, timer_keys())?;
        }
        self.write(Key::Timer(name.into()), Write::Timer(timer));
        Ok(())
    }

    /// As this hex last heard it. Only petitions change it.
    pub(crate) fn world_value(&self, name: &str) -> Option<&WorldValue> {
        self.world.world_values.get(name)
    }

    fn check_room<T>(
        &self,
        what: &str,
        committed: &BTreeMap<String, T>,
        keys: Range<Key>,
    ) -> Result<(), Refusal> {
        check_limit(what, committed.len() + self.world.journal.key_count(), || {
            self.world.written(keys).fold(committed.len(), |count, (name, write)| {
                let exists = matches!(write, Write::Value(Some(_)) | Write::Timer(Some(_)));
                count + usize::from(exists) - usize::from(committed.contains_key(name))
            })
        })
    }
}

/// Counts only when `at_most` leaves it in doubt.
pub(super) fn check_limit(what: &str, at_most: usize, count: impl FnOnce() -> usize) -> Result<(), Refusal> {
    if at_most < Records::MAX_EACH || count() < Records::MAX_EACH {
        return Ok(());
    }
    Err(Refusal::new(Code::LimitReached, format!("a zone has at most {} {what}", Records::MAX_EACH)))
}
