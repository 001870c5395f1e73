//! Standby connections and handoffs.

use std::time::Duration;

use hexshard_client::protocol::Code;
use hexshard_client::protocol::wire::Input;
use hexshard_client::protocol::wire::{BorderState, ClientMessage, Request, ServerMessage};
use hexshard_client::world::Direction;
use hexshard_client::{Border, Destination, Event, Interruption, Status};

use crate::harness::{EAST, HOME, RUN_EAST, Script, TICK, refusal, welcome};

fn assert_crossed_unnoticed(script: &Script, gap: Duration) {
    assert!(script.events.contains(&Event::Crossed { from: HOME, to: EAST, gap }));
    assert_eq!(script.count(|event| matches!(event, Event::Reconnecting(_) | Event::Reconnected)), 0);
    assert_eq!((script.session.status(), script.session.hex()), (Status::Playing, Some(EAST)));
    assert_eq!(Vec::from_iter(&script.open), [&script.active]);
    assert!(script.joins.is_empty());
}

#[test]
fn welcome_then_crossed() {
    let mut script = Script::playing();
    let (old, standby) = (script.active, script.open_border());
    script.wait(TICK);
    script.admit(standby, welcome(2, EAST, 6));
    script.close(old, Code::Crossed);
    script.idle(100);
    assert_crossed_unnoticed(&script, TICK);
}

#[test]
fn crossed_then_welcome() {
    let mut script = Script::playing();
    let (old, standby) = (script.active, script.open_border());
    script.close(old, Code::Crossed);
    let before = script.session.last_input();
    script.wait(TICK * 3);
    assert_eq!(script.session.last_input(), before + 3);
    script.admit(standby, welcome(2, EAST, 6));
    assert_eq!(script.inputs(standby).last().unwrap().number, before + 3);
    script.idle(100);
    assert_crossed_unnoticed(&script, TICK * 3);
}

#[test]
fn inputs_go_to_both_servers_only_beyond_the_line() {
    let mut script = Script::playing();
    let standby = script.open_border();
    script.session.set_controls(RUN_EAST);
    while script.session.body().position.x < 221_300 {
        assert_eq!(script.inputs(standby), []);
        script.play(1, 2);
    }
    script.play(5, 2);
    assert!(script.inputs(standby).len() >= 4);
    // A standby has not told of its ticks, so its inputs name none.
    let undated = script.inputs(script.active).into_iter().map(|input| Input { seen: None, ..input });
    assert!(undated.collect::<Vec<_>>().ends_with(&script.inputs(standby)));
}

#[test]
fn target_that_starts_from_an_earlier_input_does_not_pull_the_body_back() {
    let mut script = Script::playing();
    let standby = script.open_border();
    script.session.set_controls(RUN_EAST);
    script.play(26, 2);
    let committed = script.you;
    script.play(4, 2);
    let body = script.session.body();
    script.you = committed;
    script.admit(standby, welcome(2, EAST, 6));
    assert_eq!(script.session.body(), body);
}

#[test]
fn replaced_connection_is_believed_only_about_chat_and_what_it_accepted() {
    let mut script = Script::playing();
    let (old, standby) = (script.active, script.open_border());
    let [first, second] = [1, 2].map(|number| script.session.request(Request::Group { number }).unwrap());
    script.admit(standby, welcome(2, EAST, 6));
    script.events.clear();
    let last_words = [
        ServerMessage::Accepted { id: first.0 },
        ServerMessage::Refused { id: second.0, refusal: refusal(Code::NotHeld) },
        ServerMessage::notice("late"),
        ServerMessage::Inventory { items: Vec::new() },
        ServerMessage::Close(refusal(Code::Replaced)),
    ];
    script.frame(old, &last_words);
    script.update(&[first, second].map(|id| ServerMessage::Accepted { id: id.0 }));
    let notice = Event::Notice { text: "late".into() };
    assert_eq!(script.events, [Event::Accepted { id: first }, notice, Event::Accepted { id: second }]);
}

