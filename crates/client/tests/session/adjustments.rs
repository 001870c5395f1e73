//! A player's own speeds, and being thrown.

use hexshard_client::protocol::Code;
use hexshard_client::protocol::wire::{Adjust, ServerMessage};
use hexshard_client::world::MovementOverrides;

use crate::harness::{EAST, HOME, Script, welcome};
use crate::moving::RUN_BACK;

fn adjust(number: u8, run_speed: Option<u16>, impulse: [i16; 3]) -> Adjust {
    Adjust { number, overrides: MovementOverrides { run_speed, ..MovementOverrides::default() }, impulse }
}

/// The server sends these in one frame, five inputs behind the client.
fn send(script: &mut Script, adjusts: &[Adjust]) {
    script.apply_inputs(5);
    script.model.adjusts.extend(adjusts);
    script.update(&adjusts.iter().copied().map(ServerMessage::Adjust).collect::<Vec<_>>());
}

fn running() -> Script {
    let mut script = Script::playing();
    script.session.set_controls(RUN_BACK);
    script.play(10, 5);
    script
}

#[test]
fn new_speed_holds_from_the_next_input_and_needs_no_correction() {
    let mut script = running();
    send(&mut script, &[adjust(1, Some(500), [0; 3])]);
    assert_eq!((script.last_input().adjusted, script.session.body().velocity[0]), (0, -320));
    script.play(3, 5);
    assert_eq!((script.last_input().adjusted, script.session.body().velocity[0]), (1, -500));
    send(&mut script, &[adjust(2, None, [0; 3])]);
    script.play(12, 5);
    assert_eq!((script.you.body.velocity[0], script.corrections()), (-320, 0));
}

#[test]
fn each_impulse_throws_the_body_once_and_needs_no_correction() {
    let mut script = running();
    let from = script.session.body().position;
    send(&mut script, &[adjust(1, None, [0, 800, 200]), adjust(2, None, [0, 800, 100])]);
    script.play(1, 5);
    assert_eq!(script.session.body().velocity[1], 900 - 60);
    script.play(45, 5);
    let to = script.you.body.position;
    assert!(to.y == from.y && to.z > from.z + 1000, "{to:?}");
    assert_eq!(script.corrections(), 0);
}

#[test]
fn adjustments_carry_over_a_border_and_the_old_server_cannot_undo_the_new_ones() {
    let mut script = Script::playing();
    let (old, standby) = (script.active, script.open_border());
    script.admit(standby, welcome(2, EAST, 6));
    script.frame(old, &[ServerMessage::Adjust(adjust(7, Some(100), [0; 3]))]);
    script.idle(1);
    assert_eq!(script.last_input().adjusted, 7);

    script.update(&[ServerMessage::Adjust(adjust(9, Some(150), [0; 3]))]);
    script.frame(old, &[ServerMessage::Adjust(adjust(8, Some(50), [0, 300, 0]))]);
    script.session.set_controls(hexshard_client::world::Controls { forward: 127, ..RUN_BACK });
    script.idle(1);
    assert_eq!((script.last_input().adjusted, script.session.body().velocity[1]), (9, 300 - 60));
    script.idle(15);
    assert_eq!(script.session.body().velocity[0], 150);
}

#[test]
fn speed_outlasts_a_crossing_but_not_a_rejoin() {
    let mut script = running();
    send(&mut script, &[adjust(3, Some(100), [0; 3])]);
    let standby = script.open_border();
    script.admit(standby, welcome(2, HOME, 6));
    script.play(10, 5);
    assert_eq!((script.last_input().adjusted, script.session.body().velocity[0]), (3, -100));

    script.close(script.active, Code::Moved);
    let socket = script.seat(3).unwrap();
    script.admit(socket, welcome(3, HOME, 7));
    assert_eq!(script.session.body().velocity[0], -100, "a replay uses what each input was made with");
    script.idle(4);
    assert_eq!((script.last_input().adjusted, script.session.body().velocity[0]), (0, -320));
    assert_eq!(script.corrections(), 0);
}
