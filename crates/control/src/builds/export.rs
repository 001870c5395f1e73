//! A zone's blocks as a `.vox` file.

use std::collections::BTreeMap;

use bytes::Bytes;
use hexshard_protocol::{Code, ZoneId};
use hexshard_world::Block;

use crate::access::Actor;
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::store::Stored;
use crate::store::durable::Party;
use crate::worlds::games::GameChoice;

/// For a hex, what has been placed in it and none of its terrain.
pub(crate) async fn export(cx: &Context, actor: Actor, zone: ZoneId) -> ServiceResult<Bytes> {
    let mut tx = cx.durable.snapshot().await?;
    super::permit(cx, &mut *tx, actor, zone).await?;
    let permit = cx.transfers.permit(Party::Zone(zone))?;
    let rows = tx.zone_chunks(zone).await?;
    let game = GameChoice { game: None, zone: Some(zone) }.read(cx, &mut *tx).await?;
    drop(tx);
    let write = move || {
        let chunks = rows.into_iter().map(|row| Ok((row.stamp.position, row.decode()?)));
        let chunks: BTreeMap<_, _> = chunks.collect::<Stored<_>>()?;
        let mut cells = chunks.iter().flat_map(|(&at, chunk)| chunk.cells_other_than(Block::UNEDITED, at));
        if cells.all(|(_, block)| block == Block::AIR) {
            return refuse(Code::NothingBuilt, format!("zone {zone} holds no blocks to export"));
        }
        let file = hexshard_builds::write_vox_in(&chunks, &*game);
        Ok(permit.send(file))
    };
    cx.builders.run(write).await?
}
