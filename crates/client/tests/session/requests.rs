//! Requests, their answers, and the edits that are shown meanwhile.

use hexshard_client::protocol::Code;
use hexshard_client::protocol::wire::{ClientMessage, Request, ServerMessage};
use hexshard_client::world::Block;
use hexshard_client::{Event, RequestError};

use crate::blocks::{CELL, edit};
use crate::harness::{HOME, Script, refusal, welcome};

const PLACE: Request = Request::Place { cell: CELL, block: Block::BRICK };

#[test]
fn refused_edit_rolls_back_to_what_another_player_put_there() {
    let mut script = Script::playing();
    let id = script.session.request(PLACE).unwrap();
    assert_eq!(script.session.block(CELL), Some(Block::BRICK));
    let refusal = refusal(Code::CellOccupied);
    script
        .update(&[ServerMessage::Refused { id: id.0, refusal: refusal.clone() }, edit(1, CELL, Block::GOLD)]);
    assert_eq!(script.session.block(CELL), Some(Block::GOLD));
    assert!(script.events.contains(&Event::Refused { id, refusal }));
}

#[test]
fn edit_accepted_across_a_border_stays_shown_until_it_comes_back() {
    let mut script = Script::playing();
    let id = script.session.request(PLACE).unwrap();
    script.update(&[ServerMessage::Accepted { id: id.0 }]);
    script.idle(3);
    assert_eq!(script.session.block(CELL), Some(Block::BRICK));
    script.update(&[edit(1, CELL, Block::BRICK), edit(2, CELL, Block::AIR)]);
    assert_eq!(script.session.block(CELL), Some(Block::AIR));
    assert_eq!(script.session.predicted_edits().count(), 0);
}

#[test]
fn placing_then_removing_never_shows_the_block_again() {
    let mut script = Script::playing();
    let placed = script.session.request(PLACE).unwrap();
    let removed = script.session.request(Request::Remove { cell: CELL }).unwrap();
    script.update(&[ServerMessage::Accepted { id: placed.0 }, edit(1, CELL, Block::BRICK)]);
    assert_eq!(script.session.block(CELL), Some(Block::AIR));
    script.update(&[ServerMessage::Accepted { id: removed.0 }, edit(2, CELL, Block::AIR)]);
    assert_eq!(script.session.block(CELL), Some(Block::AIR));
    assert_eq!(script.session.predicted_edits().count(), 0);
}

#[test]
fn unanswered_requests_are_sent_again_in_order_after_a_welcome() {
    let mut script = Script::playing();
    let say = |text: &str| Request::Say { text: text.repeat(9000) };
    for request in [say("a"), PLACE] {
        script.session.request(request).unwrap();
    }
    script.update(&[ServerMessage::Accepted { id: 2 }]);
    script.cut(script.active);
    script.session.request(say("b")).unwrap();
    let socket = script.seat(1).unwrap();
    assert!(matches!(script.sent[&socket][..], [ClientMessage::Hello { session: 77, .. }]));
    script.admit(socket, welcome(1, HOME, 6));
    let again = |id, request| ClientMessage::Request { id, again: true, request };
    assert_eq!(script.sent[&socket][1..3], [again(1, say("a")), again(3, say("b"))]);
}

#[test]
fn requests_that_a_server_would_not_take_are_refused_on_the_spot() {
    let mut script = Script::playing();
    let mut code_for = |request| match script.session.request(request) {
        Err(RequestError::Refused(refusal)) => Some(refusal.code),
        _ => None,
    };
    assert_eq!(code_for(Request::Say { text: "x".repeat(20_000) }), Some(Code::TooLarge));
    (0..128).for_each(|number| assert_eq!(code_for(Request::Group { number }), None));
    assert_eq!(code_for(PLACE), Some(Code::TooManyPending));
    assert_eq!(script.session.block(CELL), Some(Block::AIR));
}
