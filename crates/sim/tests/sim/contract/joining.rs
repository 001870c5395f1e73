//! Starting servers, joining them, tokens and seats.

use hexshard_protocol::Code;
use hexshard_protocol::api::{Hold, Registered, Reservation, ZoneStatus};
use hexshard_sim::{Order, Request};
use hexshard_world::Hex;

use super::caller::{Caller, zone};
use crate::stage::{EAST, WEST};

/// The number of seats, or the reason and the place in the queue.
fn seats(caller: &mut Caller, from: Registered, party: &[Hold]) -> Result<usize, (Code, u32)> {
    match caller.reserve(from, party, EAST).unwrap() {
        Reservation::Seated { seats, .. } => Ok(seats.len()),
        Reservation::Queued { place, reason } => Err((reason.code, place)),
    }
}

pub(super) fn a_join_has_one_node_start_the_hex_and_waits_for_it(caller: &mut Caller) {
    let (player, nodes) = (caller.guest(), [caller.node("alpha"), caller.node("beta")]);
    for _ in 0..2 {
        assert_eq!(caller.join(player, None).err(), Some(Code::NoServer));
    }
    let starts = nodes.map(|node| caller.beat(node, &[]).unwrap().start);
    assert_eq!(starts.concat(), [zone(WEST)]);

    let server = caller.register(nodes[0], WEST, true, 1).unwrap();
    assert_eq!(caller.register(nodes[0], WEST, true, 1), Ok(server));
    assert_eq!(caller.register(nodes[1], WEST, true, 2), Err(Code::ZoneHosted));
    assert_eq!(caller.join(player, None).err(), Some(Code::NoServer));
    assert!(caller.beat(nodes[0], &[(server, ZoneStatus::Active)]).unwrap().start.is_empty());
    assert_eq!(caller.join(player, None).map(|join| join.server_id), Ok(server.server_id));

    assert_eq!(caller.wake(server, EAST).map(|it| (it.status, it.peer)), Ok((ZoneStatus::Starting, None)));
    let east = caller.register(nodes[1], EAST, false, 3).unwrap();
    assert_eq!(caller.wake(server, EAST).unwrap().peer.map(|peer| peer.epoch), Some(east.epoch));
    assert_eq!(caller.wake(east, Hex::new(2, 0)).err(), Some(Code::WorldRim));
}

pub(super) fn a_silent_node_loses_its_servers(caller: &mut Caller) {
    let node = caller.node("alpha");
    let server = caller.register(node, WEST, false, 1).unwrap();
    let is_gone = (0..600).any(|_| {
        caller.api.idle();
        caller.load(server).err() == Some(Code::ServerGone)
    });
    assert!(is_gone);
    assert_eq!(caller.beat(node, &[]).err(), Some(Code::NodeGone));
}

pub(super) fn a_hex_that_had_players_starts_again_elsewhere_and_keeps_their_places(caller: &mut Caller) {
    let (alpha, beta) = (caller.node("alpha"), caller.node("beta"));
    let old = caller.register(alpha, EAST, false, 1).unwrap();
    let players: Vec<_> = (0..6).map(|_| caller.resident(old)).collect();
    assert!(caller.api.call(Request::DeregisterNode(alpha)).is_ok());
    assert_eq!(caller.beat(beta, &[]).unwrap().start, [zone(EAST)]);

    let (new, stranger) = (caller.register(beta, EAST, false, 2).unwrap(), caller.guest());
    assert!(new.epoch > old.epoch);
    assert_eq!(caller.join(stranger, Some(EAST)).err(), Some(Code::ZoneFull));
    for Hold { player_id, epoch } in players {
        let join = caller.join(player_id, None).unwrap();
        assert!(caller.redeem(new, &join.visit_token, "back").unwrap().epoch > epoch);
    }

    caller.node("beta");
    assert_eq!(
        (caller.beat(beta, &[]).err(), caller.load(new).err()),
        (Some(Code::NodeReplaced), Some(Code::ServerGone))
    );
}

pub(super) fn a_token_works_once_on_its_own_server(caller: &mut Caller) {
    let (west, east, player) = (caller.server(WEST), caller.server(EAST), caller.guest());
    let [older, token, newer] = [(); 3].map(|()| caller.join(player, Some(WEST)).unwrap().visit_token);
    assert_eq!(caller.redeem(west, "rubbish", "a").err(), Some(Code::TokenInvalid));
    assert_eq!(caller.redeem(east, &token, "a").err(), Some(Code::TokenWrongServer));
    let held = caller.redeem(west, &token, "a").unwrap();
    assert_eq!(caller.redeem(west, &token, "a"), Ok(held.clone()));
    assert_eq!(caller.redeem(west, &token, "b").err(), Some(Code::TokenUsed));
    assert_eq!(caller.redeem(west, &older, "c").err(), Some(Code::TokenSuperseded));
    assert_eq!(caller.redeem(west, &newer, "d").map(|again| again.epoch), Ok(held.epoch));

    let hold = Hold { player_id: player, epoch: held.epoch };
    let Ok(Reservation::Seated { seats, .. }) = caller.reserve(west, &[hold], EAST) else {
        panic!("no seat")
    };
    assert_eq!(caller.redeem(east, &seats[0].visit_token, "e").err(), Some(Code::TokenInvalid));

    let unused = caller.join(player, Some(WEST)).unwrap().visit_token;
    caller.deregister(west, false).unwrap();
    let next = caller.server(WEST);
    assert_eq!(caller.redeem(next, &unused, "f").err(), Some(Code::TokenOldEpoch));
}

