//! Changes to an owned zone that are too large to list: each is one `bulk` entry of its log.
//!
//! After a refusal the caller drops its transaction. After a commit it nudges the zone's servers.

use std::collections::{BTreeMap, HashMap};

use hexshard_commit::{ZoneGeometry, ZoneRow};
use hexshard_protocol::api::LogEntry;
use hexshard_protocol::{Code, PlayerId};
use hexshard_world::{Block, Chunk, ChunkPos, Cuboid};

use super::{append, placers};
use crate::game_revision::GameRevision;
use crate::refusals::{ServiceResult, refuse};
use crate::settings::Limits;
use crate::store::Stored;
use crate::store::durable::{ChunkRow, OwnedZoneRow, Tx};

/// The chunks that are worked on between two statements.
pub(super) const BATCH: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Merged {
    /// The cells that held something else before.
    pub(crate) changed: u64,
    pub(crate) block_count: u64,
}

/// Lays `chunks` over the zone's own. They hold [`Block::UNEDITED`] wherever a cell is to stay as it is.
///
/// The player counts as a block's placer only in a sub-zone under their lease, whose end must find their blocks.
pub(crate) async fn merge(
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    game: &GameRevision,
    chunks: &BTreeMap<ChunkPos, Chunk>,
    player_id: Option<PlayerId>,
    limits: &Limits,
) -> ServiceResult<Merged> {
    let (geometry, id) = (ZoneGeometry::Owned(zone.id, zone.bounds()), zone.zone_id());
    let (mut totals, mut changed) = (tx.zone(id).await?, 0);
    let count_before = totals.block_count;
    let mut rented = Vec::new();
    if let Some(player) = player_id {
        let terms = tx.sub_zone_terms(zone.id).await?.into_iter().filter(|it| it.builders.contains(&player));
        rented.extend(terms.map(|it| Cuboid { min: it.outline.min, max: it.outline.max }));
    }
    for batch in chunks.keys().copied().collect::<Vec<_>>().chunks(BATCH) {
        let stored = tx.chunks(&batch.iter().map(|&at| (id, at)).collect::<Vec<_>>()).await?;
        let stored: HashMap<_, _> = stored.into_iter().map(|row| (row.stamp.position, row)).collect();
        let (mut placers, mut rows) = (placers::load(tx, zone.id, batch).await?, Vec::new());
        for &at in batch {
            let (mut edits, version) = match stored.get(&at) {
                Some(row) => (row.decode()?, row.stamp.version),
                None => (Chunk::filled(Block::UNEDITED), 0),
            };
            let changed_before = changed;
            for (cell, block) in chunks[&at].cells_other_than(Block::UNEDITED, at) {
                geometry.check_cell(cell, block, game.blocks_ever())?;
                // An owned zone's terrain is air throughout.
                let (was, edit) =
                    (edits.get(cell), if block == Block::AIR { Block::UNEDITED } else { block });
                let count = totals.block_count + u64::from(edit != Block::UNEDITED);
                totals.block_count = count.saturating_sub(u64::from(was != Block::UNEDITED));
                if was != edit {
                    changed += 1;
                    edits.set(cell, edit);
                    placers.set(cell, player_id.filter(|_| rented.iter().any(|cells| cells.contains(cell))));
                }
            }
            if changed > changed_before {
                rows.push(ChunkRow::new(id, at, version + 1, &edits));
            }
        }
        tx.put_chunks(&rows).await?;
        placers::save(tx, zone.id, placers.into_changed()).await?;
    }
    let block_count = totals.block_count;
    if block_count > zone.block_limit.max(count_before) {
        let limit = zone.block_limit;
        return refuse(
            Code::BlockLimit,
            format!("that makes {block_count} blocks, and the zone may hold {limit}"),
        );
    }
    if changed > 0 {
        log(tx, totals, player_id, limits).await?;
    }
    Ok(Merged { changed, block_count })
}

/// Saves the zone's totals with the entry that tells its servers to load it again.
pub(crate) async fn log(
    tx: &mut dyn Tx,
    mut totals: ZoneRow,
    player_id: Option<PlayerId>,
    limits: &Limits,
) -> Stored<()> {
    totals.log_head += 1;
    let (number, edits, events) = (totals.log_head, Vec::new(), Vec::new());
    let entry = LogEntry { number, player_id, edits, server_id: None, bulk: true, events };
    append(tx, totals, None, vec![entry], limits.log_tail).await.map(drop)
}
