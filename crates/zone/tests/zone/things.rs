//! Things that fall, are driven and rest.

use hexshard_protocol::api::Operation;
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, EntityId, Ride};
use hexshard_world::{BlockPos, Body, Controls, Position, Yaw};
use hexshard_zone::{HookResult, Scene};
use serde_json::{Value, json};

use crate::rules::*;
use crate::stage::*;

fn spawning(scene: &mut dyn Scene, _: EntityId, _: &str, data: Value) -> HookResult {
    let (kind, cell, goal): (u16, BlockPos, Option<Position>) = serde_json::from_value(data).unwrap();
    let thing = scene.spawn(kind, Body::standing_in(cell).position, Yaw(0))?;
    goal.map_or(Ok(()), |goal| scene.move_to(thing, goal, 4000))
}

fn spawn(stage: &mut Stage, kind: u16, cell: BlockPos, goal: Option<Position>) -> EntityId {
    stage.ask(0, message("spawn", json!([kind, cell, goal]))).unwrap();
    stage.ticks(5);
    *stage.actors[0].seen.keys().rfind(|id| id.player().is_none()).unwrap()
}

fn seen_at(stage: &Stage, id: EntityId) -> Position {
    stage.actors[0].seen[&id].pose.position()
}

#[test]
fn a_crate_falls_is_saved_where_it_rests_and_then_costs_no_bytes_and_no_commits() {
    let mut stage = playing(spawning);
    let ann = stage.join(ground(0, 0));
    let frame_bytes = |stage: &mut Stage| -> usize {
        let tick = |_| {
            stage.ticks(1);
            stage.actors[ann].frame_bytes
        };
        (0..100).map(tick).sum()
    };
    stage.ticks(130);
    let alone = frame_bytes(&mut stage);
    let id = spawn(&mut stage, CRATE, BlockPos::new(4, GROUND + 5, 4), None);
    stage.ticks(200);
    assert!((seen_at(&stage, id).y - 32_000).abs() < 50);
    let saves = stage.commits.iter().flat_map(|commit| &commit.actions).flat_map(|action| &action.operations);
    let mut saves =
        saves.filter_map(|it| if let Operation::PutThing { thing } = it { Some(thing.body) } else { None });
    assert!(saves.next_back().is_some_and(|body| body.grounded && (body.position.y - 32_000).abs() < 50));

    stage.commits.clear();
    assert_eq!((frame_bytes(&mut stage), stage.commits.len()), (alone, 0));

    stage.ask(ann, Request::Remove { cell: BlockPos::new(4, GROUND - 1, 4) }).unwrap();
    for (x, z) in [(3, 3), (3, 4), (3, 5), (4, 3), (4, 5), (5, 3), (5, 4), (5, 5)] {
        stage.ask(ann, Request::Remove { cell: BlockPos::new(x, GROUND - 1, z) }).unwrap();
    }
    stage.ticks(40);
    assert!((seen_at(&stage, id).y - 31_000).abs() < 50);
}

#[test]
fn a_truck_carries_its_riders_where_its_driver_steers() {
    let mut stage = playing(spawning);
    let [driver, passenger, third] = [0, 1, 2].map(|z| stage.join(ground(0, z)));
    let truck = spawn(&mut stage, TRUCK, ground(4, 1), None);
    let boarded =
        [driver, passenger, third].map(|actor| stage.ask(actor, Request::Interact { entity: truck }));
    assert_eq!(boarded, [Ok(()), Ok(()), Err(Code::Refused)]);
    for _ in 0..60 {
        stage.input(driver, Controls { forward: 127, ..Controls::default() }, None);
        stage.input(passenger, Controls { forward: -127, right: 127, ..Controls::default() }, None);
        stage.ticks(1);
    }
    let you = stage.actors[passenger].you;
    assert_eq!(you.ride, Some(Ride { vehicle: truck, seat: 1 }));
    assert!(you.body.position.x > 15_000 && (you.body.position.z - 2000).abs() < 200, "{you:?}");

    stage.ticks(200);
    assert_eq!(stage.ask(third, Request::Interact { entity: truck }), Err(Code::TooFar));
    stage.ask(passenger, Request::Dismount).unwrap();
    let you = stage.actors[passenger].you;
    assert!(you.ride.is_none() && you.body.position.distance_mm(seen_at(&stage, truck)) < 2500);
}

