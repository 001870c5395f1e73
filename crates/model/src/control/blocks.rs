//! The model's chunks and logs, as commits edit them, servers load them and clients fetch them.

use std::collections::BTreeMap;

use hexshard_commit::{BlockChanges, ChunkEditor, EditedChunk, Placers, ZoneGeometry, ZoneRow};
use hexshard_protocol::api::{LogEntry, LogPage, ServedChunk, StoredChunk};
use hexshard_protocol::{Refusal, ZoneId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Terrain};

pub(super) const BLOCK_LIMIT: u64 = 2_000_000;
/// Under a tree's crown or a roof, in cells. Looking through all of the sky would take eight times as long.
const HIGHEST_GAP: i32 = 24;

pub struct Blocks {
    terrain: Terrain,
    /// Made when first fetched, and kept with its encoding.
    terrain_chunks: BTreeMap<ChunkPos, (Chunk, Vec<u8>)>,
    chunks: BTreeMap<ChunkPos, BTreeMap<ZoneId, EditedChunk>>,
    zones: BTreeMap<ZoneId, ZoneRow>,
    logs: BTreeMap<ZoneId, Vec<LogEntry>>,
    /// What the logs say of every cell that has been edited. The checks hold the chunks to it.
    logged: BTreeMap<BlockPos, Block>,
}

impl Blocks {
    pub(super) fn new(terrain: Terrain) -> Self {
        let (terrain_chunks, chunks, zones, logs, logged) = Default::default();
        Self { terrain, terrain_chunks, chunks, zones, logs, logged }
    }

    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub fn logged(&self) -> &BTreeMap<BlockPos, Block> {
        &self.logged
    }

    pub fn get(&self, cell: BlockPos) -> Block {
        self.logged.get(&cell).copied().unwrap_or_else(|| self.terrain.block_at(cell))
    }

    /// The highest solid cell of a column. Of the terrain's, it misses one with over [`HIGHEST_GAP`] of air below it.
    pub fn top(&self, x: i32, z: i32) -> Option<i32> {
        let (cell, heights) = (|y| BlockPos::new(x, y, z), Terrain::BUILD_HEIGHTS);
        let surface = self.terrain.surface(x, z).y;
        let mut highest = surface;
        for y in surface..heights.end {
            if y > highest + HIGHEST_GAP {
                break;
            }
            if self.terrain.block_at(cell(y)).is_solid() {
                highest = y;
            }
        }
        let edited = self.logged.range(cell(highest)..=cell(heights.end)).rfind(|(edited, _)| edited.z == z);
        let highest = edited.map_or(highest, |(edited, _)| edited.y);
        (heights.start..=highest).rev().find(|&y| self.get(cell(y)).is_solid())
    }

    pub(super) fn totals(&self, id: ZoneId) -> ZoneRow {
        self.zones.get(&id).copied().unwrap_or(ZoneRow { id, block_count: 0, log_head: 0 })
    }

    pub(super) fn editor(&self, geometry: ZoneGeometry, cells: &[BlockPos]) -> Result<ChunkEditor, Refusal> {
        let zone = geometry.id();
        let stored = |at| self.chunks.get(&at).and_then(|parts| parts.get(&zone)).cloned();
        let chunks = ChunkEditor::chunks_of(&geometry, cells)?
            .into_iter()
            .map(|at| (at, stored(at).unwrap_or_default()))
            .collect();
        Ok(ChunkEditor::new(geometry, self.totals(zone), BLOCK_LIMIT, chunks, Placers::default()))
    }

    pub(super) fn save(&mut self, BlockChanges { zone, chunks, entries, .. }: BlockChanges) {
        for (position, chunk) in chunks {
            self.chunks.entry(position).or_default().insert(zone.id, chunk);
        }
        self.logged.extend(entries.iter().flat_map(|entry| &entry.edits).map(|edit| (edit.cell, edit.block)));
        self.logs.entry(zone.id).or_default().extend(entries);
        self.zones.insert(zone.id, zone);
    }

    pub(super) fn log_after(&self, zone: ZoneId, after: Option<u64>) -> LogPage {
        let log = self.logs.get(&zone).map_or(&[][..], Vec::as_slice);
        let entries = after.and_then(|after| log.get(after as usize..)).unwrap_or_default().to_vec();
        LogPage { entries, head: log.len() as u64, truncated: false }
    }

    pub(super) fn stored_chunks(&self, zone: ZoneId) -> Vec<StoredChunk> {
        let parts = self.chunks.iter().filter_map(|(&position, parts)| Some((position, parts.get(&zone)?)));
        parts
            .map(|(position, it)| StoredChunk { position, version: it.version, edits: it.edits.encode() })
            .collect()
    }

    pub(super) fn serve(&mut self, position: ChunkPos) -> ServedChunk {
        let (terrain, encoded) = self.terrain_chunks.entry(position).or_insert_with(|| {
            let chunk = self.terrain.chunk(position);
            let encoded = chunk.encode();
            (chunk, encoded)
        });
        let Some(parts) = self.chunks.get(&position) else {
            return ServedChunk { position, versions: Vec::new(), data: encoded.clone() };
        };
        let mut chunk = terrain.clone();
        for (cell, block) in
            parts.values().flat_map(|part| part.edits.cells_other_than(Block::UNEDITED, position))
        {
            chunk.set(cell, block);
        }
        let versions = parts.iter().map(|(zone, part)| (zone.part(), part.version)).collect();
        ServedChunk { position, versions, data: chunk.encode() }
    }
}
