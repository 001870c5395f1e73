//! Running from hex to hex.

use hexshard_world::{Direction, Position};

use super::legs::{Legs, level_distance_mm, point_near};
use super::{Behaviour, Turn};

const ARRIVED_MM: i64 = 3000;

#[derive(Default)]
pub(super) struct Roam {
    legs: Legs,
    goal: Option<Position>,
}

impl Behaviour for Roam {
    fn act(&mut self, Turn { session, hex, stage, rng, .. }: Turn<'_>) {
        let at = session.body().position;
        if self.legs.gives_up() || self.goal.is_some_and(|goal| level_distance_mm(at, goal) < ARRIVED_MM) {
            self.goal = None;
        }
        let goal = *self.goal.get_or_insert_with(|| {
            let neighbours = Direction::ALL.into_iter().map(|direction| hex.neighbour(direction));
            let choices: Vec<_> = neighbours.filter(|&next| stage.has_hex(next)).collect();
            let grid = stage.world.grid();
            point_near(grid.centre(rng.choice(choices).unwrap_or(hex)), grid.inradius_mm() * 9 / 10, rng)
        });
        session.set_controls(self.legs.towards(at, goal, true, rng));
    }
}
