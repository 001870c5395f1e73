//! One instance of an owned zone, while another changes the records.

use std::time::Duration;

use hexshard_protocol::api::*;
use hexshard_protocol::*;
use hexshard_world::{BlockPos, Body, Yaw};
use hexshard_zone::*;
use serde_json::{Value, json};

use crate::rules::*;
use crate::stage::*;

const VAULT: BlockPos = BlockPos::new(50, 0, 50);

fn doors(scene: &mut dyn Scene, player: EntityId, name: &str, data: Value) -> HookResult {
    let is_open = scene.value("door")? == "open";
    match name {
        "set" => scene.set_value("door", data),
        "enter" if is_open => scene.teleport(player, Body::standing_in(VAULT).position),
        "enter" => Err(HookError::refuse("the door is shut")),
        "die" => scene.hurt(player, 100, None),
        _ => scene.notice(None, &format!("{name}: open {is_open}")),
    }
}

/// This is the older of two instances, and Ann has opened the door.
fn shared_plot() -> (Stage, usize) {
    let mut stage = playing_on(Stage::plot(), doors);
    stage.instances = vec![ServerId(1), ServerId(2)];
    let ann = stage.join(BlockPos::new(5, 0, 5));
    stage.ask(ann, message("set", json!("open"))).unwrap();
    (stage, ann)
}

/// The other instance's write, which this one hears of with its next commit or sync.
fn shut_elsewhere(stage: &mut Stage, version: u32) {
    let shut = Saved { version, data: GameState("shut".into()) };
    stage.records = Some(RecordChanges {
        revision: 1,
        values: [("door".into(), Some(shut))].into(),
        ..Default::default()
    });
    stage.commits.clear();
}

fn operations(stage: &Stage) -> Vec<&Operation> {
    stage.commits.iter().flat_map(|commit| &commit.actions).flat_map(|action| &action.operations).collect()
}

#[test]
fn a_write_that_an_old_copy_makes_seem_needless_is_made_after_all() {
    let (mut stage, ann) = shared_plot();
    shut_elsewhere(&mut stage, 1);
    stage.next_refusal = Some(Code::Changed);
    stage.ask(ann, message("set", json!("open"))).unwrap();
    assert_eq!(stage.commits[0].actions[0].reads, [Read::Value("door".into())]);
    assert!(
        matches!(operations(&stage)[..], [Operation::PutValue { saved: Some(saved), .. }] if saved.data.0 == "open")
    );
}

#[test]
fn nobody_is_teleported_through_a_door_that_another_instance_has_shut() {
    let (mut stage, ann) = shared_plot();
    shut_elsewhere(&mut stage, 1);
    stage.next_refusal = Some(Code::Changed);
    assert_eq!(stage.ask(ann, message("enter", json!(null))), Err(Code::Refused));
    stage.ticks(5);
    assert_eq!(stage.actors[ann].you.body.position.block(), BlockPos::new(5, 0, 5));
    // The second gives up this instance's turn at the record.
    assert_eq!(Vec::from_iter(stage.commits.iter().map(|commit| commit.actions.len())), [1, 0]);
}

#[test]
fn a_hook_that_only_tells_costs_no_commit() {
    let (mut stage, ann) = shared_plot();
    stage.commits.clear();
    stage.ask(ann, message("look", json!(null))).unwrap();
    assert_eq!(
        (&stage.actors[ann].notices[..], stage.commits.len()),
        (&["look: open true".to_string()][..], 0)
    );
}

#[test]
fn a_death_that_meets_a_later_versions_data_waits_for_those_rules() {
    let (mut stage, ann) = shared_plot();
    stage.request(ann, message("die", json!(null)));
    shut_elsewhere(&mut stage, 2);
    stage.ticks(20);
    assert_eq!((stage.actors[ann].you.health, stage.actors[ann].notices.len()), (0, 0));

    stage.version = 2;
    let mut stage = playing_on(stage, doors);
    stage.ticks(2);
    assert_eq!(stage.actors[ann].notices, ["death: open false"]);
}

