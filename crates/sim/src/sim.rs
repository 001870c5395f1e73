//! One simulated deployment: its hosts, the loop that runs them, and the handles that a script pulls.

use std::time::Duration;

use hexshard_client::{Config, Destination, RequestId};
use hexshard_protocol::api::{Hosting, World};
use hexshard_protocol::{Inventory, PlayerId, PlayerState, Refusal, WorldId, ZoneId, wire};
use hexshard_world::{Block, BlockPos, Body, Controls, Hex, Position, Terrain};
use hexshard_zone::ZoneSettings;

use crate::api::{Order, Request};
use crate::checks::{Breach, Invariant, Record, all_agree, all_idle};
use crate::client::Client;
use crate::control::{Control, ControlProcess};
use crate::fault::{Fault, Flaw};
use crate::net::{Fate, Host, Net, Packet};
use crate::node::Node;
use crate::tally::{Feat, Tally};

/// How often a condition that is waited for is looked at.
const POLL: Duration = Duration::from_millis(10);
const SLOW_POLL: Duration = Duration::from_millis(500);

#[derive(Debug, Clone)]
pub struct Setup {
    /// For latencies, clocks and whatever a flaky host does.
    pub seed: u64,
    pub world: World,
    pub zones: ZoneSettings,
    pub nodes: usize,
    /// One way, between a client and anything else.
    pub latency: Duration,
    pub starter_blocks: u32,
    pub flaw: Option<Flaw>,
    pub is_traced: bool,
}

impl Default for Setup {
    /// Seven small, flat hexes on three nodes.
    fn default() -> Self {
        let world = World {
            id: WorldId(1),
            name: "Simulated".into(),
            seed: 0,
            hex_radius: 32,
            rings: 1,
            max_players: 100,
            hosting: Hosting::Nodes,
            free_travel: true,
            terrain: Terrain::Flat { height: 16 },
        };
        let (zones, latency) = (ZoneSettings::default(), Duration::from_millis(20));
        Self { seed: 0, world, zones, nodes: 3, latency, starter_blocks: 10, flaw: None, is_traced: false }
    }
}

pub struct Sim {
    net: Net,
    control: ControlProcess,
    nodes: Vec<Node>,
    clients: Vec<Client>,
    record: Record,
    starter_blocks: u32,
}

impl Sim {
    pub fn new(setup: Setup) -> Self {
        let mut net = Net::new(setup.seed, setup.latency, setup.is_traced);
        let mut model = Control::new(setup.world);
        model.flaw = setup.flaw;
        let control = ControlProcess::new(model, &mut net);
        let node = |index| Node::new(Host::Node(index), setup.zones.clone(), setup.flaw, &mut net);
        let (nodes, starter_blocks) = ((0..setup.nodes).map(node).collect(), setup.starter_blocks);
        Self { net, control, nodes, clients: Vec::new(), record: Record::default(), starter_blocks }
    }

    pub fn now(&self) -> Duration {
        self.net.now
    }

    pub fn world(&self) -> &World {
        &self.control.model.store.world
    }

    pub fn tally(&self) -> &Tally {
        &self.record.tally
    }

    /// Empty unless the set-up asked for one.
    pub fn trace(&self) -> String {
        self.net.trace.as_ref().map(|trace| trace.text()).unwrap_or_default()
    }

    /// By index, in order of login.
    pub fn clients(&self) -> &[Client] {
        &self.clients
    }

    pub fn stored_block(&self, cell: BlockPos) -> Block {
        self.control.model.store.block(cell)
    }

    pub fn stored_bag(&self, player: PlayerId) -> &Inventory {
        &self.control.model.store.tables.players[&player].inventory
    }

    pub fn stored_state(&self, player: PlayerId) -> Option<&PlayerState> {
        self.control.model.store.tables.players[&player].state.as_ref()
    }

    /// The node that runs the hex's live server.
    pub fn node_of(&self, hex: Hex) -> Option<Host> {
        let store = &self.control.model.store;
        Some(Host::at(&store.servers[&store.server_of(ZoneId::Hex(store.world.id, hex))?].url))
    }

    pub fn unused_seats(&self) -> usize {
        self.control.model.live.seats.len()
    }

