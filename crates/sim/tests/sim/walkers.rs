//! Walkers at borders.

use std::time::Duration;

use hexshard_protocol::api::{Mail, Operation, Thing};
use hexshard_sim::{Dog, Fault, Probe, Setup, Sim};
use hexshard_world::{BlockPos, Body, Hex, Position};

use crate::stage::*;

fn with_game() -> Setup {
    Setup { has_game: true, ..setup() }
}

fn on_ground(x: i32, z: i32) -> Position {
    Body::standing_in(ground(x, z)).position
}

/// `None` while it is in the mail.
fn dog(sim: &Sim) -> Option<(Hex, &Thing)> {
    sim.stored_things().next()
}

fn with_dog(sim: &mut Sim, cell: BlockPos) -> Played<usize> {
    let owner = enter(sim, "Owner", cell)?;
    sim.request(owner, Dog::Raise.into());
    sim.run_until(PATIENCE, "there is a dog", |sim| dog(sim).is_some())?;
    Ok(owner)
}

/// Gives the hex in which its walk has ended, and how many borders it has crossed.
fn arrives(sim: &mut Sim, goal: Position, patience: Duration) -> Played<(Hex, u64)> {
    let has_come =
        |sim: &Sim| dog(sim).is_some_and(|(_, dog)| dog.body.position == goal && dog.walk.is_none());
    sim.run_until(patience, "the dog has arrived", has_come)?;
    Ok(dog(sim).map(|(hex, dog)| (hex, dog.crossings)).unwrap())
}

#[test]
fn a_dog_follows_its_owner_over_a_border_and_back() {
    play(with_game(), |sim| {
        let owner = with_dog(sim, ground(18, 0))?;
        sim.request(owner, Dog::Heel.into());
        for (goal, hex, crossings) in [(on_ground(45, 3), EAST, 1), (on_ground(10, -3), WEST, 2)] {
            walk(sim, owner, goal)?;
            sim.converge(PATIENCE)?;
            let (held_by, dog) = dog(sim).unwrap();
            assert_eq!((held_by, dog.crossings), (hex, crossings));
            assert!(dog.body.position.distance_mm(session(sim, owner).body().position) < 2100);
        }
        Ok(())
    });
}

#[test]
fn a_dog_walks_through_a_corner_and_round_one_on_the_worlds_rim() {
    // The first corner is at x = 27.7 and z = -16. At the second, x = 55.4 and z = -32, the third hex is missing.
    for (from, to, hex) in [
        (ground(19, -11), on_ground(36, -21), EAST),
        (ground(19, -11), on_ground(36, -25), Hex::new(1, -1)),
        (ground(27, -26), on_ground(28, -6), EAST),
        (ground(53, -46), on_ground(68, -22), EAST),
        (ground(68, -22), on_ground(53, -46), Hex::new(1, -1)),
    ] {
        play(with_game(), |sim| {
            let owner = with_dog(sim, from)?;
            sim.request(owner, Dog::Go { number: 1, to }.into());
            let (held_by, _) = arrives(sim, to, seconds(8))?;
            // It changes hands only 2 m past an edge.
            assert!(held_by == hex || (to.x - EDGE_MM).abs() < 2000, "{held_by:?} has it");
            Ok(())
        });
    }
}

#[test]
fn a_dog_wakes_each_idle_hex_on_its_way_with_nobody_near_and_lets_it_sleep_again() {
    let mut wide = with_game();
    (wide.world.rings, wide.world.hex_radius, wide.zones.idle_after) = (3, 64, seconds(1));
    play(wide, |sim| {
        let (owner, goal) = (with_dog(sim, ground(0, 0))?, on_ground(340, 10));
        sim.request(owner, Dog::Go { number: 1, to: goal }.into());
        assert_eq!(arrives(sim, goal, seconds(52))?, (Hex::new(3, 0), 3));
        sim.run_until(PATIENCE, "those hexes are idle", |sim| {
            (1..=3).all(|q| sim.node_of(Hex::new(q, 0)).is_none())
        })
    });
}

#[test]
fn a_dog_waits_at_the_edge_while_the_next_hex_is_out_of_reach() {
    play(with_game(), |sim| {
        let (owner, goal) = (with_dog(sim, ground(20, 0))?, on_ground(40, 0));
        sim.inject(Fault::Partition(node(sim, WEST), node(sim, EAST), seconds(15)));
        sim.run_for(seconds(3))?;
        sim.request(owner, Dog::Go { number: 1, to: goal }.into());
        sim.run_for(seconds(10))?;
        let (hex, waiting) = dog(sim).unwrap();
        assert!(hex == WEST && (EDGE_MM - 1000..EDGE_MM).contains(&waiting.body.position.x), "{waiting:?}");
        arrives(sim, goal, PATIENCE).map(drop)
    });
}

#[test]
fn a_dog_crosses_and_arrives_once_whenever_a_node_is_killed() {
    let goal = on_ground(33, 0);
    let opening = |sim: &mut Sim| {
        let owner = with_dog(sim, ground(24, 0))?;
        sim.request(owner, Dog::Go { number: 1, to: goal }.into());
        let is_crossing =
            |operation: &Operation| matches!(operation, Operation::Post { mail: Mail::Thing(_), .. });
        assert!(
            sim.run_to_packet(PATIENCE, |packet| packet.commits(is_crossing))?,
            "the dog should have set out"
        );
        Ok(())
    };
    for victim in [WEST, EAST] {
        let steps = at_each_step_of(with_game(), seconds(1), opening, |sim, (), _| {
            crash(sim, node(sim, victim))?;
            assert_eq!(arrives(sim, goal, PATIENCE)?, (EAST, 1));
            sim.converge(PATIENCE)?;
            assert_eq!(sim.coverage().count(Probe::WalkEnded), 1);
            Ok(())
        });
        assert!(steps >= 6, "a crossing and an arrival have more than {steps} steps");
    }
}
