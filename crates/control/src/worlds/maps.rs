//! The maps of designed worlds, which lie in the asset store. A world that is handed to a service has its map loaded.

use futures_util::TryStreamExt;
use hexshard_protocol::api::World;
use hexshard_world::{BadMap, Map, Terrain};
use tokio::sync::Mutex;

use crate::store::assets::AssetStore;
use crate::store::{StoreError, Stored};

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

/// Uses no connection to the durable store, so a caller may be in a transaction.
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
