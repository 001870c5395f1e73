//! Things that are driven, that tumble and that are solid.

use std::sync::Arc;

use hexshard_protocol::api::*;
use hexshard_protocol::wire::{self, Property, Request, Rotation};
use hexshard_protocol::{EntityId, MailId, ServerId};
use hexshard_world::{
    Block, BlockPos, Body, Controls, Form, Modes, Movement, Nature, Obstacle, Position, Yaw,
};
use hexshard_zone::{Event, Game, HookResult, Rules, Scene};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::rules::message;
use crate::stage::*;

const CRATE: u16 = 1;
const TRUCK: u16 = 2;
const HORSE: u16 = 3;
const PILLAR: u16 = 4;
const PLATFORM: u16 = 5;
const SOLID_CRATE: u16 = 6;
const SOLID_TOWER: u16 = 7;
const WALL: u16 = 8;
const FENCE: u16 = 9;
const GROUND_MM: i64 = GROUND as i64 * 1000;

fn manifest() -> Manifest {
    let kind =
        |id, size_mm, mass_kg| Kind { id, name: format!("kind{id}"), size_mm, mass_kg, ..Kind::default() };
    let kinds = vec![
        kind(CRATE, [1000; 3], 40),
        Kind {
            speed_mm_s: 12_000,
            seats_mm: vec![[700, 1000, -500]],
            ..kind(TRUCK, [4800, 2400, 2400], 2000)
        },
        Kind { speed_mm_s: 10_000, seats_mm: vec![[0, 1200, 0]], ..kind(HORSE, [2000, 1600, 800], 0) },
        Kind { tumbles: true, ..kind(PILLAR, [600, 3000, 600], 200) },
        Kind { solid: true, ..kind(PLATFORM, [4000, 2000, 4000], 0) },
        Kind { solid: true, ..kind(SOLID_CRATE, [1000; 3], 40) },
        Kind { solid: true, ..kind(SOLID_TOWER, [1000, 3000, 1000], 100) },
        Kind { solid: true, ..kind(WALL, [200, 3000, 30_000], 0) },
        Kind { solid: true, ..kind(FENCE, [5000, 3000, 200], 0) },
    ];
    Manifest { kinds, ..Manifest::default() }
}

#[derive(Serialize, Deserialize)]
enum Order {
    Spawn(u16, Position),
    Push(EntityId, [i32; 3]),
    MoveTo(EntityId, Position),
    Teleport(EntityId, Position),
    /// Throws the player out of their vehicle, and pushes it.
    Eject(EntityId, [i32; 3]),
}

struct Obliging;

impl Rules for Obliging {
    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, _: &str, data: Value) -> HookResult {
        match serde_json::from_value(data).unwrap() {
            Order::Spawn(kind, at) => scene.spawn(kind, at, Yaw(0)).map(drop),
            Order::Push(id, velocity) => scene.push(id, velocity),
            Order::MoveTo(id, to) => scene.move_to(id, to, 2000),
            Order::Teleport(id, to) => scene.teleport(id, to),
            Order::Eject(id, velocity) => scene.dismount(player).and_then(|()| scene.push(id, velocity)),
        }
    }

    fn interact(&mut self, scene: &mut dyn Scene, player: EntityId, entity: EntityId) -> HookResult {
        scene.board(player, entity, None)
    }
}

fn install(stage: &mut Stage, manifest: Manifest) {
    stage
        .zone
        .handle(stage.now, Event::Game(Game { manifest: Arc::new(manifest), rules: Box::new(Obliging) }));
}

/// Ann, who is actor 0, stands in the cell.
fn with_ann(mut stage: Stage, at: BlockPos) -> Stage {
    install(&mut stage, manifest());
    stage.join(at);
    stage
}

fn field() -> Stage {
    with_ann(Stage::new(), ground(0, 0))
}

fn on(cell: BlockPos) -> Position {
    Body::standing_in(cell).position
}

fn order(stage: &mut Stage, order: Order) {
    stage.ask(0, message("order", json!(order))).unwrap();
}

fn spawn(stage: &mut Stage, kind: u16, cell: BlockPos) -> EntityId {
    order(stage, Order::Spawn(kind, on(cell)));
    stage.ticks(20);
    *stage.actors[0].seen.keys().rfind(|id| id.player().is_none()).unwrap()
}

