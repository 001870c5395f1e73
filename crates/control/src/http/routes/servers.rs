//! The server API, which nodes and outside engines both use.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::GameId;
use hexshard_protocol::api::{
    Commit, Committed, Deregistration, Heartbeat, LoadRequest, Loaded, NodeDeregistration, NodeHeartbeat,
    NodeOrders, NodeRegistered, NodeRegistration, Pace, Redeemed, Redemption, Registration, Reservation,
    SeatsRequest, ServerRegistered, SyncRequest, Synced, WakeRequest, Woken,
};
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::{AsAnyServer, AsServer, RetryKey};
use crate::http::input::Body;
use crate::http::input::Query;
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::http::server_calls::{LargeServerBody, ServerBody};
use crate::joining::{crossing, holding, journey, sync};
use crate::registry::{loading, nodes, servers};

pub(super) fn server_routes() -> Routes {
    Routes::new()
        .routes(routes!(register_server))
        .routes(routes!(server_heartbeat))
        .routes(routes!(deregister_server))
        .routes(routes!(load_zone))
        .routes(routes!(redeem))
        .routes(routes!(commit))
        .routes(routes!(sync))
        .routes(routes!(wake))
        .routes(routes!(reserve))
        .routes(routes!(unreserve))
}

pub(super) fn node_routes() -> Routes {
    Routes::new()
        .routes(routes!(register_node))
        .routes(routes!(node_heartbeat))
        .routes(routes!(deregister_node))
}

/// Become a zone's server
///
/// Refused with `zone_hosted` for a hex that has a live server.
#[utoipa::path(
    post,
    path = "/api/zones/servers/register",
    request_body = Registration,
    responses((status = 200, body = ServerRegistered))
)]
async fn register_server(
    cx: State<Arc<Context>>,
    by: AsAnyServer,
    retry: RetryKey,
    body: ServerBody<Registration>,
) -> Reply<ServerRegistered> {
    Ok(Json(servers::register(&cx, body.0, by.trust(), retry.0).await?))
}

/// Say that a server is alive
///
/// Refused with `server_gone` once it is offline or replaced, as is every call that names it.
#[utoipa::path(
    post,
    path = "/api/zones/servers/heartbeat",
    request_body = Heartbeat,
    responses((status = 200, body = Pace))
)]
async fn server_heartbeat(cx: State<Arc<Context>>, body: ServerBody<Heartbeat>) -> Reply<Pace> {
    Ok(Json(journey::heartbeat(&cx, body.0).await?))
}

/// End a server
#[utoipa::path(
    post,
    path = "/api/zones/servers/deregister",
    request_body = Deregistration,
    responses((status = 200, body = Done))
)]
async fn deregister_server(
    cx: State<Arc<Context>>,
    retry: RetryKey,
    body: ServerBody<Deregistration>,
) -> Reply<Done> {
    done(servers::deregister(&cx, body.0, retry.0).await?)
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct Loading {
    /// For a node: the game that it will run there, by default the first. Refused unless it is the zone's.
    #[param(value_type = Option<String>)]
    game_id: Option<GameId>,
}

/// Load a zone's world, limits and edits
#[utoipa::path(
    post,
    path = "/api/zones/servers/load",
    params(Loading),
    request_body = LoadRequest,
    responses((status = 200, body = Loaded))
)]
async fn load_zone(
    cx: State<Arc<Context>>,
    by: Query<Loading>,
    body: ServerBody<LoadRequest>,
) -> Reply<Loaded> {
    Ok(Json(loading::load(&cx, body.0.server_id, by.0.game_id.unwrap_or(GameId::FIRST)).await?))
}

/// Redeem a visit token, and hold its player
#[utoipa::path(
    post,
    path = "/api/zones/servers/redeem",
    request_body = Redemption,
    responses((status = 200, body = Redeemed))
)]
async fn redeem(cx: State<Arc<Context>>, body: ServerBody<Redemption>) -> Reply<Redeemed> {
    Ok(Json(holding::redeem(&cx, body.0).await?))
}

/// Commit a batch of actions
#[utoipa::path(
    post,
    path = "/api/zones/servers/commit",
    request_body = Commit,
    responses((status = 200, body = Committed))
)]
async fn commit(cx: State<Arc<Context>>, by: AsAnyServer, body: LargeServerBody<Commit>) -> Reply<Committed> {
    Ok(Json(crate::commit::commit(&cx, body.0, by.trust()).await?))
}

/// Catch up on players, mail and the log
#[utoipa::path(
    post,
    path = "/api/zones/servers/sync",
    request_body = SyncRequest,
    responses((status = 200, body = Synced))
)]
async fn sync(cx: State<Arc<Context>>, body: ServerBody<SyncRequest>) -> Reply<Synced> {
    Ok(Json(sync::sync(&cx, body.0).await?))
}

/// Wake a neighbouring hex
#[utoipa::path(
    post,
    path = "/api/zones/servers/wake",
    request_body = WakeRequest,
    responses((status = 200, body = Woken))
)]
async fn wake(cx: State<Arc<Context>>, body: ServerBody<WakeRequest>) -> Reply<Woken> {
    Ok(Json(crossing::wake(&cx, body.0).await?))
}

/// Reserve seats across a border
#[utoipa::path(
    post,
    path = "/api/zones/servers/reserve",
    request_body = SeatsRequest,
    responses((status = 200, body = Reservation))
)]
async fn reserve(cx: State<Arc<Context>>, body: ServerBody<SeatsRequest>) -> Reply<Reservation> {
    Ok(Json(crossing::reserve(&cx, body.0).await?))
}

/// Give up seats, or a place in the queue
#[utoipa::path(
    post,
    path = "/api/zones/servers/unreserve",
    request_body = SeatsRequest,
    responses((status = 200, body = Done))
)]
async fn unreserve(cx: State<Arc<Context>>, body: ServerBody<SeatsRequest>) -> Reply<Done> {
    done(crossing::unreserve(&cx, body.0).await?)
}

/// Add a node to the cluster
#[utoipa::path(
    post,
    path = "/api/nodes/register",
    request_body = NodeRegistration,
    responses((status = 200, body = NodeRegistered))
)]
async fn register_node(
    cx: State<Arc<Context>>,
    _: AsServer,
    retry: RetryKey,
    body: Body<NodeRegistration>,
) -> Reply<NodeRegistered> {
    Ok(Json(nodes::register(&cx, body.0, retry.0).await?))
}

/// Report on a node and get its orders
///
/// Refused with `node_gone` once it is offline, or `node_replaced` once another has taken its name.
#[utoipa::path(
    post,
    path = "/api/nodes/heartbeat",
    request_body = NodeHeartbeat,
    responses((status = 200, body = NodeOrders))
)]
async fn node_heartbeat(
    cx: State<Arc<Context>>,
    _: AsServer,
    body: Body<NodeHeartbeat>,
) -> Reply<NodeOrders> {
    Ok(Json(nodes::heartbeat(&cx, body.0).await?))
}

/// End a node and its servers
#[utoipa::path(
    post,
    path = "/api/nodes/deregister",
    request_body = NodeDeregistration,
    responses((status = 200, body = Done))
)]
async fn deregister_node(
    cx: State<Arc<Context>>,
    _: AsServer,
    retry: RetryKey,
    body: Body<NodeDeregistration>,
) -> Reply<Done> {
    done(nodes::deregister(&cx, body.0.node_id, retry.0).await?)
}
