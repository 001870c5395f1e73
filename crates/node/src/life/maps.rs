//! Fetching the map of a designed world, which all of its hexes on this node then share.

use std::error::Error;
use std::time::Duration;

use hexshard_protocol::api::World;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::control::{ControlApi, read};

const TIMEOUT: Duration = Duration::from_secs(60);

/// Held while a map is fetched, so that the hexes which start meanwhile share the outcome. It has the last failure.
static FETCHING: Mutex<Option<(MapError, Instant)>> = Mutex::const_new(None);

#[derive(Debug, Clone, thiserror::Error)]
#[error("the map of its world cannot be loaded from /api/game/files/{id}: {cause}")]
pub(super) struct MapError {
    id: String,
    cause: String,
}

pub(super) async fn load(api: &ControlApi, world: &World) -> Result<(), MapError> {
    let asked_at = Instant::now();
    let mut last_failure = FETCHING.lock().await;
    let Some(id) = world.terrain.missing_map() else { return Ok(()) };
    if let Some((error, failed_at)) = &*last_failure
        && error.id == id
        && *failed_at > asked_at
    {
        return Err(error.clone());
    }
    if let Err(cause) = fetch(api, world, id).await {
        let error = MapError { id: id.into(), cause: cause.to_string() };
        *last_failure = Some((error.clone(), Instant::now()));
        return Err(error);
    }
    tracing::debug!(world = %world.id, map = id, "map loaded");
    Ok(())
}

async fn fetch(api: &ControlApi, world: &World, id: &str) -> Result<(), Box<dyn Error + Send + Sync>> {
    let file = read(api.get(&format!("/api/game/files/{id}")).timeout(TIMEOUT)).await?;
    let terrain = world.terrain.clone();
    Ok(tokio::task::spawn_blocking(move || terrain.load_map(&file)).await??)
}