fn board(stage: &mut Stage, id: EntityId) {
    stage.ask(0, Request::Interact { entity: id }).unwrap();
    stage.ticks(1);
}

fn ahead() -> Controls {
    Controls { forward: 127, ..Controls::default() }
}

fn hold(stage: &mut Stage, controls: Controls, ticks: u32) {
    for _ in 0..ticks {
        stage.input(0, controls, None);
        stage.ticks(1);
    }
}

fn driven(stage: &Stage) -> Body {
    stage.actors[0].you.driven.expect("Ann is driving").1
}

fn seen_at(stage: &Stage, id: EntityId) -> Position {
    stage.actors[0].seen[&id].pose.position()
}

fn seen_rotation(stage: &Stage, id: EntityId) -> Option<Rotation> {
    let wire::Value::Number(bits) = stage.actors[0].properties.get(&(id, Property::ROTATION))? else {
        return None;
    };
    Some(Rotation::unpacked(*bits))
}

fn last_saved(stage: &Stage, id: EntityId) -> Thing {
    let operations = stage.commits.iter().flat_map(|commit| &commit.actions).flat_map(|it| &it.operations);
    let saved = operations.rev().find_map(|operation| match operation {
        Operation::PutThing { thing } if thing.id == id => Some((**thing).clone()),
        _ => None,
    });
    saved.expect("the thing has been saved")
}

/// What this instance hears of another's save.
fn saved_elsewhere(stage: &mut Stage, thing: Thing) {
    stage.records = Some(RecordChanges { revision: 1, things: vec![thing], ..RecordChanges::default() });
    stage.zone.handle(stage.now, Event::Control(ControlEvent::Ready));
    stage.ticks(3);
    stage.records = None;
}

#[test]
fn a_replay_of_a_drivers_inputs_gives_the_servers_body_however_they_arrive() {
    for kind in [TRUCK, HORSE] {
        let (mut stage, mut rng) = (field(), fastrand::Rng::with_seed(5));
        let step = [ground(9, -1), ground(9, 0), ground(9, 1)];
        for cell in step {
            stage.place(0, cell).unwrap();
        }
        let platform = spawn(&mut stage, PLATFORM, ground(30, 0));
        let obstacle =
            Obstacle { position: seen_at(&stage, platform), yaw: Yaw(0), size_mm: [4000, 2000, 4000] };
        let id = spawn(&mut stage, kind, ground(4, 0));
        board(&mut stage, id);

        let known = manifest().kind(kind).unwrap().clone();
        let (drive, movement, modes) = (known.drive().unwrap(), Movement::default(), Modes::default());
        let mut solids = |cell: BlockPos| cell.y < GROUND || step.contains(&cell);
        // After each input, starting with none.
        let mut predicted = vec![driven(&stage)];
        while predicted.len() < 200 {
            for _ in 0..rng.u32(0..3) {
                let (number, mut body) = (predicted.len(), predicted[predicted.len() - 1]);
                let yaw = Yaw(number as u16 * 200);
                let wild =
                    Controls { forward: -100, right: rng.i8(..), jump: number % 30 < 3, yaw, ..ahead() };
                let controls = Controls { run: true, ..if number < 90 { ahead() } else { wild } };
                drive.step(
                    known.size_mm,
                    movement,
                    modes,
                    &mut body,
                    controls,
                    None,
                    &mut solids,
                    &[obstacle],
                );
                predicted.push(body);
                stage.input(0, controls, None);
            }
            stage.ticks(1);
            let you = stage.actors[0].you;
            assert_eq!(you.driven, Some((kind, predicted[you.last_input as usize])));
            assert_eq!(you.body.position, driven(&stage).seat(known.seats_mm[0]));
        }
        // It climbed the step, was stopped by the platform, and backed away.
        assert!(predicted.iter().any(|body| body.position.y == GROUND_MM + 1000));
        assert_eq!(predicted[89].position.x, 28_500 - if kind == TRUCK { 2400 } else { 400 });
        assert!(driven(&stage).position.distance_mm(predicted[89].position) > 3000);
    }
}

