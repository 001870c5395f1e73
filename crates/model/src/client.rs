//! A real session on the simulated network, and the player's hands on it.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_client::{Action, CallId, Config, Entity, Event, Failure, RequestId, Session, SocketId, Status};
use hexshard_protocol::wire::{self, Held, ItemAction, ServerMessage, Welcome, read_frame};
use hexshard_protocol::{Code, PlayerId, VisitClaims};
use hexshard_world::{Controls, Position, Yaw};

use crate::api::{Request, Response};
use crate::net::{Body, Clock, Host, Net, Packet};

/// A walker stops this near to their goal.
const ARRIVED_MM: i64 = 500;

/// One login of one player.
pub struct Client {
    pub player: PlayerId,
    /// Everything that the session has told the game, with the true time.
    pub events: Vec<(Duration, Event)>,
    session: Session,
    pub(crate) clock: Clock,
    /// Names the session to servers, and so is part of each request's key.
    pub number: u32,
    pub born_at: Duration,
    /// Every request so far. Their ids count from 1.
    pub requests: Vec<wire::Request>,
    /// The numbers of the visit tokens that its joins got.
    pub tickets: Vec<u64>,
    /// Whether it has found its hex full since it last played.
    pub is_shut_out: bool,
    goal: Option<Position>,
    host: Host,
    is_dead: bool,
    sockets: BTreeMap<SocketId, Host>,
    /// Each with whether it is a join.
    calls: BTreeMap<u64, (CallId, bool)>,
    timer: Option<(u64, Duration)>,
}

impl Client {
    pub(crate) fn new(host: Host, player: PlayerId, config: Config, net: &mut Net) -> Self {
        let (clock, number) = (net.new_clock(), net.new_number() as u32);
        let (session, now) = (Session::new(clock.steady(net.now), config, number), net.now);
        let (events, requests, tickets, is_shut_out, goal, is_dead, sockets, calls, timer) =
            Default::default();
        let mut client = Self {
            player,
            events,
            session,
            clock,
            number,
            born_at: now,
            requests,
            tickets,
            is_shut_out,
            goal,
            host,
            is_dead,
            sockets,
            calls,
            timer,
        };
        client.flush(net);
        client
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// False once its process has died or its session has ended.
    pub fn is_alive(&self) -> bool {
        !self.is_dead && self.session.ending().is_none()
    }

    pub fn has_arrived(&self) -> bool {
        self.goal.is_none()
    }

    /// Where it would draw its own body at the true time `now`.
    pub fn shown_position(&self, now: Duration) -> Position {
        self.session.shown_position(self.clock.steady(now))
    }

    /// Everyone that it would draw at the true time `now`.
    pub fn entities(&self, now: Duration) -> impl Iterator<Item = Entity<'_>> {
        self.session.entities(self.clock.steady(now))
    }

    pub fn welcome(&self) -> Option<&Welcome> {
        self.session.welcome()
    }

    pub(crate) fn receive(&mut self, Packet { from, body, .. }: Packet, net: &mut Net) {
        if self.is_dead {
            return;
        }
        let now = self.clock.steady(net.now);
        match body {
            Body::Timer(timer) if self.timer.take_if(|(awaited, _)| *awaited == timer).is_some() => {
                self.steer();
                self.session.handle_time(now);
            }
            Body::Frame(socket, frame) => {
                self.session.handle_frame(now, socket, &frame);
                let is_full =
                    |message| matches!(message, Ok(ServerMessage::Close(why)) if why.code == Code::ZoneFull);
                self.is_shut_out = self.session.status() != Status::Playing
                    && (self.is_shut_out || read_frame(&frame).any(is_full));
            }
            Body::Datagram(socket, datagram) => self.session.handle_datagram(now, socket, &datagram),
            Body::Closed(socket) if self.sockets.remove(&socket).is_some() => {
                self.session.handle_closed(now, socket, &format!("{from} has closed the socket"));
            }
            Body::Response(number, answer) => {
                if let Some((call, is_join)) = self.calls.remove(&number) {
                    self.answered(now, call, is_join, answer.map_err(Failure::Refused));
                }
            }
            _ => {}
        }
        self.flush(net);
    }

    fn answered(&mut self, now: Duration, call: CallId, is_join: bool, answer: Result<Response, Failure>) {
        if is_join {
            self.is_shut_out |=
                matches!(&answer, Err(Failure::Refused(refusal)) if refusal.code == Code::ZoneFull);
        }
        match answer {
            Ok(Response::Join(join)) => {
                let claims = serde_json::from_str::<VisitClaims>(&join.visit_token).ok();
                self.tickets.extend(claims.and_then(|claims| claims.jti.parse::<u64>().ok()));
                self.session.handle_join(now, call, Ok(join));
            }
            Ok(Response::Chunks(chunks)) => self.session.handle_chunks(now, call, Ok(chunks)),
            Ok(_) => {}
            Err(failure) if is_join => self.session.handle_join(now, call, Err(failure)),
            Err(failure) => self.session.handle_chunks(now, call, Err(failure)),
        }
    }

