//! Encoded chunks as they were last served. An entry counts only while its stamps match the store's.

use std::collections::HashMap;

use bytes::Bytes;
use hexshard_protocol::{OwnedZoneId, WorldId};
use hexshard_world::{ChunkPos, Hex};
use parking_lot::Mutex;

use crate::store::durable::ChunkStamp;

/// An entry's overhead, on top of its data.
const OVERHEAD_BYTES: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ChunkKey {
    pub(crate) grid: Grid,
    pub(crate) position: ChunkPos,
    /// Only the cells of the zone with this part. Otherwise the whole chunk.
    pub(crate) part: Option<Hex>,
}

/// Whose coordinates a chunk lies in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Grid {
    World(WorldId),
    Zone(OwnedZoneId),
}

type Entry = (Vec<ChunkStamp>, Bytes);

/// Two generations: when the young one has half the budget, the old one is dropped. What is in use keeps
/// moving to the young one.
pub(crate) struct ChunkCache {
    budget_bytes: usize,
    generations: Mutex<Generations>,
}

#[derive(Default)]
struct Generations {
    young: HashMap<ChunkKey, Entry>,
    young_bytes: usize,
    old: HashMap<ChunkKey, Entry>,
}

impl Generations {
    fn put(&mut self, key: ChunkKey, entry: Entry, budget_bytes: usize) {
        self.young_bytes += entry.1.len() + OVERHEAD_BYTES;
        if let Some((_, replaced)) = self.young.insert(key, entry) {
            self.young_bytes -= replaced.len() + OVERHEAD_BYTES;
        }
        if self.young_bytes > budget_bytes / 2 {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
    }
}

impl ChunkCache {
    pub(crate) fn new(budget_bytes: usize) -> Self {
        Self { budget_bytes, generations: Mutex::default() }
    }

    pub(crate) fn get(&self, key: ChunkKey, stamps: &[ChunkStamp]) -> Option<Bytes> {
        let current = |(cached, data): &Entry| (cached == stamps).then(|| data.clone());
        let mut generations = self.generations.lock();
        if let Some(entry) = generations.young.get(&key) {
            return current(entry);
        }
        let entry = generations.old.remove(&key)?;
        let data = current(&entry)?;
        generations.put(key, entry, self.budget_bytes);
        Some(data)
    }

    pub(crate) fn put(&self, key: ChunkKey, stamps: Vec<ChunkStamp>, data: Bytes) {
        self.generations.lock().put(key, (stamps, data), self.budget_bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunk_in_use_stays_while_the_rest_keep_to_the_budget() {
        let key =
            |x| ChunkKey { grid: Grid::World(WorldId(1)), position: ChunkPos::new(x, 0, 0), part: None };
        let cache = ChunkCache::new(20_000);
        for x in 0..500 {
            cache.put(key(x), Vec::new(), vec![0; 840].into());
            assert!(cache.get(key(0), &[]).is_some());
        }
        let generations = cache.generations.lock();
        assert!(generations.young.len() + generations.old.len() <= 22);
    }
}
