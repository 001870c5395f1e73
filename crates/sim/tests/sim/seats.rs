//! Borders that are walls for a while: a neighbour that is starting or full, groups and riders.

use std::cell::Cell;
use std::rc::Rc;

use hexshard_client::{Border, Event};
use hexshard_protocol::Code;
use hexshard_protocol::wire::Request;
use hexshard_sim::{Fate, Haul, Order, Probe, Setup, Sim};
use hexshard_world::{Block, Hex};
use hexshard_zone::Call;

use crate::stage::*;

fn shut_for(sim: &Sim, client: usize) -> Option<(Code, u32)> {
    match session(sim, client).border(EASTWARD) {
        Border::Shut { reason, place } => Some((reason.code, *place)),
        _ => None,
    }
}

/// Walks into the eastern border while every hex but the walker's meets `fate` when it loads.
fn meet_a_starting_hex(sim: &mut Sim, fate: Fate) -> Played<usize> {
    let mut loads = 0;
    sim.add_rule(move |packet| {
        let is_load = matches!(packet.request(), Some(hexshard_sim::Request::Load(_)));
        loads += usize::from(is_load);
        (is_load && loads > 1).then_some(fate)
    });
    let walker = enter(sim, "Walker", ground(20, 0))?;
    sim.walk(walker, spot(36, 0));
    sim.run_for(seconds(3))?;
    Ok(walker)
}

/// For each of `span` seconds the walker is told why they wait, gets every update and can build.
fn plays_on_at_the_wall(sim: &mut Sim, walker: usize, span: usize) -> Played {
    let cell = ground(24, 2);
    for request in
        [Request::Place { cell, block: Block::BRICK }, Request::Remove { cell }].iter().cycle().take(span)
    {
        let (id, updates) =
            (sim.request(walker, request.clone()).unwrap(), session(sim, walker).stats().updates);
        sim.run_for(seconds(1))?;
        assert_eq!(shut_for(sim, walker), Some((Code::ZoneStarting, 1)));
        assert!((EDGE_MM - 500..EDGE_MM).contains(&session(sim, walker).body().position.x));
        assert!(session(sim, walker).stats().updates >= updates + 19);
        assert_eq!(count_events(sim, walker, |event| *event == Event::Accepted { id }), 1);
    }
    Ok(())
}

#[test]
fn a_target_that_takes_twenty_seconds_to_start_is_a_wall_until_then() {
    play(setup(), |sim| {
        let walker = meet_a_starting_hex(sim, Fate::Overtaken(seconds(20)))?;
        plays_on_at_the_wall(sim, walker, 15)?;
        sim.run_until(seconds(3), "the walker has crossed", |sim| session(sim, walker).hex() == Some(EAST))?;
        assert_eq!(reconnects(sim, walker), 0);
        sim.converge(PATIENCE)
    });
}

#[test]
fn a_target_that_never_starts_stays_a_wall_and_the_player_is_told_why() {
    play(setup(), |sim| {
        let walker = meet_a_starting_hex(sim, Fate::Lost)?;
        plays_on_at_the_wall(sim, walker, 150)?;
        assert_eq!(reconnects(sim, walker), 0);
        Ok(())
    });
}

fn pair_up(sim: &mut Sim, x: i32) -> Played<[usize; 2]> {
    let pair = [enter(sim, "First", ground(x, -1))?, enter(sim, "Second", ground(x, 1))?];
    for member in pair {
        sim.request(member, Request::Group { number: 7 });
    }
    Ok(pair)
}

/// Returns whether the pair won.
fn race_for_two_seats(sim: &mut Sim, single_x: i32) -> Played<bool> {
    let resident = enter(sim, "Resident", ground(55, 0))?;
    let (pair, single) = (pair_up(sim, 8)?, enter(sim, "Single", ground(single_x, 3))?);
    for (client, z) in [(pair[0], -1), (pair[1], 1), (single, 3)] {
        sim.walk(client, spot(40, z));
    }
    sim.run_for(seconds(12))?;
    let has_crossed = |sim: &Sim, client| session(sim, client).hex() == Some(EAST);
    let pair_won = has_crossed(sim, pair[0]);
    assert_eq!((has_crossed(sim, pair[1]), has_crossed(sim, single)), (pair_won, !pair_won));
    for loser in if pair_won { vec![single] } else { pair.to_vec() } {
        assert_eq!(shut_for(sim, loser), Some((Code::ZoneFull, 1)));
    }

    sim.log_out(resident);
    let are_over = |sim: &Sim| [pair[0], pair[1], single].iter().all(|&client| has_crossed(sim, client));
    sim.run_until(seconds(3), "the losers have followed", are_over)?;
    assert_eq!((sim.coverage().count(Probe::Crossing), sim.coverage().count(Probe::GroupCrossing)), (3, 1));
    Ok(pair_won)
}

#[test]
fn a_pair_racing_a_single_for_two_seats_gets_both_or_none_and_crosses_in_one_commit() {
    let mut setup = setup();
    setup.world.max_players = 3;
    let race = |(seed, x)| play(Setup { seed, ..setup.clone() }, |sim| race_for_two_seats(sim, x));
    let pair_won: Vec<bool> = (0..).zip([6, 7, 8, 8, 8, 8, 9, 10]).map(race).collect();
    assert!(pair_won.contains(&true) && pair_won.contains(&false), "{pair_won:?}");
}

