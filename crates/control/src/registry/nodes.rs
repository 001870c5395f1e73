//! A node registers, reports on its servers and gets its orders, and deregisters.

use std::collections::HashMap;

use hexshard_protocol::NodeId;
use hexshard_protocol::api::{API_VERSION, NodeHeartbeat, NodeOrders, NodeRegistered, NodeRegistration};

use super::addresses::check_url;
use super::ending::Ending;
use super::servers::{self, Report, node_alive, phase_of};
use super::starts;
use crate::context::Context;
use crate::game::{MAX_GAMES, running};
use crate::names;
use crate::refusals::{ServiceResult, require};
use crate::requests::retry::Retry;
use crate::store::durable::game::RecordTable;
use crate::store::durable::{Counter, NodeRow, NodeStanding};
use crate::store::live::LoadSample;
use crate::system::clock::Time;

pub(crate) async fn register(
    cx: &Context,
    request: NodeRegistration,
    mut retry: Retry,
) -> ServiceResult<NodeRegistered> {
    servers::check_version(request.api_version)?;
    let name = names::check(&request.name, 1..=cx.limits().zone_name_chars)?;
    require(name != "." && name != "..", "a node's name must be able to stand in a URL's path")?;
    check_url("url", &request.url)?;
    let mut tx = cx.durable.write().await?;
    if let Some(registered) = retry.stored_reply(&mut *tx, &request).await? {
        return Ok(registered);
    }
    let mut ending = Ending::default();
    if let Some(earlier) = tx.online_nodes().await?.into_iter().find(|node| node.name == name) {
        ending.node(cx, &mut *tx, earlier, NodeStanding::Replaced).await?;
    }
    let (id, now) = (NodeId(tx.take_numbers(Counter::Epoch, 1).await?), Time::now());
    let node = NodeRow {
        id,
        name,
        url: request.url,
        started_at: now,
        draining: false,
        standing: NodeStanding::Online,
    };
    tx.put_node(&node, now).await?;
    let registered = NodeRegistered {
        node_id: id,
        heartbeat_ms: cx.timings().node_heartbeat.as_millis() as u64,
        offline_ms: cx.timings().node_offline.as_millis() as u64,
        game_revision: tx.latest(RecordTable::Game).await?,
        api_version: API_VERSION,
    };
    retry.remember(&mut *tx, &registered).await?;
    tx.commit().await?;
    tracing::info!(node = %id, name = ?node.name, "a node has registered");
    cx.live.put_node(&node, now).await?;
    ending.announce(cx).await?;
    Ok(registered)
}

pub(crate) async fn heartbeat(cx: &Context, heartbeat: NodeHeartbeat) -> ServiceResult<NodeOrders> {
    let id = heartbeat.node_id;
    let mut tx = cx.durable.snapshot().await?;
    let node = node_alive(&mut *tx, id).await?;
    let mut own: HashMap<_, _> = tx.node_servers(id).await?.into_iter().map(|it| (it.id, it)).collect();
    let game_revision = tx.latest(RecordTable::Game).await?;
    drop(tx);
    for &game in heartbeat.games.iter().take(MAX_GAMES).filter(|game| game.revision <= game_revision) {
        running::hear(cx, game).await?;
    }
    let gone =
        heartbeat.servers.iter().map(|report| report.server_id).filter(|id| !own.contains_key(id)).collect();
    let mut reports = Vec::new();
    for report in &heartbeat.servers {
        let (players, busy, phase) = (report.player_count, report.busy, Some(phase_of(report.status)?));
        reports.extend(own.remove(&report.server_id).map(|server| Report { server, players, busy, phase }));
    }
    // The row records an operator's order, which the reply repeats. A node that drains of its own accord
    // says so in every heartbeat.
    let (drain, draining, now) = (node.draining, node.draining || heartbeat.draining, Time::now());
    cx.live.put_node(&NodeRow { draining, ..node }, now).await?;
    let players = reports.iter().fold(0u32, |sum, report| sum.saturating_add(report.players));
    let (hosted, zones): (Vec<_>, Vec<_>) = reports.iter().map(|it| (it.server.id, it.server.zone)).unzip();
    cx.live.node_heard(id, LoadSample { at: now, players, load: heartbeat.load }, hosted).await?;
    servers::heard(cx, reports).await?;
    if draining {
        starts::take_from(cx, id).await?;
    }
    let locks = cx.live.starts(Time::now()).await?;
    let start = locks.into_iter().filter(|&(_, holder)| holder == id).map(|(zone, _)| zone).collect();
    let shed = cx.live.shed(id, &zones, now).await?;
    Ok(NodeOrders { start, gone, drain, shed, game_revision })
}

pub(crate) async fn deregister(cx: &Context, id: NodeId, mut retry: Retry) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if retry.stored_reply::<()>(&mut *tx, &id).await?.is_some() {
        return Ok(());
    }
    let node = node_alive(&mut *tx, id).await?;
    let mut ending = Ending::default();
    ending.node(cx, &mut *tx, node, NodeStanding::Offline).await?;
    retry.remember(&mut *tx, &()).await?;
    tx.commit().await?;
    ending.announce(cx).await
}
