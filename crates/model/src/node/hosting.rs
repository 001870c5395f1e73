//! Doing the IO of zones: their ticks, their sockets and their outputs.

use std::time::Duration;

use hexshard_protocol::api::{Loaded, Peer};
use hexshard_protocol::wire::{ClientMessage, Message, ServerMessage, read_frame};
use hexshard_protocol::{Code, Refusal, ServerId, VisitClaims};
use hexshard_zone::{Call, ConnectionId, Event, Game, Output, Zone};

use super::state::{Hosted, Node, PendingCall, Socket};
use crate::api::Request;
use crate::net::{Body, Host, Net};

const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const OVERLOADED_TICK: Duration = Duration::from_millis(70);

impl Node {
    pub(super) fn open_zone(&mut self, identity: Peer, loaded: Loaded, net: &mut Net) {
        let now = self.clock.steady(net.now);
        let zone = Zone::new(self.setup.zones.clone(), identity.clone(), self.host.to_string(), loaded, now);
        let hosted = Hosted {
            zone: zone.expect("control stores only chunks that decode"),
            identity,
            sockets: Default::default(),
            timer: net.set_timer(self.host, net.now),
            tick_at: now,
            is_told_to_drain: false,
        };
        let Peer { server_id, zone_id, .. } = hosted.identity;
        let game = self.setup.game.as_ref().map(|game| {
            Ok(Game { manifest: game.manifest.clone(), rules: (game.start_rules)(&hosted.identity)? })
        });
        self.process.zones.insert(server_id, hosted);
        match game {
            Some(Ok(game)) => self.tell(server_id, Event::Game(game), net),
            Some(Err(fault)) => self.script_faults.push_back((zone_id, fault)),
            None => {}
        }
        self.report_soon();
    }

    pub(super) fn tick(&mut self, timer: u64, net: &mut Net) {
        let Some((&server, hosted)) = self.process.zones.iter_mut().find(|(_, it)| it.timer == timer) else {
            return;
        };
        let now = self.clock.steady(net.now);
        hosted.zone.tick(now, if net.now < self.overloaded_until { OVERLOADED_TICK } else { Duration::ZERO });
        for frame in hosted.zone.frames() {
            if let Some(&(client, socket)) = hosted.sockets.get(&frame.connection) {
                let body = if frame.is_datagram { Body::Datagram } else { Body::Frame };
                net.send(self.host, client, body(socket, [frame.own, frame.shared].concat()));
            }
        }
        // Missed ticks are never made up.
        hosted.tick_at = (hosted.tick_at + hosted.zone.period()).max(now + hosted.zone.period() / 4);
        hosted.timer = net.set_timer(self.host, self.clock.when(hosted.tick_at));
        self.carry_outputs(server, net);
    }

    pub(super) fn tell(&mut self, server: ServerId, event: Event, net: &mut Net) {
        if let Some(hosted) = self.process.zones.get_mut(&server) {
            hosted.zone.handle(self.clock.steady(net.now), event);
            self.carry_outputs(server, net);
        }
    }

    pub(super) fn tell_all(&mut self, event: impl Fn(ServerId) -> Event, net: &mut Net) {
        for server in self.process.zones.keys().copied().collect::<Vec<_>>() {
            self.tell(server, event(server), net);
        }
    }

    pub(super) fn admit(&mut self, socket: Socket, hello: &[u8], has_datagrams: bool, net: &mut Net) {
        let Some(Ok(ClientMessage::Hello { session, token, .. })) = read_frame(hello).next() else {
            panic!("{} opened a socket without a Hello", socket.0);
        };
        let claims: VisitClaims = serde_json::from_str(&token).expect("clients show only control's tokens");
        let server = claims.aud;
        let code = match self.process.zones.get_mut(&server) {
            _ if claims.exp < self.clock.wall(net.now).as_secs() => Code::TokenExpired,
            None => Code::TokenWrongServer,
            Some(hosted) => {
                let connection = ConnectionId(net.new_number());
                hosted.sockets.insert(connection, socket);
                self.process.connections.insert(socket, (server, connection));
                return self.tell(
                    server,
                    Event::Connected { connection, claims, token, session, has_datagrams },
                    net,
                );
            }
        };
        self.close(socket, ServerMessage::Close(Refusal::new(code, "join again")).to_frame(), net);
    }

    pub(super) fn read(&mut self, socket: Socket, frame: &[u8], net: &mut Net) {
        let Some(&(server, connection)) = self.process.connections.get(&socket) else {
            return net.send(self.host, socket.0, Body::Closed(socket.1));
        };
        if let Some(hosted) = self.process.zones.get_mut(&server) {
            hosted.zone.receive(self.clock.steady(net.now), connection, frame);
            self.carry_outputs(server, net);
        }
    }

    pub(super) fn hang_up(&mut self, socket: Socket, net: &mut Net) {
        if let Some((server, connection)) = self.process.connections.remove(&socket) {
            self.process.zones.entry(server).and_modify(|hosted| {
                hosted.sockets.remove(&connection);
            });
            self.tell(server, Event::Disconnected { connection }, net);
        }
    }

    fn close(&mut self, socket: Socket, frame: Vec<u8>, net: &mut Net) {
        self.process.connections.remove(&socket);
        net.send(self.host, socket.0, Body::Frame(socket.1, frame));
        net.send(self.host, socket.0, Body::Closed(socket.1));
    }

    fn carry_outputs(&mut self, server: ServerId, net: &mut Net) {
        while let Some(hosted) = self.process.zones.get_mut(&server)
            && let Some(output) = hosted.zone.poll_output()
        {
            match output {
                Output::Call { id, call } => {
                    if let (Some(early_reply), Call::Commit(commit)) = (self.setup.early_reply, &call)
                        && let Some(reply) = early_reply(commit)
                    {
                        hosted.zone.handle(
                            self.clock.steady(net.now),
                            Event::Answered { call: id, answer: Ok(reply) },
                        );
                    }
                    self.call(PendingCall::Zone(server, id), Request::Zone(call), CALL_TIMEOUT, net);
                }
                Output::Border { to, envelope } => {
                    let bytes = postcard::to_stdvec(&envelope).expect("postcard can encode an envelope");
                    net.send(self.host, Host::at(&to.link_url), Body::Border(to.server_id, bytes));
                }
                Output::Send { connection, frame } => {
                    if let Some(&(client, socket)) = hosted.sockets.get(&connection) {
                        net.send(self.host, client, Body::Frame(socket, frame));
                    }
                }
                Output::Close { connection, frame } => {
                    if let Some(socket) = hosted.sockets.remove(&connection) {
                        self.close(socket, frame, net);
                    }
                }
                Output::Fault(fault) => self.script_faults.push_back((hosted.identity.zone_id, fault)),
                Output::Stopped(reason) => {
                    assert!(hosted.sockets.is_empty(), "{server} stopped with a socket open");
                    net.note(|| {
                        format!("{} {server} of {} stops: {reason:?}", self.host, hosted.identity.zone_id)
                    });
                    self.process.zones.remove(&server);
                    self.report_soon();
                }
            }
        }
    }
}
