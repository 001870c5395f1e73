//! What players are shown, while the store is slow or refuses.

use hexshard_protocol::widget::{Near, Picture, Root, Widget};
use hexshard_protocol::wire::{Request, ServerMessage};
use hexshard_protocol::{Code, EntityId};
use hexshard_world::Yaw;
use hexshard_zone::{CallError, Event, HookResult, Rules, Scene};
use serde_json::Value;

use crate::rules::{DUMMY, message, ruled_by};
use crate::stage::*;

fn window(action: &str) -> Root {
    let (text, picture) = (action.into(), Picture::default());
    let button = Widget::Button { text, action: action.into(), picture, disabled: false, primary: false };
    Root::Window {
        title: None,
        children: vec![button],
        closable: !action.starts_with("close"),
        width: None,
        near: Near::Implied,
    }
}

/// A message shows a button of its name. One whose data is true saves a value too, and so waits for the store.
struct Kiosk;

impl Rules for Kiosk {
    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, name: &str, data: Value) -> HookResult {
        if name == "note" {
            let at = scene.look(player).unwrap().position.raised(1000);
            return scene.spawn(DUMMY, at, Yaw(0)).and_then(|note| scene.notice(None, &note.0.to_string()));
        }
        if data == true {
            scene.set_value(name, data)?;
        }
        scene.show(Some(player), "kiosk", window(name))
    }

    fn interact(&mut self, scene: &mut dyn Scene, player: EntityId, note: EntityId) -> HookResult {
        scene.show(Some(player), "kiosk", window("read"))?;
        scene.despawn(note)
    }

    fn ui(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        id: &str,
        action: &str,
        _: Value,
    ) -> HookResult {
        let count = scene.value("claims")?.as_u64().unwrap_or(0) + 1;
        scene.set_value("claims", count.into())?;
        scene.notice(None, &format!("{action} {count}"))?;
        scene.hide(Some(player), id)
    }
}

fn kiosk() -> (Stage, usize) {
    let mut stage = ruled_by(Stage::new(), Kiosk);
    let ann = stage.join(ground(0, 0));
    stage.ticks(2);
    (stage, ann)
}

fn press(action: &str) -> Request {
    Request::Answer { id: "kiosk".into(), action: action.into(), json: String::new(), shared: false }
}

/// The action of each window that has been sent, or "hide".
fn sent(actor: &Actor) -> Vec<String> {
    let step = |message| match message {
        ServerMessage::Show { json, .. } => {
            serde_json::from_str::<Root>(json).unwrap().children()[0].action().map(Into::into)
        }
        ServerMessage::Hide { .. } => Some("hide".into()),
        _ => None,
    };
    actor.news().filter_map(step).collect()
}

#[test]
fn a_window_that_waited_for_the_store_does_not_replace_a_later_one() {
    let (mut stage, ann) = kiosk();
    stage.request(ann, message("first", true.into()));
    stage.request(ann, message("second", false.into()));
    stage.ticks(4);
    assert_eq!(sent(&stage.actors[ann]), ["second"]);
    assert_eq!(stage.ask(ann, press("first")), Err(Code::NotOffered));
}

#[test]
fn a_button_works_once_while_its_commit_waits_and_again_if_that_is_refused() {
    let (mut stage, ann) = kiosk();
    stage.ask(ann, message("claim", false.into())).unwrap();
    stage.store_error = Some(CallError::Unknown);
    let first = stage.request(ann, press("claim"));
    stage.ticks(2);
    assert_eq!(stage.ask(ann, press("claim")), Err(Code::NotOffered));

    (stage.store_error, stage.next_refusal) = (None, Some(Code::Forbidden));
    stage.ticks(20);
    assert_eq!(
        (stage.actors[ann].answers[&first], sent(&stage.actors[ann])),
        (Err(Code::Forbidden), vec!["claim".into()])
    );
    stage.ask(ann, press("claim")).unwrap();
    stage.ticks(1);
    assert_eq!(
        (&stage.actors[ann].notices[..], &sent(&stage.actors[ann])[1..]),
        (&["claim 1".into()][..], &["hide".into()][..])
    );
}

#[test]
fn an_answer_to_a_window_that_is_never_shown_falls_with_it() {
    let (mut stage, ann) = kiosk();
    stage.next_refusal = Some(Code::NotEnoughItems);
    let asked = [message("prize", true.into()), press("prize")].map(|request| stage.request(ann, request));
    stage.ticks(4);
    assert_eq!(
        asked.map(|id| stage.actors[ann].answers[&id]),
        [Err(Code::NotEnoughItems), Err(Code::Undone)]
    );
    assert!(sent(&stage.actors[ann]).is_empty() && stage.actors[ann].notices.is_empty());
}

#[test]
fn closing_a_window_that_an_answer_has_taken_away_runs_no_second_hook() {
    let (mut stage, ann) = kiosk();
    stage.ask(ann, message("claim", false.into())).unwrap();
    stage.request(ann, press("claim"));
    stage.ask(ann, Request::Close { id: "kiosk".into() }).unwrap();
    stage.ticks(2);
    assert_eq!(stage.actors[ann].notices, ["claim 1"]);
}

#[test]
fn a_window_is_not_closed_ahead_of_one_that_cannot_be_and_a_button_closes_while_the_store_is_away() {
    let (mut stage, ann) = kiosk();
    stage.ask(ann, message("offer", false.into())).unwrap();
    stage.request(ann, message("close", true.into()));
    assert_eq!(stage.ask(ann, Request::Close { id: "kiosk".into() }), Err(Code::NotOffered));

    stage.zone.handle(stage.now, Event::Lease { held: false });
    stage.ask(ann, press("close")).unwrap();
    assert_eq!(sent(&stage.actors[ann]), ["offer", "close", "hide"]);
}

#[test]
fn a_window_outlasts_a_thing_that_its_own_hook_removes() {
    let (mut stage, ann) = kiosk();
    stage.ask(ann, message("note", Value::Null)).unwrap();
    stage.ticks(1);
    let entity = EntityId(stage.actors[ann].notices[0].parse().unwrap());
    stage.ask(ann, Request::Interact { entity }).unwrap();
    stage.ticks(4);
    assert_eq!(sent(&stage.actors[ann]), ["read"]);
}
