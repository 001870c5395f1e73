//! The `designed` generator: the `layered` one, on a map that someone has drawn.

mod shared;
mod spawn;

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use spawn::FoundSpawns;
pub use spawn::SpawnPoint;

use super::Terrain;
use super::layered::{Land, Landscape};
use super::map::{BadMap, Map, PlacedMap};
use crate::block::Block;
use crate::chunk::Chunk;
use crate::position::{BlockPos, ChunkPos};

/// Rules, and the id of a map's file. It is cheap to clone, and clones share the map once one has loaded it.
#[derive(Clone)]
pub struct DesignedLand(Arc<Parts>);

struct Parts {
    settings: Settings,
    map: OnceLock<PlacedMap>,
    spawns: FoundSpawns,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    seed: u64,
    rules: Landscape,
    /// The SHA-256 of its file.
    map: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spawn: Option<SpawnPoint>,
}

impl DesignedLand {
    /// `map` is the id of a file that [`Map::encode`] made.
    #[doc(hidden)]
    pub fn new(seed: u64, rules: Landscape, map: String, spawn: Option<SpawnPoint>) -> Self {
        let settings = Settings { seed, rules, map, spawn };
        Self(Arc::new(Parts { settings, map: OnceLock::new(), spawns: FoundSpawns::default() }))
    }

    fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(super) fn seed(&self) -> u64 {
        self.settings().seed
    }

    pub(super) fn rules(&self) -> &Landscape {
        &self.settings().rules
    }

    /// Its map is not loaded, as the builds may stand at other heights.
    pub(super) fn with(&self, seed: u64, rules: Landscape) -> Self {
        Self::new(seed, rules, self.settings().map.clone(), self.settings().spawn)
    }

    fn place(&self, map: Arc<Map>) {
        let (seed, rules) = (self.seed(), self.rules());
        let height = |map: &PlacedMap, x, z| rules.land(seed, Some(map)).height(x, z);
        self.0.map.get_or_init(|| PlacedMap::new(map, rules.rules().water_level as i32, height));
    }

    fn map(&self) -> &PlacedMap {
        self.0.map.get().expect("a designed terrain has no land until Terrain::load_map has its map")
    }

    /// All but the builds' own blocks.
    pub(super) fn land(&self) -> Land<'_> {
        self.rules().land(self.seed(), Some(self.map()))
    }

    pub(super) fn block_at(&self, cell: BlockPos) -> Block {
        self.map().built_at(cell).unwrap_or_else(|| self.land().block_at(cell))
    }

    pub(super) fn chunk(&self, at: ChunkPos) -> Chunk {
        let mut chunk = self.land().chunk(at);
        self.map().build_in(&mut chunk, at);
        chunk
    }
}

impl Terrain {
    /// The id of the game's file that holds a designed terrain's map.
    pub fn map_id(&self) -> Option<&str> {
        if let Self::Designed(land) = self { Some(&land.settings().map) } else { None }
    }

    /// The id of the file that [`Self::load_map`] must be given before this terrain makes land.
    ///
    /// `None` if it has no map or has loaded it. So too if another terrain in this process holds the same map, which
    /// this one then shares.
    pub fn missing_map(&self) -> Option<&str> {
        let Self::Designed(land) = self else { return None };
        let id = &land.settings().map;
        if land.0.map.get().is_none() {
            let Some(map) = shared::find(id) else { return Some(id) };
            land.place(map);
        }
        None
    }

    /// Takes the content of `GET /api/game/files/{id}`. A large map takes a few tenths of a second.
    pub fn load_map(&self, file: &[u8]) -> Result<(), BadMap> {
        let Self::Designed(land) = self else { return Ok(()) };
        let id = &land.settings().map;
        if Map::id_of(file) != *id {
            return Err(BadMap::OtherContent);
        }
        land.place(shared::add(id, Map::decode(file)?));
        Ok(())
    }
}

impl PartialEq for DesignedLand {
    fn eq(&self, other: &Self) -> bool {
        self.settings() == other.settings()
    }
}

impl Eq for DesignedLand {}

impl fmt::Debug for DesignedLand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings().fmt(out)
    }
}

impl Serialize for DesignedLand {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.settings().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DesignedLand {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Settings { seed, rules, map, spawn } = Settings::deserialize(deserializer)?;
        if map.len() != 64 || !map.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')) {
            return Err(serde::de::Error::custom("map must be a file's SHA-256 in lower-case hexadecimal"));
        }
        Ok(Self::new(seed, rules, map, spawn))
    }
}
