//! The operator's routes.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::admin::blocks::{self, BulkEdit, BulkEdited};
use crate::admin::cluster::{self, NodeInfo, NodeList, ServerList};
use crate::admin::log::{self, AdminLog};
use crate::admin::players::orders::{self, Destination, Grant, Order, Reason};
use crate::admin::players::view::{self, PlayerDetail, PlayerInfo, PlayerList, PlayerSearch};
use crate::context::Context;
use crate::http::callers::{AsAdmin, AsOperator};
use crate::http::input::{Body, Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::Reply;
use crate::requests::paging::PageQuery;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(set_blocks))
        .routes(routes!(list_nodes))
        .routes(routes!(drain_node))
        .routes(routes!(list_servers))
        .routes(routes!(list_players))
        .routes(routes!(get_player))
        .routes(routes!(kick_player))
        .routes(routes!(mute_player))
        .routes(routes!(unmute_player))
        .routes(routes!(ban_player))
        .routes(routes!(unban_player))
        .routes(routes!(teleport_player))
        .routes(routes!(grant_items))
        .routes(routes!(get_admin_log))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ServerSearch {
    #[param(value_type = Option<String>)]
    world_id: Option<WorldId>,
}

/// Set many blocks, all or none
#[utoipa::path(
    post,
    path = "/api/admin/zones/{id}/blocks",
    params(("id" = String, Path)),
    request_body = BulkEdit,
    responses((status = 200, body = BulkEdited))
)]
async fn set_blocks(
    cx: State<Arc<Context>>,
    by: AsOperator,
    id: Id<ZoneId>,
    body: Body<BulkEdit>,
) -> Reply<BulkEdited> {
    Ok(Json(blocks::set_blocks(&cx, by.0, id.0, body.0).await?))
}

/// List the nodes with their load
#[utoipa::path(get, path = "/api/admin/nodes", params(PageQuery), responses((status = 200, body = NodeList)))]
async fn list_nodes(cx: State<Arc<Context>>, _: AsAdmin, page: Query<PageQuery>) -> Reply<NodeList> {
    Ok(Json(cluster::nodes(&cx, page.0.long(cx.limits())?).await?))
}

/// Empty a node
///
/// Its hexes move to other nodes with their players, and then it stops.
#[utoipa::path(
    post,
    path = "/api/admin/nodes/{name}/drain",
    params(("name" = String, Path)),
    responses((status = 200, body = NodeInfo))
)]
async fn drain_node(cx: State<Arc<Context>>, by: AsOperator, name: Id<String>) -> Reply<NodeInfo> {
    Ok(Json(cluster::drain(&cx, by.0, name.0).await?))
}

/// List the servers
#[utoipa::path(
    get,
    path = "/api/admin/servers",
    params(ServerSearch, PageQuery),
    responses((status = 200, body = ServerList))
)]
async fn list_servers(
    cx: State<Arc<Context>>,
    _: AsAdmin,
    filter: Query<ServerSearch>,
    page: Query<PageQuery>,
) -> Reply<ServerList> {
    Ok(Json(cluster::servers(&cx, filter.0.world_id, page.0.long(cx.limits())?).await?))
}

/// Find players
#[utoipa::path(
    get,
    path = "/api/admin/players",
    params(PlayerSearch, PageQuery),
    responses((status = 200, body = PlayerList))
)]
async fn list_players(
    cx: State<Arc<Context>>,
    _: AsAdmin,
    filter: Query<PlayerSearch>,
    page: Query<PageQuery>,
) -> Reply<PlayerList> {
    Ok(Json(view::list(&cx, filter.0, page.0.short(cx.limits())?).await?))
}

/// One player with their bag
#[utoipa::path(
    get,
    path = "/api/admin/players/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = PlayerDetail))
)]
async fn get_player(cx: State<Arc<Context>>, _: AsAdmin, id: Id<PlayerId>) -> Reply<PlayerDetail> {
    Ok(Json(view::detail(&cx, id.0).await?))
}