#[test]
fn a_group_with_a_banned_member_does_not_cross_until_that_member_is_gone() {
    // Banned before the seats are asked for, and once they are held.
    for (x, has_seats) in [(10, false), (24, true)] {
        play(setup(), |sim| {
            let pair = pair_up(sim, x)?;
            // The server then learns of the ban's kick only at its next routine sync.
            sim.run_to_packet(PATIENCE, |packet| packet.story().is_some_and(|it| it.contains("/sync")))?;
            sim.run_for(seconds(2))?;
            sim.add_rule(|packet| packet.is_event().then_some(Fate::Lost));
            assert_eq!(sim.unused_seats(), if has_seats { 2 } else { 0 });
            sim.order(sim.clients()[pair[1]].player, Order::Ban).unwrap();
            pair.into_iter().for_each(|member| sim.walk(member, spot(40, 0)));

            let is_told =
                |sim: &Sim| pair.iter().all(|&member| shut_for(sim, member) == Some((Code::Banned, 0)));
            sim.run_until(PATIENCE, "both hear of the ban", is_told)?;
            sim.run_until(PATIENCE, "the banned one is kicked", |sim| !sim.clients()[pair[1]].is_alive())?;
            assert_eq!(sim.coverage().count(Probe::Crossing), 0);
            walk(sim, pair[0], spot(40, 0))?;
            assert_eq!(sim.coverage().count(Probe::Crossing), 1);
            sim.converge(PATIENCE)
        });
    }
}

/// Two riders in one cart, which stands still.
fn board_a_cart(sim: &mut Sim, x: i32) -> Played<[usize; 2]> {
    let riders = [enter(sim, "Driver", ground(x, 0))?, enter(sim, "Passenger", ground(x, 2))?];
    sim.request(riders[0], Haul::Cart.into());
    for (number, rider) in (1..).zip(riders) {
        sim.run_for(seconds(1))?;
        sim.request(rider, Haul::Drive { number, to: spot(x, 0), ride: true }.into());
    }
    sim.run_for(seconds(1))?;
    assert!(riders.iter().all(|&rider| session(sim, rider).ride().is_some()));
    Ok(riders)
}

fn drive_east(sim: &mut Sim, driver: usize) {
    sim.request(driver, Haul::Drive { number: 3, to: spot(40, 0), ride: false }.into());
}

fn hexes_of_carts(sim: &Sim) -> Vec<Hex> {
    sim.stored_things().map(|(hex, _)| hex).collect()
}

#[test]
fn two_riders_racing_a_walker_for_two_seats_cross_together_with_their_cart_or_wait_with_it() {
    let mut setup = Setup { has_game: true, ..setup() };
    setup.world.max_players = 3;
    for cart_leads in [true, false] {
        play(setup.clone(), |sim| {
            let resident = enter(sim, "Resident", ground(55, 0))?;
            let ([driver, passenger], walker) = (board_a_cart(sim, 8)?, enter(sim, "Walker", ground(8, 5))?);
            for is_cart in [cart_leads, !cart_leads] {
                if is_cart {
                    drive_east(sim, driver);
                } else {
                    sim.walk(walker, spot(40, 5));
                }
                sim.run_for(seconds(2))?;
            }
            sim.run_for(seconds(8))?;
            let are_over =
                |sim: &Sim| [driver, passenger, walker].map(|it| session(sim, it).hex() == Some(EAST));
            assert_eq!(are_over(sim), [cart_leads, cart_leads, !cart_leads]);
            assert_eq!(hexes_of_carts(sim), [if cart_leads { EAST } else { WEST }]);
            for loser in if cart_leads { vec![walker] } else { vec![driver, passenger] } {
                assert_eq!(shut_for(sim, loser), Some((Code::ZoneFull, 1)));
            }

            sim.log_out(resident);
            sim.run_until(PATIENCE, "the losers have followed", |sim| are_over(sim) == [true; 3])?;
            assert_eq!(
                (sim.coverage().count(Probe::Crossing), sim.coverage().count(Probe::GroupCrossing)),
                (3, 1)
            );
            Ok(())
        });
    }
}

#[test]
fn a_cart_with_a_banned_rider_takes_nobody_over_until_that_rider_is_gone() {
    // Banned before the seats are asked for, and once they are held.
    for (x, seats) in [(10, 0), (24, 2)] {
        play(Setup { has_game: true, ..setup() }, |sim| {
            let riders @ [driver, banned] = board_a_cart(sim, x)?;
            assert_eq!(sim.unused_seats(), seats);
            // The ban's kick is kept from the server until the cart has met the border.
            let is_deaf = Rc::new(Cell::new(true));
            let deafness = Rc::clone(&is_deaf);
            sim.add_rule(move |packet| {
                let is_sync = matches!(packet.request(), Some(hexshard_sim::Request::Zone(Call::Sync(_))));
                (deafness.get() && (is_sync || packet.is_event())).then_some(Fate::Lost)
            });
            let player = sim.clients()[banned].player;
            sim.order(player, Order::Ban).unwrap();
            drive_east(sim, driver);
            let is_told =
                |sim: &Sim| riders.iter().all(|&rider| shut_for(sim, rider) == Some((Code::Banned, 0)));
            sim.run_until(PATIENCE, "both hear of the ban", is_told)?;
            assert_eq!((sim.coverage().count(Probe::Crossing), hexes_of_carts(sim)), (0, vec![WEST]));

            is_deaf.set(false);
            sim.run_until(PATIENCE, "the driver and the cart are over", |sim| {
                session(sim, driver).hex() == Some(EAST) && hexes_of_carts(sim) == [EAST]
            })?;
            assert_eq!((sim.clients()[banned].is_alive(), sim.coverage().count(Probe::Crossing)), (false, 1));
            assert_eq!(sim.stored_state(player).map(|state| state.zone_id.part()), Some(WEST));
            Ok(())
        });
    }
}
