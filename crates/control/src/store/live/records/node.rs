//! One node, and how loaded it has lately been.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::NodeLoad;
use hexshard_protocol::{NodeId, ServerId};
use serde::{Deserialize, Serialize};

use crate::store::durable::NodeRow;
use crate::store::live::backing::Record;
use crate::store::live::types::{LiveRules, LoadSample, NodeView};
use crate::system::clock::Time;

/// Longer than any request can hold an old copy of a row.
pub(super) const REMEMBER_REMOVED: Duration = Duration::from_secs(120);
/// The time in which a change of load comes to count for about two thirds.
const SMOOTHING: Duration = Duration::from_secs(5);

/// A running average of a share of time, after a measurement that covers `span`.
pub(super) fn smooth(average: Option<f64>, measured: f64, span: Duration) -> f64 {
    let measured = measured.clamp(0.0, 1.0);
    average.map_or(measured, |it| measured + (it - measured) * (-span.div_duration_f64(SMOOTHING)).exp())
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NodeState {
    row: Option<NodeRow>,
    is_removed: bool,
    kept_until: Option<Time>,
    heard_at: Time,
    load: NodeLoad,
    players: u32,
    busy: Option<f64>,
    hot_since: Option<Time>,
    /// Each lapses unless heartbeats name it.
    servers: BTreeMap<ServerId, Time>,
}

/// A node that could be given a zone.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate {
    pub(super) id: NodeId,
    /// It has missed heartbeats, and is the last choice.
    pub(super) is_late: bool,
    /// The share of its tick threads' time that it has lately used.
    pub(super) busy: f64,
    pub(super) threads: u32,
    pub(super) zones: u64,
    pub(super) players: u32,
}

impl Record for NodeState {
    const NAME: &str = "node";
    const LISTED: bool = true;

    fn expire(&mut self, now: Time) {
        self.servers.retain(|_, until| *until > now);
    }

    fn until(&self) -> Option<Time> {
        self.servers.values().copied().chain(self.kept_until).max()
    }
}

impl NodeState {
    pub(crate) fn put(&mut self, row: &NodeRow, rules: &LiveRules, now: Time) {
        match &mut self.row {
            Some(known) => known.draining |= row.draining,
            None if self.is_removed => {}
            None => {
                (self.row, self.heard_at, self.kept_until) =
                    (Some(row.clone()), now, Some(now + rules.unheard))
            }
        }
    }

    pub(crate) fn heard(&mut self, sample: LoadSample, servers: &[ServerId], rules: &LiveRules) {
        if self.row.is_none() {
            return;
        }
        let LoadSample { at: now, players, load } = sample;
        self.busy = Some(smooth(self.busy, load.busy, now.since(self.heard_at)));
        self.hot_since = (self.busy > Some(rules.shed_above)).then_some(self.hot_since.unwrap_or(now));
        (self.heard_at, self.kept_until, self.load, self.players) =
            (now, Some(now + rules.unheard), load, players);
        servers.iter().for_each(|&server| self.add_server(server, rules, now));
    }

    pub(crate) fn remove(&mut self, now: Time) {
        *self = Self { is_removed: true, kept_until: Some(now + REMEMBER_REMOVED), ..Self::default() };
    }

    pub(crate) fn add_server(&mut self, server: ServerId, rules: &LiveRules, now: Time) {
        self.servers.insert(server, now + rules.node_offline);
    }

    pub(crate) fn remove_server(&mut self, server: ServerId) {
        self.servers.remove(&server);
    }

    pub(crate) fn view(&self) -> Option<NodeView> {
        Some(NodeView { row: self.row.clone()?, heard_at: self.heard_at, load: self.load })
    }

    pub(crate) fn has_long_been_hot(&self, rules: &LiveRules, now: Time) -> bool {
        self.hot_since.is_some_and(|since| now.since(since) >= rules.shed_after)
    }

    pub(crate) fn candidate(&self, rules: &LiveRules, now: Time) -> Option<Candidate> {
        Some(Candidate {
            id: self.row.as_ref().filter(|row| !row.draining)?.id,
            is_late: now.since(self.heard_at) > rules.node_offline / 2,
            busy: self.busy.unwrap_or_default(),
            threads: self.load.threads.max(1),
            zones: self.servers.len() as u64,
            players: self.players,
        })
    }
}
