//! Inputs, prediction and corrections.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_client::protocol::wire::{ClientMessage, ServerMessage};
use hexshard_client::world::Controls;

use crate::harness::{RUN_EAST, Script, TICK};

pub(crate) const RUN_BACK: Controls = Controls { forward: -127, ..RUN_EAST };

#[test]
fn body_runs_ahead_of_a_lagging_server_and_is_never_corrected() {
    let mut script = Script::playing();
    script.session.set_controls(RUN_BACK);
    script.play(10, 6);
    for _ in 0..10 {
        let before = script.session.body().position.x;
        script.play(1, 6);
        assert_eq!(script.session.body().position.x, before - 320);
    }
    assert_eq!(script.session.body().position.x, script.you.body.position.x - 7 * 320);
}

#[test]
fn body_follows_the_server_until_the_ground_is_loaded() {
    let mut script = Script::loading();
    script.session.set_controls(RUN_BACK);
    script.play(10, 3);
    assert!(!script.session.is_predicting());
    assert_eq!(script.session.body(), script.you.body);
    script.serve_chunks(0, &[]);
    script.play(1, 3);
    assert_eq!(script.session.body().position.x, script.you.body.position.x - 4 * 320);
}

#[test]
fn shut_edge_stops_the_prediction() {
    let mut script = Script::playing();
    script.session.set_controls(RUN_EAST);
    script.idle(30);
    assert!((221_290..=221_303).contains(&script.session.body().position.x));
}

#[test]
fn correction_is_shown_gradually() {
    let mut script = Script::playing();
    script.play(1, 0);
    let start = script.you.body.position;
    script.you.body.position.z += 900;
    script.play(1, 0);
    let shown = |ms| script.session.shown_position(script.now + Duration::from_millis(ms)).z - start.z;
    assert_eq!(script.session.body().position.z - start.z, 900);
    assert_eq!([0, 75, 150].map(shown), [0, 450, 900]);
    assert_eq!((script.corrections(), script.session.stats().largest_correction_mm), (1, 900));
}

#[test]
fn teleport_is_shown_at_once_and_old_inputs_do_not_pull_back() {
    let mut script = Script::playing();
    script.session.set_controls(RUN_BACK);
    script.play(10, 4);
    script.you.body.position.z += 3000;
    script.you.warps += 1;
    for _ in 0..6 {
        script.play(1, 4);
        assert_eq!(script.session.shown_position(script.now).z, script.you.body.position.z);
    }
    assert_eq!(script.count(|event| *event == Event::Warped), 1);
    assert_eq!(script.corrections(), 0);
}

#[test]
fn dead_body_only_turns() {
    let mut script = Script::playing();
    script.you.health = 0;
    script.session.set_controls(RUN_BACK);
    script.idle(5);
    assert_eq!(script.session.body().position, script.you.body.position);
}

#[test]
fn late_caller_makes_up_four_inputs_at_most() {
    let mut script = Script::playing();
    script.now += Duration::from_millis(1900);
    script.session.handle_time(script.now);
    assert_eq!(script.session.last_input(), 4);
    script.wait(TICK);
    assert_eq!(script.session.last_input(), 5);
}

#[test]
fn inputs_follow_the_pace_of_a_slowed_server() {
    let mut script = Script::playing();
    script.tick.period_ms = 200;
    script.play(2, 0);
    let before = script.session.last_input();
    script.play(10, 0);
    assert_eq!(script.session.last_input() - before, 10);
}

#[test]
fn standing_queue_at_the_server_is_drained() {
    let mut script = Script::playing();
    script.play(1, 0);
    let Some(&ClientMessage::Ping { nonce }) = script.sent[&script.active].get(2) else { panic!("no ping") };
    script.update(&[ServerMessage::Pong { nonce }]);
    assert_eq!(script.session.stats().round_trip, Some(TICK * 2));
    script.idle(20);
    for _ in 0..200 {
        script.you.last_input += 1;
        script.update(&[]);
    }
    assert!((1..=5).contains(&(script.session.last_input() - script.you.last_input)));
}

#[test]
fn tap_of_jump_and_a_swing_go_with_one_input() {
    let mut script = Script::playing();
    script.play(1, 0);
    script.session.set_controls(Controls { jump: true, ..Controls::default() });
    script.session.set_controls(Controls::default());
    script.session.swing();
    let shown_tick = script.tick.number as u8 - 1;
    script.play(2, 0);
    let inputs = script.inputs(script.active);
    let last_two =
        [2, 1].map(|back| inputs[inputs.len() - back]).map(|input| (input.controls.jump, input.swing));
    assert_eq!(last_two, [(true, Some(shown_tick)), (false, None)]);
}
