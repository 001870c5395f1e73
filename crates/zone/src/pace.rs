//! The zone's clock, and what it gives up under load: first distant updates, then speed.

use std::time::Duration;

use hexshard_protocol::wire::Tick;

/// Ticks between keys, which are all that distant viewers get, and the tick's length in percent.
const LEVELS: [(u8, u32); 8] =
    [(4, 100), (8, 100), (12, 100), (12, 125), (12, 160), (12, 200), (12, 280), (12, 400)];
/// Slow to react and slower to relent, so that one long tick changes nothing and levels do not flap.
const STRAINED_TICKS: u32 = 10;
const EASY_TICKS: u32 = 40;

pub(crate) struct Pace {
    base: Duration,
    level: usize,
    strained: u32,
    easy: u32,
    tick: Tick,
}

impl Pace {
    pub(crate) fn new(base: Duration) -> Self {
        // The first tick is a key, so that the first viewer has pages at once.
        let tick = Tick { key_age: LEVELS[0].0, ..Tick::default() };
        Self { base, level: 0, strained: 0, easy: 0, tick }
    }

    pub(crate) fn tick(&self) -> Tick {
        self.tick
    }

    /// The ticks from one keyframe to the next.
    pub(crate) fn key_interval(&self) -> u8 {
        LEVELS[self.level].0
    }

    pub(crate) fn period(&self) -> Duration {
        self.period_at(self.level)
    }

    fn period_at(&self, level: usize) -> Duration {
        self.base * LEVELS[level].1 / 100
    }

    pub(crate) fn advance(&mut self, last_cost: Duration) {
        let is_strained = last_cost > self.period() * 9 / 10;
        let is_easy = last_cost < self.period_at(self.level.saturating_sub(1)) * 6 / 10;
        self.strained = if is_strained { self.strained + 1 } else { self.strained.saturating_sub(1) };
        self.easy = if is_easy { self.easy + 1 } else { self.easy.saturating_sub(1) };
        if self.strained >= STRAINED_TICKS {
            (self.level, self.strained, self.easy) = ((self.level + 1).min(LEVELS.len() - 1), 0, 0);
        } else if self.easy >= EASY_TICKS {
            (self.level, self.strained, self.easy) = (self.level.saturating_sub(1), 0, 0);
        }

        let key_age = if self.tick.is_key { 1 } else { self.tick.key_age + 1 };
        self.tick = Tick {
            number: self.tick.number.wrapping_add(1),
            period_ms: u16::try_from(self.period().as_millis()).unwrap_or(u16::MAX),
            key_age,
            is_key: key_age >= LEVELS[self.level].0,
        };
    }
}
