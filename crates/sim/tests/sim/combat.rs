//! Shots and shells at borders.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_protocol::wire::Request;
use hexshard_sim::{Fault, Gun, Haul, Probe, Setup, Sim};
use hexshard_world::{Block, BlockPos, Controls, Hex, Position};

use crate::stage::*;

const CHEST_MM: i64 = 1200;

fn with_game() -> Setup {
    Setup { has_game: true, ..setup() }
}

fn armed(sim: &mut Sim, cell: BlockPos) -> Played<usize> {
    let shooter = enter(sim, "Shooter", cell)?;
    sim.request(shooter, Gun::request());
    sim.run_for(seconds(1))?;
    Ok(shooter)
}

/// At the target's chest, as the shooter draws it.
fn shoot_at(sim: &mut Sim, shooter: usize, target: usize) {
    let id = sim.clients()[target].player.into();
    let seen = sim.clients()[shooter].entities(sim.now()).find(|it| it.id == id).unwrap().position;
    sim.fire(shooter, Gun::Rifle, seen.raised(CHEST_MM));
}

fn counts<const N: usize>(sim: &Sim, probes: [Probe; N]) -> [u64; N] {
    probes.map(|probe| sim.coverage().count(probe))
}

#[test]
fn a_shooter_150_ms_away_hits_a_runner_as_drawn_in_the_hex_over_the_border_and_while_they_cross() {
    // Each runs to and fro between two places.
    let tracks = [[(24, -6), (24, 6)], [(32, -6), (32, 6)], [(22, 0), (34, 0)]];
    for (track, datagram_sockets) in tracks.into_iter().flat_map(|track| [(track, 0), (track, 100)]) {
        let setup = Setup { latency: Duration::from_millis(75), datagram_sockets, ..with_game() };
        let [shots, hits] = play(setup, |sim| {
            let runner = enter(sim, "Runner", ground(track[0].0, track[0].1))?;
            let shooter = armed(sim, if track[0].0 == track[1].0 { ground(19, 0) } else { ground(24, 9) })?;
            let mut goals = track.into_iter().cycle();
            for _ in 0..40 {
                if sim.clients()[runner].has_arrived() {
                    let (x, z) = goals.next().unwrap();
                    sim.hold(runner, Controls { run: true, ..Controls::default() });
                    sim.walk(runner, spot(x, z));
                }
                sim.run_for(Duration::from_millis(313))?;
                shoot_at(sim, shooter, runner);
            }
            sim.run_for(seconds(2))?;
            Ok(counts(sim, [Probe::Shot, Probe::RifleHit]))
        });
        assert!(shots == 40 && hits >= 38, "{hits} of {shots} on {track:?}, {datagram_sockets}% datagrams");
    }
}

#[test]
fn a_passenger_150_ms_away_hits_what_they_pass() {
    play(Setup { latency: Duration::from_millis(75), ..with_game() }, |sim| {
        let (target, rider) = (enter(sim, "Target", ground(0, 8))?, armed(sim, ground(-12, 0))?);
        sim.request(rider, Haul::Cart.into());
        sim.request(rider, Haul::Drive { number: 1, to: spot(20, 0), ride: true }.into());
        sim.run_for(seconds(1))?;
        for _ in 0..10 {
            shoot_at(sim, rider, target);
            sim.run_for(Duration::from_millis(213))?;
        }
        assert!(session(sim, rider).ride().is_some() && session(sim, rider).body().position.x > 3000);
        sim.run_for(seconds(1))?;
        assert_eq!(counts(sim, [Probe::Shot, Probe::RifleHit]), [10, 10]);
        Ok(())
    });
}

#[test]
fn a_shot_through_a_corner_is_stopped_by_a_wall_in_any_of_its_three_hexes() {
    // The corner is at x = 27.7 and z = -16, and the line passes just north of it.
    let (from, to) = (ground(21, -18), ground(35, -18));
    for (wall_x, hex) in [(None, WEST), (Some(22), WEST), (Some(28), Hex::new(1, -1)), (Some(33), EAST)] {
        let hits = play(with_game(), |sim| {
            let (target, shooter) = (enter(sim, "Target", to)?, armed(sim, from)?);
            if let Some(cell) = wall_x.map(|x| BlockPos::new(x, 17, -18)) {
                assert_eq!(sim.world().grid().owner_of(cell), hex);
                let builder = if hex == EAST { target } else { shooter };
                sim.request(builder, Request::Place { cell, block: Block::BRICK });
                sim.run_until(PATIENCE, "the wall stands", |sim| sim.stored_block(cell) == Block::BRICK)?;
            }
            shoot_at(sim, shooter, target);
            sim.run_for(seconds(2))?;
            Ok(counts(sim, [Probe::Shot, Probe::RifleHitAcrossBorder]))
        });
        assert_eq!(hits, [1, u64::from(wall_x.is_none())], "with a wall at {wall_x:?}");
    }
}

