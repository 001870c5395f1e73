//! Owned zones: the directory, buying and changing them, and their blocks' history.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::OwnedZoneId;
use hexshard_protocol::api::{
    NewZone, Placement, TierList, Zone, ZoneEdit, ZoneList, ZoneSearch, ZoneTransfer, ZoneTransferred,
};
use hexshard_world::BlockPos;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::{AsAnyone, AsManager, AsPlayer, AsRequester, AsServer, RetryKey};
use crate::http::input::{Body, Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::requests::paging::PageQuery;
use crate::worlds::games::{self, GameChoice};
use crate::zones::directory;
use crate::zones::edit;
use crate::zones::events::{self, GameEventLogged, NewGameEvent};
use crate::zones::ownership;
use crate::zones::rollback;

pub(super) fn open_routes() -> Routes {
    Routes::new().routes(routes!(list_tiers)).routes(routes!(list_zones)).routes(routes!(get_zone))
}

pub(super) fn player_routes() -> Routes {
    Routes::new().routes(routes!(buy_zone))
}

pub(super) fn staff_routes() -> Routes {
    Routes::new()
        .routes(routes!(edit_zone, archive_zone))
        .routes(routes!(transfer_zone))
        .routes(routes!(get_placer))
        .merge(super::rollbacks::routes())
}

pub(super) fn server_routes() -> Routes {
    Routes::new().routes(routes!(announce_event))
}

/// The sizes in which zones are sold
#[utoipa::path(get, path = "/api/tiers", params(GameChoice), responses((status = 200, body = TierList)))]
async fn list_tiers(cx: State<Arc<Context>>, choice: Query<GameChoice>) -> Reply<TierList> {
    Ok(Json(TierList { tiers: games::tiers(&cx, &*choice.0.find(&cx).await?).to_vec() }))
}

/// Find zones
///
/// Only those that the caller may see: with no token, the public ones.
#[utoipa::path(
    get,
    path = "/api/zones",
    params(ZoneSearch, PageQuery),
    responses((status = 200, body = ZoneList))
)]
async fn list_zones(
    cx: State<Arc<Context>>,
    caller: AsAnyone,
    search: Query<ZoneSearch>,
    page: Query<PageQuery>,
) -> Reply<ZoneList> {
    Ok(Json(directory::list(&cx, caller.0, search.0, page.0.short(cx.limits())?).await?))
}

/// One zone, and what the caller may do there
///
/// A zone that the caller may not see is `not_found`.
#[utoipa::path(
    get,
    path = "/api/zones/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Zone))
)]
async fn get_zone(cx: State<Arc<Context>>, caller: AsAnyone, id: Id<OwnedZoneId>) -> Reply<Zone> {
    Ok(Json(directory::one(&cx, caller.0, id.0).await?))
}

/// Buy a zone
///
/// Refused with `insufficient_credits` or `occupied`, and then nothing is paid.
#[utoipa::path(post, path = "/api/zones", request_body = NewZone, responses((status = 200, body = Zone)))]
async fn buy_zone(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    body: Body<NewZone>,
) -> Reply<Zone> {
    Ok(Json(ownership::buy(&cx, player.id, key.0, body.0).await?))
}

/// Change a zone
///
/// Needs `edit_zone`.
#[utoipa::path(
    patch,
    path = "/api/zones/{id}",
    params(("id" = String, Path)),
    request_body = ZoneEdit,
    responses((status = 200, body = Zone))
)]
async fn edit_zone(
    cx: State<Arc<Context>>,
    request: AsRequester,
    id: Id<OwnedZoneId>,
    body: Body<ZoneEdit>,
) -> Reply<Zone> {
    Ok(Json(edit::edit(&cx, request.0, id.0, body.0).await?))
}

/// Archive a zone
///
/// For its owner. It frees the coordinate and expels everyone. Refused with `leased` while a lease runs.
#[utoipa::path(
    delete,
    path = "/api/zones/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn archive_zone(cx: State<Arc<Context>>, request: AsRequester, id: Id<OwnedZoneId>) -> Reply<Done> {
    done(ownership::archive(&cx, request.0, id.0).await?)
}

/// Give a zone to another player
///
/// For its owner, who keeps no right there.
#[utoipa::path(
    post,
    path = "/api/zones/{id}/transfer",
    params(("id" = String, Path)),
    request_body = ZoneTransfer,
    responses((status = 200, body = ZoneTransferred))
)]
async fn transfer_zone(
    cx: State<Arc<Context>>,
    request: AsRequester,
    id: Id<OwnedZoneId>,
    body: Body<ZoneTransfer>,
) -> Reply<ZoneTransferred> {
    Ok(Json(ownership::transfer(&cx, request.0, id.0, body.0).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct CellQuery {
    x: i32,
    y: i32,
    z: i32,
}

/// Who placed a block
///
/// Needs `moderate`.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/placer",
    params(("id" = String, Path), CellQuery),
    responses((status = 200, body = Placement))
)]
async fn get_placer(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    Query(at): Query<CellQuery>,
) -> Reply<Placement> {
    Ok(Json(rollback::placer(&cx, caller.0, id.0, BlockPos::new(at.x, at.y, at.z)).await?))
}

/// Send a game's event to every instance of a zone
#[utoipa::path(
    post,
    path = "/api/zones/{id}/events",
    params(("id" = String, Path)),
    request_body = NewGameEvent,
    responses((status = 200, body = GameEventLogged))
)]
async fn announce_event(
    cx: State<Arc<Context>>,
    _: AsServer,
    key: RetryKey,
    id: Id<OwnedZoneId>,
    body: Body<NewGameEvent>,
) -> Reply<GameEventLogged> {
    Ok(Json(events::announce(&cx, key.0, id.0, body.0).await?))
}
