//! Where a test is played: a world, or an owned zone.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use hexshard_model::{Cluster, ClusterSetup, Control, NetSetup, OWNED_ZONE, OwnedZone, Venue};
use hexshard_protocol::api::{Hosting, World};
use hexshard_protocol::{WorldId, ZoneId};
use hexshard_rules::testing::Observation;
use hexshard_world::{BlockPos, Hex, Position, Terrain};
use hexshard_zone::ZoneSettings;
use serde::Deserialize;

use super::Stage;
use crate::failure::Done;
use crate::game::TestedGame;

pub(crate) const NODES: usize = 2;
/// The start of 2030, in UTC.
const WALL_START: Duration = Duration::from_secs(1_893_456_000);
const LATENCY: Duration = Duration::from_millis(5);
/// Shorter than a server's, so that a long wait is soon over.
const IDLE_AFTER: Duration = Duration::from_secs(10);
const FLAT: Terrain = Terrain::Flat { height: 32 };

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ground {
    #[default]
    Flat,
    /// As a new world of the game has it.
    Game,
}

/// But for its ground, the default is a server's first world.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WorldPlan {
    pub(crate) terrain: Ground,
    pub(crate) seed: u64,
    pub(crate) rings: u32,
    pub(crate) hex_radius: u32,
    pub(crate) max_players: u32,
}

impl Default for WorldPlan {
    fn default() -> Self {
        Self { terrain: Ground::Flat, seed: 7, rings: 3, hex_radius: 256, max_players: 100 }
    }
}

pub(crate) enum VenuePlan {
    World(WorldPlan),
    /// With the players that one instance takes.
    OwnedZone {
        size: [u32; 3],
        max_players: u32,
    },
}

fn check_range(name: &str, value: u32, least: u32, most: u32) -> Done {
    if (least..=most).contains(&value) {
        Ok(())
    } else {
        Err(format!("`{name}` is from {least} to {most}, not {value}").into())
    }
}

fn world_of(WorldPlan { seed, rings, hex_radius, max_players, .. }: WorldPlan, terrain: Terrain) -> World {
    let (id, name, hosting) = (WorldId(1), "Test".into(), Hosting::Nodes);
    World {
        id,
        name,
        seed,
        hex_radius,
        rings,
        max_players,
        hosting,
        free_travel: true,
        terrain,
        ..World::default()
    }
}

fn start(game: &TestedGame, seed: u64, control: Control) -> (Cluster, Receiver<(ZoneId, Observation)>) {
    let (sender, observations) = channel();
    let net = NetSetup {
        seed,
        latency: LATENCY,
        wall_start: WALL_START,
        drift_ppm: 0,
        datagram_sockets: 0,
        datagram_faults: 0,
        is_traced: false,
    };
    let mut zones = ZoneSettings::default();
    zones.idle_after = IDLE_AFTER;
    let game = Some(game.hosted(seed, sender));
    (Cluster::new(control, ClusterSetup { net, nodes: NODES, zones, game, early_reply: None }), observations)
}

pub(super) fn flat_world(game: &TestedGame, seed: u64) -> (Cluster, Receiver<(ZoneId, Observation)>) {
    start(game, seed, Control::new(world_of(WorldPlan::default(), FLAT), Venue::World))
}

impl Stage {
    pub(crate) fn set_venue(&mut self, plan: VenuePlan) -> Done {
        if !self.cluster.now().is_zero() || !self.actors.is_empty() {
            return Err("choose the world or the owned zone first, before any player or wait".into());
        }
        let control = match plan {
            VenuePlan::World(plan) => {
                check_range("rings", plan.rings, 0, 1000)?;
                check_range("hex_radius", plan.hex_radius, 32, 16_384)?;
                check_range("max_players", plan.max_players, 1, 10_000)?;
                let terrain = match plan.terrain {
                    Ground::Flat => FLAT,
                    Ground::Game => self.game.terrain(plan.seed)?,
                };
                let mut world = world_of(plan, terrain);
                // A designed map may have its spawn far out.
                world.rings = world.rings.max(world.spawn_hex().ring().try_into().unwrap_or(u32::MAX));
                Control::new(world, Venue::World)
            }
            VenuePlan::OwnedZone { size, max_players } => {
                size.into_iter().try_for_each(|side| check_range("size", side, 4, 1024))?;
                check_range("max_players", max_players, 1, 10_000)?;
                let mut control = Control::new(
                    world_of(WorldPlan { max_players, ..WorldPlan::default() }, FLAT),
                    Venue::OwnedZone,
                );
                control.store.owned = OwnedZone::new(size);
                control
            }
        };
        (self.cluster, self.observations) = start(&self.game, self.seed, control);
        Ok(())
    }

    /// The game's time since the test began, with all that was skipped.
    pub(super) fn elapsed(&self) -> Duration {
        self.cluster.wall_clock().saturating_sub(WALL_START)
    }

    pub(crate) fn is_owned_zone(&self) -> bool {
        self.store().venue == Venue::OwnedZone
    }

    /// With no hex: the owned zone, or the hex where newcomers begin.
    pub(crate) fn zone(&self, hex: Option<Hex>) -> Done<ZoneId> {
        let world = &self.store().world;
        match hex {
            Some(_) if self.is_owned_zone() => Err("an owned zone has no hexes".into()),
            None if self.is_owned_zone() => Ok(OWNED_ZONE),
            Some(hex @ Hex { q, r }) if hex.ring() > world.rings.into() => {
                Err(format!("there is no hex {q},{r} in a world of {} rings", world.rings).into())
            }
            hex => Ok(ZoneId::Hex(world.id, hex.unwrap_or_else(|| world.spawn_hex()))),
        }
    }

    pub(crate) fn zone_at(&self, position: Position) -> Done<ZoneId> {
        let BlockPos { x, y, z } = position.block();
        let whole = if self.is_owned_zone() { "zone" } else { "world" };
        self.store()
            .zone_at(position.block())
            .ok_or_else(|| format!("{x},{y},{z} is outside the {whole}").into())
    }

    /// The first free cell over all that is stored there.
    pub(crate) fn ground(&self, x: i32, z: i32) -> BlockPos {
        BlockPos::new(x, self.store().blocks.top(x, z).map_or(0, |y| y + 1), z)
    }
}

pub(super) fn zone_name(zone: ZoneId) -> String {
    match zone {
        ZoneId::Hex(_, Hex { q, r }) => format!("hex {q},{r}"),
        ZoneId::Owned(_) => "the owned zone".into(),
    }
}
