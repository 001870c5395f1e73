//! Who is in an owned zone, and its moderators' bans, mutes and kicks.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::{ZoneBan, ZoneKick, ZonePlayer};
use hexshard_protocol::{OwnedZoneId, PlayerId};
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::{AsManager, AsRequester};
use crate::http::input::{Body, Id, Ids, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::requests::paging::PageQuery;
use crate::store::durable::Relation;
use crate::zones::people::inside::{self, OccupantList};
use crate::zones::people::relations::{self, Change, ZonePlayerList};

type Target = Ids<OwnedZoneId, PlayerId>;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_bans))
        .routes(routes!(ban_from_zone, unban_from_zone))
        .routes(routes!(list_mutes))
        .routes(routes!(mute_in_zone, unmute_in_zone))
        .routes(routes!(list_occupants))
        .routes(routes!(kick_from_zone))
}

/// Who is banned from a zone
///
/// Needs `moderate`, as do bans, mutes and kicks.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/bans",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = ZonePlayerList))
)]
async fn list_bans(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<ZonePlayerList> {
    Ok(Json(relations::list(&cx, caller.0, id.0, Relation::Banned, page.0.short(cx.limits())?).await?))
}

/// Ban a player from a zone
#[utoipa::path(
    put,
    path = "/api/zones/{id}/bans/{player}",
    params(("id" = String, Path), ("player" = String, Path)),
    request_body = ZoneBan,
    responses((status = 200, body = ZonePlayer))
)]
async fn ban_from_zone(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, player): Target,
    body: Body<ZoneBan>,
) -> Reply<ZonePlayer> {
    Ok(Json(relations::change(&cx, request.0, (zone, player), Change::Ban(body.0)).await?))
}

/// Lift a ban from a zone
#[utoipa::path(
    delete,
    path = "/api/zones/{id}/bans/{player}",
    params(("id" = String, Path), ("player" = String, Path)),
    responses((status = 200, body = ZonePlayer))
)]
async fn unban_from_zone(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, player): Target,
) -> Reply<ZonePlayer> {
    Ok(Json(relations::change(&cx, request.0, (zone, player), Change::Unban).await?))
}

/// Who is muted in a zone
#[utoipa::path(
    get,
    path = "/api/zones/{id}/mutes",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = ZonePlayerList))
)]
async fn list_mutes(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<ZonePlayerList> {
    Ok(Json(relations::list(&cx, caller.0, id.0, Relation::Muted, page.0.short(cx.limits())?).await?))
}

/// Mute a player in a zone
#[utoipa::path(
    put,
    path = "/api/zones/{id}/mutes/{player}",
    params(("id" = String, Path), ("player" = String, Path)),
    responses((status = 200, body = ZonePlayer))
)]
async fn mute_in_zone(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, player): Target,
) -> Reply<ZonePlayer> {
    Ok(Json(relations::change(&cx, request.0, (zone, player), Change::Mute(true)).await?))
}

/// Unmute a player in a zone
#[utoipa::path(
    delete,
    path = "/api/zones/{id}/mutes/{player}",
    params(("id" = String, Path), ("player" = String, Path)),
    responses((status = 200, body = ZonePlayer))
)]
async fn unmute_in_zone(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, player): Target,
) -> Reply<ZonePlayer> {
    Ok(Json(relations::change(&cx, request.0, (zone, player), Change::Mute(false)).await?))
}

/// Who is in a zone now
///
/// For those who may enter it.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/players",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = OccupantList))
)]
async fn list_occupants(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<OccupantList> {
    Ok(Json(inside::list(&cx, caller.0, id.0, page.0.short(cx.limits())?).await?))
}

/// Put a player out of a zone
#[utoipa::path(
    post,
    path = "/api/zones/{id}/kick",
    params(("id" = String, Path)),
    request_body = ZoneKick,
    responses((status = 200, body = Done))
)]
async fn kick_from_zone(
    cx: State<Arc<Context>>,
    request: AsRequester,
    id: Id<OwnedZoneId>,
    body: Body<ZoneKick>,
) -> Reply<Done> {
    done(inside::kick(&cx, request.0, id.0, body.0).await?)
}
