//! A node's life with control: registering, heartbeats and their lease, starting zones, and the drain.

use std::time::Duration;

use hexshard_protocol::api::{
    API_VERSION, ControlEvent, Deregistration, NodeHeartbeat, NodeLoad, NodeOrders, NodeRegistration, Peer,
    Registered, Registration, ServerReport, ZoneStatus,
};
use hexshard_protocol::{Code, NodeId, Refusal, ZoneId};
use hexshard_zone::{Call, CallError, Event};

use super::state::{Node, PendingCall, Term};
use crate::api::{Request, Response};
use crate::net::Net;

const REGISTER_TIMEOUT: Duration = Duration::from_secs(3);
const REGISTER_RETRY: Duration = Duration::from_millis(500);
const REGISTER_TRIES: u32 = 3;
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);

impl Node {
    /// Gives up on calls, and on the lease.
    pub(super) fn upkeep(&mut self, net: &mut Net) {
        while let Some((&number, _)) =
            self.process.pending_calls.iter().find(|(_, (_, until))| *until <= net.now)
        {
            self.answered(number, Err(Refusal::new(Code::Unavailable, "no answer came")), net);
        }
        if let Some(term) = &mut self.process.term
            && net.now > term.renewed_at + Duration::from_millis(term.registered.offline_ms)
            && std::mem::take(&mut term.has_lease)
        {
            net.note(|| format!("{} has lost its lease", self.host));
            self.tell_all(|_| Event::Lease { held: false }, net);
        }
    }

    /// Registers or sends a heartbeat, if it is time to.
    pub(super) fn report(&mut self, net: &mut Net) {
        if self.process.report_at.take_if(|at| *at <= net.now).is_none() {
            return;
        }
        let Some(Term { registered, .. }) = &self.process.term else {
            let registration = NodeRegistration {
                name: self.host.to_string(),
                url: self.host.to_string(),
                api_version: API_VERSION,
            };
            return self.call(
                PendingCall::RegisterNode,
                Request::RegisterNode(registration),
                REGISTER_TIMEOUT,
                net,
            );
        };
        let (draining, servers) = (self.process.drain.is_some(), self.server_reports());
        let patience = Duration::from_millis(registered.offline_ms / 2);
        let heartbeat = NodeHeartbeat {
            node_id: registered.node_id,
            draining,
            servers,
            load: NodeLoad::default(),
            games: Vec::new(),
        };
        let pending =
            PendingCall::Heartbeat { draining, listed: heartbeat.servers.iter().map(listing).collect() };
        self.call(pending, Request::Heartbeat(heartbeat), patience, net);
    }

    fn server_reports(&self) -> Vec<ServerReport> {
        let status = if self.process.drain.is_some() { ZoneStatus::Draining } else { ZoneStatus::Active };
        let running = self.process.zones.iter().map(|(&id, hosted)| (id, hosted.zone.player_count(), status));
        let starting = self.process.starting.values().flatten().map(|&id| (id, 0, ZoneStatus::Starting));
        let report =
            |(server_id, player_count, status)| ServerReport { server_id, player_count, status, busy: 0.0 };
        running.chain(starting).map(report).collect()
    }

    pub(super) fn answered(&mut self, number: u64, answer: Result<Response, Refusal>, net: &mut Net) {
        let Some((pending, _)) = self.process.pending_calls.remove(&number) else { return };
        let answer = answer.map_err(|refusal| match refusal.code.http_status() {
            ..500 => CallError::Refused(refusal),
            _ => CallError::Unknown,
        });
        match (pending, answer) {
            (PendingCall::Zone(server, call), Ok(Response::Zone(reply))) => {
                self.tell(server, Event::Answered { call, answer: Ok(reply) }, net);
            }
            (PendingCall::Zone(server, call), answer) => {
                let answer = Err(answer.err().unwrap_or(CallError::Unknown));
                self.tell(server, Event::Answered { call, answer }, net);
            }
            (PendingCall::RegisterNode, Ok(Response::Node(registered))) => {
                self.process.term = Some(Term { registered, renewed_at: net.now, has_lease: true });
                self.process.report_at = Some(net.now);
            }
            (PendingCall::RegisterNode, _) => self.process.report_at = Some(net.now + REGISTER_RETRY),
            (PendingCall::Heartbeat { .. }, Err(CallError::Refused(_))) => self.end_term(net),
            (PendingCall::Heartbeat { draining, listed }, answer) => {
                if let Ok(Response::Orders(orders)) = answer {
                    self.renew(orders, net);
                }
                let has_news = !self.server_reports().iter().map(listing).eq(listed)
                    || draining != self.process.drain.is_some();
                let wait =
                    self.process.term.as_ref().filter(|_| !has_news).map(|it| it.registered.heartbeat_ms);
                self.process.report_at = Some(net.now + Duration::from_millis(wait.unwrap_or(0)));
                // Only now, so that control does not place the zones that leave back on this node.
                if draining {
                    self.drain_zones(net);
                }
            }
            (
                PendingCall::Register { registration, .. },
                Ok(Response::Registered(Registered { server_id, epoch })),
            ) => {
                let zone_id = registration.zone_id;
                self.process.starting.insert(zone_id, Some(server_id));
                let identity = Peer { server_id, epoch, zone_id, link_url: self.host.to_string() };
                self.call(PendingCall::Load(identity), Request::Load(server_id), LOAD_TIMEOUT, net);
            }
            (
                PendingCall::Register { registration, key, tries: tries @ ..REGISTER_TRIES },
                Err(CallError::Unknown),
            ) => {
                self.register(registration, key, tries + 1, net);
            }
            (PendingCall::Register { registration, .. }, _) => {
                self.process.starting.remove(&registration.zone_id);
            }
            (PendingCall::Load(identity), answer) => {
                self.process.starting.remove(&identity.zone_id);
                if let Ok(Response::Loaded(loaded)) = answer {
                    return self.open_zone(identity, *loaded, net);
                }
                let deregistration = Deregistration { server_id: identity.server_id, only_if_empty: false };
                net.call(self.host, Request::Zone(Call::Deregister(deregistration)));
            }
        }
    }

