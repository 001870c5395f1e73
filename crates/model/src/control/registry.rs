//! Nodes and servers: registering, heartbeats, going offline, and starting a hex.

use std::time::Duration;

use hexshard_protocol::api::{
    API_VERSION, ControlEvent, Deregistration, NodeHeartbeat, NodeOrders, NodeRegistered, Peer, Registered,
    Registration, WakeRequest, Woken, ZoneStatus,
};
use hexshard_protocol::{Code, Epoch, NodeId, PlayerId, Refusal, ServerId, ZoneId};

use super::refusals::refuse;
use super::state::Control;
use super::store::{Fact, NodeRow, NodeStanding, ServerRow};

const HEARTBEAT: Duration = Duration::from_secs(1);
const OFFLINE: Duration = Duration::from_secs(5);
const START_LOCK: Duration = Duration::from_secs(5);
const RECONNECT: Duration = Duration::from_secs(300);

impl Control {
    /// Lets whatever is due expire.
    pub(super) fn pass_time(&mut self, now: Duration) {
        self.now = now;
        self.live.seats.retain(|_, seat| seat.until > now);
        self.live.queues.values_mut().for_each(|queue| queue.retain(|waiting| waiting.until > now));
        self.live.start_locks.retain(|_, (_, until)| *until > now);
    }

    /// Ends the nodes and servers that have been silent for too long, and wakes the hexes that have work.
    pub fn sweep(&mut self, now: Duration) {
        self.pass_time(now);
        for node in self.online_nodes().collect::<Vec<_>>() {
            if *self.live.nodes_heard.entry(node).or_insert(now) + OFFLINE < now {
                self.end_node(node, NodeStanding::Offline);
            }
        }
        for server in self.store.servers.keys().copied().collect::<Vec<_>>() {
            if *self.live.servers_heard.entry(server).or_insert(now) + OFFLINE < now {
                self.fence(server);
            }
        }
        for zone in self.store.zones_with_work(now) {
            self.wake_if_idle(zone);
        }
    }

    pub(super) fn wake_if_idle(&mut self, zone: ZoneId) {
        if self.store.server_of(zone).is_none() {
            self.start(zone, None);
        }
    }

