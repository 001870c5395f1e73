//! Checks that what a bot sees of others is believable: nobody jumps, and nobody near blinks out.

use std::collections::HashMap;
use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_world::Position;

/// A server catches a stalled client up at four steps a tick, which at a run is under 26 m/s.
const MAX_MM_PER_MS: i64 = 26;
const JUMP_MARGIN_MM: i64 = 3000;
/// An entity that is back within this time has flickered.
const FLICKER: Duration = Duration::from_secs(1);

pub(super) struct Witness {
    /// Further off, entities come and go as cells pass in and out of sight.
    near_mm: i64,
    looked_at: Duration,
    /// In order of id: where each entity was at the last look and whether that was near, unless it has gone since.
    last_seen: Vec<(EntityId, Option<(Position, bool)>)>,
    vanished_at: HashMap<EntityId, Duration>,
    pub(super) jumps: u64,
    pub(super) flickers: u64,
}

impl Witness {
    pub(super) fn new(sight_m: u32) -> Self {
        Self {
            near_mm: i64::from(sight_m) * 500,
            looked_at: Duration::ZERO,
            last_seen: Vec::new(),
            vanished_at: HashMap::new(),
            jumps: 0,
            flickers: 0,
        }
    }

    /// The others are in order of id.
    pub(super) fn look(
        &mut self,
        now: Duration,
        own: Position,
        others: impl Iterator<Item = (EntityId, Position)>,
    ) {
        let most_mm = (now - self.looked_at).as_millis() as i64 * MAX_MM_PER_MS + JUMP_MARGIN_MM;
        self.looked_at = now;
        let seen: Vec<_> =
            others.map(|(id, at)| (id, Some((at, own.distance_mm(at) < self.near_mm)))).collect();
        let mut earlier = self.last_seen.iter().peekable();
        for &(id, now) in &seen {
            while earlier.next_if(|(other, _)| *other < id).is_some() {}
            let before = earlier.next_if(|(other, _)| *other == id).and_then(|(_, before)| *before);
            self.jumps +=
                u64::from(before.zip(now).is_some_and(|(before, now)| before.0.distance_mm(now.0) > most_mm));
        }
        self.last_seen = seen;
        self.vanished_at.retain(|_, at| now < *at + FLICKER);
    }

    pub(super) fn disappeared(&mut self, now: Duration, id: EntityId) {
        let place = self.last_seen.binary_search_by_key(&id, |&(id, _)| id).ok();
        if let Some((_, true)) = place.and_then(|place| self.last_seen[place].1.take()) {
            self.vanished_at.insert(id, now);
        }
    }

    pub(super) fn appeared(&mut self, now: Duration, id: EntityId) {
        self.flickers += u64::from(self.vanished_at.remove(&id).is_some_and(|at| now < at + FLICKER));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OTHER: EntityId = EntityId(2);

    fn see(witness: &mut Witness, ms: u64, x_m: i64) {
        let other = (OTHER, Position::new(x_m * 1000, 0, 0));
        witness.look(Duration::from_millis(ms), Position::default(), [other].into_iter());
    }

    #[test]
    fn running_is_no_jump_but_twenty_metres_in_one_look_is() {
        let mut witness = Witness::new(128);
        see(&mut witness, 0, 0);
        see(&mut witness, 200, 2);
        assert_eq!(witness.jumps, 0);
        see(&mut witness, 400, 22);
        assert_eq!(witness.jumps, 1);
    }

    #[test]
    fn only_a_near_entity_that_is_soon_back_has_flickered() {
        let flickers = |x_m, away_ms| {
            let mut witness = Witness::new(128);
            see(&mut witness, 0, x_m);
            witness.disappeared(Duration::ZERO, OTHER);
            witness.appeared(Duration::from_millis(away_ms), OTHER);
            witness.flickers
        };
        assert_eq!([flickers(10, 200), flickers(10, 3000), flickers(120, 200)], [1, 0, 0]);
    }
}
