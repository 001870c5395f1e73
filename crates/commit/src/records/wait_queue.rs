//! The instances of an owned zone that have lost a race for a record, in the order in which they get their turn.
//!
//! Without it, an instance that commits more often than another would win every race for a busy value.

use std::collections::BTreeSet;

use hexshard_protocol::ServerId;
use hexshard_protocol::api::Read;
use serde::{Deserialize, Serialize};

/// How long after its latest refusal an instance keeps its place.
const PATIENCE_MS: u64 = 2000;
const MAX_WAITERS: usize = 64;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Waiter {
    server: ServerId,
    refused_at_ms: u64,
    wants: BTreeSet<Read>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct WaitQueue(Vec<Waiter>);

impl WaitQueue {
    pub(super) fn servers(&self) -> impl Iterator<Item = ServerId> {
        self.0.iter().map(|waiter| waiter.server)
    }

    /// A clock that has been set back ends a wait too, rather than making it longer.
    pub(super) fn expire(&mut self, now_ms: u64) {
        self.0.retain(|waiter| waiter.refused_at_ms.abs_diff(now_ms) < PATIENCE_MS);
    }

    pub(super) fn wanted_by(&self, server: ServerId) -> BTreeSet<Read> {
        self.0.iter().find(|waiter| waiter.server == server).map(|it| it.wants.clone()).unwrap_or_default()
    }

    pub(super) fn wanted_ahead_of(&self, server: ServerId) -> BTreeSet<Read> {
        self.0.iter().take_while(|waiter| waiter.server != server).flat_map(|it| it.wants.clone()).collect()
    }

    /// Joins at the back, or keeps its place.
    pub(super) fn wait(&mut self, server: ServerId, mut wants: BTreeSet<Read>, now_ms: u64) {
        if wants.len() > Read::MAX_PER_ACTION {
            wants = [Read::AllRecords].into();
        }
        let waiter = Waiter { server, refused_at_ms: now_ms, wants };
        if let Some(place) = self.0.iter_mut().find(|it| it.server == server) {
            *place = waiter;
        } else if self.0.len() < MAX_WAITERS {
            self.0.push(waiter);
        }
    }

    pub(super) fn leave(&mut self, server: ServerId) {
        self.0.retain(|waiter| waiter.server != server);
    }
}
