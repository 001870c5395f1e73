//! Company for a first visitor: bots that amble about the spawn, stop, hop and talk.

use std::time::Duration;

use hexshard_protocol::wire::Request;
use hexshard_world::{Controls, Position, level_distance_mm};

use super::legs::{Legs, point_near};
use super::{Behaviour, BotTick};

const NEAR_SPAWN_MM: i64 = 24_000;
/// Far enough to take in the nearest border.
const OUTING_MM: i64 = 64_000;
const ARRIVED_MM: i64 = 2000;
const LINES: [&str; 5] = [
    "Hello from a bot!",
    "The nearest border is a short walk east.",
    "Every hex has a server of its own.",
    "What you build here is saved.",
    "Race you to the next hex.",
];

#[derive(Default)]
pub(in crate::bots) struct Stroll {
    legs: Legs,
    home: Option<Position>,
    /// And whether to run there.
    goal: Option<(Position, bool)>,
    rests_until: Duration,
}

impl Behaviour for Stroll {
    fn act(&mut self, BotTick { now, session, stage, rng, .. }: BotTick<'_>) {
        let at = session.body().position;
        let home = *self.home.get_or_insert(at);
        if now < self.rests_until {
            let yaw = session.controls().yaw;
            return session.set_controls(Controls { yaw, jump: rng.u32(..60) == 0, ..Controls::default() });
        }
        let (goal, run) = *self.goal.get_or_insert_with(|| {
            let is_outing = rng.u32(..4) == 0;
            (point_near(home, if is_outing { OUTING_MM } else { NEAR_SPAWN_MM }, rng), is_outing)
        });
        session.set_controls(self.legs.towards(at, goal, run, rng));
        if self.legs.gives_up() || level_distance_mm(at, goal) < ARRIVED_MM {
            (self.goal, self.rests_until) = (None, now + Duration::from_millis(rng.u64(500..4000)));
            // The more bots there are, the less each says.
            if rng.u64(..=stage.tally.lock().joined * 4) == 0 {
                // A line that cannot be sent is no loss.
                let _ = session.request(Request::Say { text: LINES[rng.usize(..LINES.len())].into() });
            }
        }
    }
}
