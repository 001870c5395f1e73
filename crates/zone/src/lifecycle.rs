//! How a server ends: by going idle, by draining, or by being fenced off.

use std::time::Duration;

use hexshard_protocol::api::Deregistration;
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, Refusal};
use hexshard_world::Direction;

use crate::io::border::BorderMessage;
use crate::io::{Call, CallError, Output, Reply, StopReason};
use crate::state::calls::{Calls, Errand, RETRY_AFTER};
use crate::state::connection::Connection;
use crate::zone::{Phase, Zone};

/// The wait after control has said that someone is on their way in.
const BUSY_RETRY: Duration = Duration::from_secs(2);

pub(crate) fn hex_moved() -> Refusal {
    Refusal::new(Code::Moved, "this hex is moving to another server: join again")
}

impl Zone {
    pub(crate) fn set_lease(&mut self, held: bool) {
        if std::mem::replace(&mut self.has_lease, held) && !held {
            self.players.values_mut().for_each(|player| player.send(&ServerMessage::Doubt));
        }
    }

    pub(crate) fn tend_lifecycle(&mut self) {
        let links = self.neighbours.iter().flatten().filter_map(|neighbour| neighbour.link.as_ref());
        // A standby's client may have died without a word. If not, its seat keeps the hex from going idle.
        let is_joining = self.connections.values().any(|it| matches!(it, Connection::Redeeming { .. }));
        if !self.players.is_empty() || is_joining || links.into_iter().any(|link| link.is_watching) {
            self.needed_at = self.now;
        }
        let only_if_empty = self.phase == Phase::Running;
        let is_unneeded = !only_if_empty || self.now - self.needed_at >= self.settings.idle_after;
        let is_done = is_unneeded && self.scheduler.is_idle();
        if is_done {
            self.fall_asleep();
        }
        if is_done && self.commits.is_idle() && self.deregister_at.take_if(|at| *at <= self.now).is_some() {
            let deregistration = Deregistration { server_id: self.identity.server_id, only_if_empty };
            self.call(Errand::Deregister, Call::Deregister(deregistration));
        }
    }

    pub(crate) fn deregistered(&mut self, answer: Result<Reply, CallError>) {
        match answer {
            Ok(_) if self.phase == Phase::Draining => self.stop(StopReason::Drained),
            Ok(_) => self.stop(StopReason::Idle),
            Err(CallError::Refused(_)) => self.deregister_at = Some(self.now + BUSY_RETRY),
            Err(CallError::Unknown) => self.deregister_at = Some(self.now + RETRY_AFTER),
        }
    }

    pub(crate) fn stop(&mut self, reason: StopReason) {
        self.finish_crossings();
        while let Some(&connection) = self.connections.keys().next() {
            self.close(connection, hex_moved());
        }
        Direction::ALL.into_iter().for_each(|edge| self.tell(edge, BorderMessage::Stop));
        self.players.clear();
        self.calls = Calls::default();
        self.phase = Phase::Stopped;
        self.outputs.push_back(Output::Stopped(reason));
    }
}
