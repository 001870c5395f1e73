//! Mail for a player who is between two servers.

use std::time::Duration;

use hexshard_client::{Ending, Event};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, Refusal};
use hexshard_sim::{Fate, Host, Order, Probe, Sim};
use hexshard_world::Block;

use crate::stage::*;

/// Sends mail at every 10 ms from just before a walker's handoff to just after it.
fn during_a_handoff(send: impl Fn(&mut Sim, usize, usize), check: impl Fn(&Sim, usize)) {
    let opening = |sim: &mut Sim| {
        let (walker, friend) = (enter(sim, "Walker", ground(26, 0))?, enter(sim, "Friend", ground(20, 3))?);
        sim.walk(walker, spot(36, 0));
        Ok((walker, friend))
    };
    let committed_at = play(setup(), |sim| {
        opening(sim)?;
        assert!(sim.run_to_packet(PATIENCE, is_handoff)?);
        Ok(sim.now())
    });
    for early_ms in (0..400).step_by(10) {
        play(setup(), |sim| {
            let (walker, friend) = opening(sim)?;
            sim.run_for(
                committed_at + Duration::from_millis(150) - Duration::from_millis(early_ms) - sim.now(),
            )?;
            send(sim, walker, friend);
            sim.run_for(seconds(2))?;
            check(sim, walker);
            sim.converge(PATIENCE)?;
            check(sim, walker);
            Ok(())
        });
    }
}

#[test]
fn a_whisper_sent_during_a_handoff_is_heard_once() {
    during_a_handoff(
        |sim, _, friend| {
            sim.request(friend, Request::Whisper { to: "Walker".into(), text: "wait for me".into() });
        },
        |sim, walker| {
            let is_heard =
                |event: &_| matches!(event, Event::Chat { text, whisper: true, .. } if text == "wait for me");
            assert_eq!(count_events(sim, walker, is_heard), 1);
        },
    );
}

#[test]
fn a_grant_sent_during_a_handoff_counts_once() {
    during_a_handoff(
        |sim, walker, _| {
            sim.order(sim.clients()[walker].player, Order::Grant(Block::GOLD.into(), 5)).unwrap()
        },
        |sim, walker| {
            assert_eq!(session(sim, walker).inventory()[&Block::GOLD.into()], 15);
            assert_eq!(count_events(sim, walker, |event| matches!(event, Event::Notice { .. })), 1);
        },
    );
}

#[test]
fn a_kick_sent_during_a_handoff_lands_once() {
    during_a_handoff(
        |sim, walker, _| sim.order(sim.clients()[walker].player, Order::Kick("rude".into())).unwrap(),
        |sim, walker| {
            let ending = session(sim, walker).ending();
            assert!(matches!(ending, Some(Ending::Refused(why)) if why.message == "rude"), "{ending:?}");
            assert_eq!(sim.coverage().count(Probe::LetterTaken), 1);
        },
    );
}

#[test]
fn a_ban_made_during_a_handoff_puts_the_player_out_within_two_seconds() {
    during_a_handoff(
        |sim, walker, _| sim.order(sim.clients()[walker].player, Order::Ban).unwrap(),
        |sim, walker| {
            let ending = session(sim, walker).ending();
            // The ban comes as a kick, or as the refusal of the next join.
            let is_ban = |why: &Refusal| why.message == "banned" || why.code == Code::Banned;
            assert!(matches!(ending, Some(Ending::Refused(why)) if is_ban(why)), "{ending:?}");
        },
    );
}

#[test]
fn a_kick_waits_for_a_standby_connection_that_is_late() {
    play(setup(), |sim| {
        let walker = enter(sim, "Walker", ground(10, 0))?;
        let route = (Host::Client(walker), node(sim, EAST));
        let mut stall = Some(Fate::Delayed(seconds(5)));
        sim.add_rule(move |packet| stall.take_if(|_| (packet.from, packet.to) == route));
        sim.walk(walker, spot(36, 0));
        assert!(sim.run_to_packet(PATIENCE, is_handoff)?);
        sim.order(sim.clients()[walker].player, Order::Kick("rude".into())).unwrap();
        sim.run_until(seconds(3), "the kick has landed", |sim| !sim.clients()[walker].is_alive())
    });
}

#[test]
fn a_teleport_sent_during_a_handoff_moves_the_player_once() {
    for goal in [spot(-50, 0), spot(0, 0), spot(50, 0)] {
        during_a_handoff(
            |sim, walker, _| {
                sim.order(sim.clients()[walker].player, Order::Teleport(goal)).unwrap();
                sim.hold(walker, Default::default());
            },
            |sim, walker| {
                assert!(session(sim, walker).body().position.distance_mm(goal) < 2000);
                assert_eq!(sim.coverage().count(Probe::LetterTaken), 1);
            },
        );
    }
}
