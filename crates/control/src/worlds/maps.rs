//! The maps of designed worlds, which lie in the asset store, and their loading.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use hexshard_protocol::api::World;
use hexshard_protocol::{Code, Refusal, WorldId};
use hexshard_world::{BadMap, Map, Terrain};
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep, timeout_at};

use crate::refusals::{ServiceResult, internal, refuse};
use crate::store::assets::AssetStore;
use crate::store::{StoreError, Stored};

/// From the start of a load. It is enough for a small map, and is all that one can cost the holders of the write lock.
const PATIENCE_IN_TRANSACTION: Duration = Duration::from_millis(100);
/// A load that failed is not tried again for this long.
const FAILURE_LIFE: Duration = Duration::from_secs(3);

/// Held while a map is loaded, so that the requests which arrive meanwhile share it.
static LOADING: Mutex<()> = Mutex::const_new(());

#[derive(Debug, thiserror::Error)]
pub(crate) enum MapError {
    #[error("it is not in the asset store")]
    Missing,
    #[error(transparent)]
    Bad(#[from] BadMap),
}

impl MapError {
    /// In words for an operator.
    pub(crate) fn of(&self, world: &World) -> String {
        let (world, map) = (world.id, world.terrain.map_id().unwrap_or_default());
        format!(
            "the map {map} of world {world} cannot be loaded: {self}. Put that file back, or restore a backup"
        )
    }
}

/// The loads that are under way, or have just failed.
pub(crate) struct MapLoads {
    assets: Arc<AssetStore>,
    loads: Arc<parking_lot::Mutex<HashMap<WorldId, Load>>>,
}

#[derive(Clone)]
struct Load {
    began: Instant,
    outcome: watch::Receiver<Option<ServiceResult<()>>>,
}

impl MapLoads {
    pub(crate) fn new(assets: Arc<AssetStore>) -> Self {
        Self { assets, loads: Arc::default() }
    }

    /// Waits until the world can make land. Refused with `internal` if its map is lost or damaged.
    pub(crate) async fn wait_for(&self, world: &Arc<World>) -> ServiceResult<()> {
        if world.terrain.missing_map().is_none() {
            return Ok(());
        }
        self.begin(world).finished(world).await
    }

    /// As [`Self::wait_for`], for a caller in a transaction, who is refused with `unavailable` while a large map loads.
    pub(crate) async fn require(&self, world: &Arc<World>) -> ServiceResult<()> {
        if world.terrain.missing_map().is_none() {
            return Ok(());
        }
        let load = self.begin(world);
        let finished = timeout_at(load.began + PATIENCE_IN_TRANSACTION, load.finished(world)).await;
        finished.unwrap_or_else(|_| still_loading(world))
    }

    /// A load runs in a task of its own, so it goes on when its callers give up.
    fn begin(&self, world: &Arc<World>) -> Load {
        let begin = || {
            let (sender, outcome) = watch::channel(None);
            let (loads, assets, world) = (self.loads.clone(), self.assets.clone(), world.clone());
            tokio::spawn(async move {
                let (id, outcome) = (world.id, load_world(&assets, &world).await);
                // The pause after a failure must not keep the world in memory.
                drop(world);
                let has_failed = outcome.is_err();
                sender.send_replace(Some(outcome));
                if has_failed {
                    sleep(FAILURE_LIFE).await;
                }
                loads.lock().remove(&id);
            });
            Load { began: Instant::now(), outcome }
        };
        self.loads.lock().entry(world.id).or_insert_with(begin).clone()
    }
}

impl Load {
    /// Succeeds only if this very copy of the world can make land.
    async fn finished(mut self, world: &World) -> ServiceResult<()> {
        let outcome = self.outcome.wait_for(Option::is_some).await.map_err(internal)?.clone();
        outcome.transpose()?;
        if world.terrain.missing_map().is_some() { still_loading(world) } else { Ok(()) }
    }
}

fn still_loading(world: &World) -> ServiceResult<()> {
    refuse(Code::Unavailable, format!("the map of world {} is being loaded: try again", world.id))
}

async fn load_world(assets: &AssetStore, world: &World) -> ServiceResult<()> {
    load(assets, &world.terrain).await?.map_err(|problem| {
        let message = problem.of(world);
        tracing::error!("{message}");
        Refusal::new(Code::Internal, message)
    })
}

pub(crate) async fn load(assets: &AssetStore, terrain: &Terrain) -> Stored<Result<(), MapError>> {
    if terrain.missing_map().is_none() {
        return Ok(Ok(()));
    }
    let loading = LOADING.lock().await;
    let Some(id) = terrain.missing_map() else { return Ok(Ok(())) };
    let Ok(id) = id.parse() else { return Ok(Err(MapError::Missing)) };
    let Some(mut content) = assets.get(&id, None).await? else { return Ok(Err(MapError::Missing)) };
    let mut file = Vec::new();
    while let Some(piece) = content.try_next().await? {
        if file.len() + piece.len() > Map::MAX_BYTES {
            return Ok(Err(BadMap::UnknownFormat.into()));
        }
        file.extend_from_slice(&piece);
    }
    // The job keeps the lock, since it runs on even if its caller hangs up.
    let terrain = terrain.clone();
    let loaded = tokio::task::spawn_blocking(move || (terrain.load_map(&file), loading).0).await;
    Ok(loaded.map_err(|error| StoreError::Backend(error.into()))?.map_err(MapError::from))
}