#[test]
fn a_blast_in_a_corner_strikes_each_of_three_hexes_players_once() {
    play(with_game(), |sim| {
        let mut victims = Vec::new();
        for (name, x, z) in [("West", 26, -15), ("East", 29, -15), ("North", 27, -18)] {
            victims.push(enter(sim, name, ground(x, z))?);
        }
        let gunner = armed(sim, ground(27, -10))?;
        sim.fire(gunner, Gun::Mortar, spot(27, -16));
        sim.run_for(seconds(3))?;
        assert_eq!(counts(sim, [Probe::Impact, Probe::ShellHit]), [1, 3]);
        let by = Some(sim.clients()[gunner].player.into());
        for client in victims {
            let own = sim.clients()[client].player.into();
            let is_theirs = |event: &Event| matches!(*event, Event::Hurt { victim, by: who, .. } if (victim, who) == (own, by));
            assert_eq!([client, gunner].map(|viewer| count_events(sim, viewer, is_theirs)), [1, 1]);
        }
        Ok(())
    });
}

#[test]
fn a_wall_that_a_blast_breaks_by_a_border_has_sheltered_whoever_stood_behind_it() {
    play(with_game(), |sim| {
        let (hider, gunner) = (enter(sim, "Hider", ground(26, 3))?, armed(sim, ground(26, -8))?);
        enter(sim, "Neighbour", ground(40, 0))?;
        let wall = [16, 17].map(|y| BlockPos::new(26, y, 2));
        for cell in wall {
            sim.request(hider, Request::Place { cell, block: Block::BRICK });
        }
        sim.run_for(seconds(1))?;
        sim.fire(gunner, Gun::Mortar, wall[1].centre().raised(1500));
        sim.run_for(seconds(3))?;
        assert_eq!(sim.stored_block(wall[1]), Block::AIR);
        assert_eq!(counts(sim, [Probe::Impact, Probe::ShellHit]), [1, 0]);
        Ok(())
    });
}

/// About 30 m away, after some 2 s.
fn lob_east(sim: &mut Sim, gunner: usize) {
    let eye = session(sim, gunner).eye();
    sim.fire(gunner, Gun::Mortar, Position { x: eye.x + 10_000, ..eye.raised(6000) });
}

#[test]
fn each_shell_and_each_hit_counts_once_over_a_link_that_loses_and_reorders() {
    for seed in 0..5 {
        play(Setup { seed, ..with_game() }, |sim| {
            let (target, gunner) = (enter(sim, "Target", ground(32, 8))?, armed(sim, ground(20, 0))?);
            let at = session(sim, target).body().position.raised(CHEST_MM);
            sim.inject(Fault::Flaky(node(sim, EAST), seconds(2)));
            for _ in 0..4 {
                lob_east(sim, gunner);
                sim.run_for(Duration::from_millis(150))?;
                sim.fire(gunner, Gun::Rifle, at);
                sim.run_for(Duration::from_millis(150))?;
            }
            sim.converge(PATIENCE)?;
            sim.run_for(seconds(10))?;
            assert_eq!(counts(sim, [Probe::Shot, Probe::ImpactAcrossBorder, Probe::RifleHit]), [8, 4, 4]);
            Ok(())
        });
    }
}

#[test]
fn a_shell_lands_at_most_once_whenever_a_node_is_killed() {
    let opening = |sim: &mut Sim| {
        let gunner = armed(sim, ground(20, 0))?;
        lob_east(sim, gunner);
        Ok(gunner)
    };
    for victim in [WEST, EAST] {
        let landed = std::cell::RefCell::new(Vec::new());
        at_each_step_of(with_game(), seconds(3), opening, |sim, _, _| {
            crash(sim, node(sim, victim))?;
            sim.run_for(seconds(15))?;
            sim.converge(PATIENCE)?;
            landed.borrow_mut().push(sim.coverage().count(Probe::Impact));
            Ok(())
        });
        let landed = landed.into_inner();
        assert!(landed.contains(&0) && landed.iter().max() == Some(&1), "{landed:?}");
    }
}

#[test]
fn a_shell_lands_in_the_next_hex_after_its_gunner_has_logged_out() {
    play(with_game(), |sim| {
        let gunner = armed(sim, ground(20, 0))?;
        lob_east(sim, gunner);
        sim.run_for(Duration::from_millis(200))?;
        sim.log_out(gunner);
        sim.run_for(seconds(4))?;
        assert_eq!(counts(sim, [Probe::Shot, Probe::ImpactAcrossBorder]), [1, 1]);
        Ok(())
    });
}
