//! What a game adds: things and their properties, riding, and a change of revision.

use std::borrow::Cow;

use hexshard_client::Event;
use hexshard_client::protocol::wire::{
    Description, Entry, Pose, Property, ServerMessage, Value, write_deltas,
};
use hexshard_client::protocol::{EntityId, FactionId, ItemId, Ride};
use hexshard_client::world::{Controls, Movement, Yaw};

use crate::entities::{PAGE, entry, snapshot};
use crate::harness::{EAST, HOME, ME, RUN_EAST, Script, TICK, welcome};

pub(crate) const TRUCK: EntityId = EntityId(7);
pub(crate) const AT_THE_WHEEL: Ride = Ride { vehicle: TRUCK, seat: 0 };
const STATUS: Property = Property::FIRST_OWN;

pub(crate) fn describe(
    entity: EntityId,
    parent: Option<EntityId>,
    properties: &[(Property, Value)],
) -> ServerMessage<'static> {
    let kind = if entity == TRUCK { 2 } else { Description::PLAYER };
    ServerMessage::Describe(Cow::Owned(Description { entity, kind, parent, properties: properties.to_vec() }))
}

fn with_truck() -> Script {
    let mut script = Script::playing();
    let public = [
        (Property::FACTION, Value::Number(3)),
        (Property::OWNER, Value::Number(2)),
        (Property::CARGO, Value::Items(vec![(ItemId(200), 12)])),
    ];
    script.update(&[
        describe(TRUCK, None, &[(STATUS, Value::Text("Loaded".into()))]),
        describe(TRUCK, None, &public),
        snapshot(PAGE, &[entry(TRUCK, 0)]),
    ]);
    script
}

#[test]
fn thing_has_its_kind_and_the_properties_of_every_audience_that_the_player_is_in() {
    let script = with_truck();
    let truck = script.session.entity(script.now, TRUCK).unwrap();
    assert_eq!((truck.kind(), truck.faction(), truck.owner()), (2, Some(FactionId(3)), Some(ME)));
    assert_eq!((truck.cargo(), truck.text(STATUS)), (&[(ItemId(200), 12)][..], Some("Loaded")));
    assert_eq!(script.events, [Event::Appeared(TRUCK)]);
}

#[test]
fn nothing_removes_a_property_and_only_a_change_is_an_event() {
    let mut script = with_truck();
    for _ in 0..2 {
        script.update(&[describe(TRUCK, None, &[(STATUS, Value::Nothing)])]);
    }
    assert_eq!(script.session.entity(script.now, TRUCK).unwrap().property(STATUS), None);
    assert_eq!(script.events, [Event::Appeared(TRUCK), Event::Described(TRUCK)]);
}

#[test]
fn property_that_was_removed_out_of_sight_does_not_come_back_with_its_entity() {
    let mut script = with_truck();
    script.update(&[ServerMessage::Forget { page: PAGE }]);
    script.update(&[describe(TRUCK, None, &[]), snapshot(PAGE, &[entry(TRUCK, 0)])]);
    assert_eq!(script.session.entity(script.now, TRUCK).unwrap().property(STATUS), None);
}

#[test]
fn rider_sends_inputs_but_goes_with_the_seat_until_they_get_out() {
    let mut script = with_truck();
    script.you.ride = Some(AT_THE_WHEEL);
    script.update(&[describe(ME, Some(TRUCK), &[(Property::SEAT, Value::Number(0))])]);
    assert_eq!(script.session.me(script.now).unwrap().ride(), Some(AT_THE_WHEEL));
    let controls = Controls { yaw: Yaw(500), ..RUN_EAST };
    script.session.set_controls(controls);
    script.idle(5);
    assert_eq!(script.inputs(script.active).last().unwrap().controls, controls);
    let body = script.session.body();
    assert_eq!((body.position, body.yaw), (script.you.body.position, Yaw(500)));
    assert!(!script.session.is_predicting());

    script.you.ride = None;
    script.idle(1);
    assert!(script.session.body().position.x > script.you.body.position.x);
    script.events.retain(|event| matches!(event, Event::Ride(_)));
    assert_eq!(script.events, [Event::Ride(Some(AT_THE_WHEEL)), Event::Ride(None)]);
}

#[test]
fn rider_is_shown_in_step_with_a_vehicle_at_full_speed() {
    let mut script = with_truck();
    script.you.ride = Some(AT_THE_WHEEL);
    let seat_mm = script.you.body.position.z;
    let mut keyed: Entry = entry(TRUCK, 0);
    for tick in 1..=20 {
        script.you.body.position.z += 600;
        let (pose, age) = (Pose { z: tick * 60, ..keyed.pose }, script.tick.key_age % 4 + 1);
        let mut deltas = Vec::new();
        write_deltas([(&keyed, pose)], age, &mut deltas);
        if age == 4 {
            keyed = keyed.keyed(pose, age);
            script.update(&[ServerMessage::Key {
                page: PAGE,
                removed: &[],
                deltas: &deltas,
                added: Cow::Borrowed(&[]),
            }]);
        } else {
            script.update(&[ServerMessage::Motion { page: PAGE, deltas: &deltas }]);
        }
    }
    let now = script.now + TICK / 2;
    let truck_mm = script.session.entity(now, TRUCK).unwrap().position.z;
    assert_eq!((truck_mm, script.session.shown_position(now).z), (11_100, seat_mm + 11_100));
}

#[test]
fn driver_steers_the_next_server_too_and_keeps_the_seat_over_the_border() {
    let mut script = with_truck();
    script.you.ride = Some(AT_THE_WHEEL);
    let standby = script.open_border();
    script.idle(3);
    assert_eq!(script.inputs(standby).len(), 3);
    script.wait(TICK);
    script.admit(standby, welcome(2, EAST, 6));
    assert!(script.events.contains(&Event::Crossed { from: HOME, to: EAST, gap: TICK }));
    assert_eq!(script.count(|event| matches!(event, Event::Ride(_))), 1);
}

#[test]
fn new_revision_changes_health_and_the_predicted_pace_at_once() {
    let mut script = Script::playing();
    let movement = Movement { run_speed: 10, ..Movement::default() };
    script.update(&[ServerMessage::GameChanged { movement, max_health: 250 }]);
    script.session.set_controls(RUN_EAST);
    script.idle(10);
    assert_eq!(script.session.body().velocity[0], 10);
    assert_eq!(
        (script.session.welcome().unwrap().max_health, &script.events[..]),
        (250, &[Event::GameChanged][..])
    );
}
