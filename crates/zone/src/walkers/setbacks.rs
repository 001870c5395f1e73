//! Noticing that a walker is stuck, and that planning again does not help.

use std::collections::VecDeque;

use hexshard_protocol::EntityId;
use hexshard_world::Position;

/// Ticks on the ground with no headway. Walkers differ by up to seven more, so that of two that meet one gives way.
const PATIENCE_TICKS: u64 = 10;
const HEADWAY_MM: i64 = 100;
/// So many setbacks in one place, among the last `REMEMBERED`, and it gives up.
const MAX_IN_ONE_PLACE: usize = 5;
const ONE_PLACE_MM: i64 = 2000;
const REMEMBERED: usize = 16;
/// How long it is wary after one.
const WARY_TICKS: u64 = 100;

#[derive(Default)]
pub(super) struct Setbacks {
    places: VecDeque<Position>,
    wary_until: u64,
    /// Where it last made headway, and for how many ticks it has tried since.
    stall: Option<(Position, u64)>,
}

impl Setbacks {
    /// For each tick in which it is on the ground and tries to move, at a speed in millimetres a step.
    pub(super) fn is_stuck(&mut self, id: EntityId, at: Position, speed: i64) -> bool {
        self.stall
            .take_if(|(since, _)| since.distance_mm(at) >= HEADWAY_MM.min(speed * 3).max(speed * 3 / 2));
        let (_, ticks) = self.stall.get_or_insert((at, 0));
        *ticks += 1;
        // A thing's id is odd.
        *ticks > PATIENCE_TICKS + id.0 / 2 % 8
    }

    /// Notes one, and says whether the walker should give up.
    pub(super) fn add(&mut self, at: Position, tick: u64) -> bool {
        (self.stall, self.wary_until) = (None, tick + WARY_TICKS);
        self.places.truncate(REMEMBERED - 1);
        self.places.push_front(at);
        let is_hopeless = self.places.iter().filter(|place| place.distance_mm(at) <= ONE_PLACE_MM).count()
            >= MAX_IN_ONE_PLACE;
        if is_hopeless {
            self.places.clear();
        }
        is_hopeless
    }

    /// A wary walker slows down, and plans right round solid things.
    pub(super) fn is_wary(&self, tick: u64) -> bool {
        tick < self.wary_until
    }
}