#[test]
fn an_empty_instance_stops_in_spite_of_timers_and_leaves_refused_mail_to_the_others() {
    let mut stage = playing_on(Stage::plot(), |scene, _, name, _| match name {
        "shipment" => Err(HookError::refuse("full")),
        _ => scene.after("again", Duration::ZERO, Value::Null),
    });
    let timers = [("again".into(), Some(Timer { due_ms: 0, saved: Saved::default(), wake_ms: None }))].into();
    stage.records = Some(RecordChanges { revision: 1, timers, ..Default::default() });
    stage.instances = vec![ServerId(1), ServerId(2)];
    let (to, mail) = (Recipient::Zone(ZoneId::Owned(OwnedZoneId(1))), Mail::Game(GameState::default()));
    stage.mail = vec![Letter { id: MailId(7), to, mail }];
    stage.ticks(1300);
    assert_eq!(stage.stopped, Some(StopReason::Idle));
    assert!(operations(&stage).len() > 1000);
    assert!(operations(&stage).iter().all(|operation| matches!(operation, Operation::PutTimer { .. })));
}

fn puts_a_value(operation: &Operation) -> bool {
    matches!(operation, Operation::PutValue { .. })
}

#[test]
fn mail_and_timers_that_the_store_forbids_do_not_keep_a_zone_running() {
    let mut stage = playing_on(Stage::plot(), |scene, _, name, _| scene.set_value(name, true.into()));
    let timers = [("bell".into(), Some(Timer { due_ms: 0, saved: Saved::default(), wake_ms: None }))].into();
    stage.records = Some(RecordChanges { revision: 1, timers, ..Default::default() });
    let (to, mail) = (Recipient::Zone(ZoneId::Owned(OwnedZoneId(1))), Mail::Game(GameState::default()));
    (stage.mail, stage.is_forbidden) = (vec![Letter { id: MailId(7), to, mail }], puts_a_value);
    stage.ticks(1400);
    assert_eq!(stage.stopped, Some(StopReason::Idle));
    let did = |is_it: fn(&&Operation) -> bool| operations(&stage).iter().any(is_it);
    assert!(did(|it| matches!(it, Operation::SetAside { until_next_load: false, .. })));
    assert!(did(|it| matches!(it, Operation::PutTimer { timer: Some(Timer { wake_ms: Some(_), .. }), .. })));
}

#[test]
fn a_death_whose_hook_the_store_refuses_is_over_all_the_same() {
    let mut stage = playing_on(Stage::plot(), |scene, player, name, _| match name {
        "make" => scene.spawn(DUMMY, Body::standing_in(VAULT).position, Yaw(0)).map(drop),
        "slay" => {
            let dummy = scene.entities(Some(DUMMY))[0];
            scene.hurt(dummy, 100, Some(player))
        }
        _ => scene.set_value(name, true.into()),
    });
    stage.is_forbidden = puts_a_value;
    let ann = stage.join(BlockPos::new(5, 0, 5));
    for command in ["make", "slay"] {
        stage.ask(ann, message(command, Value::Null)).unwrap();
    }
    stage.ticks(400);
    assert_eq!(operations(&stage).into_iter().filter(|it| puts_a_value(it)).count(), 1);
    let last_saved = operations(&stage).into_iter().rev().find_map(|operation| match operation {
        Operation::PutThing { thing } => Some((thing.health, thing.pending_deaths)),
        _ => None,
    });
    assert_eq!(last_saved, Some((0, 0)));
}

#[test]
fn hooks_that_together_read_too_many_chunks_for_one_commit_are_sent_apart() {
    let mut stage = playing_on(Stage::plot_of([2048, 64, 2048]), |scene, _, name, data| {
        let y = data.as_i64().unwrap() as i32;
        for (x, z) in (0..64).flat_map(|x| (0..48).map(move |z| (x, z))) {
            scene.block(BlockPos::new(x * 32, y, z * 32))?;
        }
        scene.set_value(name, data)
    });
    let ann = stage.join(BlockPos::new(5, 0, 5));
    let requests = [("low", 0), ("high", 32)].map(|(name, y)| stage.request(ann, message(name, json!(y))));
    stage.ticks(20);
    assert_eq!(requests.map(|id| stage.actors[ann].answers[&id]), [Ok(()); 2]);
    let cells = stage.commits.iter().map(|commit| commit.actions.iter().flat_map(Action::cells).count());
    assert_eq!(Vec::from_iter(cells.filter(|&count| count > 0)), [64 * 48; 2]);
}
