//! Before a crossing: waking the neighbour, and reserving seats there.

use hexshard_protocol::api::{Peer, Reservation, Seat, SeatsRequest, WakeRequest, Woken, ZoneStatus};
use hexshard_protocol::{Code, PlayerId, ZoneId};

use super::no_seat::explain;
use crate::access;
use crate::context::Context;
use crate::refusals::{ServiceResult, banned, refuse, require};
use crate::registry::{servers, starts};
use crate::store::durable::{ServerPhase, ServerRow};
use crate::store::live::{Crossing, Group, NoSeat, ServerView};
use crate::system::clock::Time;
use crate::worlds;
use crate::worlds::zone_info::ZoneInfo;

pub(super) const MAX_GROUP: usize = 256;

async fn neighbour(cx: &Context, server: &ServerRow, zone: ZoneId) -> ServiceResult<ZoneInfo> {
    let is_neighbour = server.zone.part().direction_to(zone.part()).is_some();
    let Some(world) = zone.world().filter(|&world| is_neighbour && server.zone.world() == Some(world)) else {
        return refuse(Code::BadRequest, format!("zone {zone} does not border on {}", server.zone));
    };
    let zone_info = ZoneInfo::hex(worlds::find(cx, world).await?, zone.part());
    zone_info.map_or_else(|| refuse(Code::WorldRim, "the world ends here"), Ok)
}

pub(crate) async fn wake(
    cx: &Context,
    WakeRequest { server_id, zone_id }: WakeRequest,
) -> ServiceResult<Woken> {
    let server = servers::alive(&mut *cx.durable.peek().await?, server_id).await?;
    let zone_info = neighbour(cx, &server, zone_id).await?;
    if let Some(ServerView { row, status, .. }) = cx.live.zone_servers(zone_id, Time::now()).await?.pop() {
        let link_url = row.link_url.filter(|_| row.phase != ServerPhase::Starting);
        let peer = link_url.map(|link_url| Peer { server_id: row.id, epoch: row.epoch, zone_id, link_url });
        return Ok(Woken { status, peer });
    }
    let starting = starts::ensure(cx, &zone_info, None).await?;
    Ok(Woken { status: if starting { ZoneStatus::Starting } else { ZoneStatus::Idle }, peer: None })
}

fn members(request: &SeatsRequest) -> ServiceResult<Vec<PlayerId>> {
    let mut players = request.players.clone();
    players.sort_unstable();
    players.dedup();
    require((1..=MAX_GROUP).contains(&players.len()), format_args!("a group has 1 to {MAX_GROUP} players"))?;
    Ok(players)
}

pub(crate) async fn reserve(cx: &Context, request: SeatsRequest) -> ServiceResult<Reservation> {
    let (ids, zone) = (members(&request)?, request.zone_id);
    let mut tx = cx.durable.peek().await?;
    let mut players = tx.players(&ids).await?;
    // Checked after the players are read, so that a server that has just ended hears `server_gone` and not `not_held`.
    let server = servers::alive(&mut *tx, request.server_id).await?;
    drop(tx);
    let zone_info = neighbour(cx, &server, zone).await?;
    players.retain(|player| player.holder == Some(server.id));
    if let Some(stranger) = ids.iter().find(|&&id| players.iter().all(|player| player.id != id)) {
        return refuse(Code::NotHeld, format!("server {} does not hold player {stranger}", server.id));
    }
    let group = Group { from: server.id, to: zone, players: &ids, priority: request.priority };
    if let Some(player) = players.iter().find(|player| player.banned) {
        cx.live.unseat_group(group, Time::now()).await?;
        return Err(banned(&player.name));
    }
    match cx.live.seat_group(group, Time::now()).await? {
        Crossing::Seated(target) => {
            players.sort_by_key(|player| request.players.iter().position(|&id| id == player.id));
            let seats = players.iter().map(|player| {
                let visit_token = cx.visit_tokens.issue_for_crossing(player, &target, access::HEX_RIGHTS)?;
                Ok(Seat { player_id: player.id, visit_token })
            });
            let seats = seats.collect::<ServiceResult<_>>()?;
            Ok(Reservation::Seated { server_id: target.id, url: target.url, seats })
        }
        Crossing::Queued { place, why } => {
            let starting = why == NoSeat::Idle && starts::ensure(cx, &zone_info, None).await?;
            Ok(Reservation::Queued {
                place,
                reason: explain(if starting { NoSeat::Starting } else { why }, zone),
            })
        }
    }
}

pub(crate) async fn unreserve(cx: &Context, request: SeatsRequest) -> ServiceResult<()> {
    let players = members(&request)?;
    servers::alive(&mut *cx.durable.peek().await?, request.server_id).await?;
    let group =
        Group { from: request.server_id, to: request.zone_id, players: &players, priority: request.priority };
    Ok(cx.live.unseat_group(group, Time::now()).await?)
}
