//! The hosts of one cluster, the loop that runs them, and what can be done to them.

use std::time::Duration;

use hexshard_client::{Config, RequestId};
use hexshard_protocol::api::ScriptFault;
use hexshard_protocol::{PlayerId, Refusal, ServerId, ZoneId, wire};
use hexshard_zone::ZoneSettings;

use crate::api::{Order, Request};
use crate::client::Client;
use crate::control::{Control, ControlProcess};
use crate::fault::Fault;
use crate::game::HostedGame;
use crate::net::{DatagramFaults, Fate, Host, Net, NetSetup, Packet};
use crate::node::{EarlyReply, Node, NodeSetup};

pub struct ClusterSetup {
    pub net: NetSetup,
    pub nodes: usize,
    pub zones: ZoneSettings,
    pub game: Option<HostedGame>,
    pub early_reply: Option<EarlyReply>,
}

pub struct Cluster {
    net: Net,
    control: ControlProcess,
    nodes: Vec<Node>,
    clients: Vec<Client>,
}

impl Cluster {
    pub fn new(mut control: Control, setup: ClusterSetup) -> Self {
        let ClusterSetup { net, nodes, zones, game, early_reply } = setup;
        let mut net = Net::new(net);
        if let Some(game) = &game {
            control.set_game(game.manifest.clone());
        }
        let control = ControlProcess::new(control, &mut net);
        let setup = NodeSetup { zones, game, early_reply };
        let nodes = (0..nodes).map(|index| Node::new(Host::Node(index), setup.clone(), &mut net)).collect();
        Self { net, control, nodes, clients: Vec::new() }
    }

    /// The true time since the start, less what has been skipped.
    pub fn now(&self) -> Duration {
        self.net.now
    }

    /// Control's, since 1970.
    pub fn wall_clock(&self) -> Duration {
        self.control.clock.wall(self.net.now)
    }

    pub fn control(&self) -> &Control {
        &self.control.model
    }

    pub fn control_mut(&mut self) -> &mut Control {
        &mut self.control.model
    }

    /// By index, in order of login.
    pub fn clients(&self) -> &[Client] {
        &self.clients
    }

    pub fn client_mut(&mut self, client: usize) -> &mut Client {
        &mut self.clients[client]
    }

    /// Those that nodes are running, live or not, each with the number of its bodies.
    pub fn running_servers(&self) -> impl Iterator<Item = (ServerId, usize)> {
        self.nodes.iter().flat_map(Node::servers)
    }

    /// The oldest failure of the game's rules that has not been taken.
    pub fn take_script_fault(&mut self) -> Option<(ZoneId, ScriptFault)> {
        self.nodes.iter_mut().find_map(Node::take_script_fault)
    }

    pub fn datagram_faults(&self) -> DatagramFaults {
        self.net.datagram_faults
    }

    /// Empty unless the set-up asked for one.
    pub fn trace(&self) -> String {
        self.net.trace.as_ref().map(|trace| trace.text()).unwrap_or_default()
    }

    /// The packet that arrives next, unless that is after `limit`.
    pub fn peek(&mut self, limit: Duration) -> Option<&Packet> {
        self.net.peek(limit)
    }

    /// Lets the next packet arrive, and says where. If none does by `limit`, time moves on to then.
    pub fn step(&mut self, limit: Duration) -> Option<Host> {
        let packet = self.net.pop(limit)?;
        let host = packet.to;
        match host {
            Host::Control => self.control.receive(packet, &mut self.net),
            Host::Node(node) => self.nodes[node].receive(packet, &mut self.net),
            Host::Client(client) => self.clients[client].receive(packet, &mut self.net),
        }
        Some(host)
    }

    /// As [`Self::step`] for a packet to control, which acts on it and gets no word out.
    pub fn step_unanswered(&mut self) -> Option<Host> {
        self.control.is_mute = true;
        let host = self.step(Duration::MAX);
        self.control.is_mute = false;
        host
    }

    /// Loses the packet that [`Self::peek`] has given.
    pub fn lose_packet(&mut self) {
        self.net.pop(Duration::MAX);
    }

    /// Sets every wall clock ahead, which is all that time does to a cluster where no zone runs.
    pub fn skip(&mut self, span: Duration) {
        self.control.skip(span);
        for node in &mut self.nodes {
            node.clock.skip(span);
        }
    }

    /// Starts a session, and returns its client's index.
    pub fn log_in(&mut self, player: PlayerId, config: Config) -> usize {
        let index = self.clients.len();
        self.net.note(|| format!("client{index} logs in as {player}"));
        self.clients.push(Client::new(Host::Client(index), player, config, &mut self.net));
        index
    }

    pub fn log_out(&mut self, client: usize) {
        self.clients[client].log_out(&mut self.net);
    }

    /// `None` if the session does not take it.
    pub fn request(&mut self, client: usize, request: wire::Request) -> Option<RequestId> {
        self.clients[client].request(request, &mut self.net)
    }

    /// An operator's call, which reaches the store at once.
    pub fn order(&mut self, player: PlayerId, order: Order) -> Result<(), Refusal> {
        self.net.note(|| format!("ORDER for {player}: {order:?}"));
        self.control.model.answer(self.wall_clock(), &Request::Order(player, order))?;
        self.control.publish(&mut self.net);
        Ok(())
    }

    /// From now on the rule sees each packet as it is sent, and may decide its fate.
    pub fn add_rule(&mut self, rule: impl FnMut(&Packet) -> Option<Fate> + 'static) {
        self.net.rules.push(Box::new(rule));
    }

    pub fn inject(&mut self, fault: Fault) {
        let net = &mut self.net;
        net.note(|| format!("FAULT {fault:?}"));
        let (until, has_power) = (net.now + fault.lasts(), !matches!(fault, Fault::PowerCut(..)));
        match fault {
            Fault::Crash(host, span) | Fault::PowerCut(host, span) => match host {
                Host::Control => self.control.crash(span, net),
                Host::Node(node) => self.nodes[node].crash(span, has_power, net),
                Host::Client(client) => self.clients[client].crash(has_power, net),
            },
            Fault::CrashServer(server) => {
                for node in &mut self.nodes {
                    node.crash_server(server, net);
                }
            }
            Fault::Pause(host, _) => {
                let end = net.pauses.entry(host).or_default();
                *end = until.max(*end);
            }
            Fault::Partition(a, b, span) => net.partition(a, b, span),
            Fault::Flaky(host, _) => {
                net.flaky.insert(host, until);
            }
            Fault::BreakSockets(Host::Node(node)) => self.nodes[node].break_sockets(net),
            Fault::BreakSockets(Host::Client(client)) => self.clients[client].break_sockets(net),
            Fault::BreakSockets(Host::Control) => {}
            Fault::Skew(Host::Control, seconds) => self.control.clock.skew_s = seconds,
            Fault::Skew(Host::Node(node), seconds) => self.nodes[node].clock.skew_s = seconds,
            Fault::Skew(Host::Client(client), seconds) => self.clients[client].clock.skew_s = seconds,
            Fault::LoseLiveStore => self.control.lose_live_store(),
            Fault::TrimChangeTable => self.control.model.store.records.trim_change_table(),
            Fault::Drain(node, span) => self.nodes[node].drain(span),
            Fault::Overload(node, _) => self.nodes[node].overloaded_until = until,
        }
    }
}
