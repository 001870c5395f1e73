use hexshard_protocol::Code;
use hexshard_protocol::wire::{Property, Value};
use hexshard_world::{BlockPos, Controls, Yaw};

use crate::stage::*;

/// Swings eastwards at what the attacker saw `ticks_ago`.
fn swing(stage: &mut Stage, attacker: usize, ticks_ago: u32) {
    let seen_tick = (stage.actors[attacker].mirror.tick().number + 1).wrapping_sub(ticks_ago);
    stage.input(attacker, Controls::default(), Some(seen_tick as u8));
    stage.ticks(1);
}

#[test]
fn a_swing_needs_reach_facing_and_a_clear_line() {
    for (target_at, has_wall, health) in [
        ((3, 0), false, 80),
        ((2, 2), false, 80),
        ((4, 0), false, 100),
        ((0, 2), false, 100),
        ((-2, 0), false, 100),
        ((2, 0), true, 100),
    ] {
        let mut stage = Stage::new();
        let (attacker, target) = (stage.join(ground(0, 0)), stage.join(ground(target_at.0, target_at.1)));
        if has_wall {
            stage.place(attacker, BlockPos::new(1, GROUND + 1, 0)).unwrap();
        }
        swing(&mut stage, attacker, 0);
        assert_eq!(stage.actors[target].you.health, health, "a target at {target_at:?}");
    }
}

#[test]
fn a_swing_hits_the_nearest_alone_and_then_cools_down() {
    let mut stage = Stage::new();
    let [attacker, behind, near] = [0, 2, 1].map(|x| stage.join(ground(x, 0)));
    (0..10).for_each(|_| swing(&mut stage, attacker, 0));
    assert_eq!((stage.actors[near].you.health, stage.actors[behind].you.health), (80, 100));
    swing(&mut stage, attacker, 0);
    assert_eq!(stage.actors[behind].properties[&(entity(near), Property::HEALTH)], Value::Number(60));
}

#[test]
fn lag_is_compensated_up_to_200_ms_and_no_further() {
    // The target runs out of reach with its sixth step.
    for (steps, ticks_ago, health) in [(8, 4, 80), (8, 3, 100), (9, 5, 100), (9, 200, 100)] {
        let mut stage = Stage::new();
        let (attacker, target) = (stage.join(ground(0, 0)), stage.join(ground(2, 0)));
        stage.ticks(10);
        for _ in 0..steps {
            stage.input(target, Controls { forward: 127, yaw: Yaw(0), ..Controls::default() }, None);
            stage.ticks(1);
        }
        swing(&mut stage, attacker, ticks_ago);
        assert_eq!(stage.actors[target].you.health, health, "{steps} steps, seen {ticks_ago} ticks ago");
    }
}

#[test]
fn the_dead_can_do_nothing_until_they_respawn_whole() {
    let mut stage = Stage::new();
    let (attacker, target) = (stage.join(ground(0, 0)), stage.join(ground(2, 0)));
    (0..41).for_each(|_| swing(&mut stage, attacker, 0));
    stage.input(target, crate::movement::EAST, None);
    assert_eq!(stage.place(target, ground(5, 5)), Err(Code::Dead));
    let dead = stage.actors[target].you;
    assert_eq!((dead.health, dead.body.position.x), (0, 2500));

    stage.ticks(60);
    let alive = stage.actors[target].you;
    assert_eq!(
        (alive.health, alive.warps, alive.body.position.block()),
        (100, dead.warps + 1, ground(177, 0))
    );
}
