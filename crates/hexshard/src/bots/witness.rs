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
    /// Where each entity was at the last look, and whether that was near.
    last_seen: HashMap<EntityId, (Position, bool)>,
    vanished_at: HashMap<EntityId, Duration>,
    pub(super) jumps: u64,
    pub(super) flickers: u64,
}

impl Witness {
    pub(super) fn new(sight_m: u32) -> Self {
        Self {
            near_mm: i64::from(sight_m) * 500,
            looked_at: Duration::ZERO,
            last_seen: HashMap::new(),
            vanished_at: HashMap::new(),
            jumps: 0,
            flickers: 0,
        }
    }

    pub(super) fn look(
        &mut self,
        now: Duration,
        own: Position,
        others: impl Iterator<Item = (EntityId, Position)>,
    ) {
        let most_mm = (now - self.looked_at).as_millis() as i64 * MAX_MM_PER_MS + JUMP_MARGIN_MM;
        self.looked_at = now;
        for (id, position) in others {
            let before = self.last_seen.insert(id, (position, own.distance_mm(position) < self.near_mm));
            self.jumps += u64::from(before.is_some_and(|(before, _)| before.distance_mm(position) > most_mm));
        }
        self.vanished_at.retain(|_, at| now < *at + FLICKER);
    }

    pub(super) fn disappeared(&mut self, now: Duration, id: EntityId) {
        if let Some((_, true)) = self.last_seen.remove(&id) {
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
