//! The model's whole state, and its live store.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_commit::Safeguards;
use hexshard_protocol::api::{ControlEvent, World};
use hexshard_protocol::{BagLimits, NodeId, PlayerId, ServerId, ZoneId};

use super::store::{Fact, Store, Venue};

#[derive(Clone, Copy)]
pub(crate) struct Seat {
    /// The neighbour that reserved it, unless a join did.
    pub(crate) from: Option<ServerId>,
    pub(super) until: Duration,
}

pub(super) struct Waiting {
    pub(super) from: ServerId,
    pub(super) players: Vec<PlayerId>,
    pub(super) priority: i32,
    pub(super) until: Duration,
}

#[derive(Default)]
pub(crate) struct Live {
    pub(crate) seats: BTreeMap<(ServerId, PlayerId), Seat>,
    pub(super) queues: BTreeMap<ZoneId, Vec<Waiting>>,
    /// One that is missing counts as heard when it is next looked for.
    pub(super) nodes_heard: BTreeMap<NodeId, Duration>,
    pub(super) servers_heard: BTreeMap<ServerId, Duration>,
    pub(super) start_locks: BTreeMap<ZoneId, (NodeId, Duration)>,
}

/// A control with one world, or one owned zone. It has no IO, and every call is one transaction.
pub struct Control {
    pub(crate) store: Store,
    pub(crate) live: Live,
    pub(crate) facts: Vec<Fact>,
    pub(crate) safeguards: Safeguards,
    /// The game's, if there is one.
    pub(crate) bag_limits: Option<BagLimits>,
    pub(super) events: Vec<(NodeId, ControlEvent)>,
    pub(super) now: Duration,
}

impl Control {
    pub fn new(world: World, venue: Venue) -> Self {
        let (live, facts, safeguards, events, now) = Default::default();
        Self { store: Store::new(world, venue), live, facts, safeguards, bag_limits: None, events, now }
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
