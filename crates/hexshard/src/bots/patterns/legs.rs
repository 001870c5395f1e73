//! Walking towards a point, and around whatever is in the way.

use fastrand::Rng;
use hexshard_world::{Controls, Position, Yaw, level_distance_mm};

const QUARTER_TURN: u16 = 1 << 14;
/// A bot that gains less than this in as many steps is stuck.
const STUCK_MM: i64 = 700;
const STUCK_STEPS: u32 = 12;

pub(super) fn facing(from: Position, to: Position) -> Yaw {
    Yaw::towards((to.x - from.x) as f64, (to.z - from.z) as f64)
}

/// A random point within `radius_mm` of `centre`, on its level.
pub(super) fn point_near(centre: Position, radius_mm: i64, rng: &mut Rng) -> Position {
    let (yaw, distance) = (Yaw(rng.u16(..)), (rng.f64().sqrt() * radius_mm as f64) as i64);
    Position::new(centre.x + yaw.project(distance, 0), centre.y, centre.z + yaw.project(0, distance))
}

#[derive(Default)]
pub(super) struct Legs {
    steps: u32,
    checked_at: Position,
    /// The turn away from the goal, and the steps left of it.
    detour: (u16, u32),
    times_stuck: u32,
}

impl Legs {
    pub(super) fn towards(&mut self, at: Position, goal: Position, run: bool, rng: &mut Rng) -> Controls {
        self.steps += 1;
        if self.steps.is_multiple_of(STUCK_STEPS)
            && level_distance_mm(std::mem::replace(&mut self.checked_at, at), at) < STUCK_MM
        {
            let side = if rng.bool() { QUARTER_TURN } else { QUARTER_TURN.wrapping_neg() };
            self.detour = (side, rng.u32(5..STUCK_STEPS));
            self.times_stuck += 1;
        }
        let is_detouring = self.detour.1 > 0;
        self.detour.1 = self.detour.1.saturating_sub(1);
        let yaw = Yaw(facing(at, goal).0.wrapping_add(if is_detouring { self.detour.0 } else { 0 }));
        Controls { forward: 127, yaw, run, ..Controls::default() }
    }

    /// True once after every few detours: the goal may be out of reach.
    pub(super) fn gives_up(&mut self) -> bool {
        let is_tired = self.times_stuck >= 4;
        if is_tired {
            self.times_stuck = 0;
        }
        is_tired
    }
}
