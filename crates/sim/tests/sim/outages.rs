//! Control away, late answers, a stalled link, a node frozen, and a node drained.

use std::time::Duration;

use hexshard_client::{Event, RequestId};
use hexshard_protocol::Code;
use hexshard_protocol::wire::Request;
use hexshard_sim::{Fate, Fault, Host, Order, Probe, Setup, Sim};
use hexshard_world::{Block, Controls, Yaw};

use crate::stage::*;

fn place(sim: &mut Sim, client: usize, x: i32) -> RequestId {
    sim.request(client, Request::Place { cell: ground(x, 5), block: Block::BRICK })
        .expect("the session is open")
}

fn is_accepted(sim: &Sim, client: usize, id: RequestId) -> bool {
    count_events(sim, client, |event| *event == Event::Accepted { id }) == 1
}

/// The longest that the client goes without an update in the next `span`.
fn longest_gap(sim: &mut Sim, client: usize, span: Duration) -> Played<Duration> {
    let (end, mut longest) = (sim.now() + span, Duration::ZERO);
    while sim.now() < end {
        let (since, updates) = (sim.now(), session(sim, client).stats().updates);
        sim.run_until(PATIENCE, "an update comes", |sim| session(sim, client).stats().updates > updates)?;
        longest = longest.max(sim.now() - since);
    }
    Ok(longest)
}

#[test]
fn with_control_away_for_thirty_seconds_play_goes_on_and_nobody_is_dropped() {
    for fault in [Fault::Crash(Host::Control, seconds(30)), Fault::Pause(Host::Control, seconds(30))] {
        play(setup(), |sim| {
            let (west, east) = (enter(sim, "West", ground(20, 0))?, enter(sim, "East", ground(28, 0))?);
            sim.inject(fault);
            let early = place(sim, west, 20);
            sim.walk(west, spot(26, 0));
            assert!(longest_gap(sim, west, seconds(10))? < Duration::from_millis(100));

            let late = place(sim, west, 21);
            sim.request(west, Request::Say { text: "still there?".into() });
            sim.hold(west, Controls::default());
            sim.swing(west);
            assert!(longest_gap(sim, east, seconds(19))? < Duration::from_millis(100));
            assert_eq!(count_events(sim, east, |event| matches!(event, Event::Chat { .. })), 1);
            assert_eq!(session(sim, east).confirmed().map(|you| you.health), Some(80));
            let is_refused = |event: &_| matches!(event, Event::Refused { id, refusal } if (*id, refusal.code) == (late, Code::Unavailable));
            assert_eq!((count_events(sim, west, is_refused), is_accepted(sim, west, early)), (1, false));

            sim.run_for(seconds(15))?;
            assert!(is_accepted(sim, west, early));
            walk(sim, west, spot(36, 0))?;
            sim.converge(PATIENCE)?;
            assert_eq!(
                (reconnects(sim, west), reconnects(sim, east), session(sim, west).hex()),
                (0, 0, Some(EAST))
            );
            Ok(())
        });
    }
}

#[test]
fn a_distant_client_on_datagrams_that_stalls_or_is_teleported_is_neither_kicked_nor_snapped_back() {
    play(Setup { latency: Duration::from_millis(150), datagram_sockets: 100, ..setup() }, |sim| {
        let walker = enter(sim, "Walker", ground(15, 0))?;
        sim.run_for(seconds(1))?;
        sim.hold(walker, Controls { forward: 127, yaw: Yaw(32_768), ..Controls::default() });
        sim.run_for(seconds(1))?;
        assert!(session(sim, walker).stats().datagrams_received > 0);

        sim.inject(Fault::Partition(Host::Client(walker), node(sim, WEST), seconds(2)));
        let mut westmost = i64::MAX;
        sim.run_until(PATIENCE, "the server has caught up", |sim| {
            let x = session(sim, walker).body().position.x;
            assert!(x <= westmost, "pulled back from {westmost} to {x}");
            westmost = x;
            session(sim, walker).confirmed().is_some_and(|you| you.body.position.x < -5000)
        })?;

        // Inputs from before the teleport are still on their way when it happens.
        let goal = spot(10, 8);
        let warps = |sim: &Sim| count_events(sim, walker, |event| *event == Event::Warped);
        sim.order(sim.clients()[walker].player, Order::Teleport(goal)).unwrap();
        sim.run_until(PATIENCE, "the teleport has come", |sim| warps(sim) > 0)?;
        sim.run_until(PATIENCE, "the walk goes on from the new place", |sim| {
            let confirmed = session(sim, walker).confirmed().unwrap().body.position;
            assert_eq!([session(sim, walker).body().position.z, confirmed.z], [goal.z; 2]);
            confirmed.x < 5000
        })?;
        assert_eq!((reconnects(sim, walker), warps(sim)), (0, 1));
        Ok(())
    });
}

