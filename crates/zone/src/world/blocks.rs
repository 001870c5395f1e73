//! The committed blocks that a zone knows: terrain, its own edits, and its neighbours' near the border.

use std::collections::BTreeMap;

use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Form, Forms, Hex, Solids, Terrain};

use crate::table::Table;

/// About 50 MiB of surface chunks at worst; a hex of the default size needs a sixth of it.
const MAX_CACHED_CHUNKS: usize = 2048;
/// For rays and projectiles.
const DISTANT_CHUNKS_PER_TICK: u32 = 2;

/// One hex's share of a chunk.
#[derive(Default)]
pub(crate) struct Part {
    pub(crate) version: u64,
    /// `None` for a neighbour's part of which only the version is known.
    pub(crate) edits: Option<Chunk>,
}

pub(crate) struct Blocks {
    terrain: Terrain,
    forms: Forms,
    parts: BTreeMap<ChunkPos, BTreeMap<Hex, Part>>,
    /// Terrain with all edits laid over it, made on first use.
    cache: Table<ChunkPos, Chunk>,
    last_slot: usize,
    next_victim: usize,
    chunks_made: u64,
    distant_chunks_this_tick: u32,
    cells_worked_out: u64,
}

impl Blocks {
    pub(super) fn new(terrain: Terrain) -> Self {
        let (forms, parts, cache) = Default::default();
        Self {
            terrain,
            forms,
            parts,
            cache,
            last_slot: 0,
            next_victim: 0,
            chunks_made: 0,
            distant_chunks_this_tick: 0,
            cells_worked_out: 0,
        }
    }

    pub(super) fn set_forms(&mut self, forms: Forms) {
        self.forms = forms;
    }

    pub(crate) fn form_of(&self, block: Block) -> Form {
        self.forms.get(block)
    }

    /// Whether looking at the cell costs little. If not, a whole chunk is generated for it.
    pub(crate) fn is_at_hand(&self, cell: BlockPos) -> bool {
        self.cache.contains_key(&cell.chunk())
    }

    /// Counts the chunks that have been generated, so that a caller can hold its share of that work to a budget.
    pub(crate) fn chunks_made(&self) -> u64 {
        self.chunks_made
    }

    /// The same for the cells that [`DistantBlocks`] has worked out by themselves.
    pub(crate) fn cells_worked_out(&self) -> u64 {
        self.cells_worked_out
    }

    pub(crate) fn get(&mut self, cell: BlockPos) -> Block {
        let at = cell.chunk();
        if self.cache.get_index(self.last_slot).is_none_or(|(cached, _)| *cached != at) {
            self.last_slot = self.cache.get_index_of(&at).unwrap_or_else(|| self.fill_slot(at));
        }
        self.cache[self.last_slot].get(cell)
    }

    /// As `get`, for a cell that may be far from anyone: it makes no chunk.
    pub(super) fn peek(&self, cell: BlockPos) -> Block {
        if let Some(chunk) = self.cache.get(&cell.chunk()) {
            return chunk.get(cell);
        }
        let parts = self.parts.get(&cell.chunk()).into_iter().flat_map(BTreeMap::values);
        let mut edits = parts.filter_map(|part| part.edits.as_ref()).map(|edits| edits.get(cell));
        edits.find(|&block| block != Block::UNEDITED).unwrap_or_else(|| self.terrain.block_at(cell))
    }

    /// For cells that may be far from anyone, and many.
    pub(crate) fn distant(&mut self) -> DistantBlocks<'_> {
        DistantBlocks(self)
    }

    pub(super) fn end_tick(&mut self) {
        self.distant_chunks_this_tick = 0;
    }

    pub(crate) fn version(&self, at: ChunkPos, hex: Hex) -> u64 {
        self.parts.get(&at).and_then(|parts| parts.get(&hex)).map_or(0, |part| part.version)
    }

    /// The edited parts whose chunks lie in a range of x.
    pub(crate) fn parts(&self, min_x: i32, max_x: i32) -> impl Iterator<Item = (ChunkPos, Hex, &Part)> {
        let range = ChunkPos::new(min_x, i32::MIN, i32::MIN)..=ChunkPos::new(max_x, i32::MAX, i32::MAX);
        self.parts.range(range).flat_map(|(&at, parts)| parts.iter().map(move |(&hex, part)| (at, hex, part)))
    }

    pub(super) fn replace_part(&mut self, at: ChunkPos, hex: Hex, part: Part) {
        self.parts.entry(at).or_default().insert(hex, part);
        if let Some(slot) = self.cache.get_index_of(&at) {
            self.cache[slot] = self.merge(at);
        }
    }

    pub(super) fn set_version(&mut self, at: ChunkPos, hex: Hex, version: u64) {
        self.parts.entry(at).or_default().entry(hex).or_default().version = version;
    }

    pub(super) fn set(&mut self, hex: Hex, cell: BlockPos, block: Block) {
        let part = self.parts.entry(cell.chunk()).or_default().entry(hex).or_default();
        part.edits.get_or_insert_with(|| Chunk::filled(Block::UNEDITED)).set(cell, block);
        if let Some(chunk) = self.cache.get_mut(&cell.chunk()) {
            chunk.set(cell, block);
        }
    }

    fn merge(&self, at: ChunkPos) -> Chunk {
        let mut chunk = self.terrain.chunk(at);
        let parts = self.parts.get(&at).into_iter().flat_map(BTreeMap::values);
        parts.filter_map(|part| part.edits.as_ref()).for_each(|edits| chunk.apply(edits));
        chunk
    }

    fn fill_slot(&mut self, at: ChunkPos) -> usize {
        self.chunks_made += 1;
        let (slot, _) = self.cache.insert_full(at, self.merge(at));
        if slot < MAX_CACHED_CHUNKS {
            return slot;
        }
        // The newcomer is last, so it takes the victim's slot.
        self.next_victim = (self.next_victim + 1) % MAX_CACHED_CHUNKS;
        self.cache.swap_remove_index(self.next_victim);
        self.next_victim
    }
}

/// The same blocks. It generates only a few chunks in a tick, and after that works out each cell by itself, so that a
/// long ray through new land makes no long tick.
pub(crate) struct DistantBlocks<'a>(&'a mut Blocks);

impl DistantBlocks<'_> {
    pub(crate) fn block(&mut self, cell: BlockPos) -> Block {
        let blocks = &mut *self.0;
        let is_last = blocks.cache.get_index(blocks.last_slot).is_some_and(|(at, _)| *at == cell.chunk());
        if !is_last && !blocks.is_at_hand(cell) {
            if blocks.distant_chunks_this_tick == DISTANT_CHUNKS_PER_TICK {
                blocks.cells_worked_out += 1;
                return blocks.peek(cell);
            }
            blocks.distant_chunks_this_tick += 1;
        }
        blocks.get(cell)
    }
}

impl Solids for DistantBlocks<'_> {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        let block = self.block(cell);
        self.0.forms.get(block)
    }
}

impl Solids for Blocks {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        let block = self.get(cell);
        self.forms.get(block)
    }
}
