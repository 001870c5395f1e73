//! Values and timers as hooks see them.

use std::time::Duration;

use hexshard_protocol::api::{Petition, Saved, Timer};
use serde_json::Value;

use super::{HookScene, check_name, current_data};
use crate::rules::{HookError, HookResult, Land, Memory};

const MAX_DELAY: Duration = Duration::from_secs(10 * 365 * 86_400);

impl HookScene<'_, '_> {
    fn open(&self, saved: Option<&Saved>) -> HookResult<Value> {
        saved.map_or(Ok(Value::Null), |saved| {
            current_data(saved.version, &saved.data, self.version()).cloned()
        })
    }

    fn check_world_value(&self, name: &str) -> HookResult {
        self.check_hex(self.zone_id().part())?;
        check_name("a value's name", name)
    }
}

impl Memory for HookScene<'_, '_> {
    fn value(&mut self, name: &str) -> HookResult<Value> {
        check_name("a value's name", name)?;
        self.open(self.tx.value(name))
    }

    fn set_value(&mut self, name: &str, value: Value) -> HookResult {
        if self.value(name).is_ok_and(|known| known == value) {
            return self.no_change();
        }
        check_name("a value's name", name)?;
        let saved = Some(self.versioned(value)?).filter(|saved| !saved.data.0.is_null());
        self.change()?.set_value(name, saved).map_err(HookError::Refused)
    }

    fn after(&mut self, name: &str, delay: Duration, data: Value) -> HookResult {
        check_name("a timer's name", name)?;
        if delay > MAX_DELAY {
            return Err(HookError::fail("a timer runs for at most ten years"));
        }
        let timer = Timer {
            due_ms: self.now_ms() + delay.as_millis() as u64,
            saved: self.versioned(data)?,
            wake_ms: None,
        };
        self.change()?.set_timer(name, Some(timer)).map_err(HookError::Refused)
    }

    fn cancel_timer(&mut self, name: &str) -> HookResult {
        if self.timer(name).is_none() {
            return self.no_change();
        }
        self.change()?.set_timer(name, None).map_err(HookError::Refused)
    }

    fn timer(&mut self, name: &str) -> Option<Duration> {
        check_name("a timer's name", name).ok()?;
        Some(Duration::from_millis(self.tx.timer(name)?.due_ms.saturating_sub(self.now_ms())))
    }

    fn world_value(&self, name: &str) -> HookResult<Value> {
        self.open(self.tx.world_value(name).map(|value| &value.saved))
    }

    fn set_world_value(
        &mut self,
        key: &str,
        name: &str,
        value: Value,
        if_unchanged: bool,
        note: Value,
    ) -> HookResult {
        self.check_world_value(name)?;
        let if_revision = if_unchanged.then(|| self.tx.world_value(name).map_or(0, |value| value.revision));
        let saved = self.versioned(value)?;
        self.petition(key, Petition::Set { name: name.into(), saved, if_revision }, note)
    }

    fn add_to_world_value(&mut self, key: &str, name: &str, amount: i64, note: Value) -> HookResult {
        self.check_world_value(name)?;
        self.petition(key, Petition::Add { name: name.into(), amount, version: self.version() }, note)
    }
}
