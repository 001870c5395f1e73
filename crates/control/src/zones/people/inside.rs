//! The players who are in a zone now, and putting one out.

use hexshard_protocol::api::{Mail, Occupant, Pagination, ZoneKick};
use hexshard_protocol::{Code, OwnedZoneId};
use serde::Serialize;
use utoipa::ToSchema;

use super::person::{self, subordinate};
use crate::access::permissions::Permission;
use crate::access::{self, Actor, EffectiveAccess};
use crate::context::Context;
use crate::mail;
use crate::names;
use crate::refusals::{ServiceResult, refuse};
use crate::requests::paging::Page;
use crate::store::durable::Party;
use crate::zones::request::Request;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct OccupantList {
    players: Vec<Occupant>,
    pagination: Pagination,
}

pub(crate) async fn list(
    cx: &Context,
    actor: Actor,
    id: OwnedZoneId,
    page: Page,
) -> ServiceResult<OccupantList> {
    let mut tx = cx.durable.snapshot().await?;
    let (zone, access) = access::see(&mut *tx, actor, id).await?;
    access.check_entry()?;
    let mut all = Vec::new();
    for server in tx.zone_servers(zone.zone_id()).await? {
        all.extend(tx.held_by(server.id).await?.into_iter().map(|(player, _)| (player, server.id)));
    }
    all.sort_unstable();
    let pagination = page.of(all.len() as u64);
    let (ids, servers): (Vec<_>, Vec<_>) = page.cut(all).unzip();
    let (people, accesses) =
        (person::people(&mut *tx, &ids).await?, EffectiveAccess::of_players(&mut *tx, &zone, &ids).await?);
    let players = people.into_iter().zip(servers).zip(accesses).map(|((person, server_id), access)| {
        Occupant { person, server_id, rights: access.rights(), muted: access.muted }
    });
    Ok(OccupantList { players: players.collect(), pagination })
}

/// They may come back at once. The order travels as mail, which their next join voids.
pub(crate) async fn kick(
    cx: &Context,
    mut request: Request,
    id: OwnedZoneId,
    kick: ZoneKick,
) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &kick).await? {
        return Ok(reply);
    }
    let (zone, access) = access::permit(&mut *tx, request.actor, id, Permission::Moderate).await?;
    let reason = names::reason(&kick.reason.unwrap_or_default())?;
    let player = subordinate(&mut *tx, &zone, &access, kick.player_id).await?;
    if tx.zone_servers(zone.zone_id()).await?.iter().all(|server| Some(server.id) != player.holder) {
        return refuse(Code::PlayerOffline, format!("{} is not in this zone", player.name));
    }
    let to = Party::Player(player.id);
    if !tx.mail_for(&[to]).await?.iter().any(|letter| matches!(letter.mail, Mail::Kick { .. })) {
        let reason = if reason.is_empty() { "a moderator removed you from the zone".into() } else { reason };
        mail::post(&mut *tx, to, Mail::Kick { reason }).await?;
    }
    request.finish(cx, tx, id, ("kick_from_zone", player.name), ()).await
}