#[test]
fn a_driven_truck_pushes_a_crate_at_no_loss_of_speed_and_rolls_on_when_its_driver_leaves() {
    let mut stage = field();
    let load = spawn(&mut stage, CRATE, ground(25, 0));
    let truck = spawn(&mut stage, TRUCK, ground(4, 0));
    board(&mut stage, truck);
    hold(&mut stage, ahead(), 40);
    let from = driven(&stage).position.x;
    hold(&mut stage, ahead(), 30);
    let left_at = driven(&stage).position.x;
    assert!(left_at == from + 30 * 600 && seen_at(&stage, load).x > left_at + 2000);

    stage.ask(0, Request::Dismount).unwrap();
    stage.ticks(200);
    let saved = last_saved(&stage, truck).body;
    assert!((12_000..16_000).contains(&(saved.position.x - left_at)) && saved.grounded, "{saved:?}");
}

#[test]
fn a_truck_whose_driver_falls_silent_stops_and_then_costs_no_commits() {
    let mut stage = field();
    let truck = spawn(&mut stage, TRUCK, ground(4, 0));
    board(&mut stage, truck);
    hold(&mut stage, ahead(), 40);
    stage.ticks(200);
    assert_eq!((driven(&stage).velocity, last_saved(&stage, truck).body), ([0; 3], driven(&stage)));
    stage.commits.clear();
    hold(&mut stage, Controls::default(), 120);
    assert_eq!(stage.commits.len(), 0);
}

#[test]
fn a_push_adds_to_a_driven_trucks_velocity_and_is_not_lost_as_its_driver_is_thrown_out() {
    let mut stage = field();
    let truck = spawn(&mut stage, TRUCK, ground(4, 0));
    board(&mut stage, truck);
    hold(&mut stage, Controls::default(), 1);
    let mut expected = driven(&stage);
    order(&mut stage, Order::Push(truck, [0, 4000, 6000]));
    expected.add_impulse([0, 200, 300]);
    assert_eq!(driven(&stage), expected);

    hold(&mut stage, Controls::default(), 40);
    let from = driven(&stage).position;
    assert!(from.z > 900 && driven(&stage).velocity == [0; 3], "{from:?}");
    order(&mut stage, Order::Eject(truck, [8000, 0, 0]));
    stage.ticks(60);
    assert!(seen_at(&stage, truck).x > from.x + 5000);
}

#[test]
fn a_mount_with_a_goal_obeys_its_rider_alone() {
    let mut stage = field();
    let horse = spawn(&mut stage, HORSE, ground(3, 0));
    board(&mut stage, horse);
    order(&mut stage, Order::MoveTo(horse, on(ground(3, 20))));
    hold(&mut stage, ahead(), 20);
    assert_eq!((driven(&stage).position.z, driven(&stage).velocity), (500, [250, 0, 0]));
}

#[test]
fn a_drivers_instance_takes_over_a_truck_that_another_has_set_rolling() {
    let mut stage = with_ann(Stage::plot(), BlockPos::new(5, 0, 5));
    stage.instances = vec![ServerId(1), ServerId(2)];
    let truck = spawn(&mut stage, TRUCK, BlockPos::new(9, 0, 5));
    board(&mut stage, truck);
    hold(&mut stage, ahead(), 20);
    let mut theirs = last_saved(&stage, truck);
    assert!(theirs.body.grounded && theirs.body.velocity[0] > 0, "{theirs:?}");

    theirs.body = Body { position: on(BlockPos::new(20, 0, 30)), velocity: [100, 0, 0], ..theirs.body };
    saved_elsewhere(&mut stage, theirs);
    stage.commits.clear();
    hold(&mut stage, Controls::default(), 10);
    assert!(
        driven(&stage).position.z == 30_500 && driven(&stage).position.x > 21_000,
        "{:?}",
        driven(&stage)
    );
    assert_eq!(driven(&stage).velocity, [100, 0, 0]);

    hold(&mut stage, ahead(), 20);
    let saved = last_saved(&stage, truck).body;
    assert!(saved.position.z == 30_500 && saved.velocity[0] > 300, "{saved:?}");
}