#[test]
fn a_node_that_wakes_after_its_hex_has_moved_cannot_write_and_its_players_have_rejoined() {
    play(setup(), |sim| {
        let builder = enter(sim, "Builder", ground(20, 0))?;
        let frozen = node(sim, WEST);
        // The node freezes with a commit half sent.
        let mut stall = Some(Fate::Delayed(seconds(12)));
        sim.add_rule(move |packet| stall.take_if(|_| packet.commit().is_some()));
        let id = place(sim, builder, 20);
        sim.run_for(Duration::from_millis(100))?;
        sim.inject(Fault::Pause(frozen, seconds(12)));
        sim.run_until(seconds(8), "the next server has the request", |sim| is_accepted(sim, builder, id))?;
        assert_ne!(node(sim, WEST), frozen);

        sim.run_until(PATIENCE, "the old server is fenced", |sim| {
            sim.coverage().count(Probe::CommitFenced) > 0
        })?;
        sim.converge(PATIENCE)?;
        assert_eq!(stored_count(sim, builder, Block::BRICK), 9);
        Ok(())
    });
}

#[test]
fn the_newer_login_wins_even_if_control_answers_the_older_one_last() {
    play(setup(), |sim| {
        let first = enter(sim, "Player", ground(0, 0))?;
        let mut straggle = Some(Fate::Overtaken(seconds(2)));
        sim.add_rule(move |packet| {
            straggle.take_if(|_| packet.story().is_some_and(|it| it.contains("Redeemed")))
        });
        let older = sim.log_in(sim.clients()[first].player, None);
        sim.run_for(seconds(1))?;
        let newer = sim.log_in(sim.clients()[first].player, None);
        sim.run_for(seconds(2))?;
        assert_eq!(
            [first, older, newer].map(|client| sim.clients()[client].is_alive()),
            [false, false, true]
        );
        sim.converge(PATIENCE)
    });
}

#[test]
fn a_drain_moves_a_hex_with_its_players_in_under_a_second() {
    play(setup(), |sim| {
        let (walker, watcher) =
            (enter(sim, "Walker", ground(24, -6))?, enter(sim, "Watcher", ground(31, 0))?);
        let drained @ Host::Node(index) = node(sim, WEST) else { unreachable!("hexes run on nodes") };
        sim.walk(walker, spot(24, 8));
        sim.run_for(seconds(1))?;
        let (id, from_z) = (place(sim, walker, 20), session(sim, walker).body().position.z);
        sim.inject(Fault::Drain(index, PATIENCE));
        assert!(longest_gap(sim, walker, Duration::from_millis(500))? < seconds(1));

        assert_ne!(node(sim, WEST), drained);
        assert!(session(sim, walker).body().position.z >= from_z);
        sim.converge(PATIENCE)?;
        assert!(is_accepted(sim, walker, id));
        assert_eq!(count_events(sim, watcher, |event| matches!(event, Event::Disappeared(_))), 0);
        Ok(())
    });
}

/// A refusal would be a lie if the request were a copy of one that has applied.
#[test]
fn the_unanswered_requests_of_a_replaced_login_leave_room_for_those_of_the_next() {
    play(setup(), |sim| {
        let (old, cell, block) = (enter(sim, "Twin", ground(0, 0))?, ground(2, 0), Block::BRICK);
        sim.add_rule(|packet| packet.commit().map(|_| Fate::Overtaken(seconds(4))));
        for _ in 0..64 {
            sim.request(old, Request::Place { cell, block });
            sim.request(old, Request::Remove { cell });
            sim.run_for(Duration::from_millis(20))?;
        }
        assert_eq!(session(sim, old).unanswered_requests(), 128);
        let new = sim.log_in(sim.clients()[old].player, None);
        sim.request(new, Request::Place { cell, block });
        sim.run_until(PATIENCE, "the request is answered", |sim| {
            session(sim, new).unanswered_requests() == 0
        })?;
        assert_eq!(count_events(sim, new, |event| matches!(event, Event::Accepted { .. })), 1);
        Ok(())
    });
}
