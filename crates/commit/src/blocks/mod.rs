//! A zone's blocks within one transaction. Every change goes into the zone's log.

mod deposits;
mod doors;
mod overlay;
mod placers;

use std::collections::{BTreeMap, BTreeSet};

pub use deposits::Concealment;
pub use doors::Doors;
use hexshard_protocol::api::{CellEdit, Commit, LogEntry, ZoneEvent};
use hexshard_protocol::{Code, PlayerId, ServerId, ZoneId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos};
pub use overlay::{Overlay, OverlayEffect};
pub use placers::{ChunkPlacers, Placers};

use crate::geometry::ZoneGeometry;
use crate::refusals::{Checked, refuse};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ZoneRow {
    pub id: ZoneId,
    pub block_count: u64,
    pub log_head: u64,
}

/// One zone's part of one chunk.
#[derive(Debug, Clone)]
pub struct EditedChunk {
    pub version: u64,
    /// [`Block::UNEDITED`] wherever the terrain shows. But a cell that may conceal a deposit stays edited when its
    /// rock is put back, so that it yields no deposit again.
    pub edits: Chunk,
}

impl Default for EditedChunk {
    fn default() -> Self {
        Self { version: 0, edits: Chunk::filled(Block::UNEDITED) }
    }
}

/// There is nothing to save unless it has entries.
pub struct BlockChanges {
    pub zone: ZoneRow,
    pub chunks: Vec<(ChunkPos, EditedChunk)>,
    pub placers: Vec<(ChunkPos, ChunkPlacers)>,
    pub entries: Vec<LogEntry>,
}

pub struct ChunkEditor {
    geometry: ZoneGeometry,
    game_blocks: BTreeSet<Block>,
    doors: Doors,
    zone: ZoneRow,
    block_limit: u64,
    chunks: BTreeMap<ChunkPos, EditedChunk>,
    changed: BTreeSet<ChunkPos>,
    placers: Placers,
    concealment: Option<Concealment>,
    /// The edits and events of the action in hand.
    pending: Vec<CellEdit>,
    events: Vec<ZoneEvent>,
    /// The cells of those edits that had never been edited.
    newly_touched: Vec<BlockPos>,
    entries: Vec<LogEntry>,
}

/// A blank chunk in place of one that was not loaded would overwrite what is stored.
fn loaded(chunks: &mut BTreeMap<ChunkPos, EditedChunk>, cell: BlockPos) -> &mut EditedChunk {
    chunks.get_mut(&cell.chunk()).expect("the editor was loaded for every cell that it sets")
}

impl ChunkEditor {
    /// The chunks to load for an editor that will read or set these cells.
    pub fn chunks_of(geometry: &ZoneGeometry, cells: &[BlockPos]) -> Checked<Vec<ChunkPos>> {
        let owned = || cells.iter().copied().filter(|&cell| geometry.owns(cell));
        let mut chunks: BTreeSet<_> = owned().map(BlockPos::chunk).collect();
        if chunks.len() > Commit::MAX_CHUNKS {
            return refuse(
                Code::TooLarge,
                format!("one request may touch at most {} chunks", Commit::MAX_CHUNKS),
            );
        }
        if geometry.terrain().has_concealed_deposits() {
            let around = owned().flat_map(BlockPos::face_neighbours);
            chunks.extend(around.filter(|&cell| geometry.owns(cell)).map(BlockPos::chunk));
        }
        Ok(chunks.into_iter().collect())
    }

    /// `chunks` holds each of [`Self::chunks_of`], blank if it is not stored, and `placers` what is stored of those.
    pub fn new(
        geometry: ZoneGeometry,
        zone: ZoneRow,
        block_limit: u64,
        chunks: BTreeMap<ChunkPos, EditedChunk>,
        placers: Placers,
    ) -> Self {
        let (game_blocks, changed, concealment, pending, events, newly_touched, entries) = Default::default();
        Self {
            geometry,
            game_blocks,
            doors: Doors::default(),
            zone,
            block_limit,
            chunks,
            changed,
            placers,
            concealment,
            pending,
            events,
            newly_touched,
            entries,
        }
    }

    /// Without this, only the blocks that every game has can be set.
    pub fn allow_blocks(&mut self, game_blocks: &BTreeSet<Block>) {
        self.game_blocks.clone_from(game_blocks);
    }

    /// Without this, whoever opens a door counts as its placer.
    pub fn know_doors(&mut self, doors: Doors) {
        self.doors = doors;
    }

    pub(crate) fn doors(&self) -> &Doors {
        &self.doors
    }

    pub(crate) fn geometry(&self) -> &ZoneGeometry {
        &self.geometry
    }

    pub fn zone(&self) -> ZoneRow {
        self.zone
    }

