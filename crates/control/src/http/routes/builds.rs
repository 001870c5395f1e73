//! Builds in and out of zones and worlds.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::Imported;
use hexshard_protocol::{Code, Refusal, WorldId, ZoneId};
use hexshard_world::{BadCell, BlockPos};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::builds;
use crate::context::Context;
use crate::http::callers::{AsManager, AsOperator, AsRequester};
use crate::http::files::{File, Upload, VoxFile};
use crate::http::input::{Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Failure, Reply};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(import_build)).routes(routes!(export_build))
}

pub(super) fn admin_routes() -> Routes {
    Routes::new().routes(routes!(import_into_world))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Placing {
    /// The cell for the build's lowest corner, as `x,y,z`. By default `0,0,0`.
    at: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct WorldPlacing {
    /// The cell for the build's lowest corner, as `x,y,z`.
    at: String,
    /// Whether the empty cells of the box around the build become air. By default they stay as they are.
    clear: Option<bool>,
}

fn corner(text: &str) -> Result<BlockPos, Refusal> {
    text.parse().map_err(|error: BadCell| Refusal::new(Code::BadRequest, format!("at: {error}")))
}

/// Import a build
///
/// Needs `build_anywhere`, or the admin key for a hex. The body is a `.vox`, `.schem`, `.schematic`, `.litematic` or
/// structure `.nbt` file. It goes in whole or not at all.
#[utoipa::path(
    post,
    path = "/api/zones/{id}/import",
    params(("id" = String, Path), Placing),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = 200, body = Imported))
)]
async fn import_build(
    cx: State<Arc<Context>>,
    caller: Result<AsRequester, Failure>,
    zone: Result<Id<ZoneId>, Failure>,
    placing: Result<Query<Placing>, Failure>,
    file: Upload,
) -> Reply<Imported> {
    let (request, zone) = (caller?.0, zone?.0);
    let at = placing?.0.at.map_or(Ok(BlockPos::default()), |text| corner(&text))?;
    Ok(Json(builds::import(&cx, request, zone, at, file.pieces()).await?))
}

/// Import a build into a world
///
/// The body is a file as for a zone, of up to 10,000,000 blocks. It may cross any borders, and goes in whole or not
/// at all.
#[utoipa::path(
    post,
    path = "/api/admin/worlds/{id}/import",
    params(("id" = String, Path), WorldPlacing),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = 200, body = Imported))
)]
async fn import_into_world(
    cx: State<Arc<Context>>,
    caller: Result<AsOperator, Failure>,
    world: Result<Id<WorldId>, Failure>,
    placing: Result<Query<WorldPlacing>, Failure>,
    file: Upload,
) -> Reply<Imported> {
    let (operator, world, WorldPlacing { at, clear }) = (caller?.0, world?.0, placing?.0);
    let (at, clears) = (corner(&at)?, clear.unwrap_or(false));
    Ok(Json(builds::import_into_world(&cx, operator, world, at, clears, file.pieces()).await?))
}

/// A zone's blocks as a `.vox` file
///
/// Needs `build_anywhere`, or the admin key for a hex.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/export",
    params(("id" = String, Path)),
    responses((status = 200, body = File, content_type = "model/x-vox"))
)]
async fn export_build(
    cx: State<Arc<Context>>,
    caller: AsManager,
    zone: Id<ZoneId>,
) -> Result<VoxFile, Failure> {
    Ok(VoxFile { content: builds::export(&cx, caller.0, zone.0).await?, stem: zone.0.to_string() })
}