#[test]
fn channels_lines_from_the_next_server_wait_for_the_last_servers() {
    let mut script = Script::playing();
    let (old, standby) = (script.active, script.open_border());
    script.admit(standby, welcome(2, EAST, 6));
    script.events.clear();
    let line = |text| ServerMessage::Notice { text, channel: "world" };
    script.update(&[line("second"), ServerMessage::notice("in no channel")]);
    script.frame(old, &[line("first"), ServerMessage::Close(refusal(Code::Crossed))]);
    script.update(&[line("third")]);
    let heard = ["in no channel", "first", "second", "third"].map(|text| Event::Notice { text: text.into() });
    assert_eq!(script.events, heard);
}

#[test]
fn stale_welcome_closes_its_connection_and_changes_nothing() {
    let mut script = Script::playing();
    let standby = script.open_border();
    script.frame(standby, &[welcome(2, EAST, 4)]);
    assert_eq!(Vec::from_iter(&script.open), [&script.active]);
    assert_eq!((script.session.status(), script.session.hex()), (Status::Playing, Some(HOME)));
}

#[test]
fn renewed_seat_keeps_the_standby_and_a_shut_border_ends_it() {
    let mut script = Script::playing();
    let standby = script.open_border();
    assert_eq!(script.open_border(), standby);
    let state = BorderState::Shut { reason: refusal(Code::ZoneFull), place: 3 };
    script.update(&[ServerMessage::Border { direction: 0, state }]);
    assert!(!script.open.contains(&standby));
    assert!(matches!(script.session.border(Direction::ALL[0]), Border::Shut { place: 3, .. }));
}

#[test]
fn crossed_with_no_welcome_joins_again_after_two_seconds() {
    let mut script = Script::playing();
    script.open_border();
    script.close(script.active, Code::Crossed);
    assert!((2000..2200).contains(&script.wait_for_join().as_millis()));
    assert_eq!(script.joins[0].1, Destination::Current);
    let socket = script.seat(2).unwrap();
    script.admit(socket, welcome(2, EAST, 7));
    assert!(script.events.contains(&Event::Reconnecting(Interruption::Crossing)));
    assert_eq!(script.count(|event| matches!(event, Event::Crossed { .. })), 1);
    assert_eq!(Vec::from_iter(&script.open), [&socket]);
}

#[test]
fn crossed_with_no_standby_joins_again_at_once() {
    let mut script = Script::playing();
    script.close(script.active, Code::Crossed);
    assert_eq!(script.joins.len(), 1);
}

#[test]
fn standby_takes_over_when_the_source_dies_after_its_commit() {
    let mut script = Script::playing();
    let standby = script.open_border();
    script.cut(script.active);
    script.wait_for_join();
    script.admit(standby, welcome(2, EAST, 6));
    assert_eq!(script.seat(2), None);
    assert_eq!((script.session.status(), script.session.hex()), (Status::Playing, Some(EAST)));
}

#[test]
fn goodbye_follows_the_player_over_the_border() {
    let mut script = Script::playing();
    let (old, standby) = (script.active, script.open_border());
    script.session.leave(script.now);
    script.close(old, Code::Crossed);
    script.admit(standby, welcome(2, EAST, 6));
    assert_eq!(script.sent[&standby].last(), Some(&ClientMessage::Bye));
    script.close(standby, Code::Left);
    assert_eq!(script.session.status(), Status::Closed);
}

#[test]
fn doubter_who_hears_of_the_crossing_from_control_first_waits_for_the_standby() {
    let mut script = Script::playing();
    let (old, standby) = (script.active, script.open_border());
    script.update(&[ServerMessage::Doubt]);
    assert_eq!(script.seat(2), None);
    script.update(&[]);
    script.admit(standby, welcome(2, EAST, 6));
    script.close(old, Code::Crossed);
    assert_crossed_unnoticed(&script, Duration::ZERO);
}

#[test]
fn doubter_whose_standby_stays_mute_joins_its_server_after_two_seconds() {
    let mut script = Script::playing();
    script.open_border();
    script.update(&[ServerMessage::Doubt]);
    assert_eq!([script.seat(2), script.seat(2)], [None, None]);
    assert!(script.seat(2).is_some());
}
