//! Loads and saves a [`ChunkEditor`]. Each chunk is read once and written once.

pub(crate) mod bulk;
pub(crate) mod overlay;
pub(crate) mod placers;

use std::collections::BTreeMap;

use hexshard_commit::{BlockChanges, ChunkEditor, EditedChunk, Placers, ZoneRow};
use hexshard_protocol::api::LogEntry;
use hexshard_protocol::{Epoch, ZoneId};
use hexshard_world::BlockPos;

use crate::refusals::ServiceResult;
use crate::settings::Limits;
use crate::store::Stored;
use crate::store::durable::{ChunkRow, LogBatch, ReadTx, Tx};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

/// `cells` must hold every cell that will be read or set.
pub(crate) async fn load(
    tx: &mut dyn ReadTx,
    zone_info: &ZoneInfo,
    cells: &[BlockPos],
    limits: &Limits,
) -> ServiceResult<ChunkEditor> {
    let (zone, geometry) = (zone_info.id(), zone_info.geometry());
    let positions = ChunkEditor::chunks_of(&geometry, cells)?;
    let mut chunks: BTreeMap<_, _> = positions.iter().map(|&it| (it, EditedChunk::default())).collect();
    for row in tx.chunks(&positions.iter().map(|&position| (zone, position)).collect::<Vec<_>>()).await? {
        chunks.insert(row.stamp.position, EditedChunk { version: row.stamp.version, edits: row.decode()? });
    }
    let placers = match zone {
        ZoneId::Owned(id) => placers::load(tx, id, &positions).await?,
        ZoneId::Hex(..) => Placers::default(),
    };
    Ok(ChunkEditor::new(geometry, tx.zone(zone).await?, zone_info.block_limit(limits), chunks, placers))
}

/// For control's own edits. Gives the entries that it added to the log.
pub(crate) async fn save(tx: &mut dyn Tx, editor: ChunkEditor, limits: &Limits) -> Stored<Vec<LogEntry>> {
    save_changes(tx, editor.finish(None), None, limits).await
}

/// `epoch` is that of the server that commits, if one does.
pub(crate) async fn save_changes(
    tx: &mut dyn Tx,
    changes: BlockChanges,
    epoch: Option<Epoch>,
    limits: &Limits,
) -> Stored<Vec<LogEntry>> {
    let BlockChanges { zone, chunks, placers, entries } = changes;
    if entries.is_empty() {
        return Ok(entries);
    }
    let rows = chunks.iter().map(|(at, chunk)| ChunkRow::new(zone.id, *at, chunk.version, &chunk.edits));
    tx.put_chunks(&rows.collect::<Vec<_>>()).await?;
    if let ZoneId::Owned(id) = zone.id {
        placers::save(tx, id, placers).await?;
    }
    append(tx, zone, epoch, entries, limits.log_tail).await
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
