//! A zone's blocks: the terrain and the committed edits, with the latest of them kept for clients.

use std::collections::{BTreeMap, VecDeque};

use hexshard_protocol::api::{CellEdit, Loaded};
use hexshard_protocol::wire::{Message, ServerMessage};
use hexshard_protocol::{Code, Refusal};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Hex, Terrain};

use super::zone_space::ZoneSpace;

/// A client that has missed more than these fetches the chunk again.
const RECENT_EDITS: usize = 64;

/// The zone's share of a chunk.
struct Part {
    version: u64,
    edits: Chunk,
    /// Those that led up to `version`.
    recent: VecDeque<(u16, Block)>,
}

impl Part {
    fn new(version: u64, edits: Chunk) -> Self {
        Self { version, edits, recent: VecDeque::new() }
    }
}

pub(in crate::server) struct Blocks {
    terrain: Terrain,
    hex: Hex,
    parts: BTreeMap<ChunkPos, Part>,
    /// The cells that differ from the terrain.
    pub(in crate::server) count: u64,
    pub(in crate::server) limit: u64,
}

impl Blocks {
    pub(super) fn new(place: &ZoneSpace) -> Self {
        Self {
            terrain: place.terrain(),
            hex: place.zone_id.part(),
            parts: BTreeMap::new(),
            count: 0,
            limit: 0,
        }
    }

    /// Gives the chunks that have changed.
    pub(super) fn load(&mut self, loaded: Loaded) -> Result<Vec<ChunkPos>, Refusal> {
        (self.count, self.limit) = (loaded.block_count, loaded.block_limit);
        let mut changed = Vec::new();
        for stored in loaded.chunks {
            if self.parts.get(&stored.position).is_none_or(|part| part.version != stored.version) {
                let edits = Chunk::decode(&stored.edits).map_err(|error| {
                    Refusal::new(
                        Code::Internal,
                        format!("the stored {:?} is damaged: {error}", stored.position),
                    )
                })?;
                self.parts.insert(stored.position, Part::new(stored.version, edits));
                changed.push(stored.position);
            }
        }
        Ok(changed)
    }

    pub(super) fn apply(&mut self, CellEdit { cell, block, was }: CellEdit) {
        let natural = self.terrain.block_at(cell);
        self.count = (self.count + u64::from(block != natural)).saturating_sub((was != natural).into());
        let part =
            self.parts.entry(cell.chunk()).or_insert_with(|| Part::new(0, Chunk::filled(Block::UNEDITED)));
        part.edits.set(cell, block);
        part.version += 1;
        if part.recent.len() == RECENT_EDITS {
            part.recent.pop_front();
        }
        part.recent.push_back((cell.index(), block));
    }

    pub(super) fn natural(&self, cell: BlockPos) -> Block {
        self.terrain.block_at(cell)
    }

    pub(in crate::server) fn get(&self, cell: BlockPos) -> Block {
        let edit = self.parts.get(&cell.chunk()).map(|part| part.edits.get(cell));
        edit.filter(|&block| block != Block::UNEDITED).unwrap_or_else(|| self.natural(cell))
    }

    pub(in crate::server) fn chunk(&self, at: ChunkPos) -> Chunk {
        let mut chunk = self.terrain.chunk(at);
        self.parts.get(&at).into_iter().for_each(|part| chunk.apply(&part.edits));
        chunk
    }

    /// A frame of the wire, or nothing for a chunk that has never been edited.
    pub(in crate::server) fn news(&self, chunk: ChunkPos) -> Vec<u8> {
        let Some(Part { version, recent, .. }) = self.parts.get(&chunk) else { return Vec::new() };
        let (hex, cells) = (self.hex, recent.iter().copied().collect());
        match recent.len() as u64 {
            0 => ServerMessage::Version { hex, chunk, version: *version }.to_frame(),
            count => ServerMessage::Edits { hex, chunk, version: version - count + 1, cells }.to_frame(),
        }
    }
}
