//! A zone's edits as plain numbers, for servers that have no chunk codec.

use hexshard_protocol::api::{Cells, CellsRequest, HexPlace};
use hexshard_world::{Block, ChunkPos};

use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::registry::servers;
use crate::store::Stored;
use crate::store::durable::ChunkRow;
use crate::worlds::zone_info::ZoneInfo;

/// A page ends with the chunk that takes it past this many.
const PAGE_CELLS: usize = 20_000;

pub(crate) async fn load(cx: &Context, request: CellsRequest) -> ServiceResult<Cells> {
    let mut tx = cx.durable.snapshot().await?;
    let server = servers::alive(&mut *tx, request.server_id).await?;
    let zone_info = ZoneInfo::served(cx, &mut *tx, server.zone).await?;
    let (zone, rows) = (tx.zone(server.zone).await?, tx.zone_chunks(server.zone).await?);
    drop(tx);
    let (cells, next) = cx.generators.run(move || page(rows, request.from)).await??;
    let hex = match &zone_info {
        ZoneInfo::Hex(world, hex) => Some(HexPlace {
            world_id: world.id,
            q: hex.q,
            r: hex.r,
            hex_radius: world.hex_radius,
            rings: world.rings,
            centre: world.grid().centre_m(*hex).into(),
        }),
        ZoneInfo::Owned(_) => None,
    };
    Ok(Cells {
        zone_id: server.zone,
        hex,
        size: zone_info.as_owned().map(|zone| zone.size),
        max_players: server.max_players,
        block_limit: zone_info.block_limit(cx.limits()),
        block_count: zone.block_count,
        log_head: zone.log_head,
        cells,
        next,
    })
}

fn page(mut rows: Vec<ChunkRow>, from: Option<ChunkPos>) -> Stored<(Vec<[i32; 4]>, Option<ChunkPos>)> {
    rows.retain(|row| Some(row.stamp.position) >= from);
    rows.sort_unstable_by_key(|row| row.stamp.position);
    let mut cells = Vec::new();
    for row in rows {
        if cells.len() >= PAGE_CELLS {
            return Ok((cells, Some(row.stamp.position)));
        }
        let chunk = row.decode()?;
        let edits = chunk.cells_other_than(Block::UNEDITED, row.stamp.position);
        cells.extend(edits.map(|(cell, block)| [cell.x, cell.y, cell.z, block.0.into()]));
    }
    Ok((cells, None))
}