    /// Makes an account that last logged out standing in `cell`.
    pub fn add_player(&mut self, name: &str, cell: BlockPos) -> PlayerId {
        let player = self.control.model.add_player(name, self.starter_blocks);
        let zone_id = ZoneId::Hex(self.world().id, self.world().grid().owner_of(cell));
        let state = PlayerState {
            zone_id,
            body: Body::standing_in(cell),
            health: 100,
            group: 0,
            game: Default::default(),
            home: None,
        };
        self.control.model.place(player, state);
        player
    }

    /// Starts a session, in `hex` or else where the player left off. Returns its client's index.
    pub fn log_in(&mut self, player: PlayerId, hex: Option<Hex>) -> usize {
        let (world, index) = (self.world().id, self.clients.len());
        let mut config =
            Config::new(hex.map_or(Destination::World(world), |hex| ZoneId::Hex(world, hex).into()));
        config.view_distance_m = Some(self.world().grid().sight_m());
        self.net.note(|| format!("client{index} logs in as {player}"));
        self.clients.push(Client::new(Host::Client(index), player, config, &mut self.net));
        index
    }

    pub fn log_out(&mut self, client: usize) {
        let client = &mut self.clients[client];
        if client.is_alive() {
            client.session.leave(client.clock.steady(self.net.now));
            client.flush(&mut self.net);
        }
    }

    /// Heads straight for the goal, and stops there.
    pub fn walk(&mut self, client: usize, goal: Position) {
        self.clients[client].goal = Some(goal);
    }

    /// Holds these down, in place of walking anywhere.
    pub fn hold(&mut self, client: usize, controls: Controls) {
        self.clients[client].hold(controls);
    }

    pub fn swing(&mut self, client: usize) {
        self.clients[client].session.swing();
    }

    /// `None` if the session does not take it.
    pub fn request(&mut self, client: usize, request: wire::Request) -> Option<RequestId> {
        let client = Some(&mut self.clients[client]).filter(|client| client.is_alive())?;
        let id = client.session.request(request.clone()).ok()?;
        client.requests.push(request);
        client.flush(&mut self.net);
        Some(id)
    }

    /// An operator's call, which reaches the store at once. Word each grant and kick like no other.
    pub fn order(&mut self, player: PlayerId, order: Order) -> Result<(), Refusal> {
        self.net.note(|| format!("ORDER for {player}: {order:?}"));
        match &order {
            Order::Kick(reason) => drop(self.record.kicks.insert((player, reason.clone()))),
            Order::Ban => drop(self.record.kicks.insert((player, "banned".into()))),
            Order::Teleport(_) => *self.record.teleports.entry(player).or_default() += 1,
            Order::Grant(..) => {}
        }
        self.control.model.answer(self.control.clock.wall(self.net.now), &Request::Order(player, order))?;
        self.control.publish(&mut self.net);
        Ok(())
    }

    /// From now on the rule sees each packet as it is sent, and may decide its fate.
    pub fn add_rule(&mut self, rule: impl FnMut(&Packet) -> Option<Fate> + 'static) {
        self.record.is_disturbed = true;
        self.net.rules.push(Box::new(rule));
    }

    pub fn clear_rules(&mut self) {
        self.net.rules.clear();
    }

    pub fn inject(&mut self, fault: Fault) {
        let net = &mut self.net;
        net.note(|| format!("FAULT {fault:?}"));
        self.record.is_disturbed = true;
        let (until, has_power) = (net.now + fault.lasts(), !matches!(fault, Fault::PowerCut(..)));
        match fault {
            Fault::Crash(host, span) | Fault::PowerCut(host, span) => match host {
                Host::Control => {
                    self.record.tally.add(Feat::ControlCrash);
                    self.control.crash(span, net);
                }
                Host::Node(node) => {
                    self.record.tally.add(Feat::NodeCrash);
                    self.nodes[node].crash(span, has_power, net);
                }
                Host::Client(client) => self.clients[client].crash(has_power, net),
            },
            Fault::Pause(host, _) => {
                let end = net.pauses.entry(host).or_default();
                *end = until.max(*end);
            }
            Fault::Partition(a, b, span) => net.partition(a, b, span),
            Fault::Flaky(host, _) => drop(net.flaky.insert(host, until)),
            Fault::BreakSockets(Host::Node(node)) => self.nodes[node].break_sockets(net),
            Fault::BreakSockets(Host::Client(client)) => self.clients[client].break_sockets(net),
            Fault::BreakSockets(Host::Control) => {}
            Fault::Skew(Host::Control, seconds) => self.control.clock.skew_s = seconds,
            Fault::Skew(Host::Node(node), seconds) => self.nodes[node].clock.skew_s = seconds,
            Fault::Skew(Host::Client(client), seconds) => self.clients[client].clock.skew_s = seconds,
            Fault::LoseLiveStore => self.control.lose_live_store(),
            Fault::Drain(node, span) => self.nodes[node].drain(span),
            Fault::Overload(node, _) => self.nodes[node].overloaded_until = until,
        }
    }