    fn renew(&mut self, orders: NodeOrders, net: &mut Net) {
        let Some(term) = &mut self.process.term else { return };
        term.renewed_at = net.now;
        let node = term.registered.node_id;
        if !std::mem::replace(&mut term.has_lease, true) {
            self.tell_all(|_| Event::Lease { held: true }, net);
        }
        let gone = orders.gone.into_iter().map(|server_id| ControlEvent::Gone { server_id });
        let start = orders.start.into_iter().map(|zone_id| ControlEvent::Start { zone_id });
        gone.chain(start).for_each(|event| self.take_event(node, event, net));
    }

    /// Control has given this node's zones to others.
    fn end_term(&mut self, net: &mut Net) {
        self.tell_all(|server_id| Event::Control(ControlEvent::Gone { server_id }), net);
        self.process.pending_calls.clear();
        self.process.starting.clear();
        (self.process.term, self.process.report_at) = (None, Some(net.now));
    }

    pub(super) fn take_event(&mut self, node: NodeId, event: ControlEvent, net: &mut Net) {
        match event {
            _ if self.process.term.as_ref().is_none_or(|term| term.registered.node_id != node) => {}
            ControlEvent::Ready => self.tell_all(|_| Event::Control(ControlEvent::Ready), net),
            ControlEvent::Start { zone_id } => self.start(node, zone_id, net),
            ControlEvent::Arrival { server_id, .. }
            | ControlEvent::Changed { server_id }
            | ControlEvent::Chat { server_id }
            | ControlEvent::Gone { server_id } => self.tell(server_id, Event::Control(event), net),
            ControlEvent::Drain | ControlEvent::Stop { .. } | ControlEvent::Unknown => {}
        }
    }

    fn start(&mut self, node: NodeId, zone_id: ZoneId, net: &mut Net) {
        if self.process.drain.is_some() || self.process.starting.contains_key(&zone_id) {
            return;
        }
        self.process.starting.insert(zone_id, None);
        let registration = Registration {
            zone_id,
            host: self.host.to_string(),
            port: 0,
            max_players: u32::MAX,
            url: Some(self.host.to_string()),
            link_url: Some(self.host.to_string()),
            node_id: Some(node),
            starting: true,
            address: None,
            instance: None,
            api_version: API_VERSION,
        };
        self.register(registration, net.new_number(), 1, net);
    }

    fn register(&mut self, registration: Registration, key: u64, tries: u32, net: &mut Net) {
        let request = Request::Register(registration.clone(), key);
        self.call(PendingCall::Register { registration, key, tries }, request, REGISTER_TIMEOUT, net);
    }

    fn drain_zones(&mut self, net: &mut Net) {
        self.process.is_drain_announced = true;
        while let Some((&server, hosted)) = self.process.zones.iter_mut().find(|(_, it)| !it.is_told_to_drain)
        {
            hosted.is_told_to_drain = true;
            self.tell(server, Event::Drain, net);
        }
    }

    pub(super) fn is_emptied(&self) -> bool {
        self.process.is_drain_announced && self.process.zones.is_empty() && self.process.starting.is_empty()
    }

    pub(super) fn leave(&mut self, net: &mut Net) {
        if let Some(term) = &self.process.term {
            net.call(self.host, Request::DeregisterNode(term.registered.node_id));
        }
    }
}

fn listing(report: &ServerReport) -> (hexshard_protocol::ServerId, ZoneStatus) {
    (report.server_id, report.status)
}
