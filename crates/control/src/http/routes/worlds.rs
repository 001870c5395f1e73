//! Finding worlds, and joining them.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::{HexList, Join, World, WorldList};
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::AsLogin;
use crate::http::input::{Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::Reply;
use crate::joining::{join, turn_back};
use crate::requests::paging::PageQuery;
use crate::worlds::{self, Location};

pub(super) fn open_routes() -> Routes {
    Routes::new()
        .routes(routes!(list_worlds))
        .routes(routes!(get_world))
        .routes(routes!(list_hexes))
        .routes(routes!(locate))
}

pub(super) fn player_routes() -> Routes {
    Routes::new().routes(routes!(join_anywhere)).routes(routes!(join_world)).routes(routes!(join_zone))
}

/// List the worlds
#[utoipa::path(get, path = "/api/worlds", params(PageQuery), responses((status = 200, body = WorldList)))]
async fn list_worlds(cx: State<Arc<Context>>, page: Query<PageQuery>) -> Reply<WorldList> {
    Ok(Json(worlds::list(&cx, page.0.short(cx.limits())?).await?))
}

/// One world
#[utoipa::path(
    get,
    path = "/api/worlds/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = World))
)]
async fn get_world(cx: State<Arc<Context>>, id: Id<WorldId>) -> Reply<World> {
    Ok(Json(Arc::unwrap_or_clone(worlds::find(&cx, id.0).await?)))
}

/// A world's hexes and their statuses
#[utoipa::path(
    get,
    path = "/api/worlds/{id}/hexes",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = HexList))
)]
async fn list_hexes(cx: State<Arc<Context>>, id: Id<WorldId>, page: Query<PageQuery>) -> Reply<HexList> {
    Ok(Json(worlds::hexes(&cx, id.0, page.0.long(cx.limits())?).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Point {
    /// In metres.
    x: f64,
    /// In metres.
    z: f64,
}

/// The hex at a point
#[utoipa::path(
    get,
    path = "/api/worlds/{id}/locate",
    params(("id" = String, Path), Point),
    responses((status = 200, body = Location))
)]
async fn locate(cx: State<Arc<Context>>, id: Id<WorldId>, Query(at): Query<Point>) -> Reply<Location> {
    Ok(Json(worlds::locate(&cx, id.0, at.x, at.z).await?))
}

/// Join wherever the player is or left
///
/// From an owned zone that they may no longer enter, they go back to their last hex. A new player goes to the
/// first world.
#[utoipa::path(get, path = "/api/join", responses((status = 200, body = Join)))]
async fn join_anywhere(cx: State<Arc<Context>>, by: AsLogin) -> Reply<Join> {
    Ok(Json(turn_back::join_or_turn_back(&cx, by.0).await?))
}

/// Join a world
///
/// Goes to the hex where the player is or left, else to the spawn, else to a hex near a full spawn.
#[utoipa::path(
    get,
    path = "/api/worlds/{id}/join",
    params(("id" = String, Path)),
    responses((status = 200, body = Join))
)]
async fn join_world(cx: State<Arc<Context>>, by: AsLogin, id: Id<WorldId>) -> Reply<Join> {
    Ok(Json(join::world(&cx, id.0, by.0).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FriendQuery {
    /// Go to the instance of an owned zone that this friend is on.
    #[param(value_type = Option<String>)]
    friend: Option<PlayerId>,
}

/// Join a zone
///
/// Waits a few seconds for a server that is starting. Refused with `forbidden`, `banned`, `zone_full` or
/// `no_server`.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/join",
    params(("id" = String, Path), FriendQuery),
    responses((status = 200, body = Join))
)]
async fn join_zone(
    cx: State<Arc<Context>>,
    by: AsLogin,
    id: Id<ZoneId>,
    with: Query<FriendQuery>,
) -> Reply<Join> {
    Ok(Json(join::zone(&cx, id.0, by.0, with.0.friend).await?))
}