    pub(super) fn online_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.store.nodes.iter().filter(|(_, row)| row.standing == NodeStanding::Online).map(|(&id, _)| id)
    }

    pub(super) fn register_node(&mut self, name: &str) -> NodeRegistered {
        let namesake = self.online_nodes().find(|node| self.store.nodes[node].name == name);
        if let Some(earlier) = namesake {
            self.end_node(earlier, NodeStanding::Replaced);
        }
        let node_id = NodeId(self.store.take_numbers(1));
        let row = NodeRow { name: name.into(), standing: NodeStanding::Online, is_draining: false };
        self.store.nodes.insert(node_id, row);
        self.events.push((node_id, ControlEvent::Ready));
        let [heartbeat_ms, offline_ms] = [HEARTBEAT, OFFLINE].map(|span| span.as_millis() as u64);
        NodeRegistered { node_id, heartbeat_ms, offline_ms, game_revision: 0, api_version: API_VERSION }
    }

    pub(super) fn end_node(&mut self, node: NodeId, standing: NodeStanding) {
        self.store.nodes.entry(node).and_modify(|row| row.standing = standing);
        self.take_starts_from(node);
        while let Some((&server, _)) = self.store.servers.iter().find(|(_, row)| row.node == node) {
            self.fence(server);
        }
    }

    fn online_node(&mut self, node: NodeId) -> Result<&mut NodeRow, Refusal> {
        match self.store.nodes.get_mut(&node) {
            Some(row) if row.standing == NodeStanding::Online => Ok(row),
            Some(row) if row.standing == NodeStanding::Replaced => refuse(Code::NodeReplaced),
            _ => refuse(Code::NodeGone),
        }
    }

    pub(super) fn heartbeat(&mut self, heartbeat: &NodeHeartbeat) -> Result<NodeOrders, Refusal> {
        let node = heartbeat.node_id;
        self.online_node(node)?.is_draining |= heartbeat.draining;
        self.live.nodes_heard.insert(node, self.now);
        if heartbeat.draining {
            self.take_starts_from(node);
        }
        let mut orders = NodeOrders::default();
        for report in &heartbeat.servers {
            let Some(row) = self.store.servers.get_mut(&report.server_id) else {
                orders.gone.push(report.server_id);
                continue;
            };
            if report.status != ZoneStatus::Starting {
                row.status = report.status;
            }
            self.live.servers_heard.insert(report.server_id, self.now);
        }
        let locks = self.live.start_locks.iter().filter(|(_, (holder, _))| *holder == node);
        orders.start.extend(locks.map(|(&zone, _)| zone));
        Ok(orders)
    }

    pub(super) fn register(&mut self, registration: &Registration, key: u64) -> Result<Registered, Refusal> {
        if let Some(&earlier) = self.store.registrations.get(&key) {
            return Ok(earlier);
        }
        let (zone, Some(node), Some(url)) =
            (registration.zone_id, registration.node_id, registration.url.clone())
        else {
            return refuse(Code::BadRequest);
        };
        self.store.check_zone(zone)?;
        self.online_node(node)?;
        if zone.world().is_some() && self.store.server_of(zone).is_some() {
            return refuse(Code::ZoneHosted);
        }
        let number = self.store.take_numbers(1);
        let registered @ Registered { server_id, epoch } =
            Registered { server_id: ServerId(number), epoch: Epoch(number) };
        let status = if registration.starting { ZoneStatus::Starting } else { ZoneStatus::Active };
        for other in self.store.servers_of(zone).collect::<Vec<_>>() {
            self.tell_changed(Some(other));
        }
        self.store.servers.insert(server_id, ServerRow { zone, url, epoch, node, status });
        self.store.registrations.insert(key, registered);
        self.live.start_locks.remove(&zone);
        self.keep_places(server_id, zone);
        self.facts.push(Fact::Started(server_id, zone));
        Ok(registered)
    }

    pub(super) fn deregister(&mut self, deregistration: &Deregistration) -> Result<(), Refusal> {
        let server = deregistration.server_id;
        self.store.server(server)?;
        if deregistration.only_if_empty && self.occupancy(server) > 0 {
            return refuse(Code::ServerBusy);
        }
        self.end_server(server);
        Ok(())
    }

    /// A hex that had players starts again at once, on another node if there is one.
    fn end_server(&mut self, server_id: ServerId) {
        let Some(row) = self.store.servers.remove(&server_id) else { return };
        let had_players = self.store.held_by(server_id).next().is_some();
        for player in self.store.players.values_mut().filter(|it| it.holder == Some(server_id)) {
            (player.holder, player.resume_until) = (None, self.now + RECONNECT);
        }
        self.live.seats.retain(|&(on, _), _| on != server_id);
        self.facts.push(Fact::Ended(server_id));
        if had_players {
            self.start(row.zone, Some(row.node));
        }
        self.store.ended.insert(server_id, row.zone);
    }

    /// Ends a server that may still be running.
    fn fence(&mut self, server_id: ServerId) {
        self.tell(server_id, ControlEvent::Gone { server_id });
        self.end_server(server_id);
    }

    /// Gives the starts that a node will not make to other nodes.
    fn take_starts_from(&mut self, node: NodeId) {
        let locks: Vec<_> = self.live.start_locks.extract_if(.., |_, (holder, _)| *holder == node).collect();
        for (zone, _) in locks {
            self.start(zone, Some(node));
        }
    }

    /// The zone's server if it takes players, and else why not. An idle zone is started.
    pub(super) fn open_server(&mut self, zone: ZoneId) -> Result<ServerId, Code> {
        let Some(server) = self.store.server_of(zone) else {
            return Err(if self.start(zone, None) { Code::ZoneStarting } else { Code::NoServer });
        };
        match self.store.servers[&server].status {
            ZoneStatus::Starting => Err(Code::ZoneStarting),
            ZoneStatus::Draining => Err(Code::ZoneDraining),
            _ => Ok(server),
        }
    }

    /// An instance of the owned zone that has a place for the player. If none has or soon will, another is started.
    pub(super) fn open_instance(&mut self, zone: ZoneId, player: PlayerId) -> Option<ServerId> {
        let store = &self.store;
        let with_status =
            |status| store.servers_of(zone).filter(move |it| store.servers[it].status == status);
        let open =
            with_status(ZoneStatus::Active).find(|&server| self.has_place(server, player)).or_else(|| {
                with_status(ZoneStatus::Active)
                    .find(|&server| self.occupancy(server) < self.store.max_players())
            });
        if open.is_none() && with_status(ZoneStatus::Starting).next().is_none() {
            self.start(zone, None);
        }
        open
    }

    /// Takes the start lock for the least-loaded node. False if there is none.
    fn start(&mut self, zone_id: ZoneId, avoid: Option<NodeId>) -> bool {
        if self.live.start_locks.contains_key(&zone_id) {
            return true;
        }
        let load = |node: &NodeId| {
            let is_late = self.live.nodes_heard.get(node).is_some_and(|&at| at + OFFLINE / 2 < self.now);
            let running = self.store.servers.values().map(|row| row.node);
            let starting = self.live.start_locks.values().map(|&(holder, _)| holder);
            (is_late, avoid == Some(*node), running.chain(starting).filter(|on| on == node).count())
        };
        let candidates = self.online_nodes().filter(|node| !self.store.nodes[node].is_draining);
        let Some(node) = candidates.min_by_key(load) else { return false };
        self.live.start_locks.insert(zone_id, (node, self.now + START_LOCK));
        self.events.push((node, ControlEvent::Start { zone_id }));
        true
    }

    pub(super) fn wake(&mut self, request: &WakeRequest) -> Result<Woken, Refusal> {
        let zone_id = request.zone_id;
        self.store.check_neighbour(request.server_id, zone_id)?;
        let status = match self.open_server(zone_id) {
            Ok(server) if self.occupancy(server) >= self.soft_cap() => ZoneStatus::Full,
            Ok(_) => ZoneStatus::Active,
            Err(Code::ZoneDraining) => ZoneStatus::Draining,
            Err(Code::ZoneStarting) => ZoneStatus::Starting,
            Err(_) => ZoneStatus::Idle,
        };
        let peer =
            self.store.server_of(zone_id).filter(|_| status != ZoneStatus::Starting).map(|server_id| {
                let row = &self.store.servers[&server_id];
                Peer { server_id, epoch: row.epoch, zone_id, link_url: row.url.clone() }
            });
        Ok(Woken { status, peer })
    }
}