/// Returns it as it was saved at rest.
fn topple_a_pillar(stage: &mut Stage, cell: BlockPos) -> Thing {
    let id = spawn(stage, PILLAR, cell);
    order(stage, Order::Push(id, [3000, 0, 0]));
    stage.ticks(200);
    last_saved(stage, id)
}

#[test]
fn a_toppled_pillar_is_shown_and_saved_on_its_side_and_then_costs_nothing() {
    let mut stage = field();
    let frame_bytes = |stage: &mut Stage| -> usize {
        let tick = |_| {
            stage.ticks(1);
            stage.actors[0].frame_bytes
        };
        (0..100).map(tick).sum()
    };
    stage.ticks(130);
    let alone = frame_bytes(&mut stage);
    let pillar = topple_a_pillar(&mut stage, ground(4, 4));
    // A quarter turn about z, which takes its top towards +x.
    let [x, y, z, w] = pillar.rotation.unwrap().quaternion();
    assert!(x.abs() + y.abs() < 0.05 && (z * w + 0.5).abs() < 0.01, "{pillar:?}");
    assert_eq!((pillar.body.position.y + 1500, pillar.body.grounded), (GROUND_MM + 300, true));
    assert_eq!(seen_rotation(&stage, pillar.id), pillar.rotation);

    stage.commits.clear();
    assert_eq!((frame_bytes(&mut stage), stage.commits.len()), (alone, 0));

    order(&mut stage, Order::Teleport(pillar.id, on(ground(8, 8))));
    stage.ticks(120);
    assert_eq!(last_saved(&stage, pillar.id).body.position, on(ground(8, 8)));
    let [x, _, z, _] = seen_rotation(&stage, pillar.id).unwrap().quaternion();
    assert_eq!([x, z], [0.0; 2]);
}

#[test]
fn a_pillar_that_arrives_on_its_side_lies_so_when_it_is_woken_and_stands_up_if_its_kind_stops_tumbling() {
    let pillar = topple_a_pillar(&mut field(), ground(4, 4));
    let (id, mut stage) = (pillar.id, field());
    let to =
        Recipient::Zone(hexshard_protocol::ZoneId::Hex(hexshard_protocol::WorldId(1), Default::default()));
    stage.mail = vec![Letter { id: MailId(1), to, mail: Mail::Thing(Box::new(pillar.clone())) }];
    stage.ticks(60);
    stage.mail.clear();
    assert_eq!(seen_rotation(&stage, id), pillar.rotation);

    order(&mut stage, Order::Push(id, [0, 3000, 0]));
    stage.ticks(120);
    let saved = last_saved(&stage, id);
    assert!(saved.body.position.distance_mm(pillar.body.position) < 50, "{saved:?}");

    let mut upright = manifest();
    upright.kinds.iter_mut().for_each(|kind| kind.tumbles = false);
    install(&mut stage, upright);
    stage.ticks(120);
    assert_eq!((seen_rotation(&stage, id), last_saved(&stage, id).body.position.y), (None, GROUND_MM));
}

#[test]
fn a_pillar_that_another_instance_has_toppled_is_shown_and_taken_over_on_its_side() {
    let plot = || with_ann(Stage::plot(), BlockPos::new(5, 0, 5));
    let theirs = topple_a_pillar(&mut plot(), BlockPos::new(9, 0, 9));
    let mut stage = plot();
    stage.instances = vec![ServerId(1), ServerId(2)];
    let id = spawn(&mut stage, PILLAR, BlockPos::new(9, 0, 9));
    stage.ticks(10);
    saved_elsewhere(&mut stage, Thing { id, ..theirs.clone() });
    stage.ticks(4);
    assert_eq!(seen_rotation(&stage, id), theirs.rotation);

    order(&mut stage, Order::Push(id, [0, 3000, 0]));
    stage.ticks(40);
    let saved = last_saved(&stage, id).body;
    assert!(saved.grounded && saved.position.distance_mm(theirs.body.position) < 50, "{saved:?}");
}

