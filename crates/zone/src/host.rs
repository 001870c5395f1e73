//! What a host calls, and the order of a tick.

use std::time::Duration;

use hexshard_protocol::Code;
use hexshard_protocol::api::ControlEvent;

use crate::io::{CallError, ConnectionId, Event, Frame, Output, Reply, StopReason};
use crate::state::calls::Errand;
use crate::zone::{Phase, Zone};

impl Zone {
    /// Takes an event at any time. Drain [`Self::poll_output`] afterwards.
    pub fn handle(&mut self, now: Duration, event: Event) {
        self.now = self.now.max(now);
        match event {
            Event::Connected { connection, claims, token, session, has_datagrams } => {
                self.with_datagrams.extend(has_datagrams.then_some(connection));
                self.greet(connection, claims, token, session)
            }
            _ if self.phase == Phase::Stopped => {}
            Event::Disconnected { connection } => drop(self.forget_connection(connection)),
            Event::Answered { call, answer } => {
                if let Some(errand) = self.calls.end(call) {
                    self.answer(errand, answer);
                }
            }
            Event::Control(ControlEvent::Gone { .. }) => self.stop(StopReason::Fenced),
            Event::Control(ControlEvent::Arrival { .. }) => self.sync_after_arrival(),
            Event::Control(ControlEvent::Ready | ControlEvent::Changed { .. }) => self.sync_soon(),
            Event::Control(_) => {}
            Event::Lease { held } => self.set_lease(held),
            Event::Border(envelope) => self.open_envelope(envelope),
            Event::Game(game) => self.install_game(game),
            Event::Drain => self.phase = Phase::Draining,
        }
    }

    /// Takes a frame or datagram that a client sent after its `Hello`.
    pub fn receive(&mut self, now: Duration, connection: ConnectionId, frame: &[u8]) {
        self.now = self.now.max(now);
        self.read_client(connection, frame);
    }

    /// Runs one tick. Send its [`Self::frames`], then drain [`Self::poll_output`], and come back after
    /// [`Self::period`]. `last_cost` is how long the host took over the previous tick, sending included.
    pub fn tick(&mut self, now: Duration, last_cost: Duration) {
        self.now = self.now.max(now);
        let elapsed = self.now - std::mem::replace(&mut self.ticked_at, self.now);
        while let Some(errand) = self.calls.end_overdue(self.now) {
            self.answer(errand, Err(CallError::Unknown));
        }
        if self.phase == Phase::Stopped {
            return self.replication.discard_frames();
        }
        self.pace.advance(last_cost);

        self.play_ghosts();
        if self.phase == Phase::Running {
            self.tend_connections();
            self.respawn_the_dead();
            self.tend_game();
            self.apply_effects();
            let swings = self.move_players(elapsed);
            self.steer_vehicles();
            self.move_things();
            self.carry_riders();
            self.resolve_swings(swings);
            self.tend_requests();
            self.take_mail();
            self.tend_neighbours();
            self.tend_approaches();
            self.begin_crossings();
        } else {
            self.apply_effects();
        }
        self.run_waiting_tasks();
        self.write_frames();
        self.send_ghosts();
        self.entities.values_mut().for_each(|entity| entity.end_tick());
        // Right after its last frame from here, so that the next server's first is at most a tick away.
        self.finish_crossings();

        self.checkpoint();
        self.send_commit();
        self.send_sync();
        self.tend_lifecycle();
        self.scheduler.end_tick();
    }

    /// The latest tick's frames: one for each playing client, or datagrams and perhaps one.
    pub fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        self.replication.frames()
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    /// The time until the next tick, which grows under overload.
    pub fn period(&self) -> Duration {
        self.pace.period()
    }

    /// The bodies held, with or without a client.
    pub fn player_count(&self) -> u32 {
        self.players.len() as u32
    }

    /// How long the unanswered commit has waited, or else how long the last one did.
    pub fn commit_lag(&self, now: Duration) -> Duration {
        self.commits.waited(now).unwrap_or(self.commits.last_wait())
    }

    fn answer(&mut self, errand: Errand, answer: Result<Reply, CallError>) {
        if matches!(&answer, Err(CallError::Refused(refusal)) if refusal.code == Code::ServerGone) {
            // After a deregistration whose answer was lost, this is what its retry hears.
            return if matches!(errand, Errand::Deregister) {
                self.deregistered(Ok(Reply::Done))
            } else {
                self.stop(StopReason::Fenced)
            };
        }
        match errand {
            Errand::Redeem(connection) => self.redeemed(connection, answer),
            Errand::Commit => self.committed(answer),
            Errand::Sync => self.synced(answer),
            Errand::Load => self.reloaded(answer),
            Errand::Wake(edge) => self.woken(edge, answer),
            Errand::Reserve(edge, party) => self.reserved(edge, party, answer),
            // A seat that is not given back lapses by itself.
            Errand::Unreserve => {}
            Errand::Deregister => self.deregistered(answer),
        }
    }
}