    fn steer(&mut self) {
        let Some(goal) = self.goal.filter(|_| self.session.confirmed().is_some()) else { return };
        let at = self.session.body().position;
        let (dx, dz) = (goal.x - at.x, goal.z - at.z);
        if dx * dx + dz * dz < ARRIVED_MM * ARRIVED_MM {
            return self.hold(Controls { yaw: self.session.controls().yaw, ..Controls::default() });
        }
        let yaw = Yaw::towards(dx as f64, dz as f64);
        self.session.set_controls(Controls { forward: 127, yaw, ..self.session.controls() });
    }

    /// Heads straight for the goal, and stops there.
    pub fn walk(&mut self, goal: Position) {
        self.goal = Some(goal);
    }

    /// With a bare hand.
    pub fn swing(&mut self) {
        self.session.hold(None);
        self.session.swing();
    }

    /// Uses the item once, aimed through a point of the scene as it is drawn at the true time `now`.
    pub fn use_item(&mut self, now: Duration, held: Held, action: ItemAction, target: Option<Position>) {
        self.session.hold(Some(held));
        if let Some(target) = target {
            self.session.aim_at(self.clock.steady(now), target);
        }
        self.session.use_item(action);
    }

    pub(crate) fn request(&mut self, request: wire::Request, net: &mut Net) -> Option<RequestId> {
        if !self.is_alive() {
            return None;
        }
        let id = self.session.request(request.clone()).ok()?;
        self.requests.push(request);
        self.flush(net);
        Some(id)
    }

    pub(crate) fn log_out(&mut self, net: &mut Net) {
        if self.is_alive() {
            self.session.leave(self.clock.steady(net.now));
            self.flush(net);
        }
    }

    /// Stops walking to any goal, and holds these down instead.
    pub fn hold(&mut self, controls: Controls) {
        self.goal = None;
        self.session.set_controls(controls);
    }

    /// Carries out what the session asks for.
    fn flush(&mut self, net: &mut Net) {
        while let Some(action) = self.session.poll_action() {
            match action {
                Action::Join { call, destination } => {
                    self.calls
                        .insert(net.call(self.host, Request::Join(self.player, destination)), (call, true));
                }
                Action::FetchChunks { call, zone, chunks } => {
                    self.calls.insert(net.call(self.host, Request::Chunks(zone, chunks)), (call, false));
                }
                Action::Open { socket, url, hello } => {
                    self.sockets.insert(socket, Host::at(&url));
                    net.open(self.host, Host::at(&url), socket, hello);
                }
                Action::Send { socket, frame } => {
                    if let Some(&node) = self.sockets.get(&socket) {
                        net.send(self.host, node, Body::Frame(socket, frame));
                    }
                }
                Action::SendDatagram { socket, datagram } => {
                    if let Some(&node) = self.sockets.get(&socket) {
                        net.send(self.host, node, Body::Datagram(socket, datagram));
                    }
                }
                Action::Close { socket } => {
                    if let Some(node) = self.sockets.remove(&socket) {
                        net.send(self.host, node, Body::Closed(socket));
                    }
                }
                other => panic!("the model cannot do {other:?}"),
            }
        }
        while let Some(event) = self.session.poll_event() {
            if matches!(event, Event::Reconnecting(_) | Event::Reconnected | Event::Closed(_)) {
                net.note(|| format!("{} {event:?}", self.host));
            }
            self.events.push((net.now, event));
        }
        if let Some(due) = self.session.poll_deadline().map(|deadline| self.clock.when(deadline))
            && self.timer.is_none_or(|(_, set_for)| due < set_for)
        {
            self.timer = Some((net.set_timer(self.host, due), due));
        }
    }

    pub(crate) fn break_sockets(&mut self, net: &mut Net) {
        for (socket, node) in std::mem::take(&mut self.sockets) {
            net.send(self.host, node, Body::Closed(socket));
            net.send(node, self.host, Body::Closed(socket));
            self.sockets.insert(socket, node);
        }
    }

    pub(crate) fn crash(&mut self, has_power: bool, net: &mut Net) {
        if has_power && !self.is_dead {
            self.break_sockets(net);
        }
        self.is_dead = true;
    }
}
