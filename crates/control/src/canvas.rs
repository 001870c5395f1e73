//! A zone's blocks within one transaction. Each chunk is read once and written once, and every change
//! goes into the zone's log.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hexshard_protocol::api::{CellEdit, LogEntry, World};
use hexshard_protocol::{Code, Epoch, PlayerId, ZoneId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Terrain};

use crate::clock::Time;
use crate::refusals::{Answer, refuse};
use crate::settings::Limits;
use crate::store::durable::{ChunkRow, LogBatch, Tx, ZoneRow};

/// Bounds the memory of one transaction.
const MAX_CHUNKS: usize = 4096;

struct Part {
    edits: Chunk,
    version: u64,
    changed: bool,
}

pub(crate) struct Canvas {
    world: Arc<World>,
    zone: ZoneRow,
    block_limit: u64,
    log_tail: u64,
    parts: BTreeMap<ChunkPos, Part>,
    /// The edits of the action in hand.
    pending: Vec<CellEdit>,
    entries: Vec<LogEntry>,
}

impl Canvas {
    /// `cells` must hold every cell that will be read or set.
    pub(crate) async fn load(
        tx: &mut dyn Tx,
        world: Arc<World>,
        zone: ZoneId,
        cells: &[BlockPos],
        limits: &Limits,
    ) -> Answer<Self> {
        let touched: BTreeSet<_> =
            cells.iter().filter(|&&cell| owns(&world, zone, cell)).map(|it| it.chunk()).collect();
        if touched.len() > MAX_CHUNKS {
            return refuse(Code::TooLarge, format!("one request may touch at most {MAX_CHUNKS} chunks"));
        }
        let blank = || Part { edits: Chunk::filled(Block::UNEDITED), version: 0, changed: false };
        let mut parts: BTreeMap<_, _> = touched.into_iter().map(|position| (position, blank())).collect();
        let wanted: Vec<_> = parts.keys().map(|&position| (zone, position)).collect();
        for row in tx.chunks(&wanted).await? {
            parts.insert(
                row.stamp.position,
                Part { edits: row.decode()?, version: row.stamp.version, changed: false },
            );
        }
        let (block_limit, log_tail) = (limits.hex_blocks, limits.log_tail);
        let zone = tx.zone(zone).await?;
        Ok(Self { world, zone, block_limit, log_tail, parts, pending: Vec::new(), entries: Vec::new() })
    }

    pub(crate) fn zone(&self) -> ZoneRow {
        self.zone
    }

    pub(crate) fn get(&self, cell: BlockPos) -> Block {
        let edit = self.parts.get(&cell.chunk()).map(|part| part.edits.get(cell));
        edit.filter(|&block| block != Block::UNEDITED).unwrap_or_else(|| self.world.terrain.block_at(cell))
    }

    pub(crate) fn set(&mut self, cell: BlockPos, block: Block, expect: Option<Block>) -> Answer<()> {
        let BlockPos { x, y, z } = cell;
        if !owns(&self.world, self.zone.id, cell) {
            let (zone, heights) = (self.zone.id, Terrain::BUILD_HEIGHTS);
            let bounds = format!("hex {zone}, at heights {} to {}", heights.start, heights.end - 1);
            return refuse(Code::OutOfBounds, format!("cell {x},{y},{z} is outside {bounds}"));
        }
        if block != Block::AIR && block.kind().is_none() {
            return refuse(Code::UnknownBlock, format!("there is no block {}", block.0));
        }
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
        if self.zone.block_count >= self.block_limit && was == self.world.terrain.block_at(cell) {
            return refuse(
                Code::BlockLimit,
                format!("the hex holds its limit of {} edits", self.block_limit),
            );
        }
        self.write(cell, block);
        self.pending.push(CellEdit { cell, block, was });
        Ok(())
    }

    fn write(&mut self, cell: BlockPos, block: Block) {
        let part = self.parts.get_mut(&cell.chunk()).expect("the canvas was loaded with every cell it sets");
        let edit = if block == self.world.terrain.block_at(cell) { Block::UNEDITED } else { block };
        let count = self.zone.block_count + u64::from(edit != Block::UNEDITED);
        self.zone.block_count = count.saturating_sub(u64::from(part.edits.get(cell) != Block::UNEDITED));
        part.edits.set(cell, edit);
    }

    /// Makes the pending edits one entry of the log.
    pub(crate) fn keep(&mut self, player_id: Option<PlayerId>) {
        if self.pending.is_empty() {
            return;
        }
        for edit in &self.pending {
            self.parts
                .entry(edit.cell.chunk())
                .and_modify(|part| (part.version, part.changed) = (part.version + 1, true));
        }
        self.zone.log_head += 1;
        let edits = std::mem::take(&mut self.pending);
        self.entries.push(LogEntry { number: self.zone.log_head, player_id, edits });
    }

    pub(crate) fn undo(&mut self) {
        while let Some(edit) = self.pending.pop() {
            self.write(edit.cell, edit.was);
        }
    }

    /// Gives the entries that it added to the log. `epoch` is the writer's, unless that is an operator.
    pub(crate) async fn save(self, tx: &mut dyn Tx, epoch: Option<Epoch>) -> Answer<Vec<LogEntry>> {
        let batch = LogBatch { epoch, at: Time::now(), entries: self.entries };
        if !batch.entries.is_empty() {
            let changed = self.parts.iter().filter(|(_, part)| part.changed);
            let rows = changed.map(|(&at, part)| ChunkRow::new(self.zone.id, at, part.version, &part.edits));
            tx.put_chunks(&rows.collect::<Vec<_>>()).await?;
            tx.put_zone(&self.zone).await?;
            tx.append_log(self.zone.id, &batch, self.zone.log_head.saturating_sub(self.log_tail.max(1)))
                .await?;
        }
        Ok(batch.entries)
    }
}

pub(crate) fn owns(world: &World, ZoneId::Hex(_, hex): ZoneId, cell: BlockPos) -> bool {
    cell.is_in_range() && Terrain::BUILD_HEIGHTS.contains(&cell.y) && world.grid().owner_of(cell) == hex
}