    /// Lets the next packet arrive, which is a commit, and crashes control or its sender before the reply.
    pub fn crash_before_reply(&mut self, host: Host, span: Duration) -> Result<(), Breach> {
        self.record.tally.add(Feat::CrashBeforeReply);
        self.control.is_mute = host == Host::Control;
        self.step()?;
        self.control.is_mute = false;
        self.inject(Fault::Crash(host, span));
        Ok(())
    }

    /// Lets the next packet arrive.
    pub fn step(&mut self) -> Result<(), Breach> {
        self.net.pop(Duration::MAX).map_or(Ok(()), |packet| self.deliver(packet))
    }

    fn deliver(&mut self, packet: Packet) -> Result<(), Breach> {
        match packet.to {
            Host::Control => {
                self.control.receive(packet, &mut self.net);
                self.record.check_control(self.net.now, &mut self.control.model)
            }
            Host::Node(node) => {
                self.nodes[node].receive(packet, &mut self.net);
                Ok(())
            }
            Host::Client(client) => {
                self.clients[client].receive(packet, &mut self.net);
                self.record.check_client(&self.clients[client])
            }
        }
    }

    pub fn run_for(&mut self, span: Duration) -> Result<(), Breach> {
        self.run_to_packet(span, |_| false).map(drop)
    }

    /// Stops just before a packet that is wanted arrives. False if none does within `span`.
    pub fn run_to_packet(
        &mut self,
        span: Duration,
        mut is_wanted: impl FnMut(&Packet) -> bool,
    ) -> Result<bool, Breach> {
        let limit = self.net.now + span;
        while !self.net.peek(limit).is_some_and(&mut is_wanted) {
            let Some(packet) = self.net.pop(limit) else { return Ok(false) };
            self.deliver(packet)?;
        }
        Ok(true)
    }

    /// It is a breach if that takes longer than `patience`.
    pub fn run_until(
        &mut self,
        patience: Duration,
        what: &str,
        mut is_so: impl FnMut(&Self) -> bool,
    ) -> Result<(), Breach> {
        let late = || Breach {
            invariant: Invariant::Converges,
            detail: format!("waited {patience:?} until {what}"),
        };
        self.wait(patience, POLL, |sim| if is_so(sim) { Ok(()) } else { Err(late()) })
    }

    /// Runs until every live client plays, and agrees with its server and the store.
    pub fn converge(&mut self, patience: Duration) -> Result<(), Breach> {
        self.wait(patience, SLOW_POLL, Self::check_agreement)
    }

    pub(crate) fn check_agreement(&self) -> Result<(), Breach> {
        all_agree(self.net.now, &self.control.model, &self.nodes, &self.clients, self.record.is_disturbed)
    }

    /// Logs everyone out, and runs until every hex is idle.
    pub fn wind_down(&mut self, patience: Duration) -> Result<(), Breach> {
        (0..self.clients.len()).for_each(|client| self.log_out(client));
        self.wait(patience, SLOW_POLL, |sim| all_idle(&sim.control.model, &sim.nodes))
    }

    fn wait(
        &mut self,
        patience: Duration,
        poll: Duration,
        mut check: impl FnMut(&Self) -> Result<(), Breach>,
    ) -> Result<(), Breach> {
        let deadline = self.net.now + patience;
        loop {
            match check(self) {
                Err(_) if self.net.now < deadline => self.run_for(poll)?,
                verdict => return verdict,
            }
        }
    }
}
