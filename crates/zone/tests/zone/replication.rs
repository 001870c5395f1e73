use std::collections::BTreeSet;

use hexshard_protocol::wire::{ClientMessage, Message, Pose, Property};
use hexshard_world::{Controls, Yaw};

use crate::movement::EAST;
use crate::stage::*;

fn check_view(stage: &Stage, viewer: &Actor) {
    let tick = viewer.mirror.tick();
    let listed: BTreeSet<_> = viewer.mirror.entries().map(|entry| entry.entity).collect();
    assert_eq!(listed.len(), viewer.mirror.entries().count(), "nobody is listed twice");
    for (id, other) in stage.actors.iter().enumerate().filter(|(_, other)| other.closed.is_none()) {
        let (id, body) = (entity(id), other.you.body);
        let distance_mm = viewer.you.body.position.distance_mm(body.position);
        if listed.contains(&id) {
            assert!(
                viewer.properties.contains_key(&(id, Property::NAME)),
                "whoever is listed has been described"
            );
            assert!(distance_mm < 180_000);
            if tick.is_key || distance_mm < 45_000 {
                assert_eq!(viewer.seen[&id].pose, Pose::new(body.position, body.yaw));
            }
        } else {
            assert!(!tick.is_key || distance_mm >= 127_000, "someone {distance_mm} mm away is not seen");
        }
    }
}

#[test]
fn every_viewer_sees_exactly_where_those_in_sight_are() {
    let (mut stage, mut random) = (Stage::new(), fastrand::Rng::with_seed(5));
    let mut yaws = Vec::new();
    for tick in 0..240 {
        // Enough of them start in one cell to need a second page.
        for _ in 0..if tick == 0 { 70 } else { usize::from(tick % 5 == 0) } {
            let spread = if tick == 0 { 3 } else { 150 };
            stage.join(ground(8 + random.i32(-spread..spread), 8 + random.i32(-spread..spread)));
            yaws.push(random.u16(..));
        }
        if tick % 30 == 29 {
            stage.send(random.usize(..yaws.len()), &ClientMessage::Bye.to_frame());
        }
        for (actor, yaw) in yaws.iter_mut().enumerate() {
            *yaw = yaw.wrapping_add_signed(random.i16(-2000..=2000));
            stage.input(actor, Controls { yaw: Yaw(*yaw), jump: random.u8(..30) == 0, ..EAST }, None);
        }
        stage.ticks(1);
        for actor in &mut stage.actors {
            // As a client does: it forgets whoever has gone out of sight.
            let listed: BTreeSet<_> = actor.mirror.entries().map(|entry| entry.entity).collect();
            if tick % 4 == 0 {
                actor.properties.retain(|(id, _), _| listed.contains(id));
            }
        }
        stage
            .actors
            .iter()
            .filter(|viewer| viewer.closed.is_none())
            .step_by(5)
            .for_each(|viewer| check_view(&stage, viewer));
    }
    stage.ticks(4);
    let left: Vec<_> =
        (0..yaws.len()).filter(|&actor| stage.actors[actor].closed.is_some()).map(entity).collect();
    let viewers = stage.actors.iter().filter(|viewer| viewer.closed.is_none());
    assert!(
        left.len() >= 6
            && viewers.flat_map(|viewer| viewer.mirror.entries()).all(|entry| !left.contains(&entry.entity))
    );
}

#[test]
fn players_at_rest_cost_their_viewers_no_bytes() {
    let bytes_with = |others| {
        let mut stage = Stage::new();
        (0..=others).for_each(|x| _ = stage.join(ground(x, 0)));
        stage.ticks(12);
        let mut frame_bytes = || {
            stage.ticks(1);
            stage.actors[0].frame_bytes
        };
        [(); 4].map(|()| frame_bytes())
    };
    assert_eq!(bytes_with(100), bytes_with(0));
}

#[test]
fn a_viewer_who_missed_an_edit_is_told_its_version_on_coming_into_sight() {
    let mut stage = Stage::new();
    let (builder, walker) = (stage.join(ground(100, 0)), stage.join(ground(-60, 0)));
    stage.place(builder, ground(103, 3)).unwrap();
    assert_eq!((stage.actors[walker].edits.len(), stage.actors[walker].versions.len()), (0, 0));
    for _ in 0..200 {
        stage.input(walker, EAST, None);
        stage.ticks(1);
    }
    assert_eq!(stage.actors[walker].versions, [(ground(103, 3).chunk(), 1)]);
}
