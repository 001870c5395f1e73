//! Borders that nobody notices.

use std::f64::consts::TAU;
use std::time::Duration;

use hexshard_client::Event;
use hexshard_sim::{Fate, Probe, Setup, Sim};
use hexshard_world::{Controls, Hex, Position};

use crate::stage::*;

const FRAME: Duration = Duration::from_millis(10);
/// Covered in one frame at a walk.
const STRIDE_MM: i64 = 44;

/// The x at which each viewer draws the walker, in every frame of their walk east past `to_mm`.
fn film(sim: &mut Sim, walker: usize, viewers: &[usize], to_mm: i64) -> Played<Vec<Vec<i64>>> {
    let (mut films, deadline) = (vec![Vec::new(); viewers.len()], sim.now() + PATIENCE);
    let id = sim.clients()[walker].player.into();
    while session(sim, walker).body().position.x < to_mm {
        assert!(sim.now() < deadline, "the walker is stuck");
        for (film, &viewer) in films.iter_mut().zip(viewers) {
            let client = &sim.clients()[viewer];
            let mut shown: Vec<_> =
                client.entities(sim.now()).filter(|it| it.id == id).map(|it| it.position).collect();
            shown.extend((viewer == walker).then(|| client.shown_position(sim.now())));
            assert_eq!(shown.len(), 1, "client {viewer} draws the walker at {shown:?}");
            film.push(shown[0].x);
        }
        sim.run_for(FRAME)?;
    }
    Ok(films)
}

fn disappearances(sim: &Sim, client: usize) -> usize {
    count_events(sim, client, |event| matches!(event, Event::Disappeared(_)))
}

#[test]
fn neither_the_crosser_nor_a_watcher_sees_a_pause_or_a_jump() {
    // Each seed puts the two servers' ticks and the clients' inputs out of step in another way.
    for (seed, latency_ms) in (0..24).zip([1, 20, 60, 150].into_iter().cycle()) {
        let latency = Duration::from_millis(latency_ms);
        play(Setup { seed, latency, nodes: [1, 7, 7][seed as usize % 3], ..setup() }, |sim| {
            let viewers = [
                enter(sim, "Walker", ground(16, 0))?,
                enter(sim, "West", ground(25, 3))?,
                enter(sim, "East", ground(31, 3))?,
            ];
            sim.walk(viewers[0], spot(45, 0));
            sim.run_for(seconds(1))?;
            for (film, viewer) in film(sim, viewers[0], &viewers, 38_000)?.into_iter().zip(viewers) {
                let moves = |frames: usize| film.windows(frames + 1).map(move |it| it[frames] - it[0]);
                let story = format!("seed {seed}, client {viewer}: {:?}", moves(1).collect::<Vec<_>>());
                assert!(moves(1).all(|mm| mm >= 0), "a step back in {story}");
                assert!(moves(10).all(|mm| mm > 0), "a pause of two ticks in {story}");
                assert!(moves(5).all(|mm| mm <= 11 * STRIDE_MM), "a jump of over a tick in {story}");
                assert_eq!((disappearances(sim, viewer), reconnects(sim, viewer)), (0, 0));
            }
            let is_quick =
                |event: &_| matches!(event, Event::Crossed { gap, .. } if *gap <= FRAME * 10 + latency / 4);
            assert_eq!(count_events(sim, viewers[0], is_quick), 1);
            Ok(())
        });
    }
}

/// A walker beside the corner and a watcher in the third hex, who hears the western hex half a second late.
fn behind_a_slow_link(sim: &mut Sim) -> Played<(usize, usize)> {
    let (walker, watcher) = (enter(sim, "Walker", ground(22, -11))?, enter(sim, "Watcher", ground(28, -19))?);
    let link = (node(sim, WEST), node(sim, Hex::new(1, -1)));
    assert_ne!(link.1, node(sim, EAST));
    sim.add_rule(move |packet| {
        (packet.is_border_message() && (packet.from, packet.to) == link).then_some(Fate::Delayed(FRAME * 50))
    });
    sim.run_for(seconds(1))?;
    Ok((walker, watcher))
}

