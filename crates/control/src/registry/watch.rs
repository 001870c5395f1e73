//! Keeps the live store in step with the durable one, and ends the nodes and servers that have gone silent.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::try_join_all;
use hexshard_protocol::{NodeId, ServerId};

use super::ending::{Cause, Ending};
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::Stored;
use crate::store::durable::NodeStanding;
use crate::store::live::{Moves, NodeView, ServerView};
use crate::system::clock::Time;

pub(crate) struct Watch {
    /// Since when control has been able to hear heartbeats. Silence before that is nobody's fault.
    listening_since: Time,
    last_round: Time,
}

impl Watch {
    pub(crate) fn new(now: Time) -> Self {
        Self { listening_since: now, last_round: now }
    }

    pub(crate) fn period(cx: &Context) -> Duration {
        (shortest_patience(cx) / 10).clamp(Duration::from_millis(10), Duration::from_millis(500))
    }

    /// Judges by the time at which it began, so a pause in the middle makes nobody look late.
    pub(crate) async fn round(&mut self, cx: &Context, now: Time) -> ServiceResult<()> {
        if now.since(self.last_round) > longest_gap(cx) {
            tracing::debug!(
                "control was paused or cut off from its store, and gives every node time to report"
            );
            self.listening_since = now;
        }
        let ((nodes, servers), stored_since) = refill(cx).await?;
        self.listening_since = self.listening_since.max(stored_since);
        let is_silent = |heard_at: Time, patience| now.since(heard_at.max(self.listening_since)) > patience;
        let timings = cx.timings();
        let nodes = nodes.into_iter().filter(|it| is_silent(it.heard_at, timings.node_offline));
        let servers = servers.into_iter().filter(|it| {
            is_silent(
                it.heard_at,
                if it.row.node.is_some() { timings.node_offline } else { timings.server_offline },
            )
        });
        end(cx, nodes.map(|node| node.row.id).collect(), servers.map(|server| server.row.id).collect())
            .await?;
        self.last_round = now;
        Ok(())
    }
}

fn shortest_patience(cx: &Context) -> Duration {
    cx.timings().node_offline.min(cx.timings().server_offline)
}

/// Rounds further apart than this mean that heartbeats may have been missed.
fn longest_gap(cx: &Context) -> Duration {
    Watch::period(cx) + shortest_patience(cx) / 4
}

type Views = (Vec<NodeView>, Vec<ServerView>);

/// What the live store lacks counts as heard now, so one that was lost gives everyone a full period. Gives what
/// it held before, and the time since which it has kept every heartbeat.
pub(crate) async fn refill(cx: &Context) -> ServiceResult<(Views, Time)> {
    let now = Time::now();
    Ok(cx.live.refilled_by(reconcile(cx, now), longest_gap(cx), now).await?)
}

/// Writes only what differs.
async fn reconcile(cx: &Context, now: Time) -> Stored<Views> {
    // The durable store is always written first. So whatever is in the live store now, and not in the durable one
    // afterwards, has ended.
    let (live_nodes, live_servers) = (cx.live.nodes().await?, cx.live.servers(now).await?);
    let mut stale_nodes: HashMap<_, _> = live_nodes.iter().map(|it| (it.row.id, &it.row)).collect();
    let mut stale_servers: HashMap<_, _> = live_servers.iter().map(|it| (it.row.id, &it.row)).collect();
    let mut tx = cx.durable.peek().await?;
    let (mut nodes, mut servers) = (tx.online_nodes().await?, tx.servers().await?);
    drop(tx);
    nodes.retain(|node| stale_nodes.remove(&node.id).is_none_or(|live| node.draining && !live.draining));
    servers
        .retain(|server| stale_servers.remove(&server.id).is_none_or(|live| live.version < server.version));
    let unmoved = Moves::default();
    try_join_all(servers.iter().map(|server| cx.live.put_server(server, &unmoved, now))).await?;
    try_join_all(nodes.iter().map(|node| cx.live.put_node(node, now))).await?;
    for node in stale_nodes.into_keys() {
        cx.live.remove_node(node, now).await?;
    }
    for server in stale_servers.into_values() {
        cx.live.remove_server(server, now).await?;
    }
    Ok((live_nodes, live_servers))
}

async fn end(cx: &Context, nodes: Vec<NodeId>, servers: Vec<ServerId>) -> ServiceResult<()> {
    if nodes.is_empty() && servers.is_empty() {
        return Ok(());
    }
    let (mut tx, mut ending) = (cx.durable.write().await?, Ending::default());
    for id in nodes {
        if let Some(node) = tx.node(id).await?.filter(|node| node.standing == NodeStanding::Online) {
            tracing::warn!(node = %id, name = ?node.name, "a node has gone silent");
            ending.node(cx, &mut *tx, node, NodeStanding::Offline).await?;
        }
    }
    for id in servers {
        if let Some(server) = tx.server(id).await? {
            tracing::warn!(server = %id, zone = %server.zone, "a server has gone silent");
            ending.server(cx, &mut *tx, server, Cause::Lost).await?;
        }
    }
    tx.commit().await?;
    ending.announce(cx).await
}
