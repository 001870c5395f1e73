//! One zone with its sockets: does the IO that the zone asks for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::Peer;
use hexshard_protocol::{Code, Refusal};
use hexshard_zone::{ConnectionId, Event, Frame, Output};
use tokio::runtime::Handle;

use super::sending::send_all;
use crate::border::Links;
use crate::control::{Calls, ControlApi};
use crate::directory::{Directory, Inbox, Simulation, Visitor};
use crate::game::Games;
use crate::meters::{Gauges, Meters, Traffic};
use crate::socket::{ClientSocket, Closer, Hangup};

/// The parts of a node that all its zones share.
pub(crate) struct Surroundings {
    pub(crate) runtime: Handle,
    pub(crate) api: Arc<ControlApi>,
    pub(crate) calls: Calls,
    pub(crate) directory: Arc<Directory>,
    pub(crate) games: Games,
    pub(crate) links: Links,
    pub(crate) closer: Closer,
    pub(crate) meters: Meters,
    pub(crate) tick_threads: usize,
}

pub(super) struct Hosted {
    identity: Peer,
    zone: Box<dyn Simulation>,
    gauges: Arc<Gauges>,
    inbox: Arc<Inbox>,
    around: Arc<Surroundings>,
    sockets: BTreeMap<ConnectionId, ClientSocket>,
    connections_made: u64,
    /// Work since the last tick, which counts towards the next one's cost.
    work: Duration,
    last_cost: Duration,
    has_stopped: bool,
}

pub(super) fn moved() -> Refusal {
    Refusal::new(Code::Moved, "this server has stopped; join again")
}

impl Hosted {
    pub(super) fn new(
        identity: Peer,
        zone: Box<dyn Simulation>,
        gauges: Arc<Gauges>,
        inbox: Arc<Inbox>,
        around: Arc<Surroundings>,
    ) -> Self {
        let (sockets, connections_made, work, last_cost, has_stopped) = Default::default();
        Self {
            identity,
            zone,
            gauges,
            inbox,
            around,
            sockets,
            connections_made,
            work,
            last_cost,
            has_stopped,
        }
    }

    pub(super) fn last_cost(&self) -> Duration {
        self.last_cost
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    pub(super) fn admit(&mut self, Visitor { socket, claims, token, session }: Visitor) {
        self.connections_made += 1;
        let connection = ConnectionId(self.connections_made);
        let has_datagrams = socket.has_datagrams();
        self.sockets.insert(connection, socket);
        self.handle(Event::Connected { connection, claims, token, session, has_datagrams });
    }

    pub(super) fn handle(&mut self, event: Event) {
        let now = self.around.meters.now();
        self.zone.handle(now, event);
        self.carry_outputs();
        self.work += self.around.meters.now() - now;
    }

    /// Reads every socket, ticks, and writes every socket. Returns the time until the next tick.
    pub(super) fn tick(&mut self, round_cost: Duration) -> Duration {
        let now = self.around.meters.now();
        let mut traffic = Traffic::default();
        let mut hangups = Vec::new();
        for (&connection, socket) in &mut self.sockets {
            match socket.receive(|frame| self.zone.receive(now, connection, frame)) {
                Ok(bytes) => traffic.received += bytes,
                Err(hangup) => hangups.push((connection, hangup)),
            }
        }
        self.disconnect(now, &mut hangups);

        self.zone.tick(now, round_cost, &mut |frames| {
            let sent = send_all(&mut self.sockets, frames, self.around.tick_threads, ClientSocket::send);
            (traffic.sent, hangups) = (sent.bytes, sent.hangups);
        });
        self.disconnect(now, &mut hangups);
        self.carry_outputs();

        let vitals = self.zone.vitals(now);
        self.last_cost = std::mem::take(&mut self.work) + (self.around.meters.now() - now);
        self.gauges.record_tick(vitals.players, self.last_cost, vitals.period);
        self.around.meters.record_tick(self.last_cost, vitals.commit_lag, traffic);
        tracing::trace!(zone = %self.identity.zone_id, cost_us = self.last_cost.as_micros(), "ticked");
        vitals.period
    }

    fn disconnect(&mut self, now: Duration, hangups: &mut Vec<(ConnectionId, Hangup)>) {
        for (connection, hangup) in hangups.drain(..) {
            let Some(socket) = self.sockets.remove(&connection) else { continue };
            if let Hangup::Refused(reason) = &hangup {
                tracing::info!(zone = %self.identity.zone_id, %reason, "dropped a client");
            }
            self.around.closer.hang_up(socket, hangup);
            self.zone.handle(now, Event::Disconnected { connection });
        }
    }

    fn carry_outputs(&mut self) {
        let (zone, server) = (self.identity.zone_id, self.identity.server_id);
        while let Some(output) = self.zone.poll_output() {
            match output {
                Output::Call { id, call } => {
                    let (around, inbox) = (self.around.clone(), self.inbox.clone());
                    self.around.runtime.spawn(async move {
                        let answer = around.calls.make(&call).await;
                        inbox.tell(server, Event::Answered { call: id, answer });
                    });
                }
                Output::Border { to, envelope } if to.link_url == self.identity.link_url => {
                    self.around.directory.tell(to.server_id, Event::Border(envelope));
                }
                Output::Border { to, envelope } => self.around.links.send(to.link_url, envelope),
                Output::Send { connection, frame } => {
                    let frame = Frame { connection, own: &frame, shared: &[], is_datagram: false };
                    if let Some(Err(hangup)) =
                        self.sockets.get_mut(&connection).map(|socket| socket.send(frame))
                    {
                        self.disconnect(self.around.meters.now(), &mut vec![(connection, hangup)]);
                    }
                }
                Output::Close { connection, frame } => {
                    if let Some(socket) = self.sockets.remove(&connection) {
                        self.around.closer.close(socket, &frame);
                    }
                }
                Output::Fault(fault) => self.around.games.report(&self.identity, fault),
                Output::Stopped(reason) => {
                    tracing::debug!(%zone, %server, ?reason, "zone stopped");
                    self.has_stopped = true;
                }
            }
        }
    }

    /// Lets go of a zone that has stopped.
    pub(super) fn retire(self) {
        send_away(self.sockets, &self.around.closer);
        self.around.directory.remove(self.identity.server_id);
    }

    /// Lets go of a zone that has panicked. Its clients' next join starts it afresh.
    pub(super) fn abandon(self) {
        let Self { identity: Peer { zone_id, server_id, .. }, sockets, around, .. } = self;
        tracing::error!(zone = %zone_id, server = %server_id, "the zone panicked; restarting it");
        around.runtime.clone().spawn(async move {
            // First, or the clients would be sent straight back to this server.
            around.api.deregister_server(server_id).await;
            send_away(sockets, &around.closer);
            around.directory.remove(server_id);
        });
    }
}

fn send_away(sockets: BTreeMap<ConnectionId, ClientSocket>, closer: &Closer) {
    for socket in sockets.into_values() {
        closer.refuse(socket, moved());
    }
}