/// Disconnect a player
///
/// Refused with `player_offline` unless a server holds them.
#[utoipa::path(
    post,
    path = "/api/admin/players/{id}/kick",
    params(("id" = String, Path)),
    request_body = Reason,
    responses((status = 200, body = PlayerInfo))
)]
async fn kick_player(
    cx: State<Arc<Context>>,
    by: AsOperator,
    id: Id<PlayerId>,
    body: Body<Reason>,
) -> Reply<PlayerInfo> {
    Ok(Json(orders::give(&cx, by.0, id.0, Order::Kick(body.0)).await?))
}

/// Keep a player from chatting
#[utoipa::path(
    post,
    path = "/api/admin/players/{id}/mute",
    params(("id" = String, Path)),
    responses((status = 200, body = PlayerInfo))
)]
async fn mute_player(cx: State<Arc<Context>>, by: AsOperator, id: Id<PlayerId>) -> Reply<PlayerInfo> {
    Ok(Json(orders::give(&cx, by.0, id.0, Order::Mute).await?))
}

/// Let a player chat again
#[utoipa::path(
    post,
    path = "/api/admin/players/{id}/unmute",
    params(("id" = String, Path)),
    responses((status = 200, body = PlayerInfo))
)]
async fn unmute_player(cx: State<Arc<Context>>, by: AsOperator, id: Id<PlayerId>) -> Reply<PlayerInfo> {
    Ok(Json(orders::give(&cx, by.0, id.0, Order::Unmute).await?))
}

/// Ban a player
///
/// It kicks them, and refuses their logins, joins and crossings.
#[utoipa::path(
    post,
    path = "/api/admin/players/{id}/ban",
    params(("id" = String, Path)),
    request_body = Reason,
    responses((status = 200, body = PlayerInfo))
)]
async fn ban_player(
    cx: State<Arc<Context>>,
    by: AsOperator,
    id: Id<PlayerId>,
    body: Body<Reason>,
) -> Reply<PlayerInfo> {
    Ok(Json(orders::give(&cx, by.0, id.0, Order::Ban(body.0)).await?))
}

/// Lift a ban
#[utoipa::path(
    post,
    path = "/api/admin/players/{id}/unban",
    params(("id" = String, Path)),
    request_body = Reason,
    responses((status = 200, body = PlayerInfo))
)]
async fn unban_player(
    cx: State<Arc<Context>>,
    by: AsOperator,
    id: Id<PlayerId>,
    body: Body<Reason>,
) -> Reply<PlayerInfo> {
    Ok(Json(orders::give(&cx, by.0, id.0, Order::Unban(body.0)).await?))
}

/// Move a player
///
/// One who is offline moves at their next login.
#[utoipa::path(
    post,
    path = "/api/admin/players/{id}/teleport",
    params(("id" = String, Path)),
    request_body = Destination,
    responses((status = 200, body = PlayerInfo))
)]
async fn teleport_player(
    cx: State<Arc<Context>>,
    by: AsOperator,
    id: Id<PlayerId>,
    body: Body<Destination>,
) -> Reply<PlayerInfo> {
    Ok(Json(orders::give(&cx, by.0, id.0, Order::Teleport(body.0)).await?))
}

/// Give a player items
///
/// The bag changes when their server takes the grant.
#[utoipa::path(
    post,
    path = "/api/admin/players/{id}/grant",
    params(("id" = String, Path)),
    request_body = Grant,
    responses((status = 200, body = PlayerInfo))
)]
async fn grant_items(
    cx: State<Arc<Context>>,
    by: AsOperator,
    id: Id<PlayerId>,
    body: Body<Grant>,
) -> Reply<PlayerInfo> {
    Ok(Json(orders::give(&cx, by.0, id.0, Order::Grant(body.0)).await?))
}

/// Read the log of admin actions
#[utoipa::path(get, path = "/api/admin/log", params(PageQuery), responses((status = 200, body = AdminLog)))]
async fn get_admin_log(cx: State<Arc<Context>>, _: AsAdmin, page: Query<PageQuery>) -> Reply<AdminLog> {
    Ok(Json(log::read(&cx, page.0.short(cx.limits())?).await?))
}
