//! Wall-clock time, which unlike a process's own clock means the same to every process that shares a store.

use std::ops::Add;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// Milliseconds since 1970.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Time(pub(crate) u64);

pub(crate) fn now_micros() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64
}

impl Time {
    pub(crate) fn now() -> Self {
        Self(now_micros() / 1000)
    }

    pub(crate) fn seconds(self) -> u64 {
        self.0 / 1000
    }

    /// Zero if `earlier` is in fact later.
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    /// Stops at a time that every store can hold, however long a setting is.
    fn add(self, span: Duration) -> Self {
        Self((u128::from(self.0) + span.as_millis()).min(1 << 52) as u64)
    }
}

impl From<Time> for DateTime<Utc> {
    fn from(time: Time) -> Self {
        Self::from_timestamp_millis(time.0 as i64).unwrap_or_default()
    }
}
