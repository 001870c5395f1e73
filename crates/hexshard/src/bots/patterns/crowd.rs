//! Running about near one point, turning on every tick so that no update can be predicted.

use hexshard_world::{Controls, Position, Yaw};

use super::legs::{facing, level_distance_mm};
use super::{Behaviour, Turn};

/// Beyond this a bot bends back, which with its turning circle and its lag keeps it within 20 m.
const TURN_BACK_MM: i64 = 15_000;
/// About 17 degrees.
const MAX_RANDOM_TURN: i16 = 3129;
const MAX_TURN_BACK: i16 = 8192;
const STEPS_PER_JUMP: u32 = 40;

#[derive(Default)]
pub(super) struct Crowd {
    centre: Option<Position>,
}

impl Behaviour for Crowd {
    fn act(&mut self, Turn { session, hex, stage, rng, .. }: Turn<'_>) {
        let mut yaw = if self.centre.is_some() { session.controls().yaw.0 } else { rng.u16(..) };
        let world = &stage.world;
        let centre = *self.centre.get_or_insert_with(|| world.terrain.spawn(world.grid(), hex).centre());
        let at = session.body().position;
        if level_distance_mm(at, centre) > TURN_BACK_MM {
            let back = facing(at, centre).0.wrapping_sub(yaw) as i16;
            yaw = yaw.wrapping_add_signed(back.clamp(-MAX_TURN_BACK, MAX_TURN_BACK));
        }
        let yaw = Yaw(yaw.wrapping_add_signed(rng.i16(-MAX_RANDOM_TURN..=MAX_RANDOM_TURN)));
        let jump = rng.u32(..STEPS_PER_JUMP) == 0;
        session.set_controls(Controls { forward: 127, right: 0, yaw, jump, run: true });
    }
}
