//! The files of `maps/` that `[terrain]` names, made into the one file that a designed terrain loads.

mod builds;
mod images;
mod png_file;
mod source;

use std::collections::BTreeMap;
use std::sync::Arc;

use builds::BuildEntry;
use hexshard_builds::GameBlocks;
use hexshard_protocol::api::GameFile;
use hexshard_world::Map;
use images::{BiomeImageEntry, HeightmapEntry};
use parking_lot::Mutex;

use super::art::game_file;
use super::document::Table;
use super::files::Files;

/// A map in the form that [`Map::encode`] gives it.
#[derive(Clone)]
pub(super) struct MapFile {
    pub(super) file: GameFile,
    pub(super) content: Arc<Vec<u8>>,
}

/// The map that was made last, after a description of all that went into it. The folder is read again at every save
/// of any file, and a large map takes a second to make.
static LAST: Mutex<Option<(String, MapFile)>> = Mutex::new(None);

/// What `[terrain]` says of its map. An entry with a mistake is left out.
#[derive(Debug)]
pub(super) struct MapEntries<'a> {
    heightmap: Option<HeightmapEntry<'a>>,
    biome_image: Option<BiomeImageEntry<'a>>,
    builds: Vec<BuildEntry<'a>>,
}

impl<'a> MapEntries<'a> {
    /// `biome_colours` has the colour of each biome that gives one, as `0xRRGGBB`.
    pub(super) fn read(terrain: &Table<'a>, files: &'a Files, biome_colours: Vec<Option<u32>>) -> Self {
        let heightmap =
            terrain.get("heightmap").and_then(|it| it.table(|it| HeightmapEntry::read(it, files))?);
        let biome_image = terrain.get("biome_image");
        let biome_image =
            biome_image.and_then(|it| it.table(|it| BiomeImageEntry::read(it, files, biome_colours))?);
        let builds = terrain.list("builds");
        let builds = builds.iter().filter_map(|it| it.table(|it| BuildEntry::read(it, files))?).collect();
        Self { heightmap, biome_image, builds }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.heightmap.is_none() && self.biome_image.is_none() && self.builds.is_empty()
    }

    pub(super) fn make_file(&self, game: GameBlocks) -> Option<MapFile> {
        let images =
            self.heightmap.iter().map(|it| &it.source).chain(self.biome_image.iter().map(|it| &it.source));
        let sources = images.chain(self.builds.iter().map(|it| &it.source));
        let contents = BTreeMap::from_iter(sources.map(|source| (source.path, source.content)));
        let ids = Vec::from_iter(contents.values().map(|content| game_file(content).id));
        let description = format!(
            "{self:?} {ids:?} {:?}",
            (!self.builds.is_empty()).then_some((&game.manifest.blocks, game.imports))
        );
        if let Some((_, file)) = LAST.lock().as_ref().filter(|(last, _)| *last == description) {
            return Some(file.clone());
        }
        let content = Arc::new(self.make(game)?.encode());
        let file = MapFile { file: game_file(&content), content };
        *LAST.lock() = Some((description, file.clone()));
        Some(file)
    }

    /// Every part is tried before any fails it, so that one pass notes all their mistakes.
    fn make(&self, game: GameBlocks) -> Option<Map> {
        let heightmap = self.heightmap.as_ref().map(HeightmapEntry::make);
        let area = heightmap.as_ref().and_then(|made| Some(made.as_ref()?.image.area));
        let biome_image = self.biome_image.as_ref().map(|entry| entry.make(area));
        let (cells, builds) = builds::make(&self.builds, game)?;
        if matches!(heightmap, Some(None)) || matches!(biome_image, Some(None)) {
            return None;
        }
        Some(Map { heightmap: heightmap.flatten(), biome_image: biome_image.flatten(), cells, builds })
    }
}
