//! A short-lived copy of each world's settings, which joins and chunk reads need often. It also keeps their maps loaded.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hexshard_protocol::WorldId;
use hexshard_protocol::api::World;
use parking_lot::RwLock;

/// How long another process's change to a world can go unseen.
const CACHE_FOR: Duration = Duration::from_secs(1);
/// A world that has gone unread for this long is dropped, with its map, when another is added.
const KEEP_FOR: Duration = Duration::from_secs(300);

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

    /// Of several, the one that was read last.
    pub(crate) fn find(&self, is_wanted: impl Fn(&World) -> bool) -> Option<Arc<World>> {
        let worlds = self.0.read();
        let fresh =
            worlds.values().filter(|(read_at, world)| read_at.elapsed() < CACHE_FOR && is_wanted(world));
        fresh.max_by_key(|(read_at, _)| *read_at).map(|(_, world)| world.clone())
    }

    /// Keeps and gives whichever copy was read later.
    pub(crate) fn put(&self, read_at: Instant, mut world: World) -> Arc<World> {
        let mut worlds = self.0.write();
        match worlds.get(&world.id) {
            Some((known_at, known)) if *known_at > read_at => return known.clone(),
            // The known one may have its map loaded.
            Some((_, known)) if known.terrain == world.terrain => world.terrain = known.terrain.clone(),
            _ => worlds.retain(|_, (known_at, _)| known_at.elapsed() < KEEP_FOR),
        }
        let world = Arc::new(world);
        worlds.insert(world.id, (read_at, world.clone()));
        world
    }
}
