//! Running about near one point, turning on every tick so that no update can be predicted.

use fastrand::Rng;
use hexshard_world::{Controls, Position, Yaw, level_distance_mm};

use super::legs::facing;
use super::{Behaviour, BotTick};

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
    fn act(&mut self, BotTick { session, ground, rng, .. }: BotTick<'_>) {
        let yaw = if self.centre.is_some() { session.controls().yaw } else { Yaw(rng.u16(..)) };
        let centre = *self.centre.get_or_insert_with(|| ground.spawn().centre());
        session.set_controls(steer(session.body().position, yaw, centre, rng));
    }
}

fn steer(at: Position, Yaw(mut yaw): Yaw, centre: Position, rng: &mut Rng) -> Controls {
    if level_distance_mm(at, centre) > TURN_BACK_MM {
        let back = facing(at, centre).0.wrapping_sub(yaw) as i16;
        yaw = yaw.wrapping_add_signed(back.clamp(-MAX_TURN_BACK, MAX_TURN_BACK));
    }
    let yaw = Yaw(yaw.wrapping_add_signed(rng.i16(-MAX_RANDOM_TURN..=MAX_RANDOM_TURN)));
    Controls {
        forward: 127,
        right: 0,
        yaw,
        jump: rng.u32(..STEPS_PER_JUMP) == 0,
        run: true,
        lift: None,
        ..Controls::default()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use hexshard_world::{Body, Hex, HexGrid, Movement, Terrain};

    use super::*;

    #[test]
    fn bot_that_hears_of_itself_three_ticks_late_keeps_running_within_twenty_metres() {
        const STEPS: i64 = 5000;
        for seed in 0..10 {
            let (terrain, mut rng) = (Terrain::Hills { seed }, Rng::with_seed(seed));
            let mut body = Body::standing_in(terrain.spawn(HexGrid::new(256), Hex::default()));
            let (centre, mut run_mm) = (body.position, 0);
            let mut heard = VecDeque::from([centre; 4]);
            for _ in 0..STEPS {
                let controls = steer(heard.pop_front().unwrap(), body.yaw, centre, &mut rng);
                let from = body.position;
                Movement::default()
                    .step(&mut body, controls, None, &mut |cell| terrain.block_at(cell).is_solid());
                heard.push_back(body.position);
                run_mm += level_distance_mm(from, body.position);
                assert!(level_distance_mm(body.position, centre) <= 20_000, "seed {seed}");
            }
            assert!(run_mm / STEPS > 250, "seed {seed}: {} mm a step", run_mm / STEPS);
        }
    }
}
