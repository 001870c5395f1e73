//! Hooks as transactions, with a game written in Rust.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use hexshard_protocol::api::*;
use hexshard_protocol::wire::{self, Property, Request};
use hexshard_protocol::*;
use hexshard_world::*;
use hexshard_zone::*;
use serde_json::{Value, json};

use crate::stage::*;

pub(crate) const CRATE: u16 = 1;
pub(crate) const TRUCK: u16 = 2;
pub(crate) const DUMMY: u16 = 3;
const PLAN: Property = Property(16);
const DIARY: Property = Property(17);

type Script = fn(&mut dyn Scene, EntityId, &str, Value) -> HookResult;

/// Hands every hook that it has to one function, by name.
struct Scripted(Script);

impl Rules for Scripted {
    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, name: &str, data: Value) -> HookResult {
        self.0(scene, player, name, data)
    }

    fn interact(&mut self, scene: &mut dyn Scene, player: EntityId, entity: EntityId) -> HookResult {
        scene.board(player, entity, None)
    }

    fn build(&mut self, scene: &mut dyn Scene, player: EntityId, cell: BlockPos, _: Block) -> HookResult {
        self.0(scene, player, "build", json!(cell))
    }

    fn death(&mut self, scene: &mut dyn Scene, victim: EntityId, by: Option<EntityId>) -> HookResult {
        self.0(scene, victim, "death", json!(by))
    }

    fn timer(&mut self, scene: &mut dyn Scene, name: &str, data: Value) -> HookResult {
        self.0(scene, entity(0), name, data)
    }

    fn eviction(&mut self, scene: &mut dyn Scene, sub_zone: SubZoneId, tenant: PlayerId) -> HookResult {
        self.0(scene, tenant.into(), &sub_zone.to_string(), Value::Null)
    }

    fn shipment(&mut self, scene: &mut dyn Scene, shipment: Shipment) -> HookResult {
        self.0(scene, entity(0), "shipment", shipment.data)
    }
}

pub(crate) fn playing(script: Script) -> Stage {
    playing_on(Stage::new(), script)
}

pub(crate) fn playing_on(stage: Stage, script: Script) -> Stage {
    ruled_by(stage, Scripted(script))
}

pub(crate) fn ruled_by(mut stage: Stage, rules: impl Rules + 'static) -> Stage {
    let kind = |id, size_mm, mass_kg| Kind {
        id,
        name: format!("kind{id}"),
        label: String::new(),
        size_mm,
        model: None,
        colour: String::new(),
        health: if id == DUMMY { 40 } else { 0 },
        cargo: 10,
        cargo_audience: Audience::of_cargo(),
        mass_kg,
        seats_mm: if id == TRUCK { vec![[700, 1000, -500], [700, 1000, 500]] } else { Vec::new() },
        speed_mm_s: if id == TRUCK { 12_000 } else { 0 },
        ..Kind::default()
    };
    let faction = |id| Faction {
        id: FactionId(id),
        name: format!("side{id}"),
        label: String::new(),
        colour: String::new(),
    };
    let property =
        |id: Property, audience| PropertyType { id, name: id.0.to_string(), audience, label: None };
    let manifest = Manifest {
        kinds: vec![
            kind(CRATE, [1000; 3], 40),
            kind(TRUCK, [4800, 2400, 2400], 2000),
            kind(DUMMY, [600, 1800, 600], 0),
        ],
        factions: vec![faction(1), faction(2)],
        properties: vec![property(PLAN, Audience::Faction), property(DIARY, Audience::Owner)],
        version: stage.version,
        ..Manifest::default()
    };
    stage.zone.handle(stage.now, Event::Game(Game { manifest: Arc::new(manifest), rules: Box::new(rules) }));
    stage
}

pub(crate) fn message(name: &str, data: Value) -> Request {
    Request::Game { name: name.into(), json: data.to_string() }
}

fn count(scene: &mut dyn Scene, player: EntityId, name: &str) -> HookResult {
    let count = scene.value(name)?.as_i64().unwrap_or(0) + 1;
    scene.set_value(name, count.into())?;
    scene.notice(Some(player), &format!("{name} {count}"))
}

fn counting(scene: &mut dyn Scene, player: EntityId, name: &str, _: Value) -> HookResult {
    count(scene, player, name)
}

#[test]
fn a_hook_that_the_store_refuses_takes_those_that_built_on_it_along_and_no_others() {
    let mut stage = playing(counting);
    let ann = stage.join(ground(0, 0));
    stage.ticks(2);
    stage.next_refusal = Some(Code::CellOccupied);
    stage.store_error = Some(CallError::Unknown);
    let mut asked = ["a", "a", "b"].map(|name| stage.request(ann, message(name, json!(null)))).to_vec();
    stage.ticks(1);
    // These wait behind the commit that is under way.
    asked.extend(["a", "b"].map(|name| stage.request(ann, message(name, json!(null)))));
    stage.store_error = None;
    stage.ticks(10);
    let answers: Vec<_> = asked.iter().map(|id| stage.actors[ann].answers[id]).collect();
    assert_eq!(answers, [Err(Code::CellOccupied), Err(Code::Undone), Ok(()), Err(Code::Undone), Ok(())]);

    stage.ask(ann, message("a", json!(null))).unwrap();
    assert_eq!(stage.actors[ann].notices, ["b 1", "b 2", "a 1"]);
}

