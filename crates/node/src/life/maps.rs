//! Fetching the map of a designed world, which all of its hexes on this node then share.

use std::time::Duration;

use hexshard_protocol::api::World;
use tokio::sync::Mutex;

use crate::control::{ControlApi, read};

const TIMEOUT: Duration = Duration::from_secs(60);

/// Held while a map is fetched, so that the hexes which start meanwhile do not fetch it too.
static FETCHING: Mutex<()> = Mutex::const_new(());

#[derive(Debug, thiserror::Error)]
#[error("the map of its world cannot be loaded from /api/game/files/{id}: {cause}")]
pub(super) struct MapError {
    id: String,
    cause: String,
}

pub(super) async fn load(api: &ControlApi, world: &World) -> Result<(), MapError> {
    let _fetching = FETCHING.lock().await;
    let Some(id) = world.terrain.missing_map() else { return Ok(()) };
    let failed = |cause: String| MapError { id: id.into(), cause };
    let file = read(api.get(&format!("/api/game/files/{id}")).timeout(TIMEOUT)).await;
    let (file, terrain) = (file.map_err(|error| failed(error.to_string()))?, world.terrain.clone());
    let loaded = tokio::task::spawn_blocking(move || terrain.load_map(&file)).await;
    loaded.map_err(|error| failed(error.to_string()))?.map_err(|error| failed(error.to_string()))?;
    tracing::debug!(world = %world.id, map = id, "map loaded");
    Ok(())
}
