//! Saving a build over any number of hexes. Each hex gets one `bulk` entry in its log.
//!
//! The chunks are worked out before the write lock is taken, so that every other hex's commits wait only for the saving.
//! Under the lock, those that have been edited in between are worked out again.

use std::collections::{BTreeMap, HashMap};

use hexshard_commit::{Overlay, OverlayEffect};
use hexshard_protocol::{Code, GameId, ItemId, ZoneId};
use hexshard_world::{Block, Chunk, ChunkPos};

use super::bulk::{BATCH, Merged, log};
use crate::refusals::{ServiceResult, refuse};
use crate::settings::Limits;
use crate::store::Stored;
use crate::store::durable::{ChunkRow, ChunkStamp, Durable, ReadTx, Tx};

type PartId = (ZoneId, ChunkPos);

/// One hex's part of a chunk, with the build in it.
struct Part {
    id: PartId,
    /// Of the stored row that it was worked out from, if there was one.
    basis: Option<ChunkStamp>,
    /// `None` if it stays as it is.
    row: Option<ChunkRow>,
    effect: OverlayEffect,
}

pub(crate) struct Draft {
    overlay: Overlay,
    parts: Vec<Part>,
}

async fn work_out(tx: &mut dyn ReadTx, overlay: &Overlay, ids: &[PartId]) -> Stored<Vec<Part>> {
    let stored = tx.chunks(ids).await?.into_iter().map(|row| ((row.stamp.zone, row.stamp.position), row));
    let stored = HashMap::<_, _>::from_iter(stored);
    let part = |&id @ (zone, at): &PartId| {
        let basis = stored.get(&id).map(|row| row.stamp);
        let mut edits =
            stored.get(&id).map_or_else(|| Ok(Chunk::filled(Block::UNEDITED)), ChunkRow::decode)?;
        let effect = overlay.apply(zone.part(), at, &mut edits);
        let version = basis.map_or(0, |stamp| stamp.version) + 1;
        Ok(Part {
            id,
            basis,
            row: effect.is_edited.then(|| ChunkRow::new(zone, at, version, &edits)),
            effect,
        })
    };
    ids.iter().map(part).collect()
}

impl Draft {
    /// `ids` are those of the overlay's parts that are to be saved.
    pub(crate) async fn new(durable: &dyn Durable, overlay: Overlay, ids: &[PartId]) -> Stored<Self> {
        let mut parts = Vec::new();
        for batch in ids.chunks(BATCH) {
            parts.extend(work_out(&mut *durable.peek().await?, &overlay, batch).await?);
        }
        Ok(Self { overlay, parts })
    }

    /// Gives the hexes that the build lies in. After a refusal the caller drops its transaction, and after a commit it
    /// nudges their servers.
    pub(crate) async fn save(
        self,
        tx: &mut dyn Tx,
        game: GameId,
        limits: &Limits,
    ) -> ServiceResult<Vec<(ZoneId, Merged)>> {
        let mut by_hex = BTreeMap::<ZoneId, Vec<Part>>::new();
        for part in self.up_to_date(tx).await? {
            if part.effect.is_reached || part.effect.is_edited {
                by_hex.entry(part.id.0).or_default().push(part);
            }
        }
        let (mut merged, mut issued) = (Vec::new(), BTreeMap::<ItemId, i64>::new());
        for (zone, parts) in by_hex {
            let mut totals = tx.zone(zone).await?;
            let count_change = parts.iter().map(|part| part.effect.count_change).sum();
            let (block_count, limit) =
                (totals.block_count.saturating_add_signed(count_change), limits.hex_blocks);
            if block_count > limit.max(totals.block_count) {
                let message = format!(
                    "that makes {block_count} cells of hex {zone} differ from the terrain, and a hex may hold {limit}: \
                     raise the setting hex_blocks"
                );
                return refuse(Code::BlockLimit, message);
            }
            for (&item, count) in parts.iter().flat_map(|part| &part.effect.issued) {
                *issued.entry(item).or_default() += count;
            }
            merged.push((
                zone,
                Merged { changed: parts.iter().map(|part| part.effect.changed).sum(), block_count },
            ));
            let rows = Vec::from_iter(parts.into_iter().filter_map(|part| part.row));
            if !rows.is_empty() {
                tx.put_chunks(&rows).await?;
                totals.block_count = block_count;
                log(tx, totals, None, limits).await?;
            }
        }
        tx.issue_items(game, &Vec::from_iter(issued)).await?;
        Ok(merged)
    }

    async fn up_to_date(self, tx: &mut dyn Tx) -> Stored<Vec<Part>> {
        let stamps = tx.chunk_stamps(&Vec::from_iter(self.parts.iter().map(|part| part.id))).await?;
        let stamps = HashMap::<_, _>::from_iter(stamps.into_iter().map(|it| ((it.zone, it.position), it)));
        let (mut parts, stale): (Vec<_>, Vec<_>) =
            self.parts.into_iter().partition(|part| stamps.get(&part.id) == part.basis.as_ref());
        for batch in Vec::from_iter(stale.iter().map(|part| part.id)).chunks(BATCH) {
            parts.extend(work_out(tx, &self.overlay, batch).await?);
        }
        Ok(parts)
    }
}
