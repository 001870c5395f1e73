//! What the zone has for its host, and the calls to control that await a reply.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use hexshard_protocol::api::Hold;
use hexshard_protocol::wire::{Message, ServerMessage};
use hexshard_world::{Direction, Position};

use crate::io::{Call, CallId, ConnectionId, Output};

const TIMEOUT: Duration = Duration::from_secs(5);
/// As long as a zone's first load gets.
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);

/// Why a call was made, and so where its reply goes.
pub(crate) enum PendingCall {
    Redeem(ConnectionId),
    Commit,
    Sync,
    Load,
    Wake(Direction),
    Reserve(Direction, Vec<Hold>),
    Unreserve,
    Deregister,
}

/// Who hears a broadcast.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    Zone,
    /// The whole zone, and those across its borders who can see the position.
    ZoneAndInSightOf(Position),
    /// Those who can see the position, on either side of a border.
    InSightOf(Position),
    /// Those near the position, on either side of a border.
    Near(Position),
}

#[derive(Default)]
pub(crate) struct Outbox {
    outputs: VecDeque<Output>,
    /// Encoded messages, which replication and the border links have yet to take.
    broadcasts: VecDeque<(Reach, Vec<u8>)>,
    calls_made: u64,
    /// With their deadlines.
    calls: BTreeMap<CallId, (PendingCall, Duration)>,
}

impl Outbox {
    pub(crate) fn push(&mut self, output: Output) {
        self.outputs.push_back(output);
    }

    pub(crate) fn pop(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub(crate) fn broadcast(&mut self, reach: Reach, message: &ServerMessage<'_>) {
        self.broadcast_frame(reach, message.to_frame());
    }

    pub(crate) fn broadcast_frame(&mut self, reach: Reach, frame: Vec<u8>) {
        self.broadcasts.push_back((reach, frame));
    }

    pub(crate) fn pop_broadcast(&mut self) -> Option<(Reach, Vec<u8>)> {
        self.broadcasts.pop_front()
    }

    pub(crate) fn call(&mut self, now: Duration, pending: PendingCall, call: Call) {
        self.calls_made += 1;
        let id = CallId(self.calls_made);
        let timeout = if matches!(pending, PendingCall::Load) { LOAD_TIMEOUT } else { TIMEOUT };
        self.calls.insert(id, (pending, now + timeout));
        self.push(Output::Call { id, call });
    }

    pub(crate) fn end_call(&mut self, id: CallId) -> Option<PendingCall> {
        self.calls.remove(&id).map(|(pending, _)| pending)
    }

    pub(crate) fn end_overdue_call(&mut self, now: Duration) -> Option<PendingCall> {
        let (&id, _) = self.calls.iter().find(|(_, (_, deadline))| *deadline <= now)?;
        self.end_call(id)
    }

    pub(crate) fn abandon_calls(&mut self) {
        self.calls.clear();
    }
}
