use hexshard_protocol::Code;
use hexshard_protocol::api::Operation;
use hexshard_world::{BlockPos, Controls, Yaw};

use crate::stage::*;

pub(crate) const EAST: Controls = Controls {
    forward: 127,
    right: 0,
    yaw: Yaw(0),
    jump: false,
    run: true,
    lift: None,
    pitch: hexshard_world::Pitch(0),
    crouch: false,
};

#[test]
fn inputs_at_twice_the_rate_move_no_faster() {
    let mut stage = Stage::new();
    let (honest, cheat) = (stage.join(ground(-100, 0)), stage.join(ground(-100, 5)));
    for _ in 0..190 {
        stage.input(honest, EAST, None);
        stage.input(cheat, EAST, None);
        stage.input(cheat, EAST, None);
        stage.ticks(1);
    }
    let east = |actor: usize| stage.actors[actor].you.body.position.x;
    assert!(east(honest) > -40_000);
    assert_eq!(east(cheat), east(honest));
}

#[test]
fn a_burst_after_a_stall_of_two_seconds_loses_no_step() {
    let mut stage = Stage::new();
    let (steady, stalled) = (stage.join(ground(0, 0)), stage.join(ground(0, 5)));
    for tick in 0..80 {
        stage.input(steady, EAST, None);
        let inputs = match tick {
            10..50 => 0,
            50 => 41,
            _ => 1,
        };
        (0..inputs).for_each(|_| stage.input(stalled, EAST, None));
        stage.ticks(1);
    }
    let (steady, stalled) = (&stage.actors[steady], &stage.actors[stalled]);
    assert_eq!((stalled.closed, stalled.you.last_input), (None, 80));
    assert_eq!(stalled.you.body.position.x, steady.you.body.position.x);
}

#[test]
fn a_body_that_sends_no_input_still_falls() {
    let mut stage = Stage::new();
    let actor = stage.join(BlockPos::new(0, GROUND + 9, 0));
    stage.ticks(80);
    assert_eq!(stage.actors[actor].you.body.position.block(), ground(0, 0));
}

#[test]
fn the_rim_of_the_world_is_a_wall() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(215, 0));
    for _ in 0..60 {
        stage.input(actor, EAST, None);
        stage.ticks(1);
    }
    assert!((221_000..221_703).contains(&stage.actors[actor].you.body.position.x));
}

#[test]
fn movement_is_saved_within_five_seconds_and_standing_still_is_not_saved_again() {
    let mut stage = Stage::new();
    let (runner, _sitter) = (stage.join(ground(-100, 0)), stage.join(ground(0, 5)));
    for _ in 0..200 {
        stage.input(runner, EAST, None);
        stage.ticks(1);
    }
    let saves = |commit: &hexshard_protocol::api::Commit| {
        commit
            .actions
            .iter()
            .filter(|action| matches!(action.operations[..], [Operation::SavePlayer { .. }]))
            .count()
    };
    assert_eq!(stage.commits.iter().map(saves).collect::<Vec<_>>(), [2, 1, 1]);
}

#[test]
fn a_malformed_frame_closes_its_own_socket_alone() {
    let mut stage = Stage::new();
    let (good, bad) = (stage.join(ground(0, 0)), stage.join(ground(0, 5)));
    stage.send(bad, &[5, 1, 0xff]);
    stage.input(good, EAST, None);
    stage.ticks(1);
    assert_eq!(stage.actors[bad].closed, Some(Code::BadMessage));
    assert_eq!((stage.actors[good].closed, stage.actors[good].you.last_input), (None, 1));
}
