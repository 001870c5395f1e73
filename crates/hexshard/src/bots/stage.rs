//! What the bots of one run share: the server, the world, the phase and the tally.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, ensure};
use hexshard_client::{Api, Destination};
use hexshard_protocol::api::World;
use hexshard_protocol::{WorldId, ZoneId};
use hexshard_world::Hex;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};

use super::retry::patiently;
use super::tally::Tally;

/// Short, because the likely cause of no answer at all is a wrong URL.
const FIRST_CONTACT_PATIENCE: Duration = Duration::from_secs(10);
const JOINS_AT_ONCE: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Gathering,
    Measuring,
    Finishing,
}

pub(super) struct Stage {
    pub(super) api: Api,
    pub(super) world: World,
    pub(super) phase: watch::Sender<Phase>,
    /// Paces logins and joins. It is closed once a bot has given up on the server, so the rest need not.
    pub(super) door: Semaphore,
    pub(super) tally: Mutex<Tally>,
    /// The building plots that are taken, by their lowest x and z.
    pub(super) plots: Mutex<HashSet<(i32, i32)>>,
}

impl Stage {
    /// In the given world, or else the oldest.
    pub(super) async fn set_up(url: &str, wanted: Option<WorldId>) -> anyhow::Result<Self> {
        let api = Api::new(url)?;
        let worlds =
            patiently(FIRST_CONTACT_PATIENCE, || api.worlds()).await.context("cannot list the worlds")?;
        let world = worlds.into_iter().find(|world| wanted.is_none_or(|id| id == world.id));
        let world = world.with_context(|| match wanted {
            Some(id) => format!("the server has no world {id}: GET /api/worlds lists them"),
            None => "the server has no world yet: make one with POST /api/admin/worlds".into(),
        })?;
        Ok(Self {
            api,
            world,
            phase: watch::Sender::new(Phase::Gathering),
            door: Semaphore::new(JOINS_AT_ONCE),
            tally: Mutex::default(),
            plots: Mutex::default(),
        })
    }

    pub(super) fn has_hex(&self, hex: Hex) -> bool {
        hex.ring() <= self.world.rings.into()
    }

    pub(super) fn check_zone(&self, zone: ZoneId) -> anyhow::Result<()> {
        let ZoneId::Hex(world, hex) = zone;
        ensure!(self.has_hex(hex), "there is no zone {zone}: world {world} has {} rings", self.world.rings);
        Ok(())
    }

    /// Without free travel, everyone starts at the world's spawn.
    pub(super) fn way_to(&self, hex: Hex) -> Destination {
        if self.world.free_travel { ZoneId::Hex(self.world.id, hex).into() } else { self.world.id.into() }
    }
}
