//! Fighting all comers. Each bot has a post of its own in a square about the spawn, runs about near it and strikes.

use hexshard_world::Position;

use super::legs::{Legs, level_distance_mm, point_near};
use super::{Behaviour, Turn};

const HALF_SIDE_MM: i64 = 100_000;
const ROAM_MM: i64 = 8000;
const ARRIVED_MM: i64 = 1500;
/// Those who have just respawned are let out, or the whole battle would shrink to that spot.
const TRUCE_MM: i64 = 20_000;
const STEPS_PER_SWING: u32 = 20;

#[derive(Default)]
pub(super) struct Battle {
    legs: Legs,
    /// The spawn and the post.
    places: Option<(Position, Position)>,
    goal: Option<Position>,
}

impl Behaviour for Battle {
    fn act(&mut self, Turn { session, ground, rng, .. }: Turn<'_>) {
        let (spawn, post) = *self.places.get_or_insert_with(|| {
            let (spawn, most) = (ground.spawn().centre(), HALF_SIDE_MM - ROAM_MM);
            (spawn, Position::new(spawn.x + rng.i64(-most..=most), spawn.y, spawn.z + rng.i64(-most..=most)))
        });
        let at = session.body().position;
        if self.legs.gives_up() || self.goal.is_some_and(|goal| level_distance_mm(at, goal) < ARRIVED_MM) {
            self.goal = None;
        }
        let goal = *self.goal.get_or_insert_with(|| point_near(post, ROAM_MM, rng));
        session.set_controls(self.legs.towards(at, goal, true, rng));
        if level_distance_mm(at, spawn) > TRUCE_MM && rng.u32(..STEPS_PER_SWING) == 0 {
            session.swing();
        }
    }
}
