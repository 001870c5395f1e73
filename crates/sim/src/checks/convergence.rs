//! What must come true once the faults have healed and everyone stands still.

use std::time::Duration;

use hexshard_client::{Border, Status};
use hexshard_commit::Party;
use hexshard_model::{Client, Cluster, Store, Venue};
use hexshard_protocol::ServerId;
use hexshard_protocol::api::Mail;
use hexshard_protocol::wire::{Pose, Request};
use hexshard_world::{BlockPos, level_distance_mm};

use super::bags::has_room;
use super::breach::{Breach, require};
use super::game::check_things_seen;
use super::walks::check_walks_are_over;

/// Sight is judged between 16 m cells, which adds up to two diagonals of one.
const SIGHT_SLACK_MM: i64 = 46_000;

/// Clients, servers and the store all hold the same world. Seats must too, if none can have been lost.
pub(crate) fn all_agree(cluster: &Cluster, is_disturbed: bool) -> Result<(), Breach> {
    let (now, control, clients) = (cluster.now(), cluster.control(), cluster.clients());
    let store = &control.store;
    let playing: Vec<&Client> = clients.iter().filter(|client| client.is_alive()).collect();
    for client in &playing {
        let player = client.player;
        let logins = playing.iter().filter(|other| other.player == player).count();
        require!(Converges, logins == 1, "{player} has {logins} sessions");
        check_body(client, store)?;
    }
    for (player, row) in &store.players {
        let is_playing = playing.iter().any(|client| client.player == *player);
        require!(Converges, is_playing || row.holder.is_none(), "{player} has gone, and is still held");
    }
    check_servers(cluster)?;
    check_walks_are_over(store)?;

    let asked = clients.iter().flat_map(|client| &client.requests).filter_map(|request| match *request {
        Request::Place { cell, .. } | Request::Remove { cell } => Some(cell),
        _ => None,
    });
    let cells: Vec<BlockPos> = asked.collect();
    for client in &playing {
        check_blocks(client, store, &cells)?;
        check_view(now, client, store)?;
        check_things_seen(now, client, store, sight_mm(store))?;
    }
    for (server, player, is_for_border) in control.seats().filter(|_| !is_disturbed) {
        let hex = store.servers[&server].zone.part();
        let is_open = |client: &&Client| {
            let edge = client.session().hex().and_then(|own| own.direction_to(hex));
            client.player == player && edge.is_some_and(|edge| *client.session().border(edge) == Border::Open)
        };
        let is_wanted = !is_for_border || playing.iter().any(is_open);
        require!(Converges, is_wanted, "a seat for {player} on {server} has leaked");
    }
    Ok(())
}

fn check_body(client: &Client, store: &Store) -> Result<(), Breach> {
    let (player, session) = (client.player, client.session());
    let row = &store.players[&player];
    require!(Converges, session.status() == Status::Playing, "{player} is {:?}", session.status());
    let held = client.welcome().map(|welcome| (welcome.server_id, welcome.epoch));
    let stored = row.holder.map(|holder| (holder, row.epoch));
    require!(Converges, held == stored, "{player} plays on {held:?}, and the store says {stored:?}");
    require!(Converges, session.unanswered_requests() == 0, "{player} has requests unanswered");
    let (bag, stored) = (session.inventory(), &row.inventory.items);
    require!(Converges, bag == stored, "{player} sees {bag:?}, and the store has {stored:?}");
    let told = session.confirmed().map(|you| (you.body, you.health));
    let stored = row.state.as_ref().map(|state| (state.body, state.health));
    require!(Converges, told == stored, "{player} is told {told:?}, and the store has {stored:?}");
    let predicted = session.body();
    let is_right =
        session.is_predicting() && told.is_some_and(|(body, health)| body == predicted && health > 0);
    require!(Converges, is_right, "{player} predicts {predicted:?}, and is told {told:?}");
    let mut mail = store.mail_for(&[Party::Player(player)]);
    mail.retain(
        |letter| !matches!(letter.mail, Mail::Grant { item, .. } if !has_room(&row.inventory.items, item)),
    );
    require!(Converges, mail.is_empty(), "{mail:?} is not taken");
    Ok(())
}

/// The servers that run are the live ones, and each has the bodies that the store gives it.
fn check_servers(cluster: &Cluster) -> Result<(), Breach> {
    let store = &cluster.control().store;
    let mut running: Vec<(ServerId, usize)> = cluster.running_servers().collect();
    running.sort_unstable();
    let live: Vec<_> = store.servers.keys().map(|&id| (id, store.held_by(id).count())).collect();
    require!(Converges, running == live, "servers have {running:?} bodies, and the store says {live:?}");
    Ok(())
}

fn sight_mm(store: &Store) -> i64 {
    i64::from(store.world.grid().sight_m()) * 1000
}

fn check_blocks(client: &Client, store: &Store, cells: &[BlockPos]) -> Result<(), Breach> {
    let (player, session) = (client.player, client.session());
    require!(Converges, session.chunks_outstanding() == 0, "{player} still waits for chunks");
    require!(Converges, session.predicted_edits().next().is_none(), "{player} still shows a guess");
    for &cell in
        cells.iter().filter(|cell| cell.centre().distance_mm(session.body().position) < sight_mm(store))
    {
        let (seen, stored) = (session.block(cell), store.blocks.get(cell));
        require!(
            Converges,
            seen == Some(stored),
            "{player} sees {seen:?} at {cell:?}, which holds {stored:?}"
        );
    }
    Ok(())
}

fn check_view(now: Duration, client: &Client, store: &Store) -> Result<(), Breach> {
    let (viewer, at) = (client.player, client.session().body().position);
    for (&other, row) in store.players.iter().filter(|(other, _)| **other != viewer) {
        // The instances of an owned zone share its records, but not their players.
        let is_in_view = row.holder.is_some()
            && (store.venue == Venue::World || row.holder == store.players[&viewer].holder);
        let state = row.state.as_ref().filter(|_| is_in_view);
        let distance = state.map_or(i64::MAX, |state| level_distance_mm(at, state.body.position));
        let Some(entity) = client.entities(now).find(|entity| entity.id == other.into()) else {
            require!(
                Converges,
                distance >= sight_mm(store),
                "{viewer} does not see {other} at {distance} mm"
            );
            continue;
        };
        require!(
            Converges,
            distance < sight_mm(store) + SIGHT_SLACK_MM,
            "{viewer} sees {other}, who is not near"
        );
        let seen = Some((entity.position, entity.name(), entity.health()));
        let real = state.map(|state| {
            let position = Pose::new(state.body.position, state.body.yaw).position();
            (position, Some(row.name.as_str()), Some(state.health.into()))
        });
        require!(Converges, seen == real, "{viewer} sees {other} as {seen:?}, and not {real:?}");
    }
    Ok(())
}

/// Nothing is left of anyone who has logged out.
pub(crate) fn all_idle(cluster: &Cluster) -> Result<(), Breach> {
    let control = cluster.control();
    let server = control.store.servers.iter().next().map(|(server, row)| (server, row.zone));
    require!(Converges, server.is_none(), "{server:?} does not go idle");
    let held = control.store.players.iter().find(|(_, row)| row.holder.is_some()).map(|(player, _)| player);
    require!(Converges, held.is_none(), "{held:?} is held by a server that has ended");
    require!(Converges, control.seats().next().is_none(), "a seat has outlived its server");
    check_servers(cluster)
}
