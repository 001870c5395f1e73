//! Driving towards a point, and backing away from whatever is in the way.

use fastrand::Rng;
use hexshard_world::{Controls, Position, Yaw, level_distance_mm};

use super::legs::facing;

/// A vehicle that gains less than this in as many steps is stuck.
const STUCK_MM: i64 = 800;
const STUCK_STEPS: u32 = 40;
/// Full lock, for a goal this far to one side.
const SHARP_TURN: i32 = 1 << 12;

#[derive(Default)]
pub(super) struct Wheel {
    steps: u32,
    checked_at: Position,
    /// The lock to back away with, and the steps left of it.
    backing: (i8, u32),
}

impl Wheel {
    pub(super) fn towards(&mut self, (at, yaw): (Position, Yaw), goal: Position, rng: &mut Rng) -> Controls {
        self.steps += 1;
        if self.steps.is_multiple_of(STUCK_STEPS)
            && level_distance_mm(std::mem::replace(&mut self.checked_at, at), at) < STUCK_MM
        {
            self.backing = (if rng.bool() { 127 } else { -127 }, rng.u32(15..STUCK_STEPS));
        }
        self.backing.1 = self.backing.1.saturating_sub(1);
        let off_course = i32::from(facing(at, goal).0.wrapping_sub(yaw.0) as i16);
        let (forward, right) = match self.backing {
            (lock, 1..) => (-127, lock),
            _ if off_course.abs() > 2 * SHARP_TURN => (60, off_course.signum() as i8 * 127),
            _ => (127, (off_course * 127 / SHARP_TURN).clamp(-127, 127) as i8),
        };
        Controls { forward, right, yaw, ..Controls::default() }
    }
}
