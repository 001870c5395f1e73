//! Finding worlds, and joining them.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use hexshard_protocol::api::{HexList, HorizonTile, Join, World, WorldList};
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use serde::Deserialize;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::game::tagged;
use crate::context::Context;
use crate::http::callers::AsLogin;
use crate::http::input::{self, Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Failure, Reply};
use crate::joining::{join, turn_back};
use crate::requests::paging::PageQuery;
use crate::worlds::{self, Location, horizon};

pub(super) fn open_routes() -> Routes {
    let gzip = CompressionLayer::new().quality(CompressionLevel::Fastest);
    Routes::new()
        .routes(routes!(get_horizon))
        .route_layer(gzip)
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

/// A tile of distant land
///
/// Its samples are `2^level` metres apart, and it covers the metres from 32 steps times `x` and `z`. A tile that
/// lies wholly outside the world is not found.
#[utoipa::path(
    get,
    path = "/api/worlds/{id}/horizon/{level}/{x}/{z}",
    params(
        ("id" = String, Path),
        ("level" = u32, Path, minimum = 2, maximum = 8),
        ("x" = i32, Path),
        ("z" = i32, Path),
    ),
    responses(
        (status = 200, body = HorizonTile),
        (status = 304, description = "It still has the ETag in If-None-Match"),
    )
)]
async fn get_horizon(
    cx: State<Arc<Context>>,
    path: Result<Path<(String, u32, i32, i32)>, PathRejection>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let Path((world, level, x, z)) = path.map_err(|error| input::unreadable("the path", error))?;
    tagged(&headers, &horizon::tile(&cx, input::id(&world)?, level, [x, z]).await?)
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
