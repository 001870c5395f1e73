//! The end of servers and nodes: first in the durable store, which fences them, then everywhere else.

use hexshard_protocol::api::ControlEvent;

use super::starts;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::durable::{NodeRow, NodeStanding, ServerRow, Tx};
use crate::store::live::Topic;
use crate::system::clock::Time;

/// What one transaction has ended.
#[derive(Default)]
pub(crate) struct Ending {
    nodes: Vec<NodeRow>,
    servers: Vec<(ServerRow, Cause)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Deregistered,
    /// It may be running still, and is told to stop.
    Lost,
}

impl Ending {
    pub(crate) async fn server(
        &mut self,
        cx: &Context,
        tx: &mut dyn Tx,
        server: ServerRow,
        cause: Cause,
    ) -> ServiceResult<()> {
        tx.end_server(server.id, Time::now() + cx.timings().reconnect).await?;
        self.servers.push((server, cause));
        Ok(())
    }

    pub(super) async fn node(
        &mut self,
        cx: &Context,
        tx: &mut dyn Tx,
        node: NodeRow,
        standing: NodeStanding,
    ) -> ServiceResult<()> {
        let node = NodeRow { standing, ..node };
        tx.put_node(&node, Time::now()).await?;
        for server in tx.node_servers(node.id).await? {
            self.server(cx, tx, server, Cause::Lost).await?;
        }
        self.nodes.push(node);
        Ok(())
    }

    /// Follows the commit. A zone that had players starts again at once, before they come asking.
    pub(crate) async fn announce(self, cx: &Context) -> ServiceResult<()> {
        let now = Time::now();
        for node in &self.nodes {
            tracing::info!(node = %node.id, name = ?node.name, now = ?node.standing, "a node has ended");
            cx.live.remove_node(node.id, now).await?;
        }
        for (server, cause) in &self.servers {
            tracing::info!(server = %server.id, zone = %server.zone, players = server.held, ?cause, "a server has ended");
            cx.live.remove_server(server, now).await?;
            let gone = ControlEvent::Gone { server_id: server.id };
            if *cause == Cause::Lost {
                cx.metrics.servers_lost.inc();
                cx.tell(server, gone.clone()).await?;
            }
            if server.held > 0 {
                starts::again(cx, server.zone, server.node).await?;
            }
            cx.live.publish(Topic::Zone(server.zone), gone).await?;
        }
        for node in &self.nodes {
            starts::take_from(cx, node.id).await?;
        }
        Ok(())
    }
}
