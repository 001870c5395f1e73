//! The zones that are on their way to a node, and the choice of that node. There is one such record, so that
//! choices made at once each count the others. A join changes it only if it starts a zone.

use std::collections::BTreeMap;

use hexshard_protocol::{NodeId, ServerId, ZoneId};
use serde::{Deserialize, Serialize};

use super::node::Candidate;
use crate::store::durable::ServerPhase;
use crate::store::live::backing::Record;
use crate::store::live::types::{LiveRules, ServerView, Start};
use crate::system::clock::Time;

/// Nodes whose load is within this of the coolest's count as equally cool: less is noise, or gone in a moment.
const AS_COOL: f64 = 0.2;
/// Between equally cool nodes, each zone that one runs weighs as much as this many players.
const ZONE_WEIGHT: u64 = 50;
/// A shed hex must leave its new node under this share of the load that is hot, so that it stays there.
const SAFELY_UNDER: f64 = 0.875;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Placements {
    starts: BTreeMap<ZoneId, (NodeId, Time)>,
    sheds: Vec<Shed>,
}

/// It is kept after the move, until both nodes' loads have had time to show it.
#[derive(Serialize, Deserialize)]
struct Shed {
    zone: ZoneId,
    server: ServerId,
    from: NodeId,
    to: NodeId,
    until: Time,
}

impl Record for Placements {
    const NAME: &str = "placements";

    fn expire(&mut self, now: Time) {
        self.starts.retain(|_, (_, until)| *until > now);
        self.sheds.retain(|shed| shed.until > now);
    }

    fn until(&self) -> Option<Time> {
        self.starts.values().map(|&(_, until)| until).chain(self.sheds.iter().map(|shed| shed.until)).max()
    }
}

/// The hexes that have players and have not lately moved, the cheapest first.
pub(crate) fn sheddable(mut servers: Vec<ServerView>, rules: &LiveRules, now: Time) -> Vec<ServerView> {
    servers.retain(|ServerView { row, players, .. }| {
        let has_rested = now.since(row.started_at) >= rules.shed_rest;
        row.zone.world().is_some() && row.phase == ServerPhase::Active && *players > 0 && has_rested
    });
    servers.sort_by(|a, b| a.busy.total_cmp(&b.busy));
    servers
}

impl Placements {
    pub(crate) fn starts(&self) -> Vec<(ZoneId, NodeId)> {
        self.starts.iter().map(|(&zone, &(node, _))| (zone, node)).collect()
    }

    pub(crate) fn started(&mut self, zone: ZoneId) {
        self.starts.remove(&zone);
    }

    pub(crate) fn release(&mut self, node: NodeId) -> Vec<(ZoneId, Time)> {
        let released = self.starts.extract_if(.., |_, (holder, _)| *holder == node);
        released.map(|(zone, (_, until))| (zone, until)).collect()
    }

    pub(crate) fn place(
        &mut self,
        zone: ZoneId,
        avoid: Option<NodeId>,
        nodes: &[Candidate],
        until: Time,
    ) -> Start {
        let bound_for = self.sheds.iter().find(|shed| shed.zone == zone).map(|shed| shed.to);
        let rank = |node: &Candidate| (node.is_late, avoid == Some(node.id), bound_for != Some(node.id));
        let first = nodes.iter().map(rank).min();
        let nodes: Vec<_> =
            nodes.iter().filter(|node| Some(rank(node)) == first).map(|it| self.foresee(it)).collect();
        let coolest = nodes.iter().map(|node| node.busy).fold(f64::INFINITY, f64::min);
        let weight = |node: &Candidate| {
            (node.zones * ZONE_WEIGHT + u64::from(node.players)) as f64 / f64::from(node.threads)
        };
        let cool = nodes.iter().filter(|node| node.busy <= coolest + AS_COOL);
        let Some(node) = cool.min_by(|a, b| weight(a).total_cmp(&weight(b)).then(a.id.cmp(&b.id))) else {
            return Start::NoNode;
        };
        self.starts.insert(zone, (node.id, until));
        Start::Placed(node.id)
    }

    /// The node as it will be with the zones that it has been given, if each costs as much as one that it has.
    fn foresee(&self, node: &Candidate) -> Candidate {
        let given = self.starts.values().filter(|&&(holder, _)| holder == node.id).count() as u64;
        let busy = node.busy * (1.0 + given as f64 / node.zones.max(1) as f64);
        Candidate { busy, zones: node.zones + given, ..*node }
    }

    /// Of the hexes that a cooler node has room for, takes the lightest whose move would bring the node under the
    /// limit, or else the heaviest. A node is part of one move at a time.
    pub(crate) fn shed(
        &mut self,
        from: NodeId,
        hexes: &[ServerView],
        nodes: &[Candidate],
        rules: &LiveRules,
        now: Time,
    ) -> Option<ServerId> {
        let move_of = |node| self.sheds.iter().find(|shed| shed.from == node || shed.to == node);
        if let Some(shed) = move_of(from) {
            return (shed.from == from).then_some(shed.server);
        }
        let hot = nodes.iter().find(|node| node.id == from)?;
        let others =
            nodes.iter().filter(|node| node.id != from && !node.is_late && move_of(node.id).is_none());
        let others: Vec<_> = others.map(|node| self.foresee(node)).collect();
        let home_for = |hex: &ServerView| {
            let loads = others.iter().map(|node| (node.id, node.busy + hex.busy / f64::from(node.threads)));
            let (coolest, busy) = loads.min_by(|a, b| a.1.total_cmp(&b.1))?;
            (busy <= rules.shed_above * SAFELY_UNDER).then_some(coolest)
        };
        let moves: Vec<_> = hexes.iter().filter_map(|hex| Some((hex, home_for(hex)?))).collect();
        let ends_heat = |hex: &ServerView| hot.busy - hex.busy / f64::from(hot.threads) <= rules.shed_above;
        let &(hex, to) = moves.iter().find(|(hex, _)| ends_heat(hex)).or(moves.last())?;
        let until = now + rules.start_lock + rules.shed_after;
        self.sheds.push(Shed { zone: hex.row.zone, server: hex.row.id, from, to, until });
        Some(hex.row.id)
    }
}
