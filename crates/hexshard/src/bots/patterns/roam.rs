//! Running from hex to hex, or all over an owned zone.

use fastrand::Rng;
use hexshard_world::{Position, level_distance_mm};

use super::legs::{Legs, point_near};
use super::{Behaviour, BotTick};
use crate::bots::ground::{Ground, borders};

const ARRIVED_MM: i64 = 3000;

#[derive(Default)]
pub(super) struct Roam {
    legs: Legs,
    goal: Option<Position>,
}

impl Behaviour for Roam {
    fn act(&mut self, BotTick { session, ground, rng, .. }: BotTick<'_>) {
        let at = session.body().position;
        if self.legs.gives_up() || self.goal.is_some_and(|goal| level_distance_mm(at, goal) < ARRIVED_MM) {
            self.goal = None;
        }
        let goal = *self.goal.get_or_insert_with(|| choose_goal(ground, rng));
        session.set_controls(self.legs.towards(at, goal, true, rng));
    }
}

fn choose_goal(ground: Ground<'_>, rng: &mut Rng) -> Position {
    match ground {
        Ground::Hex(world, hex) => {
            let choices: Vec<_> = borders(world, hex).map(|edge| hex.neighbour(edge)).collect();
            let grid = world.grid();
            point_near(grid.centre(rng.choice(choices).unwrap_or(hex)), grid.inradius_mm() * 9 / 10, rng)
        }
        Ground::Owned { size: [width, _, depth], .. } => {
            let [x, z] = [width, depth].map(|metres| rng.i64(0..=i64::from(metres) * 1000));
            Position::new(x, 0, z)
        }
    }
}
