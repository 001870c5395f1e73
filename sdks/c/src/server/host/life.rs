//! Heartbeats, and the three ways to end: going idle, draining and being fenced off.

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use hexshard_protocol::api::{Deregistration, Heartbeat, Pace, ZoneStatus};
use hexshard_protocol::{Code, Refusal};

use super::control::{RETRY_AFTER, Replied, Reply, patience};
use super::player::Player;
use super::run::{ActionPurpose, Run};
use crate::event::{Event, HsEventKind};

const DRAIN_WITHIN: Duration = Duration::from_secs(20);
/// The wait after control has said that someone is on their way in.
const BUSY_RETRY: Duration = Duration::from_secs(2);
const LONGEST_BEAT: Duration = Duration::from_secs(3600);

impl Run {
    pub(super) fn drain(&mut self) {
        if self.drain_by.is_none() {
            self.drain_by = Some(Instant::now() + DRAIN_WITHIN);
            self.due.wants_heartbeat = true;
            self.due.deregister = self.due.deregister.map(|_| self.now);
            self.events.push_back(Event::of(HsEventKind::Draining));
        }
    }

    pub(super) fn tend_life(&mut self) -> Result<(), Refusal> {
        if self.drain_by.is_some_and(|deadline| deadline <= self.now) {
            return Err(Refusal::new(Code::Unavailable, "control did not answer in time for the drain"));
        }
        let (server_id, is_draining) = (self.identity.server_id, self.drain_by.is_some());
        let is_busy = !self.unanswered.is_empty() || !self.commits.sent.is_empty() || !self.events.is_empty();
        let is_unsaved = |player: &Player| !player.is_settled() || player.has_changed();
        let is_needed =
            if is_draining { self.players.0.values().any(is_unsaved) } else { self.players.len() > 0 };
        let due = &mut self.due;
        if is_needed && !is_draining {
            due.deregister = due.deregister.map(|_| self.now + self.settings.idle_after);
        }
        if !is_needed && !is_busy && due.deregister.take_if(|at| *at <= self.now).is_some() {
            let deregistration = Deregistration { server_id, only_if_empty: !is_draining };
            self.control.order("deregister", deregistration, patience::SOME, Reply::Deregistered);
        }
        if due.deregister.is_some()
            && due.heartbeat.take_if(|at| *at <= self.now || due.wants_heartbeat).is_some()
        {
            due.wants_heartbeat = false;
            let status = Some(if is_draining { ZoneStatus::Draining } else { ZoneStatus::Active });
            let heartbeat = Heartbeat { server_id, player_count: self.players.len() as u32, status };
            self.control.send("heartbeat", heartbeat, patience::NONE, Reply::Heartbeat);
        }
        Ok(())
    }

    pub(super) fn heard_pace(&mut self, reply: Replied<Pace>) {
        let wait = reply.as_ref().map_or(RETRY_AFTER * 2, |pace| Duration::from_millis(pace.heartbeat_ms));
        self.due.heartbeat = Some(self.now + wait.min(LONGEST_BEAT));
        if reply.is_ok_and(|pace| pace.drain) {
            self.drain();
        }
    }

    pub(super) fn deregistered(&mut self, reply: Replied<()>) -> Result<(), Refusal> {
        match reply {
            Ok(()) if self.drain_by.is_some() => Err(Refusal::new(Code::Left, "the server has drained")),
            Ok(()) => Err(Refusal::new(Code::Left, "the server was idle")),
            Err(refusal) if refusal.code == Code::ServerBusy => {
                self.due.deregister = Some(self.now + BUSY_RETRY);
                Ok(())
            }
            // Nobody is here, so an orphan of a control that has gone can end too.
            Err(refusal) => Err(refusal),
        }
    }

    /// The last events before `CLOSED`: an answer for every request, and a farewell for every player.
    pub(super) fn wind_up(&mut self, reason: &Refusal) -> VecDeque<Event> {
        let in_doubt: BTreeSet<u64> = self
            .commits
            .sent
            .iter()
            .filter_map(|(_, purpose)| match purpose {
                ActionPurpose::Request(request, _) | ActionPurpose::Probe(request, _) => Some(*request),
                _ => None,
            })
            .collect();
        for request in std::mem::take(&mut self.unanswered) {
            let refusal = if in_doubt.contains(&request) {
                Refusal::new(Code::Unknown, "the server closed before it knew whether this was stored")
            } else {
                Refusal::new(Code::ServerGone, &reason.message)
            };
            self.answer(request, Err(refusal));
        }
        for player in std::mem::take(&mut self.players.0).into_keys() {
            self.tell_departed(
                player,
                Refusal::new(Code::Moved, "this zone is moving to another server: join again"),
            );
        }
        std::mem::take(&mut self.events)
    }
}
