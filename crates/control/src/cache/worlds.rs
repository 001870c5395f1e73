//! A short-lived copy of each world's settings, which joins and chunk reads need often.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hexshard_protocol::WorldId;
use hexshard_protocol::api::World;
use parking_lot::RwLock;

/// How long another process's change to a world can go unseen.
const CACHE_FOR: Duration = Duration::from_secs(1);

/// Worlds as they were last read, and when.
#[derive(Default)]
pub(crate) struct WorldCache(RwLock<HashMap<WorldId, (Instant, Arc<World>)>>);

impl WorldCache {
    pub(crate) fn get(&self, id: WorldId) -> Option<Arc<World>> {
        self.0
            .read()
            .get(&id)
            .filter(|(read_at, _)| read_at.elapsed() < CACHE_FOR)
            .map(|(_, world)| world.clone())
    }

    /// Keeps whichever copy was read later.
    pub(crate) fn put(&self, read_at: Instant, world: Arc<World>) {
        let mut worlds = self.0.write();
        if worlds.get(&world.id).is_none_or(|&(known_at, _)| known_at <= read_at) {
            worlds.insert(world.id, (read_at, world));
        }
    }
}
