//! Items on the move, with a node killed or a message late.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_protocol::wire::Request;
use hexshard_sim::{Fate, Fault, Host, Order, Packet, Sim};
use hexshard_world::{Block, Hex};

use crate::stage::*;

fn is_deed(packet: &Packet) -> bool {
    packet.story().is_some_and(|story| story.contains("\"Deed\""))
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

#[test]
fn a_request_refused_across_a_border_stays_refused_when_its_first_copy_turns_up() {
    play(setup(), |sim| {
        let (west, east) = (enter(sim, "West", ground(24, 0))?, enter(sim, "East", ground(32, 0))?);
        let (cell, mut straggle) = (ground(29, 3), Some(Fate::Overtaken(seconds(3))));
        sim.add_rule(move |packet| straggle.take_if(|_| is_deed(packet)));
        sim.request(west, Request::Remove { cell });
        let is_refused =
            |sim: &Sim| count_events(sim, west, |event| matches!(event, Event::Refused { .. })) == 1;
        sim.run_until(seconds(2), "the second copy has found the cell empty", is_refused)?;
        sim.request(east, Request::Place { cell, block: Block::BRICK });
        sim.run_for(seconds(3))?;
        assert_eq!(sim.stored_block(cell), Block::BRICK);
        sim.converge(PATIENCE)
    });
}

#[test]
fn a_request_refused_to_a_login_that_has_come_back_stays_refused() {
    play(setup(), |sim| {
        let (first, _) = (enter(sim, "West", ground(12, 0))?, enter(sim, "East", ground(40, 0))?);
        let (player, source, cell) = (sim.clients()[first].player, node(sim, WEST), ground(29, 3));
        let mut stall = Some(Fate::Delayed(Duration::from_millis(1800)));
        sim.add_rule(move |packet| stall.take_if(|_| is_deed(packet)));
        sim.request(first, Request::Place { cell, block: Block::BRICK });
        sim.run_for(Duration::from_millis(50))?;

        // Another login takes the body out of reach, unknown to the first, which then reconnects.
        sim.inject(Fault::BreakSockets(source));
        sim.add_rule(move |packet| {
            (packet.from == Host::Client(first) && packet.request().is_some())
                .then_some(Fate::Delayed(seconds(1)))
        });
        sim.log_in(player, None);
        sim.order(player, Order::Teleport(spot(0, 0))).unwrap();
        sim.run_for(seconds(4))?;
        assert_eq!(session(sim, first).unanswered_requests(), 0);
        sim.converge(PATIENCE)
    });
}
