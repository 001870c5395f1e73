//! Nodes and servers, as operators see them.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use hexshard_protocol::api::{ControlEvent, NodeLoad, Pagination, ZoneStatus};
use hexshard_protocol::{Epoch, NodeId, ServerId, WorldId, ZoneId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::context::Context;
use crate::refusals::{ServiceResult, not_found, require};
use crate::registry::{draining, starts};
use crate::requests::operator::{AdminAction, Operator};
use crate::requests::paging::Page;
use crate::store::durable::NodeRow;
use crate::store::live::{LoadSample, ServerView, Topic};
use crate::system::clock::Time;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct NodeList {
    /// The online ones, by name.
    nodes: Vec<NodeInfo>,
    pagination: Pagination,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct NodeInfo {
    id: NodeId,
    name: String,
    url: String,
    draining: bool,
    started_at: DateTime<Utc>,
    zones: Vec<ZoneId>,
    players: u64,
    load: NodeLoad,
    /// One for each heartbeat of the last three minutes, oldest first.
    history: Vec<NodeSample>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
struct NodeSample {
    at: DateTime<Utc>,
    players: u32,
    #[serde(flatten)]
    load: NodeLoad,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct ServerList {
    /// The online ones, oldest first.
    servers: Vec<ServerInfo>,
    pagination: Pagination,
}

#[derive(Debug, Serialize, ToSchema)]
struct ServerInfo {
    server_id: ServerId,
    epoch: Epoch,
    zone_id: ZoneId,
    /// Null for an owned zone, as are `q` and `r`.
    #[schema(required)]
    world_id: Option<WorldId>,
    #[schema(required)]
    q: Option<i32>,
    #[schema(required)]
    r: Option<i32>,
    /// Null for an outside server.
    #[schema(required)]
    node_id: Option<NodeId>,
    /// The node's name.
    #[schema(required)]
    node: Option<String>,
    host: String,
    port: u16,
    url: String,
    status: ZoneStatus,
    player_count: u32,
    /// The unused ones.
    seats: u32,
    max_players: u32,
    started_at: DateTime<Utc>,
}

async fn describe(cx: &Context, node: NodeRow, servers: &[ServerView]) -> ServiceResult<NodeInfo> {
    let history = cx.live.node_history(node.id).await?;
    let own = || servers.iter().filter(|server| server.row.node == Some(node.id));
    let sample = |&LoadSample { at, players, load }: &LoadSample| NodeSample { at: at.into(), players, load };
    Ok(NodeInfo {
        zones: own().map(|server| server.row.zone).collect(),
        players: own().map(|server| u64::from(server.players)).sum(),
        load: history.last().map(|sample| sample.load).unwrap_or_default(),
        history: history.iter().map(sample).collect(),
        id: node.id,
        name: node.name,
        url: node.url,
        draining: node.draining,
        started_at: node.started_at.into(),
    })
}

pub(crate) async fn nodes(cx: &Context, page: Page) -> ServiceResult<NodeList> {
    let (all, servers) = (cx.live.nodes().await?, cx.live.servers(Time::now()).await?);
    let (pagination, mut nodes) = (page.of(all.len() as u64), Vec::new());
    for node in page.cut(all) {
        nodes.push(describe(cx, node.row, &servers).await?);
    }
    Ok(NodeList { nodes, pagination })
}

pub(crate) async fn servers(cx: &Context, world: Option<WorldId>, page: Page) -> ServiceResult<ServerList> {
    let names: HashMap<_, _> =
        cx.live.nodes().await?.into_iter().map(|it| (it.row.id, it.row.name)).collect();
    let describe = |ServerView { row, status, players, seats, .. }| {
        let (world_id, hex) = (row.zone.world(), row.zone.world().map(|_| row.zone.part()));
        ServerInfo {
            server_id: row.id,
            epoch: row.epoch,
            zone_id: row.zone,
            world_id,
            q: hex.map(|hex| hex.q),
            r: hex.map(|hex| hex.r),
            node_id: row.node,
            node: row.node.and_then(|node| names.get(&node).cloned()),
            host: row.host,
            port: row.port,
            url: row.url,
            status,
            player_count: players,
            seats,
            max_players: row.max_players,
            started_at: row.started_at.into(),
        }
    };
    let mut all: Vec<_> = cx.live.servers(Time::now()).await?.into_iter().map(describe).collect();
    all.retain(|server| world.is_none_or(|world| server.world_id == Some(world)));
    Ok(ServerList { pagination: page.of(all.len() as u64), servers: page.cut(all).collect() })
}

pub(crate) async fn drain(cx: &Context, mut operator: Operator, name: String) -> ServiceResult<NodeInfo> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = operator.retry.stored_reply(&mut *tx, &name).await? {
        return Ok(reply);
    }
    let found = tx.online_nodes().await?.into_iter().find(|node| node.name == name);
    let node = NodeRow { draining: true, ..found.ok_or_else(|| not_found("online node named", &name))? };
    let now = Time::now();
    tx.put_node(&node, now).await?;
    let reply = describe(cx, node.clone(), &cx.live.servers(now).await?).await?;
    let detail = format!("zones: {}, players: {}", reply.zones.len(), reply.players);
    operator.finish(tx, AdminAction { action: "drain_node", target: name, detail }, &reply).await?;
    cx.live.put_node(&node, now).await?;
    cx.live.publish(Topic::Node(node.id), ControlEvent::Drain).await?;
    starts::take_from(cx, node.id).await?;
    Ok(reply)
}

pub(crate) async fn drain_server(cx: &Context, mut operator: Operator, id: ServerId) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if operator.retry.stored_reply::<()>(&mut *tx, &id).await?.is_some() {
        return Ok(());
    }
    let server = tx.server(id).await?.ok_or_else(|| not_found("online server", id))?;
    require(server.node.is_none(), format!("server {id} runs on a node: drain the node"))?;
    let server = draining::order(cx, &mut *tx, server).await?;
    let detail = format!("zone {}, players: {}", server.zone, server.held);
    operator.finish(tx, AdminAction { action: "drain_server", target: id.to_string(), detail }, &()).await?;
    draining::announce(cx, &server).await
}
