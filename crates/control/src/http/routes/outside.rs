//! The part of the server API that only outside engines need.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::ServerId;
use hexshard_protocol::api::{
    Abandonment, Admission, Admitted, Attached, Attachment, Broadcast, Broadcasted, Cells, CellsRequest,
    ClaimRequest, Claimed, Handoff, Passage,
};
use utoipa_axum::routes;

use crate::admin::cluster;
use crate::blocks::cells;
use crate::context::Context;
use crate::http::callers::{AsAnyServer, AsOperator, AsServer, RetryKey};
use crate::http::input::{Body, Id};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::http::server_calls::ServerBody;
use crate::joining::{admit, handoff};
use crate::registry::{claims, servers};
use crate::zones::broadcast;

pub(super) fn server_routes() -> Routes {
    Routes::new()
        .routes(routes!(claim_zone))
        .routes(routes!(abandon_claim))
        .routes(routes!(attach_server))
        .routes(routes!(load_cells))
        .routes(routes!(admit_user))
        .routes(routes!(hand_off))
        .routes(routes!(send_broadcast))
}

pub(super) fn admin_routes() -> Routes {
    Routes::new().routes(routes!(drain_server))
}

/// Claim the right to start a zone's server
///
/// One caller wins.
#[utoipa::path(
    post,
    path = "/api/zones/servers/claim",
    request_body = ClaimRequest,
    responses((status = 200, body = Claimed))
)]
async fn claim_zone(
    cx: State<Arc<Context>>,
    retry: RetryKey,
    body: ServerBody<ClaimRequest>,
) -> Reply<Claimed> {
    Ok(Json(claims::claim(&cx, body.0.zone_id, retry.0).await?))
}

/// Give up a claim whose start has failed
#[utoipa::path(
    post,
    path = "/api/zones/servers/abandon",
    request_body = Abandonment,
    responses((status = 200, body = Done))
)]
async fn abandon_claim(cx: State<Arc<Context>>, body: ServerBody<Abandonment>) -> Reply<Done> {
    done(claims::abandon(&cx, body.0).await?)
}

/// Take up a registration that was made for this process
#[utoipa::path(
    post,
    path = "/api/zones/servers/attach",
    request_body = Attachment,
    responses((status = 200, body = Attached))
)]
async fn attach_server(
    cx: State<Arc<Context>>,
    by: AsAnyServer,
    retry: RetryKey,
    body: ServerBody<Attachment>,
) -> Reply<Attached> {
    Ok(Json(servers::attach(&cx, body.0, by.trust(), retry.0).await?))
}

/// Load a zone's place, limits and edits as plain numbers
#[utoipa::path(
    post,
    path = "/api/zones/servers/cells",
    request_body = CellsRequest,
    responses((status = 200, body = Cells))
)]
async fn load_cells(cx: State<Arc<Context>>, body: ServerBody<CellsRequest>) -> Reply<Cells> {
    Ok(Json(cells::load(&cx, body.0).await?))
}

/// Join for a user of an outside platform
#[utoipa::path(
    post,
    path = "/api/zones/servers/admit",
    request_body = Admission,
    responses((status = 200, body = Admitted))
)]
async fn admit_user(cx: State<Arc<Context>>, _: AsServer, body: Body<Admission>) -> Reply<Admitted> {
    Ok(Json(admit::admit(&cx, body.0).await?))
}

/// Hand players to a neighbouring hex
#[utoipa::path(
    post,
    path = "/api/zones/servers/handoff",
    request_body = Handoff,
    responses((status = 200, body = Passage))
)]
async fn hand_off(cx: State<Arc<Context>>, body: ServerBody<Handoff>) -> Reply<Passage> {
    Ok(Json(handoff::hand_off(&cx, body.0).await?))
}

/// Send chat or an event to other servers
#[utoipa::path(
    post,
    path = "/api/zones/servers/broadcast",
    request_body = Broadcast,
    responses((status = 200, body = Broadcasted))
)]
async fn send_broadcast(
    cx: State<Arc<Context>>,
    retry: RetryKey,
    body: ServerBody<Broadcast>,
) -> Reply<Broadcasted> {
    Ok(Json(broadcast::send(&cx, body.0, retry.0).await?))
}

/// Have an outside server make way for another
///
/// It lets nobody in from now on, and is fenced unless it deregisters within its offline time.
#[utoipa::path(
    post,
    path = "/api/admin/servers/{id}/drain",
    params(("id" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn drain_server(cx: State<Arc<Context>>, by: AsOperator, id: Id<ServerId>) -> Reply<Done> {
    done(cluster::drain_server(&cx, by.0, id.0).await?)
}
