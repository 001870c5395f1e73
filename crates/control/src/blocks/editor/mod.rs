//! A zone's blocks within one transaction. Each chunk is read once and written once, and every change
//! goes into the zone's log.

pub(crate) mod bulk;
pub(crate) mod placers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hexshard_protocol::api::{CellEdit, LogEntry, Registered, ZoneEvent};
use hexshard_protocol::{Code, Epoch, PlayerId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos};
use placers::Placers;

use crate::game_revision::GameRevision;
use crate::refusals::{ServiceResult, refuse};
use crate::settings::Limits;
use crate::store::Stored;
use crate::store::durable::{ChunkRow, LogBatch, ReadTx, Tx, ZoneRow};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

/// Bounds the memory of one transaction.
const MAX_CHUNKS: usize = 4096;

struct Part {
    edits: Chunk,
    version: u64,
    changed: bool,
}

pub(crate) struct ChunkEditor {
    zone_info: ZoneInfo,
    game: Option<Arc<GameRevision>>,
    zone: ZoneRow,
    block_limit: u64,
    log_tail: u64,
    parts: BTreeMap<ChunkPos, Part>,
    /// Only an owned zone keeps them.
    placers: Option<Placers>,
    /// The edits and events of the action in hand.
    pending: Vec<CellEdit>,
    events: Vec<ZoneEvent>,
    entries: Vec<LogEntry>,
}

impl ChunkEditor {
    /// `cells` must hold every cell that will be read or set.
    pub(crate) async fn load(
        tx: &mut dyn ReadTx,
        zone_info: ZoneInfo,
        cells: &[BlockPos],
        limits: &Limits,
    ) -> ServiceResult<Self> {
        let touched: BTreeSet<_> =
            cells.iter().filter(|&&cell| zone_info.owns(cell)).map(|it| it.chunk()).collect();
        if touched.len() > MAX_CHUNKS {
            return refuse(Code::TooLarge, format!("one request may touch at most {MAX_CHUNKS} chunks"));
        }
        let blank = || Part { edits: Chunk::filled(Block::UNEDITED), version: 0, changed: false };
        let mut parts: BTreeMap<_, _> = touched.into_iter().map(|position| (position, blank())).collect();
        let wanted: Vec<_> = parts.keys().map(|&position| (zone_info.id(), position)).collect();
        for row in tx.chunks(&wanted).await? {
            parts.insert(
                row.stamp.position,
                Part { edits: row.decode()?, version: row.stamp.version, changed: false },
            );
        }
        let placers = match zone_info.as_owned() {
            Some(zone) => Some(Placers::load(tx, zone.id, &parts.keys().copied().collect::<Vec<_>>()).await?),
            None => None,
        };
        let (block_limit, log_tail) = (zone_info.block_limit(limits), limits.log_tail);
        let zone = tx.zone(zone_info.id()).await?;
        let (pending, events, entries) = Default::default();
        Ok(Self {
            zone_info,
            game: None,
            zone,
            block_limit,
            log_tail,
            parts,
            placers,
            pending,
            events,
            entries,
        })
    }

    /// Without this, only the blocks that every game has can be set.
    pub(crate) fn allow_blocks_of(&mut self, game: Arc<GameRevision>) {
        self.game = Some(game);
    }

    pub(crate) fn zone_info(&self) -> &ZoneInfo {
        &self.zone_info
    }

    pub(crate) fn zone(&self) -> ZoneRow {
        self.zone
    }

    pub(crate) fn get(&self, cell: BlockPos) -> Block {
        let edit = self.parts.get(&cell.chunk()).map(|part| part.edits.get(cell));
        edit.filter(|&block| block != Block::UNEDITED)
            .unwrap_or_else(|| self.zone_info.terrain().block_at(cell))
    }

