//! Fighting all comers. Each bot has a post of its own in a square beside the spawn, runs about near it and strikes.

use hexshard_world::{Position, level_distance_mm};

use super::legs::{Legs, point_near};
use super::{Behaviour, BotTick};
use crate::bots::ground::Ground;

const HALF_SIDE_MM: i64 = 100_000;
const ROAM_MM: i64 = 8000;
const ARRIVED_MM: i64 = 1500;
const STEPS_PER_SWING: u32 = 20;

#[derive(Default)]
pub(super) struct Battle {
    legs: Legs,
    post: Option<Position>,
    goal: Option<Position>,
}

impl Behaviour for Battle {
    fn act(&mut self, BotTick { session, ground, rng, .. }: BotTick<'_>) {
        let post = *self.post.get_or_insert_with(|| {
            // A hex's spawn is near its eastern border, so the square lies to the west.
            let (spawn, most) = (ground.spawn().centre(), HALF_SIDE_MM - ROAM_MM);
            let west = if matches!(ground, Ground::Hex(..)) { HALF_SIDE_MM } else { 0 };
            Position::new(spawn.x - west + rng.i64(-most..=most), spawn.y, spawn.z + rng.i64(-most..=most))
        });
        let at = session.body().position;
        if self.legs.gives_up() || self.goal.is_some_and(|goal| level_distance_mm(at, goal) < ARRIVED_MM) {
            self.goal = None;
        }
        let goal = *self.goal.get_or_insert_with(|| point_near(post, ROAM_MM, rng));
        session.set_controls(self.legs.towards(at, goal, true, rng));
        // Were those who run back from the spawn to strike on the way, the whole battle would shrink to that spot.
        if level_distance_mm(at, post) < 2 * ROAM_MM && rng.u32(..STEPS_PER_SWING) == 0 {
            session.swing();
        }
    }
}