#[test]
fn a_hook_that_fails_midway_leaves_nothing_and_is_reported() {
    let mut stage = playing(|scene, player, name, _| {
        if name == "look" {
            let seen = (
                scene.value("a")?,
                scene.entities(Some(CRATE)),
                scene.items(player)?,
                scene.block(ground(3, 3))?,
            );
            let kept = (scene.data(player, "a")?, scene.timer("later"));
            return scene.notice(Some(player), &format!("{seen:?} {kept:?}"));
        }
        count(scene, player, "a")?;
        scene.spawn(CRATE, ground(2, 2).centre(), Yaw(0))?;
        scene.issue(player, ItemId(1), 5)?;
        scene.set_block(ground(3, 3), Block::GOLD)?;
        scene.set_data(player, "a", json!(1))?;
        scene.after("later", Duration::ZERO, json!(null))?;
        Err(HookError::fail("midway"))
    });
    let ann = stage.join(ground(0, 0));
    stage.ticks(2);
    stage.commits.clear();
    assert_eq!(stage.ask(ann, message("try", json!(null))), Err(Code::ScriptFailed));
    assert_eq!(stage.place(ann, ground(5, 5)), Err(Code::ScriptFailed));
    stage.ask(ann, message("look", json!(null))).unwrap();
    assert_eq!(stage.actors[ann].notices, ["(Null, [], {}, Block(0)) (Null, None)"]);
    assert_eq!(stage.commits, []);
    let faults: Vec<_> = stage.faults.iter().map(|fault| (&*fault.hook, &*fault.message)).collect();
    assert_eq!(faults, [("message", "midway"), ("build", "midway")]);
}

#[test]
fn a_build_commits_together_with_its_hook_or_is_refused_by_it() {
    let mut stage = playing(|scene, player, _, cell| {
        if cell[0] == 9 { Err(HookError::refuse("not there")) } else { count(scene, player, "built") }
    });
    let ann = stage.join(ground(0, 0));
    assert_eq!(stage.place(ann, ground(9, 0)), Err(Code::Refused));
    stage.place(ann, ground(3, 0)).unwrap();
    let action =
        stage.commits.iter().flat_map(|commit| &commit.actions).find(|action| action.key.is_some()).unwrap();
    assert!(matches!(
        action.operations[..],
        [Operation::SetCell { .. }, Operation::ChangeItems { .. }, Operation::PutValue { .. }]
    ));
    assert_eq!(stage.faults, []);
}

#[test]
fn a_secret_reaches_its_faction_or_its_owner_and_is_taken_back_from_one_who_changes_sides() {
    let mut stage = playing(|scene, player, _, side| {
        scene.set_faction(player, serde_json::from_value(side).unwrap())?;
        scene.set_property(player, PLAN, wire::Value::Text("attack".into()))?;
        scene.set_property(player, DIARY, wire::Value::Flag(true))
    });
    let [ann, friend, foe] = [0, 1, 2].map(|x| stage.join(ground(x, 0)));
    let knows = |stage: &Stage, actor: usize| {
        let known = |property| stage.actors[actor].properties.get(&(entity(ann), property));
        [PLAN, DIARY].map(|property| known(property).is_some_and(|value| *value != wire::Value::Nothing))
    };
    stage.ticks(8);
    for (actor, side) in [(friend, 1), (foe, 2), (ann, 1)] {
        stage.ask(actor, message("side", json!(side))).unwrap();
    }
    let late = stage.join(ground(3, 0));
    stage.ticks(8);
    assert_eq!(
        [ann, friend, foe, late].map(|it| knows(&stage, it)),
        [[true, true], [true, false], [false; 2], [false; 2]]
    );

    stage.ask(friend, message("side", json!(2))).unwrap();
    stage.ask(late, message("side", json!(1))).unwrap();
    assert_eq!([friend, late].map(|it| knows(&stage, it)), [[false; 2], [true, false]]);
    stage.ask(ann, message("side", json!(2))).unwrap();
    assert_eq!([ann, foe, late].map(|it| knows(&stage, it)), [[true, true], [true, false], [false; 2]]);
}

