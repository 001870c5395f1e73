//! Zones as callers see them, one at a time or in a list.

use std::collections::HashMap;

use hexshard_protocol::api::{Zone, ZoneAccess, ZoneList, ZoneSearch};
use hexshard_protocol::{Code, OwnedZoneId, ZoneId};

use crate::access::{self, Actor, EffectiveAccess};
use crate::context::Context;
use crate::names;
use crate::refusals::{ServiceResult, refuse, require};
use crate::requests::paging::Page;
use crate::store::durable::{OwnedZoneRow, ReadTx, ZoneFilter, ZoneOrder};
use crate::system::clock::Time;

/// Keeps the square of any distance within a store's integers.
const MAX_COORD: u32 = 1_000_000_000;
const SEARCH_CHARS: usize = 200;

pub(super) fn check_coord(coord: [i32; 2]) -> ServiceResult<[i32; 2]> {
    let fits = coord.iter().all(|part| part.unsigned_abs() <= MAX_COORD);
    require(fits, format_args!("a coordinate is from -{MAX_COORD} to {MAX_COORD}")).map(|()| coord)
}

pub(super) async fn describe(
    cx: &Context,
    tx: &mut dyn ReadTx,
    zone: OwnedZoneRow,
    actor: Actor,
) -> ServiceResult<Zone> {
    let access = EffectiveAccess::of(tx, &zone, actor).await?;
    let servers = cx.live.zone_servers(zone.zone_id(), Time::now()).await?;
    Ok(Zone {
        owner_name: tx.player(zone.owner).await?.map(|owner| owner.name).unwrap_or_default(),
        block_count: tx.zone(zone.zone_id()).await?.block_count,
        player_count: servers.iter().map(|server| u64::from(server.players)).sum(),
        instance_count: servers.len(),
        access: ZoneAccess {
            can_enter: access.may_enter(),
            rights: access.rights(),
            permissions: access.permissions(),
        },
        id: zone.id,
        name: zone.name,
        description: zone.description,
        owner_id: zone.owner,
        game_id: zone.game,
        size_tier: zone.tier,
        size: zone.size,
        coord_x: zone.coord[0],
        coord_y: zone.coord[1],
        visibility: zone.visibility,
        everyone_builds: zone.everyone_builds,
        max_players: zone.max_players,
        hosting: zone.hosting,
        settings: zone.settings,
        textures: zone.textures,
        block_limit: zone.block_limit,
        visits: zone.visits,
        created_at: zone.created_at.into(),
    })
}

pub(crate) async fn one(cx: &Context, actor: Actor, id: OwnedZoneId) -> ServiceResult<Zone> {
    let mut tx = cx.durable.snapshot().await?;
    let (zone, _) = access::see(&mut *tx, actor, id).await?;
    describe(cx, &mut *tx, zone, actor).await
}

pub(crate) async fn list(
    cx: &Context,
    actor: Actor,
    query: ZoneSearch,
    page: Page,
) -> ServiceResult<ZoneList> {
    let filter = filter_of(query, cx, actor).await?;
    let mut tx = cx.durable.snapshot().await?;
    let (rows, total) = tx.find_zones(&filter, page.span()).await?;
    let mut zones = Vec::new();
    for row in rows {
        zones.push(describe(cx, &mut *tx, row, actor).await?);
    }
    Ok(ZoneList { zones, pagination: page.of(total) })
}

/// A parameter left empty, as a form sends it, counts as absent.
async fn filter_of(query: ZoneSearch, cx: &Context, actor: Actor) -> ServiceResult<ZoneFilter> {
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    let (search, mine) = (given(query.search), query.mine == Some(true));
    let fits = search.as_ref().is_none_or(|text| text.chars().count() <= SEARCH_CHARS);
    require(fits, format_args!("search has at most {SEARCH_CHARS} characters"))?;
    if mine && actor.player().is_none() {
        return refuse(Code::Unauthorized, "mine needs a player's login token");
    }
    let order = match given(query.sort).as_deref() {
        None | Some("newest") => ZoneOrder::Newest,
        Some("name") => ZoneOrder::Name,
        Some("near") => {
            ZoneOrder::Nearest(check_coord([query.near_x, query.near_y].map(|it| it.unwrap_or(0)))?)
        }
        Some("popular") => ZoneOrder::Busiest(head_counts(cx).await?),
        Some(_) => return refuse(Code::BadRequest, "sort is newest, popular, name or near"),
    };
    Ok(ZoneFilter {
        sees_all: matches!(actor, Actor::Server | Actor::Admin),
        viewer: actor.player(),
        owner: actor.player().filter(|_| mine),
        search: search.as_deref().map(names::key),
        tier: given(query.size_tier),
        order,
    })
}

async fn head_counts(cx: &Context) -> ServiceResult<Vec<(OwnedZoneId, u64)>> {
    let mut counts = HashMap::new();
    let mut zones = cx.live.zones().await?;
    zones.retain(|zone| zone.world().is_none());
    for server in cx.live.servers_in(&zones, Time::now()).await? {
        if let ZoneId::Owned(zone) = server.row.zone {
            *counts.entry(zone).or_default() += u64::from(server.players);
        }
    }
    Ok(counts.into_iter().collect())
}
