//! Rolling back a player's edits in an owned zone.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::{Rollback, RollbackUndone, RolledBack};
use hexshard_protocol::{OwnedZoneId, PlayerId};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::{AsManager, AsRequester};
use crate::http::input::{Body, Id, Ids, Query};
use crate::http::openapi::Routes;
use crate::http::reply::Reply;
use crate::requests::paging::PageQuery;
use crate::zones::rollback::{self, RollbackList};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(preview_rollback, roll_back))
        .routes(routes!(list_rollbacks))
        .routes(routes!(undo_rollback))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct RollbackQuery {
    #[param(value_type = String)]
    player_id: PlayerId,
    /// How far back to go: 60 by default.
    minutes: Option<u32>,
}

/// Preview a rollback
///
/// Needs `moderate`. It gives the counts that the rollback would give now, and changes nothing.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/rollback",
    params(("id" = String, Path), RollbackQuery),
    responses((status = 200, body = RolledBack))
)]
async fn preview_rollback(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    Query(RollbackQuery { player_id, minutes }): Query<RollbackQuery>,
) -> Reply<RolledBack> {
    Ok(Json(rollback::preview(&cx, caller.0, id.0, Rollback { player_id, minutes }).await?))
}

/// Undo one player's recent edits
///
/// Needs `moderate`. A cell that someone else has changed since stays as it is.
#[utoipa::path(
    post,
    path = "/api/zones/{id}/rollback",
    params(("id" = String, Path)),
    request_body = Rollback,
    responses((status = 200, body = RolledBack))
)]
async fn roll_back(
    cx: State<Arc<Context>>,
    request: AsRequester,
    id: Id<OwnedZoneId>,
    body: Body<Rollback>,
) -> Reply<RolledBack> {
    Ok(Json(rollback::roll_back(&cx, request.0, id.0, body.0).await?))
}

/// A zone's rollbacks of the last 30 days
///
/// Needs `moderate`.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/rollbacks",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = RollbackList))
)]
async fn list_rollbacks(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<RollbackList> {
    Ok(Json(rollback::list(&cx, caller.0, id.0, page.0.short(cx.limits())?).await?))
}

/// Undo a rollback
///
/// Needs `moderate`. A cell that has changed since the rollback stays as it is.
#[utoipa::path(
    post,
    path = "/api/zones/{id}/rollbacks/{rollback}/undo",
    params(("id" = String, Path), ("rollback" = u64, Path)),
    responses((status = 200, body = RollbackUndone))
)]
async fn undo_rollback(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, id): Ids<OwnedZoneId, u64>,
) -> Reply<RollbackUndone> {
    Ok(Json(rollback::undo(&cx, request.0, zone, id).await?))
}
