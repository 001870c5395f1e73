//! A handoff, and the moves of items, with something going wrong at each of their steps.

use std::time::Duration;

use hexshard_client::{Ending, Event};
use hexshard_protocol::api::Operation;
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, ZoneId};
use hexshard_sim::{Fate, Fault, Feat, Host, Order, Sim};
use hexshard_world::{Block, Hex};

use crate::stage::*;

const DOWN: Duration = Duration::from_secs(2);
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

fn crash(sim: &mut Sim, host: Host) -> Played {
    sim.inject(Fault::Crash(host, DOWN));
    Ok(())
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
        assert_eq!(sim.tally().count(Feat::Crossing), 1);
        let state = sim.stored_state(sim.clients()[walker].player).expect("the handoff saved a state");
        assert_eq!(state.zone_id, ZoneId::Hex(sim.world().id, EAST));
        assert!(state.body.position.x > EDGE_MM);
        sim.converge(PATIENCE)
    });
}

/// One brick leaves the giver's bag by `request`, while the node of `victim` is killed at each step.
fn leaves_one_copy(taker_x: i32, request: impl Fn(&Sim, usize) -> Request, victim: Hex) {
    let opening = |sim: &mut Sim| {
        let (giver, taker) = (enter(sim, "Giver", ground(24, 0))?, enter(sim, "Taker", ground(taker_x, 3))?);
        sim.request(giver, request(sim, taker));
        Ok((giver, taker))
    };
    let steps = at_each_step(Duration::from_millis(300), opening, |sim, (giver, taker), _| {
        crash(sim, node(sim, victim))?;
        sim.run_for(DOWN)?;
        sim.converge(PATIENCE)?;
        let placed = [26, 29].into_iter().filter(|&x| sim.stored_block(ground(x, 0)) == Block::BRICK).count();
        let moved = placed + stored_count(sim, taker, Block::BRICK) as usize - 10;
        let accepted = count_events(sim, giver, |event| matches!(event, Event::Accepted { .. }));
        let refused = count_events(sim, giver, |event| matches!(event, Event::Refused { .. }));
        assert_eq!((stored_count(sim, giver, Block::BRICK) as usize, moved), (10 - accepted, accepted));
        assert_eq!(accepted + refused, 1);
        Ok(())
    });
    assert!(steps >= 4, "a request has more than {steps} steps");
}

#[test]
fn an_item_placed_in_the_world_has_one_copy_whenever_a_node_is_killed() {
    for (x, victim) in [(26, WEST), (29, WEST), (29, EAST)] {
        leaves_one_copy(24, |_, _| Request::Place { cell: ground(x, 0), block: Block::BRICK }, victim);
    }
}

#[test]
fn an_item_given_to_a_player_has_one_copy_whenever_a_node_is_killed() {
    let give = |sim: &Sim, taker: usize| Request::Give {
        to: sim.clients()[taker].player.into(),
        item: Block::BRICK.into(),
        count: 1,
    };
    for (taker_x, victim) in [(24, WEST), (29, WEST), (29, EAST)] {
        leaves_one_copy(taker_x, give, victim);
    }
}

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
            assert_eq!(sim.tally().count(Feat::LetterTaken), 1);
        },
    );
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
                assert_eq!(sim.tally().count(Feat::LetterTaken), 1);
            },
        );
    }
}
