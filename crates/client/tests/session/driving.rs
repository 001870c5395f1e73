//! The vehicle or mount that the player drives.

use hexshard_client::protocol::wire::{Entry, KindBody, Mechanics, Pose, Property, ServerMessage, Value};
use hexshard_client::world::{Body, Controls, Drive, Position, Yaw};

use crate::entities::{OTHER, PAGE, snapshot};
use crate::game::{AT_THE_WHEEL, TRUCK, describe};
use crate::harness::{HOME, Script, TICK, welcome};
use crate::model::Model;

const SEAT_MM: [i32; 3] = [1000, 800, -500];
const BACK_SEAT_MM: [i32; 3] = [-1500, 800, 500];
const WEST: Yaw = Yaw(32_768);
const VEHICLE: Drive = Drive::Vehicle { speed: 400 };
const BEND: Controls = Controls { right: 40, yaw: Yaw(30_000), ..crate::harness::RUN_EAST };

/// With a passenger. The pages keep both where they began, so only prediction moves them.
fn at_the_wheel(drive: Drive) -> Script {
    let kind = KindBody {
        kind: 2,
        size_mm: [4000, 1500, 2000],
        is_solid: true,
        drive: Some(drive),
        seat_mm: SEAT_MM,
    };
    let mechanics = Mechanics { kinds: vec![kind], ..Mechanics::default() };
    let mut script = Script::playing_in(Model { mechanics, ..Model::default() });
    script.play(1, 0);
    let truck =
        Body { position: Position { x: 210_000, ..script.you.body.position }, yaw: WEST, ..script.you.body };
    (script.you.ride, script.you.driven) = (Some(AT_THE_WHEEL), Some((2, truck)));
    (script.you.body.position, script.you.warps) = (truck.seat(SEAT_MM), 1);
    let entry = |entity, position| Entry { entity, pose: Pose::new(position, WEST), drift: [0; 2] };
    script.update(&[
        describe(TRUCK, None, &[]),
        describe(OTHER, Some(TRUCK), &[(Property::SEAT, Value::Number(1))]),
        snapshot(PAGE, &[entry(TRUCK, truck.position), entry(OTHER, truck.seat(BACK_SEAT_MM))]),
    ]);
    script
}

fn drawn_truck(script: &Script, half_ticks: u32) -> Body {
    let truck = script.session.entity(script.now + TICK * half_ticks / 2, TRUCK).unwrap();
    Body { position: truck.position, yaw: truck.yaw, ..Body::default() }
}

#[test]
fn vehicle_and_mount_run_ahead_of_a_lagging_server_with_no_correction() {
    for drive in [VEHICLE, Drive::Mount { speed: 400 }] {
        let mut script = at_the_wheel(drive);
        script.session.set_controls(BEND);
        script.play(30, 5);
        let (driven, confirmed) = (script.session.driven().unwrap(), script.you.driven.unwrap().1);
        assert!(driven.body.position.distance_mm(confirmed.position) > 1000, "{drive:?}");
        assert_eq!((driven.entity, script.session.body().position), (TRUCK, driven.body.seat(SEAT_MM)));
        script.apply_inputs(0);
        assert_eq!((script.you.driven, script.corrections()), (Some((2, driven.body)), 0));
    }
}

#[test]
fn vehicle_is_drawn_between_its_last_two_steps_with_everyone_in_their_seats() {
    let mut script = at_the_wheel(VEHICLE);
    script.session.set_controls(BEND);
    script.play(29, 5);
    let before = script.session.driven().unwrap().body;
    script.play(1, 5);
    let after = script.session.driven().unwrap().body;
    assert_ne!(before.yaw, after.yaw);
    for (half_ticks, body) in [(0, before), (2, after)] {
        let drawn = drawn_truck(&script, half_ticks);
        assert_eq!((drawn.position, drawn.yaw), (body.position, body.yaw));
    }
    let (now, truck) = (script.now + TICK / 2, drawn_truck(&script, 1));
    assert_eq!(script.session.shown_position(now), truck.seat(SEAT_MM));
    let passenger = script.session.entities(now).find(|entity| entity.id == OTHER).unwrap();
    assert!(passenger.position.distance_mm(truck.seat(BACK_SEAT_MM)) < 15, "{passenger:?}");
}

#[test]
fn bump_that_only_the_server_knows_of_is_counted_and_shown_gradually() {
    let mut script = at_the_wheel(VEHICLE);
    script.play(2, 0);
    let from = drawn_truck(&script, 0).position.z;
    script.you.driven.as_mut().unwrap().1.position.z += 600;
    script.play(1, 0);
    assert_eq!([0, 3, 6].map(|half_ticks| drawn_truck(&script, half_ticks).position.z - from), [0, 300, 600]);
    assert_eq!((script.corrections(), script.session.stats().largest_correction_mm), (1, 600));
}

#[test]
fn prediction_runs_on_under_the_next_server() {
    let mut script = at_the_wheel(VEHICLE);
    let standby = script.open_border();
    script.session.set_controls(BEND);
    script.play(20, 5);
    let before = script.session.driven();
    script.active = standby;
    let [tick, you] = script.next_tick();
    let mechanics = ServerMessage::Mechanics(Box::new(script.model.mechanics.clone()));
    script.frame(standby, &[welcome(2, HOME, 6), mechanics, tick, you]);
    assert_eq!(script.session.driven(), before);
    script.play(10, 5);
    assert_eq!((script.session.is_predicting(), script.corrections()), (true, 0));
}

#[test]
fn vehicle_that_is_left_glides_back_to_where_the_server_shows_it() {
    let mut script = at_the_wheel(VEHICLE);
    let listed = drawn_truck(&script, 0).position;
    script.session.set_controls(BEND);
    script.play(15, 5);
    script.wait(TICK);
    let predicted = drawn_truck(&script, 0).position;
    (script.you.ride, script.you.driven, script.you.warps) = (None, None, 2);
    let frame = script.next_tick();
    script.frame(script.active, &frame);
    assert_ne!(predicted, listed);
    assert_eq!([0, 16].map(|half_ticks| drawn_truck(&script, half_ticks).position), [predicted, listed]);
    assert_eq!((script.session.driven(), script.corrections()), (None, 0));
}
