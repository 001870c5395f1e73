use hexshard_protocol::Code;
use hexshard_protocol::wire::{ClientMessage, Message, Property, Request, Value};

use crate::stage::*;

fn say(text: &str) -> Request {
    Request::Say { text: text.into() }
}

#[test]
fn a_line_reaches_the_whole_hex_once_even_if_it_is_sent_again() {
    let mut stage = Stage::new();
    let (speaker, listener) = (stage.join(ground(-200, 0)), stage.join(ground(200, 0)));
    assert_eq!(stage.ask(speaker, say("<b>héllo</b>")), Ok(()));
    stage.actors[speaker].answers.clear();
    stage.send(
        speaker,
        &ClientMessage::Request { id: 1, again: true, request: say("<b>héllo</b>") }.to_frame(),
    );
    stage.ticks(1);
    assert_eq!(stage.actors[speaker].answers[&1], Ok(()));
    assert_eq!(stage.actors[listener].chat, ["actor 0: <b>héllo</b>"]);
}

#[test]
fn lines_are_limited_in_length_content_and_rate() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    assert_eq!(stage.ask(actor, say(&"界".repeat(501))), Err(Code::TooLarge));
    assert_eq!(stage.ask(actor, say("  ")), Err(Code::BadRequest));
    assert_eq!(stage.ask(actor, say("one\ntwo")), Err(Code::BadRequest));
    let answers = [(); 6].map(|()| stage.ask(actor, say(&"界".repeat(500))));
    assert_eq!(answers, [Ok(()), Ok(()), Ok(()), Ok(()), Ok(()), Err(Code::RateLimited)]);
    stage.ticks(20);
    assert_eq!(stage.ask(actor, say("again")), Ok(()));
}

#[test]
fn a_group_number_is_told_to_its_owner_alone() {
    let mut stage = Stage::new();
    let (member, other) = (stage.join(ground(0, 0)), stage.join(ground(2, 0)));
    stage.ask(member, Request::Group { number: 77 }).unwrap();
    let known = |actor: usize| stage.actors[actor].properties.get(&(entity(member), Property::GROUP));
    assert_eq!((known(member), known(other)), (Some(&Value::Number(77)), None));
}
