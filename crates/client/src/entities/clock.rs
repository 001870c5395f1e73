//! Turns one connection's tick numbers into local time.
//!
//! Every server counts its own ticks, so samples can only run on across a crossing in local time.

use std::time::Duration;

use hexshard_protocol::wire::Tick;

/// A frame this late shows that the server paused, rather than that the link was slow.
const MAX_LATENESS: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy)]
pub(crate) struct TickClock {
    number: u32,
    /// When that tick's frame would have arrived over a link without jitter.
    at: Duration,
    period: Duration,
}

impl TickClock {
    pub(crate) fn new(now: Duration, tick: Tick) -> Self {
        let period = Duration::from_millis(tick.period_ms.clamp(1, 5000).into());
        Self { number: tick.number, at: now, period }
    }

    /// Frames can be late but never early, so an early one is believed at once and a late one slowly.
    pub(crate) fn after(self, now: Duration, tick: Tick) -> Self {
        let expected = self.at + self.period * tick.number.wrapping_sub(self.number);
        let at = match now.checked_sub(expected) {
            Some(lateness) if lateness < MAX_LATENESS => expected + lateness / 16,
            _ => now,
        };
        Self::new(at, tick)
    }

    pub(crate) fn number(self) -> u32 {
        self.number
    }

    /// Numbers wrap around.
    pub(crate) fn is_before(self, tick: Tick) -> bool {
        tick.number.wrapping_sub(self.number).cast_signed() > 0
    }

    pub(crate) fn period(self) -> Duration {
        self.period
    }

    /// The time of the latest tick.
    pub(crate) fn latest(self) -> Duration {
        self.at
    }

    /// For the latest tick or an earlier one.
    pub(crate) fn time_of(self, tick: u32) -> Duration {
        self.at.saturating_sub(self.period * self.number.wrapping_sub(tick))
    }

    /// The tick at which near entities are being shown.
    pub(crate) fn shown_tick(self, now: Duration) -> u32 {
        let ahead = (now.saturating_sub(self.at) + self.period / 2).as_micros() / self.period.as_micros();
        self.number.wrapping_add(ahead.min(2) as u32).wrapping_sub(2)
    }
}