#[test]
fn a_crate_rides_on_a_solid_thing_that_a_script_moves() {
    let mut stage = field();
    let platform = spawn(&mut stage, PLATFORM, ground(8, 0));
    let load = spawn(&mut stage, CRATE, BlockPos::new(8, GROUND + 3, 0));
    assert_eq!(seen_at(&stage, load).y, GROUND_MM + 2000);
    let goal = on(BlockPos::new(14, GROUND + 4, 0));
    order(&mut stage, Order::MoveTo(platform, goal));
    stage.ticks(120);
    assert!(seen_at(&stage, load).distance_mm(goal.raised(2000)) < 400, "{:?}", seen_at(&stage, load));
}

#[test]
fn a_crate_falls_when_a_new_version_of_the_game_makes_its_block_passable() {
    let mut stage = field();
    stage.place(0, ground(3, 3)).unwrap();
    let load = spawn(&mut stage, CRATE, BlockPos::new(3, GROUND + 1, 3));
    assert_eq!(seen_at(&stage, load).y, GROUND_MM + 1000);

    let mut changed = manifest();
    changed.blocks.iter_mut().find(|block| block.id == Block::BRICK).unwrap().nature = Some(Nature::Passable);
    assert_eq!(Vec::from_iter(changed.forms()), [(Block::BRICK, Form::AIR)]);
    install(&mut stage, changed);
    stage.ticks(30);
    assert_eq!(seen_at(&stage, load).y, GROUND_MM);
}

#[test]
fn a_player_shoves_a_solid_crate_that_they_walk_into_and_not_one_that_they_walk_on() {
    let mut stage = field();
    let load = spawn(&mut stage, SOLID_CRATE, ground(3, 0));
    hold(&mut stage, ahead(), 60);
    hold(&mut stage, Controls::default(), 30);
    let (at, ann) = (seen_at(&stage, load), stage.actors[0].you.body.position);
    assert!(at.x > 11_000 && ann.x < at.x - 750 && ann.y == GROUND_MM, "{at:?} {ann:?}");

    order(&mut stage, Order::Teleport(entity(0), at.raised(1200)));
    hold(&mut stage, Controls::default(), 10);
    for forward in [127, -127, -127, 127] {
        hold(&mut stage, Controls { forward, ..Controls::default() }, 2);
        assert_eq!(stage.actors[0].you.body.position.y, GROUND_MM + 1000);
    }
    hold(&mut stage, ahead(), 20);
    assert_eq!(seen_at(&stage, load), at);
}

#[test]
fn a_truck_pushes_away_a_solid_body_that_is_too_high_to_climb() {
    let mut stage = field();
    let tower = spawn(&mut stage, SOLID_TOWER, ground(12, 0));
    let truck = spawn(&mut stage, TRUCK, ground(4, 0));
    board(&mut stage, truck);
    hold(&mut stage, ahead(), 60);
    let at = driven(&stage).position;
    assert!(at.x > 20_000 && at.y == GROUND_MM && seen_at(&stage, tower).x > at.x + 2000, "{at:?}");
}

#[test]
fn a_long_wall_stops_a_player_far_from_its_middle_and_a_rider_who_gets_out() {
    let mut stage = with_ann(Stage::new(), ground(0, 12));
    spawn(&mut stage, WALL, ground(3, 0));
    hold(&mut stage, ahead(), 40);
    assert_eq!(stage.actors[0].you.body.position.x / 100, 31);

    // It faces +x, so its left is towards -z.
    order(&mut stage, Order::Spawn(FENCE, Position { z: 13_800, ..on(ground(0, 0)) }));
    let horse = spawn(&mut stage, HORSE, ground(0, 14));
    board(&mut stage, horse);
    stage.ask(0, Request::Dismount).unwrap();
    stage.ticks(2);
    assert!(stage.actors[0].you.body.position.z >= 14_200, "{:?}", stage.actors[0].you);
}

#[test]
fn a_ridden_mount_is_pushed_once() {
    let mut stage = field();
    let horse = spawn(&mut stage, HORSE, ground(2, 0));
    board(&mut stage, horse);
    hold(&mut stage, Controls::default(), 1);
    let mut expected = driven(&stage);
    order(&mut stage, Order::Push(horse, [0, 0, 5000]));
    expected.add_impulse([0, 0, 250]);
    assert_eq!(driven(&stage), expected);
}
