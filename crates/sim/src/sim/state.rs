//! Setting a deployment up, and looking into it.

use std::time::Duration;

use hexshard_model::{Client, Cluster, ClusterSetup, Control, Host, NetSetup, OWNED_ZONE, Store, Venue};
use hexshard_protocol::api::{Hosting, Thing, World};
use hexshard_protocol::{Inventory, PlayerId, PlayerState, WorldId, ZoneId};
use hexshard_world::{Block, BlockPos, Hex, Terrain};
use hexshard_zone::ZoneSettings;

use crate::checks::{History, count_of};
use crate::coverage::{Coverage, Probe};
use crate::flaw::Flaw;
use crate::haulage::Leg;
use crate::market::COUNT;

const WALL_START: Duration = Duration::from_secs(1_000_000);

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
            ..World::default()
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
    pub(super) cluster: Cluster,
    pub(super) history: History,
    pub(super) starter_blocks: u32,
}

impl Sim {
    pub fn new(setup: Setup) -> Self {
        let Setup {
            seed, latency, datagram_sockets, datagram_faults, is_traced, starter_blocks, flaw, ..
        } = setup;
        let net = NetSetup {
            seed,
            latency,
            wall_start: WALL_START,
            drift_ppm: 1000,
            datagram_sockets,
            datagram_faults,
            is_traced,
        };
        let mut control = Control::new(setup.world, setup.venue);
        control.set_safeguards(flaw.map(Flaw::safeguards).unwrap_or_default());
        let (game, early_reply) = (setup.has_game.then(crate::game::game), flaw.and_then(Flaw::early_reply));
        let cluster = Cluster::new(
            control,
            ClusterSetup { net, nodes: setup.nodes, zones: setup.zones, game, early_reply },
        );
        Self { cluster, history: History::default(), starter_blocks }
    }

    pub fn now(&self) -> Duration {
        self.cluster.now()
    }

    pub(super) fn store(&self) -> &Store {
        &self.cluster.control().store
    }

    pub fn world(&self) -> &World {
        &self.store().world
    }

    pub(crate) fn venue(&self) -> Venue {
        self.store().venue
    }

    /// The first free cell above the terrain, unless no zone has it.
    pub(crate) fn surface(&self, x: i32, z: i32) -> Option<BlockPos> {
        let store = self.store();
        Some(store.blocks.terrain().surface(x, z)).filter(|&cell| store.zone_at(cell).is_some())
    }

    pub fn coverage(&self) -> Coverage {
        let mut coverage = self.history.coverage.clone();
        let datagrams = self.cluster.datagram_faults();
        coverage.add_many(Probe::DatagramDropped, datagrams.dropped);
        coverage.add_many(Probe::DatagramRepeated, datagrams.repeated);
        coverage.add_many(Probe::DatagramHeldBack, datagrams.held_back);
        coverage
    }

    /// Empty unless the set-up asked for one.
    pub fn trace(&self) -> String {
        self.cluster.trace()
    }

    /// By index, in order of login.
    pub fn clients(&self) -> &[Client] {
        self.cluster.clients()
    }

    pub fn stored_block(&self, cell: BlockPos) -> Block {
        self.store().blocks.get(cell)
    }

    pub fn stored_bag(&self, player: PlayerId) -> &Inventory {
        &self.store().players[&player].inventory
    }

    pub fn stored_state(&self, player: PlayerId) -> Option<&PlayerState> {
        self.store().players[&player].state.as_ref()
    }

    /// Those that are not in the mail.
    pub fn stored_things(&self) -> impl Iterator<Item = (Hex, &Thing)> {
        self.store().records.things().map(|(zone, thing)| (zone.part(), thing))
    }

    /// How often the game has counted the leg as arrived.
    pub fn arrivals(&self, leg: &Leg) -> u64 {
        count_of(self.store(), &leg.name())
    }

    /// What [`crate::Trade::Add`] has come to.
    pub fn stored_count(&self) -> u64 {
        count_of(self.store(), COUNT)
    }

    /// Those that run the owned zone's live servers, oldest first.
    pub fn nodes_of_instances(&self) -> Vec<Host> {
        let store = self.store();
        store.servers_of(OWNED_ZONE).map(|server| Host::at(&store.servers[&server].url)).collect()
    }

    /// The node that runs the hex's live server.
    pub fn node_of(&self, hex: Hex) -> Option<Host> {
        let store = self.store();
        Some(Host::at(&store.servers[&store.server_of(ZoneId::Hex(store.world.id, hex))?].url))
    }

    pub fn unused_seats(&self) -> usize {
        self.cluster.control().seats().count()
    }
}
