//! Chat channels and block lists, as one zone sees them.

use hexshard_protocol::api::*;
use hexshard_protocol::wire::Request;
use hexshard_protocol::*;
use hexshard_zone::*;
use serde_json::json;

use crate::rules::{message, playing, playing_on};
use crate::stage::*;

const STRANGER: PlayerId = PlayerId(90);
const RED: FactionId = FactionId(1);
const BLUE: FactionId = FactionId(2);

fn enlisting(scene: &mut dyn Scene, player: EntityId, _: &str, faction: serde_json::Value) -> HookResult {
    scene.set_faction(player, faction.as_u64().map(|id| FactionId(id as u8)))
}

fn soldier(stage: &mut Stage, faction: FactionId) -> usize {
    let actor = stage.join(ground(0, 0));
    stage.ask(actor, message("enlist", json!(faction))).unwrap();
    actor
}

fn speak(channel: &str, text: &str) -> Request {
    Request::Speak { channel: channel.into(), text: text.into() }
}

/// Someone in another zone says a line. The first actor is in every chat group.
fn said(stage: &mut Stage, channel: Channel, text: &str) {
    let (number, from, name) = (stage.lines.len() as u64 + 1, Some(STRANGER), "far".into());
    stage.lines.push(ChatLine { number, channel, from, name, text: text.into(), members: vec![PlayerId(0)] });
    stage.zone.handle(stage.now, Event::Control(ControlEvent::Chat { server_id: ServerId(1) }));
}

fn blocks(stage: &mut Stage, actor: usize, blocked: &[PlayerId]) {
    let (to, mail) = (Recipient::Player(PlayerId(actor as u64)), Mail::Blocks { blocked: blocked.into() });
    stage.mail = vec![Letter { id: MailId(stage.syncs.len() as u64), to, mail }];
    stage.zone.handle(stage.now, Event::Control(ControlEvent::Changed { server_id: ServerId(1) }));
    stage.ticks(1);
    stage.mail.clear();
}

fn saved_cursor(stage: &Stage) -> Option<u64> {
    let cursors = stage.operations().filter_map(|operation| match operation {
        Operation::SavePlayer { state, .. } => Some(state.character.chat_cursor),
        _ => None,
    });
    cursors.last().unwrap()
}

#[test]
fn each_player_hears_their_own_channels_from_their_login_on() {
    let mut stage = playing(enlisting);
    said(&mut stage, Channel::World, "before");
    let (red, blue) = (soldier(&mut stage, RED), soldier(&mut stage, BLUE));
    let civilian = stage.join(ground(0, 0));
    said(&mut stage, Channel::Faction(RED), "attack");
    said(&mut stage, Channel::World, "hello");
    said(&mut stage, Channel::Group(ChatGroupId(7)), "tea?");
    said(&mut stage, Channel::Faction(BLUE), "defend");
    stage.ticks(6);
    assert_eq!(stage.actors[red].chat, ["[faction] far: attack", "[world] far: hello", "[c7] far: tea?"]);
    assert_eq!(stage.actors[blue].chat, ["[world] far: hello", "[faction] far: defend"]);
    assert_eq!(stage.actors[civilian].chat, ["[world] far: hello"]);
}

#[test]
fn a_change_of_faction_that_the_store_has_not_taken_opens_no_channel() {
    let mut stage = playing(enlisting);
    let spy = soldier(&mut stage, BLUE);
    stage.store_error = Some(CallError::Unknown);
    stage.request(spy, message("enlist", json!(RED)));
    said(&mut stage, Channel::Faction(RED), "secret");
    said(&mut stage, Channel::World, "hello");
    stage.ticks(6);
    assert_eq!(stage.actors[spy].chat, ["[world] far: hello"]);
}

#[test]
fn a_busy_channel_costs_five_syncs_a_second_and_a_quiet_or_empty_zone_none() {
    let mut stage = Stage::new();
    stage.ticks(1);
    said(&mut stage, Channel::World, "to nobody");
    stage.ticks(20);
    assert_eq!(Vec::from_iter(stage.syncs.drain(..).map(|sync| sync.chat_after)), [None]);

    let actor = stage.join(ground(0, 0));
    for number in 0..400 {
        said(&mut stage, Channel::World, &number.to_string());
        stage.ticks(usize::from(number % 10 == 9));
    }
    assert_eq!(stage.syncs.len(), 10);
    stage.ticks(5);
    stage.syncs.clear();
    stage.ticks(60);
    assert_eq!(stage.syncs, []);
    assert_eq!(stage.actors[actor].chat, Vec::from_iter((0..400).map(|it| format!("[world] far: {it}"))));
}

