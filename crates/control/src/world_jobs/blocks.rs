//! Taking a world's chunks back to their terrain.
//!
//! A chunk keeps its row, emptied and at a higher version, so that clients and caches see it as changed.

use std::collections::BTreeMap;

use hexshard_protocol::api::World;
use hexshard_protocol::{ItemId, ZoneId};
use hexshard_world::{Block, Chunk, ChunkPos};

use crate::blocks::editor::bulk;
use crate::context::Context;
use crate::store::Stored;
use crate::store::durable::{ChunkRow, Tx};

/// A few milliseconds of work, even if every cell is edited.
const CHUNKS_PER_STEP: u64 = 32;

/// Gives the last chunk that it dealt with, or nothing if none was left.
pub(super) async fn clear_some(
    cx: &Context,
    tx: &mut dyn Tx,
    world: &World,
    after: Option<(ZoneId, ChunkPos)>,
) -> Stored<Option<(ZoneId, ChunkPos)>> {
    let rows = tx.world_chunks(world.id, after, CHUNKS_PER_STEP).await?;
    let (mut emptied, mut cleared) = (Vec::new(), BTreeMap::<ZoneId, u64>::new());
    let mut issued = BTreeMap::<ItemId, i64>::new();
    for row in &rows {
        let (zone, at, edits) = (row.stamp.zone, row.stamp.position, row.decode()?);
        let mut cells = edits.cells_other_than(Block::UNEDITED, at).peekable();
        if cells.peek().is_none() {
            continue;
        }
        let (terrain, count) = (world.terrain.chunk(at), cleared.entry(zone).or_default());
        for (cell, block) in cells {
            let ground = terrain.get(cell);
            *count += u64::from(block != ground || !world.terrain.may_conceal(cell));
            for (block, change) in
                [(block, -1), (ground, 1)].into_iter().filter(|(block, _)| block.is_solid())
            {
                *issued.entry(block.into()).or_default() += change;
            }
        }
        emptied.push(ChunkRow::new(zone, at, row.stamp.version + 1, &Chunk::filled(Block::UNEDITED)));
    }
    tx.put_chunks(&emptied).await?;
    tx.issue_items(world.game_id, &Vec::from_iter(issued)).await?;
    for (zone, count) in cleared {
        let mut totals = tx.zone(zone).await?;
        totals.block_count = totals.block_count.saturating_sub(count);
        bulk::log(tx, totals, None, cx.limits()).await?;
    }
    Ok(rows.last().map(|row| (row.stamp.zone, row.stamp.position)))
}