#[test]
fn a_timer_fires_once_and_again_only_if_the_store_refused_it() {
    let mut stage = playing(|scene, player, name, _| match name {
        "start" => scene.after("ring", Duration::from_secs(1), json!(null)),
        _ => count(scene, player, name),
    });
    let ann = stage.join(ground(0, 0));
    stage.ask(ann, message("start", json!(null))).unwrap();
    stage.next_refusal = Some(Code::NotHeld);
    stage.ticks(20);
    assert_eq!((stage.next_refusal, stage.actors[ann].notices.len()), (None, 0));
    stage.ticks(60);
    assert_eq!(stage.actors[ann].notices, ["ring 1"]);
}

#[test]
fn a_shipment_stays_in_the_mail_until_its_items_have_somewhere_to_go() {
    let mut stage = playing(|scene, player, name, _| match (name, scene.entities(Some(DUMMY)).first()) {
        ("shipment", Some(&store)) => scene.unload(store).and_then(|()| count(scene, player, name)),
        ("shipment", None) => Ok(()),
        _ => scene.spawn(DUMMY, ground(2, 2).centre(), Yaw(0)).map(drop),
    });
    let zone = ZoneId::Hex(WorldId(1), Hex::default());
    let mail = Mail::Shipment {
        from: zone,
        saved: Saved::default(),
        items: [(ItemId(1), 4)].into(),
        returned: false,
        uniques: Default::default(),
    };
    // Every sync brings it, as late ones do.
    stage.mail = vec![Letter { id: MailId(7), to: Recipient::Zone(zone), mail }];
    let ann = stage.join(ground(0, 0));
    stage.ticks(5);
    assert!(stage.faults[0].message.contains("unloaded"));

    stage.ask(ann, message("store", json!(null))).unwrap();
    stage.ticks(450);
    assert_eq!(stage.actors[ann].notices, ["shipment 1"]);
    let cargo = stage.actors[ann].properties.iter().find(|((_, property), _)| *property == Property::CARGO);
    assert_eq!(cargo.unwrap().1, &wire::Value::Items(vec![(ItemId(1), 4)]));
}

#[test]
fn friends_are_spared_and_a_thing_that_is_struck_down_dies_once() {
    let mut stage = playing(|scene, who, name, by| match name {
        "side" => scene.set_faction(who, Some(FactionId(1))),
        "dummy" => scene.spawn(DUMMY, Body::standing_in(ground(2, 0)).position, Yaw(0)).map(drop),
        _ => scene.notice(None, &format!("{name} by {by}")),
    });
    let [ann, friend] = [0, 1].map(|x| stage.join(ground(x, 0)));
    for (actor, name) in [(ann, "side"), (friend, "side"), (ann, "dummy")] {
        stage.ask(actor, message(name, json!(null))).unwrap();
    }
    for _ in 0..40 {
        stage.input(ann, Controls::default(), Some(stage.actors[ann].mirror.tick().number as u8));
        stage.ticks(1);
    }
    assert_eq!(stage.actors[friend].you.health, 100);
    assert_eq!(stage.actors[friend].notices, ["death by 0"]);
}

#[test]
fn an_owned_zone_hears_of_an_eviction_once_and_stores_its_hooks_values_with_that() {
    let mut stage = playing_on(Stage::plot(), counting);
    let mail = Mail::Eviction { sub_zone_id: SubZoneId(3), tenant_id: PlayerId(0) };
    stage.mail = vec![Letter { id: MailId(7), to: Recipient::Zone(ZoneId::Owned(OwnedZoneId(1))), mail }];
    let tenant = stage.join(BlockPos::new(5, 0, 5));
    stage.ticks(60);
    assert_eq!(stage.actors[tenant].notices, ["u3 1"]);
    let mut actions =
        stage.commits.iter().flat_map(|commit| &commit.actions).map(|action| &action.operations[..]);
    assert!(
        actions.any(|it| matches!(it, [Operation::Take { mail_id: MailId(7) }, Operation::PutValue { .. }]))
    );
}

#[test]
fn deaths_that_breed_deaths_are_spread_over_ticks_and_then_fail() {
    static DEATHS: AtomicUsize = AtomicUsize::new(0);
    let mut stage = playing(|scene, who, name, _| match name {
        "dummy" => scene.spawn(DUMMY, ground(2, 2).centre(), Yaw(0)).map(drop),
        "strike" => {
            let dummy = scene.entities(Some(DUMMY))[0];
            scene.hurt(dummy, 40, None)
        }
        _ => {
            DEATHS.fetch_add(1, Relaxed);
            [-1, 1].repeat(100).into_iter().try_for_each(|amount| scene.hurt(who, amount, None))
        }
    });
    let ann = stage.join(ground(0, 0));
    stage.ask(ann, message("dummy", json!(null))).unwrap();
    stage.request(ann, message("strike", json!(null)));
    stage.ticks(20);
    assert!((64..=20 * 64).contains(&DEATHS.load(Relaxed)));
    assert!(stage.faults[0].message.contains("effects are waiting"));
}