    pub(crate) fn set(&mut self, cell: BlockPos, block: Block, expect: Option<Block>) -> ServiceResult<()> {
        let BlockPos { x, y, z } = cell;
        check_cell(&self.zone_info, self.game.as_deref(), cell, block)?;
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
        if self.zone.block_count >= self.block_limit && was == self.zone_info.terrain().block_at(cell) {
            return refuse(
                Code::BlockLimit,
                format!("the zone holds its limit of {} edits", self.block_limit),
            );
        }
        self.write(cell, block);
        self.pending.push(CellEdit { cell, block, was });
        Ok(())
    }

    fn write(&mut self, cell: BlockPos, block: Block) {
        let part = self.parts.get_mut(&cell.chunk()).expect("the canvas was loaded with every cell it sets");
        let edit = if block == self.zone_info.terrain().block_at(cell) { Block::UNEDITED } else { block };
        let count = self.zone.block_count + u64::from(edit != Block::UNEDITED);
        self.zone.block_count = count.saturating_sub(u64::from(part.edits.get(cell) != Block::UNEDITED));
        part.edits.set(cell, edit);
    }

    /// Who last placed a block in the cell by hand, even if it has since been dug out.
    pub(crate) fn placer(&self, cell: BlockPos) -> Option<PlayerId> {
        self.placers.as_ref()?.get(cell)
    }

    pub(crate) fn set_placer(&mut self, cell: BlockPos, player: Option<PlayerId>) {
        self.placers.iter_mut().for_each(|placers| placers.set(cell, player));
    }

    pub(crate) fn announce(&mut self, event: ZoneEvent) {
        self.events.push(event);
    }

    /// Makes the pending edits and events one entry of the log.
    pub(crate) fn keep(&mut self, player_id: Option<PlayerId>) {
        if self.pending.is_empty() && self.events.is_empty() {
            return;
        }
        let (edits, events) = (std::mem::take(&mut self.pending), std::mem::take(&mut self.events));
        for edit in &edits {
            self.parts
                .entry(edit.cell.chunk())
                .and_modify(|part| (part.version, part.changed) = (part.version + 1, true));
            if edit.block != Block::AIR {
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
    }

    /// Gives the entries that it added to the log. `writer` is the server that commits, if one does.
    pub(crate) async fn save(
        mut self,
        tx: &mut dyn Tx,
        writer: Option<Registered>,
    ) -> ServiceResult<Vec<LogEntry>> {
        if self.entries.is_empty() {
            return Ok(self.entries);
        }
        let changed = self.parts.iter().filter(|(_, part)| part.changed);
        let rows = changed.map(|(&at, part)| ChunkRow::new(self.zone.id, at, part.version, &part.edits));
        tx.put_chunks(&rows.collect::<Vec<_>>()).await?;
        if let Some(placers) = self.placers {
            placers.save(tx).await?;
        }
        self.entries.iter_mut().for_each(|entry| entry.server_id = writer.map(|it| it.server_id));
        Ok(append(tx, self.zone, writer.map(|it| it.epoch), self.entries, self.log_tail).await?)
    }
}

fn check_cell(
    zone_info: &ZoneInfo,
    game: Option<&GameRevision>,
    cell: BlockPos,
    block: Block,
) -> ServiceResult<()> {
    let BlockPos { x, y, z } = cell;
    if !zone_info.owns(cell) {
        refuse(Code::OutOfBounds, format!("cell {x},{y},{z} is outside {}", zone_info.extent()))
    } else if !zone_info.takes(block) && !game.is_some_and(|game| game.has_had(block)) {
        refuse(Code::UnknownBlock, format!("there is no block {}", block.0))
    } else {
        Ok(())
    }
}

/// Saves the zone's totals with the entries that led to them, and gives those back.
async fn append(
    tx: &mut dyn Tx,
    zone: ZoneRow,
    epoch: Option<Epoch>,
    entries: Vec<LogEntry>,
    log_tail: u64,
) -> Stored<Vec<LogEntry>> {
    let batch = LogBatch { epoch, at: Time::now(), entries };
    tx.put_zone(&zone).await?;
    tx.append_log(zone.id, &batch, zone.log_head.saturating_sub(log_tail.max(1))).await?;
    Ok(batch.entries)
}