#[test]
fn a_backlog_comes_page_by_page_and_a_lost_event_only_delays_a_line() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    stage.ticks(1);
    for number in 0..350 {
        said(&mut stage, Channel::World, &number.to_string());
    }
    stage.ticks(12);
    assert_eq!(stage.actors[actor].chat.len(), 350);
    stage.lines.push(ChatLine { number: 351, text: "350".into(), ..stage.lines[0].clone() });
    stage.ticks(200);
    assert_eq!(stage.actors[actor].chat, Vec::from_iter((0..351).map(|it| format!("[world] far: {it}"))));
}

#[test]
fn a_flood_is_spread_over_ticks_and_none_of_it_is_lost() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    for _ in 0..200 {
        said(&mut stage, Channel::World, &"x".repeat(1000));
    }
    for _ in 0..30 {
        stage.ticks(1);
        assert!(stage.actors[actor].frame_bytes < 10_000);
    }
    assert_eq!(stage.actors[actor].chat.len(), 200);
}

#[test]
fn a_drain_saves_the_last_line_that_was_sent_and_a_checkpoint_saves_none() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    said(&mut stage, Channel::World, "heard");
    stage.ticks(2);
    assert_eq!((stage.actors[actor].chat.len(), saved_cursor(&stage)), (1, None));

    stage.ticks(4);
    said(&mut stage, Channel::World, "fetched, and not yet sent");
    stage.ticks(1);
    stage.zone.handle(stage.now, Event::Drain);
    stage.ticks(3);
    assert_eq!((stage.actors[actor].chat.len(), saved_cursor(&stage)), (1, Some(1)));
}

#[test]
fn a_page_that_was_read_while_a_player_was_leaving_does_not_count_for_them() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    let (to, mail) = (Recipient::Player(PlayerId(0)), Mail::Kick { reason: "go".into() });
    (stage.mail, stage.store_error) = (vec![Letter { id: MailId(1), to, mail }], Some(CallError::Unknown));
    stage.ticks(1);
    stage.mail.clear();
    stage.ticks(1);
    said(&mut stage, Channel::Group(ChatGroupId(7)), "wait");
    // As control gives it to a server that no longer holds the member.
    let members = std::mem::take(&mut stage.lines[0].members);
    stage.ticks(6);

    stage.lines[0].members = members;
    stage.store_error = None;
    stage.is_forbidden = |it| matches!(it, Operation::ReleasePlayer { .. });
    stage.ticks(12);
    assert_eq!(stage.actors[actor].chat, ["[c7] far: wait"]);
}

#[test]
fn a_block_hides_lines_aloud_and_in_channels_from_the_blocker_alone() {
    let mut stage = Stage::new();
    let [blocker, bore, other] = [0, 2, 4].map(|x| stage.join(ground(x, 0)));
    blocks(&mut stage, blocker, &[PlayerId(bore as u64), STRANGER]);
    said(&mut stage, Channel::World, "from afar");
    stage.ticks(6);
    stage.ask(bore, Request::Say { text: "one".into() }).unwrap();
    stage.ask(other, Request::Say { text: "two".into() }).unwrap();
    blocks(&mut stage, blocker, &[]);
    stage.ask(bore, Request::Say { text: "three".into() }).unwrap();

    assert_eq!(stage.actors[blocker].chat, ["actor 2: two", "actor 1: three"]);
    for actor in [bore, other] {
        assert_eq!(
            stage.actors[actor].chat,
            ["[world] far: from afar", "actor 1: one", "actor 2: two", "actor 1: three"]
        );
    }
}

#[test]
fn a_line_is_committed_for_the_speakers_own_faction_and_an_unknown_channel_is_refused() {
    let mut stage = playing(enlisting);
    let (blue, civilian) = (soldier(&mut stage, BLUE), stage.join(ground(0, 0)));
    assert_eq!(stage.ask(civilian, speak("faction", "me too")), Err(Code::BadRequest));
    for channel in ["", "side1", "p1", "c-1"] {
        assert_eq!(stage.ask(civilian, speak(channel, "hello")), Err(Code::BadRequest), "{channel}");
    }
    assert_eq!(stage.ask(blue, speak("faction", &"界".repeat(501))), Err(Code::TooLarge));
    assert_eq!(stage.ask(blue, speak("faction", "hold")), Ok(()));
    let line =
        Operation::Speak { channel: Channel::Faction(BLUE), from: Some(PlayerId(0)), text: "hold".into() };
    assert_eq!(
        Vec::from_iter(stage.operations().filter(|it| matches!(it, Operation::Speak { .. }))),
        [&line]
    );
}

#[test]
fn an_owned_zone_has_chat_groups_and_no_other_channel() {
    let mut stage = playing_on(Stage::plot(), |scene, _, _, _| scene.broadcast("hello", None, None));
    let actor = stage.join(hexshard_world::BlockPos::new(32, 0, 32));
    let answers = ["world", "faction", "c7"].map(|channel| stage.ask(actor, speak(channel, "hello")));
    assert_eq!(answers, [Err(Code::BadRequest), Err(Code::BadRequest), Ok(())]);
    assert_eq!(stage.ask(actor, message("shout", json!(null))), Err(Code::ScriptFailed));
}
