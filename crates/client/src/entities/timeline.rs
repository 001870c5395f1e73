//! Which of a server's ticks is being drawn. Lag compensation rewinds to it.
//!
//! The ticks are played back as the poses of a near entity are, so the two agree through jitter and loss.

use std::time::Duration;

use super::clock::TickClock;
use super::track::{Track, delay_for};

pub(crate) struct Timeline {
    ticks: Track<u32>,
    period: Duration,
}

impl Timeline {
    pub(crate) fn new(clock: TickClock) -> Self {
        let period = clock.period();
        Self { ticks: Track::new(clock.latest(), clock.number(), delay_for(period, period)), period }
    }

    pub(crate) fn push(&mut self, now: Duration, clock: TickClock) {
        self.period = clock.period();
        if let Some(spacing) = clock.latest().checked_sub(self.ticks.latest().0) {
            self.ticks.want_delay(now, delay_for(spacing, self.period));
            self.ticks.push(clock.latest(), clock.number());
        }
    }

    /// The moment that is being drawn. It stands still at the latest tick while no more come.
    pub(crate) fn shown_time(&self, now: Duration) -> Duration {
        self.ticks.shown_time(now).min(self.ticks.latest().0)
    }

    /// In 256ths of a tick, wrapping. Before the first tick that was heard, it counts back at the server's pace.
    pub(crate) fn tick_at(&self, time: Duration) -> u16 {
        let span = self.ticks.span_at(time);
        let ahead = match span.start.checked_sub(time) {
            Some(earlier) => -earlier.div_duration_f64(self.period),
            None => f64::from(span.to.wrapping_sub(span.from)) * span.fraction,
        };
        ((span.from << 8) as u16).wrapping_add((ahead * 256.0).round() as i64 as u16)
    }
}
