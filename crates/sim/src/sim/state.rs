//! Setting a deployment up, and looking into it.

use std::time::Duration;

use hexshard_protocol::api::{Hosting, Thing, World};
use hexshard_protocol::{BagLimits, Inventory, PlayerId, PlayerState, WorldId, ZoneId};
use hexshard_world::{Block, BlockPos, Hex, Terrain};
use hexshard_zone::ZoneSettings;

use crate::checks::History;
use crate::client::Client;
use crate::control::{Control, ControlProcess, OWNED_ZONE, Venue};
use crate::coverage::Coverage;
use crate::fault::Flaw;
use crate::haulage::Leg;
use crate::market::COUNT;
use crate::net::{Host, Net};
use crate::node::Node;

#[derive(Debug, Clone)]
pub struct Setup {
    /// For latencies, clocks and whatever a flaky host does.
    pub seed: u64,
    pub world: World,
    pub venue: Venue,
    pub zones: ZoneSettings,
    pub nodes: usize,
    /// One way, between a client and anything else.
    pub latency: Duration,
    /// The percentage of sockets that have datagrams.
    pub datagram_sockets: u8,
    /// The percentage of datagrams that are dropped. As many are repeated, and as many held back.
    pub datagram_faults: u8,
    pub starter_blocks: u32,
    /// Whether the zones play the game that [`crate::Haul`], [`crate::Trade`] and [`crate::Craft`] ask of.
    pub has_game: bool,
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
        Self {
            seed: 0,
            world,
            venue: Venue::World,
            zones,
            nodes: 3,
            latency,
            datagram_sockets: 0,
            datagram_faults: 0,
            starter_blocks: 10,
            has_game: false,
            flaw: None,
            is_traced: false,
        }
    }
}

pub struct Sim {
    pub(super) net: Net,
    pub(super) control: ControlProcess,
    pub(super) nodes: Vec<Node>,
    pub(super) clients: Vec<Client>,
    pub(super) history: History,
    pub(super) starter_blocks: u32,
}

impl Sim {
    pub fn new(setup: Setup) -> Self {
        let mut net = Net::new(setup.seed, setup.latency, setup.is_traced);
        (net.datagram_sockets, net.datagram_faults) = (setup.datagram_sockets, setup.datagram_faults);
        let mut model = Control::new(setup.world, setup.venue);
        model.safeguards = setup.flaw.map(Flaw::safeguards).unwrap_or_default();
        model.bag_limits = setup.has_game.then(|| BagLimits::of(&crate::game::game().manifest));
        let control = ControlProcess::new(model, &mut net);
        let node = |index| {
            let mut node = Node::new(Host::Node(index), setup.zones.clone(), setup.flaw, &mut net);
            node.has_game = setup.has_game;
            node
        };
        let (nodes, starter_blocks) = ((0..setup.nodes).map(node).collect(), setup.starter_blocks);
        Self { net, control, nodes, clients: Vec::new(), history: History::default(), starter_blocks }
    }

    pub fn now(&self) -> Duration {
        self.net.now
    }

    pub fn world(&self) -> &World {
        &self.control.model.store.world
    }

    pub(crate) fn venue(&self) -> Venue {
        self.control.model.store.venue
    }

    /// The first free cell above the terrain, unless no zone has it.
    pub(crate) fn surface(&self, x: i32, z: i32) -> Option<BlockPos> {
        let store = &self.control.model.store;
        Some(store.blocks.terrain().surface(x, z)).filter(|&cell| store.zone_at(cell).is_some())
    }

    pub fn coverage(&self) -> Coverage {
        let mut coverage = self.history.coverage.clone();
        coverage.merge(&self.net.coverage);
        coverage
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
        self.control.model.store.blocks.get(cell)
    }

    pub fn stored_bag(&self, player: PlayerId) -> &Inventory {
        &self.control.model.store.players[&player].inventory
    }

    pub fn stored_state(&self, player: PlayerId) -> Option<&PlayerState> {
        self.control.model.store.players[&player].state.as_ref()
    }

    /// Those that are not in the mail.
    pub fn stored_things(&self) -> impl Iterator<Item = (Hex, &Thing)> {
        self.control.model.store.records.things().map(|(zone, thing)| (zone.part(), thing))
    }

    /// How often the game has counted the leg as arrived.
    pub fn arrivals(&self, leg: &Leg) -> u64 {
        self.control.model.store.records.count(&leg.name())
    }

    /// What [`crate::Trade::Add`] has come to.
    pub fn stored_count(&self) -> u64 {
        self.control.model.store.records.count(COUNT)
    }

    /// Those that run the owned zone's live servers, oldest first.
    pub fn nodes_of_instances(&self) -> Vec<Host> {
        let store = &self.control.model.store;
        store.servers_of(OWNED_ZONE).map(|server| Host::at(&store.servers[&server].url)).collect()
    }

    /// The node that runs the hex's live server.
    pub fn node_of(&self, hex: Hex) -> Option<Host> {
        let store = &self.control.model.store;
        Some(Host::at(&store.servers[&store.server_of(ZoneId::Hex(store.world.id, hex))?].url))
    }

    pub fn unused_seats(&self) -> usize {
        self.control.model.live.seats.len()
    }
}