    pub fn get(&self, cell: BlockPos) -> Block {
        let edit = self.chunks.get(&cell.chunk()).map(|chunk| chunk.edits.get(cell));
        edit.filter(|&block| block != Block::UNEDITED)
            .unwrap_or_else(|| self.geometry.terrain().block_at(cell))
    }

    pub(crate) fn check_unchanged(&self, cell: BlockPos, read: Block) -> Checked {
        self.geometry.check_cell(cell, Block::AIR, &self.game_blocks)?;
        let (BlockPos { x, y, z }, held) = (cell, self.get(cell));
        if held != read {
            return refuse(Code::Changed, format!("cell {x},{y},{z} holds block {}, not {}", held.0, read.0));
        }
        Ok(())
    }

    pub fn set(&mut self, cell: BlockPos, block: Block, expect: Option<Block>) -> Checked {
        let BlockPos { x, y, z } = cell;
        self.geometry.check_cell(cell, block, &self.game_blocks)?;
        let was = self.get(cell);
        match expect {
            Some(expected) if expected != was && was.is_solid() => {
                return refuse(Code::CellOccupied, format!("cell {x},{y},{z} holds block {}", was.0));
            }
            Some(expected) if expected != was => {
                return refuse(Code::CellEmpty, format!("cell {x},{y},{z} holds nothing solid"));
            }
            _ if was == block => return Ok(()),
            _ => {}
        }
        if self.zone.block_count >= self.block_limit && was == self.geometry.terrain().block_at(cell) {
            return refuse(
                Code::BlockLimit,
                format!("the zone holds its limit of {} edits", self.block_limit),
            );
        }
        self.edit(cell, block);
        Ok(())
    }

    fn is_untouched(&self, cell: BlockPos) -> bool {
        self.chunks.get(&cell.chunk()).is_some_and(|chunk| chunk.edits.get(cell) == Block::UNEDITED)
    }

    fn edit(&mut self, cell: BlockPos, block: Block) {
        if self.is_untouched(cell) {
            self.newly_touched.push(cell);
        }
        self.pending.push(CellEdit { cell, block, was: self.get(cell) });
        self.write(cell, block);
    }

    fn write(&mut self, cell: BlockPos, block: Block) {
        let (terrain, edits) = (self.geometry.terrain(), &mut loaded(&mut self.chunks, cell).edits);
        let natural = terrain.block_at(cell);
        let differs = |block: Block| u64::from(block != natural && block != Block::UNEDITED);
        self.zone.block_count =
            (self.zone.block_count + differs(block)).saturating_sub(differs(edits.get(cell)));
        edits.set(cell, if block == natural && !terrain.may_conceal(cell) { Block::UNEDITED } else { block });
    }

    /// Who last placed a block in the cell by hand, even if it has since been dug out.
    pub fn placer(&self, cell: BlockPos) -> Option<PlayerId> {
        self.placers.get(cell)
    }

    /// Only an owned zone keeps them.
    pub fn set_placer(&mut self, cell: BlockPos, player: Option<PlayerId>) {
        if let ZoneGeometry::Owned(..) = self.geometry {
            self.placers.set(cell, player);
        }
    }

    pub fn announce(&mut self, event: ZoneEvent) {
        self.events.push(event);
    }

    /// Makes the pending edits and events one entry of the log.
    pub fn keep(&mut self, player_id: Option<PlayerId>) {
        if self.pending.is_empty() && self.events.is_empty() {
            return;
        }
        let (edits, events) = (std::mem::take(&mut self.pending), std::mem::take(&mut self.events));
        self.newly_touched.clear();
        for edit in &edits {
            loaded(&mut self.chunks, edit.cell).version += 1;
            self.changed.insert(edit.cell.chunk());
            if edit.block != Block::AIR && !self.doors.is_swing(edit.was, edit.block) {
                self.set_placer(edit.cell, player_id);
            }
        }
        self.zone.log_head += 1;
        let number = self.zone.log_head;
        self.entries.push(LogEntry { number, player_id, edits, server_id: None, bulk: false, events });
    }

    pub(crate) fn undo(&mut self) {
        self.events.clear();
        while let Some(edit) = self.pending.pop() {
            self.write(edit.cell, edit.was);
        }
        while let Some(cell) = self.newly_touched.pop() {
            self.write(cell, Block::UNEDITED);
        }
    }

    /// `writer` is the server that commits, if one does.
    pub fn finish(self, writer: Option<ServerId>) -> BlockChanges {
        let chunks = self.chunks.into_iter().filter(|(position, _)| self.changed.contains(position));
        let entries = self.entries.into_iter().map(|entry| LogEntry { server_id: writer, ..entry });
        BlockChanges {
            zone: self.zone,
            chunks: chunks.collect(),
            placers: self.placers.into_changed(),
            entries: entries.collect(),
        }
    }
}
