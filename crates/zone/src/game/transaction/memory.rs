//! Values and timers as hooks see them.

use std::time::Duration;

use hexshard_protocol::api::{Petition, Saved, Timer};
use serde_json::Value;

use super::state::{Transaction, check_name, check_room, current};
use crate::rules::{Halt, Hooked, Land, Memory};
use crate::state::changes::{Record, Undo};

const MAX_DELAY: Duration = Duration::from_secs(10 * 365 * 86_400);

impl Transaction<'_> {
    fn open(&self, saved: Option<&Saved>) -> Hooked<Value> {
        saved.map_or(Ok(Value::Null), |saved| current(saved.version, &saved.data, self.version()).cloned())
    }

    fn write_timer(&mut self, name: &str, timer: Option<Timer>) -> Hooked {
        let before = |zone: &crate::Zone| Undo::Timer(name.into(), zone.play.timers.get(name).cloned());
        self.write(Record::Timer(name.into()), before)?;
        self.zone.play.put_timer(name.into(), timer);
        Ok(())
    }

    fn check_world_value(&self, name: &str) -> Hooked {
        self.check_hex(self.zone_id().part())?;
        check_name("a value's name", name)
    }
}

impl Memory for Transaction<'_> {
    fn value(&mut self, name: &str) -> Hooked<Value> {
        check_name("a value's name", name)?;
        self.read(Record::Value(name.into()));
        self.open(self.zone.play.values.get(name))
    }

    fn set_value(&mut self, name: &str, value: Value) -> Hooked {
        if self.value(name).is_ok_and(|known| known == value) {
            return Ok(());
        }
        check_name("a value's name", name)?;
        if !self.zone.play.values.contains_key(name) {
            check_room("values", self.zone.play.values.len())?;
        }
        let saved = self.stamp(value)?;
        self.write(Record::Value(name.into()), |zone| {
            Undo::Value(name.into(), zone.play.values.get(name).cloned())
        })?;
        if saved.data.0.is_null() {
            self.zone.play.values.remove(name);
        } else {
            self.zone.play.values.insert(name.into(), saved);
        }
        Ok(())
    }

    fn after(&mut self, name: &str, delay: Duration, data: Value) -> Hooked {
        check_name("a timer's name", name)?;
        if delay > MAX_DELAY {
            return Err(Halt::fail("a timer runs for at most ten years"));
        }
        if !self.zone.play.timers.contains_key(name) {
            check_room("timers", self.zone.play.timers.len())?;
        }
        let due_ms = self.now_ms() + delay.as_millis() as u64;
        let timer = Timer { due_ms, saved: self.stamp(data)?, wake_ms: None };
        self.write_timer(name, Some(timer))
    }

    fn cancel_timer(&mut self, name: &str) -> Hooked {
        if self.timer(name).is_some() { self.write_timer(name, None) } else { Ok(()) }
    }

    fn timer(&mut self, name: &str) -> Option<Duration> {
        check_name("a timer's name", name).ok()?;
        self.read(Record::Timer(name.into()));
        let timer = self.zone.play.timers.get(name)?;
        Some(Duration::from_millis(timer.due_ms.saturating_sub(self.now_ms())))
    }

    fn world_value(&self, name: &str) -> Hooked<Value> {
        self.open(self.zone.play.world.get(name).map(|value| &value.saved))
    }

    fn set_world_value(
        &mut self,
        key: &str,
        name: &str,
        value: Value,
        if_unchanged: bool,
        note: Value,
    ) -> Hooked {
        self.check_world_value(name)?;
        let if_revision =
            if_unchanged.then(|| self.zone.play.world.get(name).map_or(0, |value| value.revision));
        let saved = self.stamp(value)?;
        self.petition(key, Petition::Set { name: name.into(), saved, if_revision }, note)
    }

    fn add_to_world_value(&mut self, key: &str, name: &str, amount: i64, note: Value) -> Hooked {
        self.check_world_value(name)?;
        self.petition(key, Petition::Add { name: name.into(), amount, version: self.version() }, note)
    }
}
