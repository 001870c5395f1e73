//! A game's shipments and things, with a process killed at each step.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_sim::{Haul, Host, Leg, Probe, Setup, Sim};
use hexshard_world::Block;

use crate::stage::*;

fn with_game() -> Setup {
    Setup { has_game: true, ..setup() }
}

/// Whichever of them runs or is about to run either end.
fn crash_every_node(sim: &mut Sim) -> Played {
    (0..setup().nodes).try_for_each(|node| crash(sim, Host::Node(node)))
}

#[test]
fn a_shipment_sent_to_an_idle_hex_arrives_once_whenever_both_ends_are_killed() {
    let leg = Leg { number: 1, to: EAST, onward: Vec::new() };
    let opening = |sim: &mut Sim| {
        let sender = enter(sim, "Sender", ground(-15, 0))?;
        assert_eq!(sim.node_of(EAST), None);
        sim.request(sender, Haul::Ship { leg: leg.clone(), bricks: 3 }.into());
        Ok(sender)
    };
    for with_control in [false, true] {
        let steps = at_each_step_of(with_game(), seconds(1), opening, |sim, sender, step| {
            match (with_control, step.is_commit) {
                (true, true) => sim.crash_before_reply(Host::Control, DOWN)?,
                (true, false) => crash(sim, Host::Control)?,
                (false, _) => {}
            }
            crash_every_node(sim)?;
            sim.run_for(DOWN)?;
            sim.converge(PATIENCE)?;
            sim.finish_game(PATIENCE)?;
            assert_eq!(count_events(sim, sender, |event| matches!(event, Event::Accepted { .. })), 1);
            assert_eq!((sim.arrivals(&leg), stored_count(sim, sender, Block::BRICK)), (1, 7));
            let cargo: Vec<_> = sim.stored_things().map(|(hex, thing)| (hex, thing.cargo.clone())).collect();
            assert_eq!(cargo, [(EAST, [(Block::BRICK.into(), 3)].into())]);
            Ok(())
        });
        assert!(steps >= 12, "a shipment has more than {steps} steps");
    }
}

#[test]
fn a_timer_wakes_a_hex_that_has_gone_idle_and_fires_once() {
    let mut quick = with_game();
    quick.zones.idle_after = seconds(1);
    play(quick, |sim| {
        let sender = enter(sim, "Sender", ground(-15, 0))?;
        let leg = Leg { number: 1, to: EAST, onward: vec![(seconds(20), WEST)] };
        sim.request(sender, Haul::Ship { leg: leg.clone(), bricks: 1 }.into());
        sim.run_until(seconds(10), "it rests in an idle hex", |sim| {
            sim.arrivals(&leg) == 1 && sim.node_of(EAST).is_none()
        })?;
        crash(sim, Host::Control)?;
        sim.finish_game(PATIENCE)?;
        assert!(sim.now() > seconds(20));
        assert_eq!((sim.coverage().count(Probe::TimerFired), sim.coverage().count(Probe::Shipment)), (1, 2));
        Ok(())
    });
}

#[test]
fn a_ridden_cart_crosses_once_with_its_cargo_whenever_a_node_is_killed() {
    let opening = |sim: &mut Sim| {
        let rider = enter(sim, "Rider", ground(22, 0))?;
        sim.request(rider, Haul::Cart.into());
        sim.request(rider, Haul::Drive { number: 1, to: spot(36, 0), ride: true }.into());
        assert!(sim.run_to_packet(PATIENCE, is_handoff)?, "the cart should have set out");
        Ok(rider)
    };
    for victim in [WEST, EAST] {
        let steps = at_each_step_of(with_game(), Duration::from_millis(300), opening, |sim, rider, _| {
            crash(sim, node(sim, victim))?;
            let has_come = |sim: &Sim| sim.stored_things().any(|(_, cart)| cart.body.position == spot(36, 0));
            sim.run_until(PATIENCE, "the cart has come to its goal", has_come)?;
            sim.request(rider, hexshard_protocol::wire::Request::Dismount);
            sim.converge(PATIENCE)?;
            let carts: Vec<_> =
                sim.stored_things().map(|(hex, cart)| (hex, cart.crossings, cart.cargo.clone())).collect();
            assert_eq!(carts, [(EAST, 1, [(Block::BRICK.into(), 2)].into())]);
            sim.finish_game(PATIENCE)
        });
        assert!(steps >= 6, "a crossing has more than {steps} steps");
    }
}
