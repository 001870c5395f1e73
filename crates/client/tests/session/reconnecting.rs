//! Joining, and joining again.

use std::time::Duration;

use hexshard_client::protocol::Code;
use hexshard_client::protocol::wire::ServerMessage;
use hexshard_client::{Destination, Ending, Event, Interruption, Status};

use crate::harness::{HOME, RUN_EAST, Script, refusal, welcome};

#[test]
fn first_join_that_is_refused_for_good_ends_the_session() {
    for code in [Code::ZoneFull, Code::Forbidden, Code::Banned, Code::NotFound] {
        let mut script = Script::joining();
        script.refuse_join(code);
        assert_eq!(script.events, [Event::Closed(Ending::Refused(refusal(code)))]);
    }
}

#[test]
fn first_join_is_retried_with_backoff_and_given_up_with_the_last_reason() {
    let mut script = Script::joining();
    let (start, mut tries) = (script.now, 0);
    while script.session.status() == Status::Joining {
        if !script.joins.is_empty() {
            script.refuse_join([Code::NoServer, Code::RateLimited][tries % 2]);
            tries += 1;
        }
        script.wait(Duration::from_millis(10));
    }
    assert!((15..40).contains(&tries), "{tries} tries");
    assert_eq!((script.now - start).as_secs(), 30);
    assert!(matches!(script.session.ending(), Some(Ending::GaveUp(reason)) if reason.contains("scripted")));
}

#[test]
fn lost_player_asks_where_they_belong_for_minutes_even_if_the_hex_is_full() {
    let mut script = Script::playing();
    script.cut(script.active);
    let lost_at = script.now;
    while script.now - lost_at < Duration::from_secs(300) {
        script.refuse_join(Code::ZoneFull);
    }
    script.wait_for_join();
    assert_eq!(script.joins[0].1, Destination::Current);
    let socket = script.seat(3).unwrap();
    script.admit(socket, welcome(3, HOME, 9));
    assert_eq!(script.events, [Event::Reconnecting(Interruption::Broken("cut".into())), Event::Reconnected]);
}

#[test]
fn server_that_restores_a_checkpoint_gets_only_the_inputs_that_were_unacknowledged() {
    let mut script = Script::playing();
    script.session.set_controls(RUN_EAST);
    script.play(10, 2);
    let acknowledged = script.you.last_input;
    script.cut(script.active);
    let socket = script.seat(3).unwrap();
    script.you.last_input = 0;
    script.admit(socket, welcome(3, HOME, 9));
    let numbers: Vec<_> = script.inputs(socket).iter().map(|input| input.number - acknowledged).collect();
    assert_eq!(numbers, [1, 2, 3]);
}

#[test]
fn moved_joins_again_at_once() {
    let mut script = Script::playing();
    script.close(script.active, Code::Moved);
    assert_eq!(
        (script.joins.len(), &script.events[..]),
        (1, &[Event::Reconnecting(Interruption::Moved)][..])
    );
}

#[test]
fn replaced_kicked_and_banned_are_final() {
    for code in [Code::Replaced, Code::Kicked, Code::Banned] {
        let mut script = Script::playing();
        script.open_border();
        script.close(script.active, code);
        assert_eq!(script.session.ending(), Some(&Ending::Refused(refusal(code))));
        assert!(
            script.open.is_empty() && script.joins.is_empty() && script.session.poll_deadline().is_none()
        );
    }
}

#[test]
fn doubt_asks_each_second_while_playing_on_and_switches_when_control_names_another_server() {
    let mut script = Script::playing();
    let old = script.active;
    script.update(&[ServerMessage::Doubt]);
    for second in 0..30 {
        script.play(20, 0);
        assert_eq!(script.joins.len(), 1);
        if second < 25 { script.refuse_join(Code::Unavailable) } else { assert_eq!(script.seat(1), None) }
    }
    assert_eq!(script.events, []);
    script.play(20, 0);
    let new = script.seat(3).unwrap();
    // The old server takes this session's own join for a new login.
    script.close(old, Code::Replaced);
    script.admit(new, welcome(3, HOME, 9));
    assert_eq!(script.events, [Event::Reconnecting(Interruption::Reassigned), Event::Reconnected]);

    script.close(new, Code::Replaced);
    assert_eq!(script.session.status(), Status::Closed);
}

#[test]
fn doubt_ends_once_control_has_kept_naming_the_server() {
    let mut script = Script::playing();
    script.update(&[ServerMessage::Doubt]);
    let mut asked = 0;
    for _ in 0..30 {
        script.play(20, 0);
        if !script.joins.is_empty() {
            assert_eq!(script.seat(1), None);
            asked += 1;
        }
    }
    assert!((10..=12).contains(&asked), "asked {asked} times");
}

#[test]
fn silent_server_is_questioned_after_two_seconds_and_dialled_again_after_six() {
    let mut script = Script::playing();
    let heard_at = script.now;
    assert_eq!(script.wait_for_join().as_secs(), 2);
    while script.seat(1).is_none() {}
    assert_eq!((script.now - heard_at).as_secs(), 6);
    assert_eq!(script.events, [Event::Reconnecting(Interruption::Silence)]);
    assert_eq!(script.session.last_input(), 64);
}

#[test]
fn rejoin_sent_to_a_frozen_server_moves_on_when_control_does() {
    let mut script = Script::playing();
    script.cut(script.active);
    let frozen = script.seat(1).unwrap();
    assert_eq!(script.seat(1), None);
    let live = script.seat(3).unwrap();
    assert!(script.open.contains(&live) && !script.open.contains(&frozen));
}

#[test]
fn unreadable_frame_is_counted_and_the_connection_replaced() {
    let mut script = Script::playing();
    script.update(&[ServerMessage::Motion { page: hexshard_client::protocol::wire::PageId(9), deltas: &[] }]);
    assert_eq!(script.session.stats().decode_errors, 1);
    assert!(matches!(script.events[..], [Event::Reconnecting(Interruption::Malformed(_))]));
    assert!(script.seat(1).is_some());
}

#[test]
fn random_bytes_never_panic_a_session() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut script = Script::loading();
        for _ in 0..20 {
            let length = rng.u8(1..40);
            let fields = (1..length).map(|_| if rng.bool() { rng.u8(..3) } else { rng.u8(..) }).collect();
            let frame = [vec![length, rng.u8(1..20)], fields].concat();
            script.session.handle_frame(script.now, script.active, &frame);
            script.wait(Duration::from_millis(20));
        }
        assert_ne!(script.session.status(), Status::Joining);
    }
}