#[test]
fn ghosts_from_the_old_hex_that_come_after_the_new_ones_make_no_flicker_and_no_twin() {
    play(setup(), |sim| {
        let (walker, watcher) = behind_a_slow_link(sim)?;
        sim.walk(walker, spot(38, -11));
        let film = film(sim, walker, &[watcher], 37_000)?.remove(0);
        assert!(film.is_sorted(), "the walker was pulled back: {film:?}");
        sim.converge(PATIENCE)?;
        assert_eq!((session(sim, walker).hex(), disappearances(sim, watcher)), (Some(EAST), 0));
        Ok(())
    });
}

#[test]
fn a_despawn_from_the_old_hex_that_comes_after_the_new_spawn_is_ignored() {
    play(setup(), |sim| {
        let (first, watcher) = behind_a_slow_link(sim)?;
        walk(sim, first, spot(27, -11))?;
        sim.converge(PATIENCE)?;
        let second = sim.log_in(sim.clients()[first].player, Some(EAST));
        let third_hex = node(sim, Hex::new(1, -1));
        let is_despawn = |packet: &hexshard_sim::Packet| {
            packet.to == third_hex && packet.story().is_some_and(|story| story.contains("\"Left\""))
        };
        assert!(sim.run_to_packet(PATIENCE, is_despawn)?);
        assert_eq!(session(sim, second).hex(), Some(EAST), "the new spawn comes first");
        sim.converge(PATIENCE)?;
        assert_eq!(
            (sim.clients()[watcher].entities(sim.now()).count(), disappearances(sim, watcher)),
            (1, 0)
        );
        Ok(())
    });
}

/// Shuffles 10 cm to either side of a line, a hundred times.
fn jitter(sim: &mut Sim, client: usize, line_mm: i64) -> Played {
    for sign in [1, -1].repeat(100) {
        sim.hold(client, Controls { forward: 25 * sign, ..Controls::default() });
        let is_past = |sim: &Sim| (session(sim, client).body().position.x - line_mm) * i64::from(sign) >= 100;
        sim.run_until(PATIENCE, "the line is passed", is_past)?;
    }
    Ok(())
}

fn leaves_no_seat(sim: &mut Sim, client: usize) -> Played {
    walk(sim, client, spot(0, 0))?;
    sim.run_for(seconds(6))?;
    sim.converge(PATIENCE)?;
    assert_eq!((sim.unused_seats(), reconnects(sim, client)), (0, 0));
    Ok(())
}

#[test]
fn jitter_about_an_edge_does_not_flap() {
    play(setup(), |sim| {
        let client = enter(sim, "Walker", ground(26, 0))?;
        jitter(sim, client, EDGE_MM)?;
        assert_eq!(sim.coverage().count(Probe::Crossing), 0);
        jitter(sim, client, EDGE_MM + 2000)?;
        jitter(sim, client, EDGE_MM)?;
        assert_eq!((sim.coverage().count(Probe::Crossing), session(sim, client).hex()), (1, Some(EAST)));
        leaves_no_seat(sim, client)
    });
}

#[test]
fn circling_a_corner_a_hundred_times_crosses_thrice_a_lap_and_leaks_no_seat() {
    play(setup(), |sim| {
        let client = enter(sim, "Runner", ground(22, -16))?;
        for step in 1..=100 * 12 {
            let angle = TAU * f64::from(step) / 12.0;
            let [x, z] = [-angle.cos(), angle.sin()].map(|part| (part * 6000.0) as i64);
            sim.hold(client, Controls { run: true, ..Controls::default() });
            walk(sim, client, Position::new(EDGE_MM + x, 0, z - 16_000))?;
        }
        leaves_no_seat(sim, client)?;
        assert_eq!(sim.coverage().count(Probe::Crossing), 300);
        Ok(())
    });
}
