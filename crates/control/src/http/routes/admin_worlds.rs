//! The operator's routes for worlds as wholes.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::WorldId;
use hexshard_protocol::api::World;
use utoipa_axum::routes;

use crate::admin::worlds::{self, WorldChange, WorldReset};
use crate::context::Context;
use crate::http::callers::AsOperator;
use crate::http::input::{Body, GivenBody, Id};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::settings::NewWorld;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_world))
        .routes(routes!(change_world, delete_world))
        .routes(routes!(reset_world))
}

/// Make a world
#[utoipa::path(
    post,
    path = "/api/admin/worlds",
    request_body = NewWorld,
    responses((status = 200, body = World))
)]
async fn create_world(cx: State<Arc<Context>>, by: AsOperator, body: Body<NewWorld>) -> Reply<World> {
    Ok(Json(worlds::create(&cx, by.0, body.0).await?))
}

/// Rename, close or reopen a world, or make it the default
#[utoipa::path(
    patch,
    path = "/api/admin/worlds/{id}",
    params(("id" = String, Path)),
    request_body = WorldChange,
    responses((status = 200, body = World))
)]
async fn change_world(
    cx: State<Arc<Context>>,
    by: AsOperator,
    id: Id<WorldId>,
    body: Body<WorldChange>,
) -> Reply<World> {
    Ok(Json(worlds::change(&cx, by.0, id.0, body.0).await?))
}

/// Reset a world, or parts of it
///
/// Its players join it again. The reply comes when it is done, and a reset goes on if the caller or control is lost.
/// Refused with `world_busy` while another is under way.
#[utoipa::path(
    post,
    path = "/api/admin/worlds/{id}/reset",
    params(("id" = String, Path)),
    request_body = WorldReset,
    responses((status = 200, body = World))
)]
async fn reset_world(
    cx: State<Arc<Context>>,
    by: AsOperator,
    id: Id<WorldId>,
    body: GivenBody<WorldReset>,
) -> Reply<World> {
    Ok(Json(worlds::reset(&cx, by.0, id.0, body.0).await?))
}

/// Delete a world for good
///
/// Its players go to the default world, which cannot be deleted.
#[utoipa::path(
    delete,
    path = "/api/admin/worlds/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn delete_world(cx: State<Arc<Context>>, by: AsOperator, id: Id<WorldId>) -> Reply<Done> {
    done(worlds::delete(&cx, by.0, id.0).await?)
}
