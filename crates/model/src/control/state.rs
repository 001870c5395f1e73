//! The model's whole state, and its live store.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use hexshard_commit::Safeguards;
use hexshard_protocol::api::{ControlEvent, Manifest, World};
use hexshard_protocol::{BagLimits, NodeId, PlayerId, ServerId, ZoneId};

use super::store::{Fact, Store, Venue};

#[derive(Clone, Copy)]
pub(super) struct Seat {
    /// The neighbour that reserved it, unless a join did.
    pub(super) from: Option<ServerId>,
    pub(super) until: Duration,
}

pub(super) struct Waiting {
    pub(super) from: ServerId,
    pub(super) players: Vec<PlayerId>,
    pub(super) priority: i32,
    pub(super) until: Duration,
}

#[derive(Default)]
pub(super) struct Live {
    pub(super) seats: BTreeMap<(ServerId, PlayerId), Seat>,
    pub(super) queues: BTreeMap<ZoneId, Vec<Waiting>>,
    /// One that is missing counts as heard when it is next looked for.
    pub(super) nodes_heard: BTreeMap<NodeId, Duration>,
    pub(super) servers_heard: BTreeMap<ServerId, Duration>,
    pub(super) start_locks: BTreeMap<ZoneId, (NodeId, Duration)>,
}

/// A control with one world, or one owned zone. It has no IO, and every call is one transaction.
pub struct Control {
    pub store: Store,
    pub(super) live: Live,
    pub(super) facts: Vec<Fact>,
    pub(super) safeguards: Safeguards,
    pub(super) bag_limits: BagLimits,
    pub(super) events: Vec<(NodeId, ControlEvent)>,
    pub(super) now: Duration,
}

impl Control {
    pub fn new(world: World, venue: Venue) -> Self {
        let (live, facts, safeguards, bag_limits, events, now) = Default::default();
        Self { store: Store::new(world, venue), live, facts, safeguards, bag_limits, events, now }
    }

    pub fn set_safeguards(&mut self, safeguards: Safeguards) {
        self.safeguards = safeguards;
    }

    pub(crate) fn set_game(&mut self, manifest: Arc<Manifest>) {
        self.bag_limits = BagLimits::of(&manifest);
        self.store.manifest = Some(manifest);
    }

    /// What it has done since this was last called.
    pub fn take_facts(&mut self) -> Vec<Fact> {
        std::mem::take(&mut self.facts)
    }

    /// Those that are given and not yet taken, each with whether a neighbour reserved it.
    pub fn seats(&self) -> impl Iterator<Item = (ServerId, PlayerId, bool)> {
        self.live.seats.iter().map(|(&(server, player), seat)| (server, player, seat.from.is_some()))
    }

    /// Has every server sync, for a change that was made straight to the store.
    pub fn tell_all_changed(&mut self) {
        for server in self.store.servers.keys().copied().collect::<Vec<_>>() {
            self.tell_changed(Some(server));
        }
    }

    pub(super) fn tell(&mut self, server: ServerId, event: ControlEvent) {
        self.events.extend(self.store.servers.get(&server).map(|row| (row.node, event)));
    }

    pub(super) fn tell_changed(&mut self, server: Option<ServerId>) {
        if let Some(server_id) = server {
            self.tell(server_id, ControlEvent::Changed { server_id });
        }
    }
}