pub(super) fn a_new_login_takes_the_player_from_the_old_server(caller: &mut Caller) {
    let (west, east) = (caller.server(WEST), caller.server(EAST));
    let old = caller.resident(west);
    assert!(caller.log_in(old.player_id, east).epoch > old.epoch);
    assert_eq!(caller.sync(west, &[old]).unwrap().lost, [old.epoch]);
    assert_eq!(caller.reserve(west, &[old], EAST).err(), Some(Code::NotHeld));
    assert_eq!(caller.join(old.player_id, None).map(|join| join.server_id), Ok(east.server_id));
}

pub(super) fn newcomers_are_seated_up_to_the_soft_cap(caller: &mut Caller) {
    let (west, east) = (caller.server(WEST), caller.server(EAST));
    let resident = caller.resident(west).player_id;
    let newcomers: Vec<_> = (0..6).map(|_| caller.guest()).collect();
    let refusals: Vec<_> = newcomers.iter().map(|&player| caller.join(player, Some(WEST)).err()).collect();
    assert_eq!(refusals, [None, None, None, None, None, Some(Code::ZoneFull)]);
    assert_eq!(caller.wake(east, WEST).unwrap().status, ZoneStatus::Full);
    assert!(caller.join(resident, Some(WEST)).is_ok() && caller.join(newcomers[0], Some(WEST)).is_ok());
    assert_eq!(caller.join(newcomers[5], None).map(|join| join.server_id), Ok(east.server_id));

    caller.join(newcomers[0], Some(EAST)).unwrap();
    assert!(caller.join(newcomers[5], Some(WEST)).is_ok(), "a player has one join's seat at most");
}

pub(super) fn a_token_whose_seat_was_freed_takes_nobody_elses(caller: &mut Caller) {
    let (west, _east) = (caller.server(WEST), caller.server(EAST));
    caller.resident(west);
    let [first, second] = [(); 2].map(|()| {
        let waverer = caller.guest();
        let token = caller.join(waverer, Some(WEST)).unwrap().visit_token;
        caller.join(waverer, Some(EAST)).unwrap();
        token
    });
    let seated: Vec<_> = (0..5).map(|_| caller.guest()).collect();
    let joins: Vec<_> = seated.iter().map(|&player| caller.join(player, Some(WEST)).unwrap()).collect();
    assert!(caller.redeem(west, &first, "a").is_ok(), "one place is free");
    assert_eq!(caller.redeem(west, &second, "b").err(), Some(Code::ZoneFull));
    assert!(joins.iter().all(|join| caller.redeem(west, &join.visit_token, "c").is_ok()));
}

pub(super) fn a_group_gets_all_its_seats_or_a_place_in_the_queue(caller: &mut Caller) {
    let west = caller.server(WEST);
    let players: Vec<_> = (0..6).map(|_| caller.resident(west)).collect();
    let (trio, pair, single) = (&players[..3], &players[3..5], &players[5..]);
    assert_eq!(seats(caller, west, pair), Err((Code::ZoneStarting, 1)));
    let east = caller.server(EAST);
    (0..3).for_each(|_| _ = caller.resident(east));

    assert_eq!(seats(caller, west, pair), Ok(2));
    assert_eq!(seats(caller, west, trio), Err((Code::ZoneFull, 1)));
    assert_eq!(seats(caller, west, single), Err((Code::ZoneFull, 2)), "nobody passes the queue");
    assert_eq!(seats(caller, west, pair), Ok(2), "asking again renews");
    caller.unreserve(west, pair, EAST);
    assert_eq!(seats(caller, west, single), Err((Code::ZoneFull, 2)));
    assert_eq!(seats(caller, west, trio), Ok(3));
    assert_eq!(seats(caller, west, single), Err((Code::ZoneFull, 1)));
    caller.unreserve(west, &trio[..1], EAST);
    caller.unreserve(west, single, EAST);
    assert_eq!(seats(caller, west, pair), Ok(2), "the rest of a group may use the headroom");
}

pub(super) fn a_higher_priority_passes_the_queue(caller: &mut Caller) {
    let west = caller.server(WEST);
    let [a, b, c] = [(); 3].map(|()| caller.resident(west));
    let asks = [(a, 0), (b, 2), (c, 2), (a, 0), (b, 2), (b, -1)];
    assert_eq!(asks.map(|(player, priority)| caller.queue(west, player, EAST, priority)), [1, 1, 2, 3, 1, 3]);
}

pub(super) fn a_ban_refuses_joins_seats_and_handoffs(caller: &mut Caller) {
    let (west, east) = (caller.server(WEST), caller.server(EAST));
    let pair = [caller.resident(west), caller.resident(west)];
    assert_eq!(seats(caller, west, &pair), Ok(2));
    caller.order(pair[1].player_id, Order::Ban).unwrap();
    assert_eq!(caller.join(pair[1].player_id, None).err(), Some(Code::Banned));
    assert_eq!(caller.hand_off(west, &pair, east), Err(Code::Banned));
    assert_eq!(caller.reserve(west, &pair, EAST).err(), Some(Code::Banned));
    assert_eq!(caller.deregister(east, true), Ok(()), "nobody crossed, and both seats are free");
}

pub(super) fn a_server_goes_idle_only_without_players_and_seats(caller: &mut Caller) {
    let (west, east, third) = (caller.server(WEST), caller.server(EAST), caller.server(Hex::new(1, -1)));
    let player = [caller.resident(west)];
    assert_eq!(seats(caller, west, &player), Ok(1));
    assert_eq!([west, east].map(|server| caller.deregister(server, true)), [Err(Code::ServerBusy); 2]);
    caller.hand_off(west, &player, third).unwrap();
    assert_eq!([west, east].map(|server| caller.deregister(server, true)), [Ok(()); 2]);
    assert_eq!(caller.deregister(west, true), Err(Code::ServerGone));
}
