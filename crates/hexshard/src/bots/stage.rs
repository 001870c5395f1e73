//! What the bots of one run share: the server, the venue, the phase and the tally.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::Context;
use hexshard_client::{Api, Destination};
use hexshard_protocol::api::World;
use hexshard_protocol::{OwnedZoneId, WorldId, ZoneId};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};

use super::batches::Batches;
use super::front::Front;
use super::retry::patiently;
use super::tally::Tally;

/// Short, because the likely cause of no answer at all is a wrong URL.
const FIRST_CONTACT_PATIENCE: Duration = Duration::from_secs(10);
const LOOK_FOR_RESETS: Duration = Duration::from_millis(500);
const JOINS_AT_ONCE: usize = 32;
const OWNED_ZONE_SIGHT_M: u32 = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RunPhase {
    Gathering,
    Measuring,
    Finishing,
}

pub(super) enum Venue {
    World(World),
    Owned(OwnedZoneId),
}

impl Venue {
    pub(super) fn has(&self, zone: ZoneId) -> bool {
        match self {
            Self::World(world) => zone.world() == Some(world.id),
            Self::Owned(own) => zone == ZoneId::Owned(*own),
        }
    }

    pub(super) fn first_zone(&self) -> ZoneId {
        match self {
            Self::World(world) => ZoneId::Hex(world.id, world.spawn_hex()),
            Self::Owned(zone) => ZoneId::Owned(*zone),
        }
    }

    pub(super) fn spawn(&self) -> Destination {
        match self {
            Self::World(world) => world.id.into(),
            Self::Owned(zone) => (*zone).into(),
        }
    }

    pub(super) fn sight_m(&self) -> u32 {
        match self {
            Self::World(world) => world.grid().sight_m(),
            Self::Owned(_) => OWNED_ZONE_SIGHT_M,
        }
    }
}

pub(super) struct Stage {
    pub(super) api: Api,
    pub(super) venue: Venue,
    pub(super) phase: watch::Sender<RunPhase>,
    /// Paces logins and joins. It is closed once a bot has given up on the server, so the rest need not.
    pub(super) join_permits: Semaphore,
    pub(super) batches: Batches,
    pub(super) tally: Mutex<Tally>,
    /// The building plots that are taken, by their lowest x and z.
    pub(super) plots: Mutex<HashSet<(i32, i32)>>,
    /// Of the world, since the run began.
    resets: AtomicU32,
    /// For the `war` pattern.
    pub(super) front: Option<Front>,
}

impl Stage {
    /// In the given world, or else the default one.
    pub(super) async fn in_world(url: &str, wanted: Option<WorldId>) -> anyhow::Result<Self> {
        let api = Api::any_of(url.split(','))?;
        let world = worlds(&api)
            .await?
            .into_iter()
            .find(|world| wanted.map_or(world.is_default, |id| id == world.id));
        let world = world.with_context(|| match wanted {
            Some(id) => format!("the server has no world {id}: GET /api/worlds lists them"),
            None => "the server has no world yet: make one with POST /api/admin/worlds".into(),
        })?;
        let world = patiently(FIRST_CONTACT_PATIENCE, || api.world(world.id))
            .await
            .context("cannot fetch the world")?;
        Ok(Self::new(api, Venue::World(world)))
    }

    pub(super) async fn in_owned_zone(url: &str, zone: OwnedZoneId) -> anyhow::Result<Self> {
        let api = Api::any_of(url.split(','))?;
        // A wrong URL shows here, rather than after every bot's patience.
        worlds(&api).await?;
        Ok(Self::new(api, Venue::Owned(zone)))
    }

    /// Never ends.
    pub(super) async fn follow_front(&self) {
        match (&self.front, &self.venue) {
            (Some(front), Venue::World(world)) => front.follow(&self.api, world.id).await,
            _ => std::future::pending().await,
        }
    }

    pub(super) fn resets(&self) -> u32 {
        self.resets.load(Ordering::Relaxed)
    }

    /// Never ends.
    pub(super) async fn follow_resets(&self) {
        let Venue::World(at_start) = &self.venue else { return std::future::pending().await };
        loop {
            tokio::time::sleep(LOOK_FOR_RESETS).await;
            let worlds = self.api.worlds().await.unwrap_or_default();
            if let Some(world) = worlds.iter().find(|world| world.id == at_start.id) {
                self.resets.store(world.resets.saturating_sub(at_start.resets), Ordering::Relaxed);
            }
        }
    }

    fn new(api: Api, venue: Venue) -> Self {
        Self {
            api,
            venue,
            phase: watch::Sender::new(RunPhase::Gathering),
            join_permits: Semaphore::new(JOINS_AT_ONCE),
            batches: Batches::default(),
            tally: Mutex::default(),
            plots: Mutex::default(),
            resets: AtomicU32::new(0),
            front: None,
        }
    }
}

async fn worlds(api: &Api) -> anyhow::Result<Vec<World>> {
    patiently(FIRST_CONTACT_PATIENCE, || api.worlds()).await.context("cannot list the worlds")
}
