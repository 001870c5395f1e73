//! A zone's blocks as a `.vox` file.

use hexshard_protocol::{Code, ZoneId};
use hexshard_world::Block;

use crate::access::Actor;
use crate::context::Context;
use crate::refusals::{Answer, refuse};
use crate::store::Stored;

/// For a hex, what has been placed in it and none of its terrain.
pub(crate) async fn export(cx: &Context, actor: Actor, zone: ZoneId) -> Answer<Vec<u8>> {
    let mut tx = cx.durable.snapshot().await?;
    super::permit(cx, &mut *tx, actor, zone).await?;
    let _place = cx.intake.place(zone)?;
    let rows = tx.zone_chunks(zone).await?;
    drop(tx);
    let write = move || {
        let chunks = rows.into_iter().map(|row| Ok((row.stamp.position, row.decode()?)));
        let chunks: std::collections::BTreeMap<_, _> = chunks.collect::<Stored<_>>()?;
        let mut cells = chunks.iter().flat_map(|(&at, chunk)| chunk.cells_other_than(Block::UNEDITED, at));
        if cells.all(|(_, block)| block.colour().is_none()) {
            return refuse(Code::NothingBuilt, format!("zone {zone} holds no blocks to export"));
        }
        Ok(hexshard_builds::write_vox(&chunks))
    };
    cx.builders.run(write).await?
}
