//! Nodes, their load, and the start locks that they hold.

use std::collections::{BTreeMap, VecDeque};

use hexshard_protocol::api::NodeLoad;
use hexshard_protocol::{NodeId, ZoneId};

use crate::clock::Time;
use crate::store::durable::{NodeRow, ServerRow};
use crate::store::live::{HISTORY, LiveRules, LoadSample, NodeView, Start};

/// In placing a zone, each one that a node runs weighs as much as this many players.
const ZONE_WEIGHT: u64 = 50;
/// A node busier than this gets a zone only if all are.
const HOT: f64 = 0.8;
const MAX_SAMPLES: usize = 1000;

struct Node {
    row: NodeRow,
    heard_at: Time,
    history: VecDeque<LoadSample>,
}

impl Node {
    fn load(&self) -> NodeLoad {
        self.history.back().map(|sample| sample.load).unwrap_or_default()
    }
}

pub(super) struct Fleet {
    rules: LiveRules,
    nodes: BTreeMap<NodeId, Node>,
    locks: BTreeMap<ZoneId, (NodeId, Time)>,
}

impl Fleet {
    pub(super) fn new(rules: LiveRules) -> Self {
        Self { rules, nodes: BTreeMap::new(), locks: BTreeMap::new() }
    }

    pub(super) fn put(&mut self, row: &NodeRow, now: Time) {
        let new = || Node { row: row.clone(), heard_at: now, history: VecDeque::new() };
        self.nodes.entry(row.id).or_insert_with(new).row.draining |= row.draining;
    }

    pub(super) fn heard(&mut self, id: NodeId, sample: LoadSample) {
        let Some(Node { heard_at, history, .. }) = self.nodes.get_mut(&id) else { return };
        *heard_at = sample.at;
        history.push_back(sample);
        while history.len() > MAX_SAMPLES || sample.at.since(history[0].at) > HISTORY {
            history.pop_front();
        }
    }

    pub(super) fn remove(&mut self, id: NodeId) {
        self.nodes.remove(&id);
    }

    pub(super) fn views(&self) -> Vec<NodeView> {
        let view =
            |node: &Node| NodeView { row: node.row.clone(), heard_at: node.heard_at, load: node.load() };
        let mut views: Vec<_> = self.nodes.values().map(view).collect();
        views.sort_by(|a, b| a.row.name.cmp(&b.row.name));
        views
    }

    pub(super) fn history(&self, id: NodeId) -> Vec<LoadSample> {
        self.nodes.get(&id).map(|node| node.history.iter().copied().collect()).unwrap_or_default()
    }

    pub(super) fn claim_start<'a>(
        &mut self,
        zone: ZoneId,
        avoid: Option<NodeId>,
        servers: impl Iterator<Item = &'a ServerRow>,
        now: Time,
    ) -> Start {
        self.expire(now);
        if self.locks.contains_key(&zone) {
            return Start::UnderWay;
        }
        let mut weights = BTreeMap::<NodeId, u64>::new();
        let running = servers.filter_map(|server| Some((server.node?, server.held)));
        for (node, players) in running.chain(self.locks.values().map(|&(node, _)| (node, 0))) {
            *weights.entry(node).or_default() += ZONE_WEIGHT + u64::from(players);
        }
        let best = self.nodes.iter().filter(|(_, node)| !node.row.draining).min_by_key(|&(id, node)| {
            let late = now.since(node.heard_at) > self.rules.node_late;
            (late, avoid == Some(*id), node.load().busy > HOT, weights.get(id))
        });
        let Some((&node, _)) = best else { return Start::NoNode };
        self.locks.insert(zone, (node, now + self.rules.start_lock));
        Start::Placed(node)
    }

    pub(super) fn starts(&mut self, now: Time) -> Vec<(ZoneId, NodeId)> {
        self.expire(now);
        self.locks.iter().map(|(&zone, &(node, _))| (zone, node)).collect()
    }

    pub(super) fn release_starts(&mut self, node: NodeId, now: Time) -> Vec<ZoneId> {
        self.expire(now);
        self.locks.extract_if(.., |_, (holder, _)| *holder == node).map(|(zone, _)| zone).collect()
    }

    pub(super) fn started(&mut self, zone: ZoneId) {
        self.locks.remove(&zone);
    }

    pub(super) fn expire(&mut self, now: Time) {
        self.locks.retain(|_, (_, until)| *until > now);
    }
}
