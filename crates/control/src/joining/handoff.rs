//! An outside server's crossing in one call: the seats, the commit, and the tickets that the clients travel on.

use hexshard_protocol::api::{
    Destination, Handoff, Operation, Passage, Reservation, SeatsRequest, Ticket, Traveller,
};
use hexshard_protocol::{Code, Refusal, ServerId, ZoneId};
use hexshard_world::Direction;

use super::crossing;
use super::journey::{self, Journey};
use crate::access;
use crate::commit;
use crate::context::Context;
use crate::refusals::{ServiceResult, internal, refuse, require};
use crate::registry::servers;
use crate::store::durable::{ServerRow, Tx};
use crate::store::expiring;
use crate::system::clock::Time;
use crate::worlds::avatars;
use crate::worlds::zone_info::ZoneInfo;

pub(crate) async fn hand_off(cx: &Context, request: Handoff) -> ServiceResult<Passage> {
    let zone_id = neighbour(cx, &request).await?;
    let players = request.travellers.iter().map(|traveller| traveller.player.player_id).collect();
    let seats = SeatsRequest { server_id: request.server_id, zone_id, players, priority: 0 };
    let outcome = match crossing::reserve(cx, seats.clone()).await {
        Ok(Reservation::Queued { place, reason }) => {
            return Ok(Passage::Waiting { zone_id, place: Some(place), reason });
        }
        Ok(Reservation::Seated { server_id, .. }) => cross(cx, &request, zone_id, server_id).await,
        Err(refusal) => Err(refusal),
    };
    let Err(refusal) = outcome else { return outcome };
    if refusal.code == Code::NotHeld
        && let Some(passage) = granted_before(cx, &request).await?
    {
        return Ok(passage);
    }
    crossing::unreserve(cx, seats).await?;
    match refusal.code {
        Code::ZoneFull | Code::ZoneStarting | Code::ZoneDraining => {
            Ok(Passage::Waiting { zone_id, place: None, reason: refusal })
        }
        _ => Err(refusal),
    }
}

/// The hex in the request's direction, provided that every traveller stands at it.
async fn neighbour(cx: &Context, request: &Handoff) -> ServiceResult<ZoneId> {
    let Some(&direction) = Direction::ALL.get(usize::from(request.direction)) else {
        return refuse(Code::BadRequest, format!("a direction is from 0 to 5, not {}", request.direction));
    };
    let server = servers::alive(&mut *cx.durable.peek().await?, request.server_id).await?;
    let source = ZoneInfo::find(cx, server.zone).await?;
    let ZoneInfo::Hex(world, hex) = &source else {
        return refuse(
            Code::BadRequest,
            "only hexes hand players over: a player leaves an owned zone by a join",
        );
    };
    let Some(target) = ZoneInfo::hex(world.clone(), hex.neighbour(direction)) else {
        return refuse(Code::WorldRim, "the world ends here");
    };
    for (at, Traveller { player, avatar }) in request.travellers.iter().enumerate().take(crossing::MAX_GROUP)
    {
        let id = player.player_id;
        let is_new = request.travellers[..at].iter().all(|other| other.player.player_id != id);
        require(is_new, format!("player {id} is among the travellers twice"))?;
        if !avatars::is_at(&target, avatars::body(&source.geometry(), avatar)?.position) {
            let message = format!(
                "player {id} is over 8 m from hex {}: give positions local to the source",
                target.id()
            );
            return refuse(Code::TooFar, message);
        }
    }
    Ok(target.id())
}

async fn cross(cx: &Context, request: &Handoff, zone_id: ZoneId, to: ServerId) -> ServiceResult<Passage> {
    let mut tx = cx.durable.write().await?;
    let source = servers::alive(&mut *tx, request.server_id).await?;
    // Not `server_gone`, which would tell the source that it is fenced.
    let Some(target) = tx.server(to).await? else {
        let reason = Refusal::new(Code::ZoneStarting, format!("hex {zone_id} has just lost its server"));
        return Ok(Passage::Waiting { zone_id, place: None, reason });
    };
    let operations = request.travellers.iter().cloned().flat_map(|Traveller { player, avatar }| {
        [Operation::SaveAvatar { player, avatar }, Operation::HandOff { player, to }]
    });
    let operations = operations.collect();
    let applied = commit::apply(cx, &mut *tx, source.clone(), operations).await?;
    let mut tickets = Vec::new();
    for traveller in &request.travellers {
        tickets.push(set_out(cx, &mut *tx, traveller, &source, &target).await?);
    }
    tx.commit().await?;
    applied.announce(cx).await?;
    Ok(Passage::Granted { to: destination(&target), tickets })
}

/// The two tokens share one number, and a player redeems each number once.
async fn set_out(
    cx: &Context,
    tx: &mut dyn Tx,
    traveller: &Traveller,
    source: &ServerRow,
    target: &ServerRow,
) -> ServiceResult<Ticket> {
    let player_id = traveller.player.player_id;
    let player = tx.player(player_id).await?.ok_or_else(|| internal("a traveller has no row"))?;
    let (number, now) = (cx.visit_tokens.next_ticket(player.ticket), Time::now());
    let token = |server| cx.visit_tokens.issue_numbered(number, &player, server, access::HEX_RIGHTS);
    let ticket = Ticket { player_id, visit_token: token(target)?, return_token: Some(token(source)?) };
    let journey = Journey {
        from: source.id,
        epoch_before: traveller.player.epoch,
        epoch_after: player.epoch,
        to: destination(target),
        ticket,
        number,
        due: (now + cx.timings().seat).0,
    };
    expiring::write(tx, player_id.to_string(), &journey, now + cx.timings().retry_keys).await?;
    Ok(journey.ticket)
}

async fn granted_before(cx: &Context, request: &Handoff) -> ServiceResult<Option<Passage>> {
    let (mut tx, mut to, mut tickets) = (cx.durable.snapshot().await?, None, Vec::new());
    for Traveller { player, .. } in &request.travellers {
        match journey::latest(&mut *tx, player.player_id).await? {
            Some(journey) if (journey.from, journey.epoch_before) == (request.server_id, player.epoch) => {
                tickets.push(journey.ticket);
                to = Some(journey.to);
            }
            _ => return Ok(None),
        }
    }
    Ok(to.map(|to| Passage::Granted { to, tickets }))
}

fn destination(server: &ServerRow) -> Destination {
    let ServerRow { id: server_id, zone: zone_id, host, port, url: address, .. } = server.clone();
    Destination { server_id, zone_id, host, port, address }
}
