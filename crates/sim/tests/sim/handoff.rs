//! A handoff, with something going wrong at each of its steps.

use std::time::Duration;

use hexshard_protocol::api::Operation;
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, ZoneId};
use hexshard_sim::{Fate, Host, Probe, Sim};
use hexshard_world::Block;

use crate::stage::*;

/// From setting out, through the reservation and the commit, to the last word of the old server.
const HANDOFF: Duration = Duration::from_millis(5200);

/// A walker who has placed a block, and sets out from too far away to have a seat yet.
fn set_out(sim: &mut Sim) -> Played<usize> {
    let walker = enter(sim, "Walker", ground(10, 0))?;
    sim.request(walker, Request::Place { cell: ground(10, 3), block: Block::BRICK });
    sim.run_for(seconds(1))?;
    sim.walk(walker, spot(36, 0));
    Ok(walker)
}

fn survives_a_death_at_each_step(kill: impl Fn(&mut Sim, usize, Step) -> Played) {
    let steps = at_each_step(HANDOFF, set_out, |sim, walker, step| {
        let player = sim.clients()[walker].player;
        kill(sim, walker, step)?;
        let survivor = if sim.clients()[walker].is_alive() { walker } else { sim.log_in(player, None) };
        walk(sim, survivor, spot(36, 0))?;
        sim.converge(PATIENCE)?;

        let later = sim.log_in(player, None);
        sim.converge(PATIENCE)?;
        let bag = session(sim, later).inventory();
        assert_eq!((bag[&Block::BRICK.into()], bag.values().sum::<u32>()), (9, 109));
        assert_eq!(session(sim, later).hex(), Some(EAST));
        Ok(())
    });
    assert!(steps >= 12, "a handoff has more than {steps} steps");
}

#[test]
fn the_steps_of_a_handoff_run_from_before_the_seat_to_after_the_welcome() {
    play(setup(), |sim| {
        let walker = set_out(sim)?;
        assert_eq!(sim.unused_seats(), 0);
        sim.run_for(HANDOFF - Duration::from_millis(300))?;
        assert_eq!(session(sim, walker).hex(), Some(EAST));
        Ok(())
    });
}

#[test]
fn a_client_that_dies_at_any_step_of_a_handoff_logs_in_to_one_whole_body() {
    survives_a_death_at_each_step(|sim, walker, _| crash(sim, Host::Client(walker)));
}

#[test]
fn a_source_that_dies_at_any_step_of_a_handoff_leaves_one_whole_body() {
    survives_a_death_at_each_step(|sim, _, _| crash(sim, node(sim, WEST)));
}

#[test]
fn a_target_that_dies_at_any_step_of_a_handoff_leaves_one_whole_body() {
    survives_a_death_at_each_step(|sim, _, _| crash(sim, node(sim, EAST)));
}

#[test]
fn control_dying_at_any_step_of_a_handoff_leaves_one_whole_body() {
    survives_a_death_at_each_step(|sim, _, _| crash(sim, Host::Control));
    survives_a_death_at_each_step(|sim, _, step| {
        if step.is_commit { sim.crash_before_reply(Host::Control, DOWN) } else { Ok(()) }
    });
}

#[test]
fn a_slow_checkpoint_that_arrives_after_the_handoff_is_refused() {
    play(setup(), |sim| {
        let walker = set_out(sim)?;
        let mut delay = Some(Fate::Overtaken(seconds(15)));
        let is_save = |operation: &_| matches!(operation, Operation::SavePlayer { .. });
        sim.add_rule(move |packet| delay.take_if(|_| packet.commits(is_save) && !is_handoff(packet)));

        let is_stale = |code| code == Code::StaleCommit;
        assert!(sim.run_to_packet(PATIENCE, |packet| packet.refusal().is_some_and(|no| is_stale(no.code)))?);
        assert_eq!(sim.coverage().count(Probe::Crossing), 1);
        let state = sim.stored_state(sim.clients()[walker].player).expect("the handoff saved a state");
        assert_eq!(state.zone_id, ZoneId::Hex(sim.world().id, EAST));
        assert!(state.body.position.x > EDGE_MM);
        sim.converge(PATIENCE)
    });
}

#[test]
fn a_replaced_login_does_not_keep_the_body_by_the_standby_that_it_left_behind() {
    play(setup(), |sim| {
        let replaced = enter(sim, "Walker", ground(22, 0))?;
        walk(sim, replaced, spot(28, 0))?;
        sim.run_for(seconds(1))?;
        let (west, east) = (node(sim, WEST), node(sim, EAST));
        let later = sim.log_in(sim.clients()[replaced].player, None);
        // The target hears late of the old standby's end and of the new one's start.
        sim.add_rule(move |packet| match packet.from {
            Host::Client(client) if packet.to == east && client == replaced => {
                Some(Fate::Delayed(seconds(5)))
            }
            Host::Client(_) if packet.to == east => Some(Fate::Delayed(seconds(1))),
            _ => None,
        });
        sim.walk(later, spot(36, 0));
        assert!(sim.run_to_packet(PATIENCE, is_handoff)?);
        // Control tells it of the player before the source does.
        sim.add_rule(move |packet| {
            ((packet.from, packet.to) == (west, east)).then_some(Fate::Delayed(Duration::from_millis(300)))
        });

        sim.run_until(PATIENCE, "the later login has crossed", |sim| {
            session(sim, later).hex() == Some(EAST)
        })?;
        assert_eq!(reconnects(sim, later), 0);
        assert!(!sim.clients()[replaced].is_alive());
        Ok(())
    });
}

#[test]
fn a_body_that_is_taken_back_from_a_replaced_login_stays_where_it_has_got_to() {
    play(setup(), |sim| {
        let replaced = enter(sim, "Walker", ground(22, 0))?;
        walk(sim, replaced, spot(28, 0))?;
        sim.run_for(seconds(1))?;
        let (west, east) = (node(sim, WEST), node(sim, EAST));
        let later = sim.log_in(sim.clients()[replaced].player, None);
        // The replaced login does not hear that it is, and the later one's standby is slow to open.
        sim.add_rule(move |packet| match (packet.from, packet.to) {
            route if route == (west, Host::Client(replaced)) => Some(Fate::Delayed(seconds(5))),
            route if route == (Host::Client(later), east) => Some(Fate::Delayed(seconds(1))),
            _ => None,
        });
        sim.walk(later, spot(36, 0));
        assert!(sim.run_to_packet(PATIENCE, is_handoff)?);
        let stall = Fate::Delayed(Duration::from_millis(1200));
        sim.add_rule(move |packet| ((packet.from, packet.to) == (west, east)).then_some(stall));
        sim.hold(later, Default::default());
        sim.walk(replaced, spot(45, 0));

        sim.run_until(PATIENCE, "the later login has crossed", |sim| {
            session(sim, later).hex() == Some(EAST)
        })?;
        sim.run_for(seconds(3))?;
        let x_mm = session(sim, later).body().position.x;
        assert!(x_mm > EDGE_MM + 4500, "the body is back at {x_mm} mm");
        assert!(!sim.clients()[replaced].is_alive());
        Ok(())
    });
}
