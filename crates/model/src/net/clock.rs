//! One host's idea of the time.

use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    /// How long the host had been up at the start of the run.
    pub(super) uptime: Duration,
    /// Its ticks in a million true ones.
    pub(super) rate: u64,
    /// The wall clock's reading at the start of the run, plus all that has been skipped.
    pub(super) wall_start: Duration,
    pub(crate) skew_s: i32,
}

impl Clock {
    /// What the host passes to zones and sessions. It never runs backwards.
    pub(crate) fn steady(self, now: Duration) -> Duration {
        self.uptime + Duration::from_micros(now.as_micros() as u64 * self.rate / 1_000_000)
    }

    /// What tokens, seats and heartbeats are dated by.
    pub(crate) fn wall(self, now: Duration) -> Duration {
        let skew = Duration::from_secs(self.skew_s.unsigned_abs().into());
        if self.skew_s < 0 { self.wall_start + now - skew } else { self.wall_start + now + skew }
    }

    pub(crate) fn skip(&mut self, span: Duration) {
        self.wall_start += span;
    }

    /// The true time at which the steady clock has reached `reading`.
    pub(crate) fn when(self, reading: Duration) -> Duration {
        let micros = reading.saturating_sub(self.uptime).as_nanos().div_ceil(1000) as u64;
        Duration::from_micros((micros * 1_000_000).div_ceil(self.rate))
    }
}
