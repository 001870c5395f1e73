//! Two instances of one owned zone, with one player each.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_protocol::api::Operation;
use hexshard_sim::{Fate, Flaw, Host, Invariant, Probe, Setup, Sim, Trade, Venue};
use hexshard_world::{Block, BlockPos};

use crate::stage::*;

fn two_instances() -> Setup {
    let mut setup = Setup { venue: Venue::OwnedZone, has_game: true, nodes: 2, ..Setup::default() };
    setup.world.max_players = 1;
    setup
}

/// The first is on the older instance.
fn enter_both(sim: &mut Sim) -> Played<[usize; 2]> {
    let clients =
        [enter(sim, "Early", BlockPos::new(14, 0, 14))?, enter(sim, "Late", BlockPos::new(18, 0, 18))?];
    assert!(matches!(sim.nodes_of_instances()[..], [older, newer] if older != newer));
    Ok(clients)
}

fn accepted(sim: &Sim, client: usize) -> usize {
    count_events(sim, client, |event| matches!(event, Event::Accepted { .. }))
}

/// Both players add 10 times a second for 20 s, and the second's node is 300 ms from control each way. Gives the
/// longest that each went without having an add accepted.
fn hammer(sim: &mut Sim) -> Played<[Duration; 2]> {
    let clients = enter_both(sim)?;
    let slow = sim.nodes_of_instances()[1];
    sim.add_rule(move |packet| {
        let is_slow = [(slow, Host::Control), (Host::Control, slow)].contains(&(packet.from, packet.to));
        is_slow.then_some(Fate::Delayed(Duration::from_millis(300)))
    });
    let start = sim.now();
    for _ in 0..200 {
        for client in clients {
            sim.request(client, Trade::Add.into());
        }
        sim.run_for(Duration::from_millis(100))?;
    }
    let end = sim.now();
    let longest_waits = clients.map(|client| {
        let events = sim.clients()[client].events.iter();
        let times = events.filter(|(_, event)| matches!(event, Event::Accepted { .. })).map(|&(at, _)| at);
        let times: Vec<_> = [start].into_iter().chain(times).chain([end]).collect();
        times.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or_default()
    });
    Ok(longest_waits)
}

#[test]
fn two_instances_hammer_one_value_over_a_slow_link_and_neither_starves() {
    play(two_instances(), |sim| {
        let waits = hammer(sim)?;
        assert!(waits.iter().all(|&wait| wait < seconds(3)), "they waited {waits:?}");
        sim.converge(PATIENCE)?;
        sim.compare_instances(PATIENCE)?;
        // An add that loses a race is run again, unseen by its client.
        assert_eq!((accepted(sim, 0), accepted(sim, 1), sim.stored_count()), (200, 200, 400));
        Ok(())
    });
}

#[test]
fn without_the_wait_queue_the_slow_instance_starves() {
    let waits = play(Setup { flaw: Some(Flaw::NoWaitQueue), ..two_instances() }, hammer);
    assert!(waits[1] > seconds(10), "they waited {waits:?}");
}

#[test]
fn two_first_buyers_share_one_vendor_whenever_a_node_is_killed() {
    let opening = |sim: &mut Sim| {
        let clients = enter_both(sim)?;
        for client in clients {
            sim.request(client, Trade::Buy.into());
        }
        Ok(clients)
    };
    for victim in [Host::Node(0), Host::Node(1)] {
        let steps =
            at_each_step_of(two_instances(), Duration::from_millis(400), opening, |sim, clients, _| {
                crash(sim, victim)?;
                sim.run_for(DOWN)?;
                sim.converge(PATIENCE)?;
                sim.compare_instances(PATIENCE)?;
                assert_eq!(clients.map(|client| stored_count(sim, client, Block::BRICK)), [11; 2]);
                let cargo: Vec<_> = sim.stored_things().map(|(_, vendor)| vendor.cargo.clone()).collect();
                assert_eq!(cargo, [[(Block::BRICK.into(), 998), (Block::GRASS.into(), 2)].into()]);
                Ok(())
            });
        assert!(steps >= 8, "two purchases have more than {steps} steps");
    }
}

/// The older instance fires a timer, and its commit is so slow that the other fires it too.
fn race_for_a_timer(sim: &mut Sim) -> Played {
    let [_, late] = enter_both(sim)?;
    let older = sim.nodes_of_instances()[0];
    sim.request(late, Trade::Alarm { number: 1, after: seconds(1) }.into());
    sim.add_rule(move |packet| {
        let fires = packet.commits(|operation| matches!(operation, Operation::PutTimer { timer: None, .. }));
        (fires && packet.from == older).then_some(Fate::Overtaken(seconds(4)))
    });
    sim.run_for(Duration::from_millis(2500))?;
    assert_eq!(sim.coverage().count(Probe::SharedTimerFired), 0, "the newer leaves it to the older at first");
    sim.run_for(seconds(2))?;
    assert_eq!(sim.coverage().count(Probe::SharedTimerFired), 1);
    sim.run_for(seconds(2))
}

#[test]
fn a_timer_that_both_instances_fire_takes_effect_once() {
    play(two_instances(), |sim| {
        race_for_a_timer(sim)?;
        sim.converge(PATIENCE)?;
        sim.compare_instances(PATIENCE)?;
        assert_eq!([Probe::SharedTimerFired, Probe::Conflict].map(|it| sim.coverage().count(it)), [1, 1]);
        Ok(())
    });
}

#[test]
fn without_the_revision_check_it_takes_effect_twice() {
    let flawed = Setup { flaw: Some(Flaw::NoRevisionCheck), ..two_instances() };
    let breach = play(flawed, |sim| Ok(race_for_a_timer(sim).err()));
    assert_eq!(breach.map(|breach| breach.invariant), Some(Invariant::TimersFireOnce));
}
