//! A world's leaderboards.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::WorldId;
use hexshard_protocol::api::LeaderboardRow;
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::AsOperator;
use crate::http::input::{Id, Ids, Query, ThreeIds};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::leaderboards::{self, LeaderboardList, LeaderboardPage};
use crate::requests::paging::PageQuery;
use crate::store::durable::scores::BoardId;

pub(super) fn open_routes() -> Routes {
    Routes::new()
        .routes(routes!(list_leaderboards))
        .routes(routes!(read_leaderboard))
        .routes(routes!(read_rank))
}

pub(super) fn admin_routes() -> Routes {
    Routes::new().routes(routes!(remove_leaderboard)).routes(routes!(remove_score))
}

/// A world's leaderboards
#[utoipa::path(
    get,
    path = "/api/worlds/{id}/leaderboards",
    params(("id" = String, Path)),
    responses((status = 200, body = LeaderboardList))
)]
async fn list_leaderboards(cx: State<Arc<Context>>, id: Id<WorldId>) -> Reply<LeaderboardList> {
    Ok(Json(leaderboards::list(&cx, id.0).await?))
}

/// A page of a leaderboard
///
/// A board that nobody has scored on is empty.
#[utoipa::path(
    get,
    path = "/api/worlds/{id}/leaderboards/{board}",
    params(("id" = String, Path), ("board" = String, Path), PageQuery),
    responses((status = 200, body = LeaderboardPage))
)]
async fn read_leaderboard(
    cx: State<Arc<Context>>,
    Ids(world, name): Ids<WorldId, String>,
    page: Query<PageQuery>,
) -> Reply<LeaderboardPage> {
    let page = page.0.of_leaderboard(cx.limits())?;
    Ok(Json(leaderboards::page(&cx, BoardId { world, name: &name }, page).await?))
}

/// A player's rank and score
#[utoipa::path(
    get,
    path = "/api/worlds/{id}/leaderboards/{board}/players/{player}",
    params(("id" = String, Path), ("board" = String, Path), ("player" = String, Path, description = "An id or a name")),
    responses((status = 200, body = LeaderboardRow))
)]
async fn read_rank(
    cx: State<Arc<Context>>,
    ThreeIds(world, name, player): ThreeIds<WorldId, String, String>,
) -> Reply<LeaderboardRow> {
    Ok(Json(leaderboards::row(&cx, BoardId { world, name: &name }, &player).await?))
}

/// Remove a leaderboard with all its scores
#[utoipa::path(
    delete,
    path = "/api/admin/worlds/{id}/leaderboards/{board}",
    params(("id" = String, Path), ("board" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn remove_leaderboard(
    cx: State<Arc<Context>>,
    by: AsOperator,
    Ids(world, name): Ids<WorldId, String>,
) -> Reply<Done> {
    done(leaderboards::remove_board(&cx, by.0, BoardId { world, name: &name }).await?)
}

/// Take a player off a leaderboard
#[utoipa::path(
    delete,
    path = "/api/admin/worlds/{id}/leaderboards/{board}/players/{player}",
    params(("id" = String, Path), ("board" = String, Path), ("player" = String, Path, description = "An id or a name")),
    responses((status = 200, body = Done))
)]
async fn remove_score(
    cx: State<Arc<Context>>,
    by: AsOperator,
    ThreeIds(world, name, player): ThreeIds<WorldId, String, String>,
) -> Reply<Done> {
    done(leaderboards::remove_score(&cx, by.0, BoardId { world, name: &name }, &player).await?)
}