#[test]
fn a_thing_with_a_goal_goes_there_at_its_speed_and_stops() {
    let mut stage = playing(spawning);
    stage.join(ground(0, 0));
    let goal = Body::standing_in(ground(8, 0)).position;
    let id = spawn(&mut stage, DUMMY, ground(0, 0), Some(goal));
    stage.ticks(14);
    assert_eq!(seen_at(&stage, id).x, 4500);
    stage.ticks(60);
    assert_eq!(seen_at(&stage, id), goal);
}

#[test]
fn a_truck_cannot_be_driven_out_of_an_owned_zone() {
    let mut stage = playing_on(Stage::plot(), spawning);
    let driver = stage.join(BlockPos::new(50, 0, 5));
    let truck = spawn(&mut stage, TRUCK, BlockPos::new(54, 0, 5), None);
    stage.ask(driver, Request::Interact { entity: truck }).unwrap();
    for _ in 0..100 {
        stage.input(driver, Controls { forward: 127, ..Controls::default() }, None);
        stage.ticks(1);
    }
    // Its nose is at the end of the zone.
    assert_eq!(seen_at(&stage, truck).x, 64_000 - 2400);
}

/// Makes dummies at the positions given, or teleports each to one, or checks `near` against a look at every entity.
fn surveying(scene: &mut dyn Scene, player: EntityId, name: &str, data: Value) -> HookResult {
    let places: Vec<Position> = serde_json::from_value(data).unwrap();
    let dummies = scene.entities(Some(DUMMY));
    for (n, &at) in places.iter().enumerate() {
        match name {
            "make" => scene.spawn(DUMMY, at, Yaw(0)).map(drop)?,
            "move" => {
                scene.teleport(dummies[n], at).and_then(|()| scene.set_data(player, "moved", json!(at)))?
            }
            "scrap" => scene.despawn(dummies[n])?,
            _ => {
                let distance_mm = [0, 3000, 16_000, 40_000, i64::MAX][n % 5];
                let all = scene.entities(None).into_iter();
                let mut expected =
                    Vec::from_iter(all.map(|id| (scene.look(id).unwrap().position.distance_mm(at), id)));
                expected.retain(|&(mm, _)| mm <= distance_mm);
                expected.sort();
                assert_eq!(
                    scene.near(at, distance_mm, None),
                    Vec::from_iter(expected.into_iter().map(|(_, id)| id))
                );
            }
        }
    }
    Ok(())
}

#[test]
fn near_finds_what_a_look_at_every_entity_finds_while_things_come_go_and_are_teleported() {
    let (mut stage, mut rng) = (playing(surveying), fastrand::Rng::with_seed(3));
    let ann = stage.join(ground(0, 0));
    for round in 0..30 {
        let mut places = |count| {
            let place = |_| Position::new(rng.i64(-70_000..70_000), 32_000, rng.i64(-70_000..70_000));
            json!((0..count).map(place).collect::<Vec<_>>())
        };
        // Every third round's changes are undone.
        stage.next_refusal = (round % 3 == 2).then_some(Code::CellEmpty);
        for (name, count) in [("make", 20), ("move", 10), ("scrap", 5), ("check", 10)] {
            stage.request(ann, message(name, places(count)));
        }
        stage.ticks(15);
        stage.ask(ann, message("check", places(10))).unwrap();
    }
    assert!(stage.actors[ann].answers.values().filter(|answer| answer.is_ok()).count() > 100);
}

#[test]
fn a_thing_that_is_teleported_and_pushed_by_one_hook_sets_off_from_there() {
    let mut stage = playing(|scene, player, name, data| {
        if name == "spawn" {
            return spawning(scene, player, name, data);
        }
        let ball = scene.entities(Some(CRATE))[0];
        scene.teleport(ball, Body::standing_in(ground(20, 5)).position)?;
        scene.push(ball, [8000, 4000, 0])
    });
    let ann = stage.join(ground(0, 0));
    let ball = spawn(&mut stage, CRATE, ground(4, 4), None);
    stage.ask(ann, message("kick off", json!(null))).unwrap();
    stage.ticks(60);
    assert!(seen_at(&stage, ball).x > 23_000, "{:?}", seen_at(&stage, ball));
}
