//! Nodes and their load.

use hexshard_protocol::{NodeId, ServerId};

use super::records::NodeState;
use super::store::{HISTORY, Live};
use super::types::{LoadSample, NodeView};
use crate::store::Stored;
use crate::store::durable::NodeRow;
use crate::system::clock::Time;

impl Live {
    /// A node not known before counts as heard now. One that was removed stays removed, and one that is
    /// draining stays draining, since the row may be an old copy.
    pub(crate) async fn put_node(&self, node: &NodeRow, now: Time) -> Stored<()> {
        let (row, rules) = (node.clone(), self.rules);
        self.nodes.update(node.id, now, move |state| state.put(&row, &rules, now)).await
    }

    /// With the servers that it runs.
    pub(crate) async fn node_heard(
        &self,
        node: NodeId,
        sample: LoadSample,
        servers: Vec<ServerId>,
    ) -> Stored<()> {
        let rules = self.rules;
        let heard = self.nodes.update(node, sample.at, move |state| state.heard(sample, &servers, &rules));
        tokio::try_join!(heard, self.loads.push(node, sample, sample.at)).map(drop)
    }

    pub(crate) async fn remove_node(&self, node: NodeId, now: Time) -> Stored<()> {
        self.nodes.update(node, now, move |state| state.remove(now)).await
    }

    /// By name.
    pub(crate) async fn nodes(&self) -> Stored<Vec<NodeView>> {
        let views = self.nodes.read_many(self.nodes.keys().await?, Time::default(), NodeState::view).await?;
        let mut views: Vec<_> = views.into_iter().flatten().collect();
        views.sort_by(|a, b| a.row.name.cmp(&b.row.name));
        Ok(views)
    }

    /// Oldest first.
    pub(crate) async fn node_history(&self, node: NodeId) -> Stored<Vec<LoadSample>> {
        let mut samples = self.loads.read(node).await?;
        let latest = samples.last().map_or_else(Time::default, |sample| sample.at);
        samples.retain(|sample| latest.since(sample.at) <= HISTORY);
        Ok(samples)
    }
}
