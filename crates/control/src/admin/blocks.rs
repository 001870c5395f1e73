//! Setting a zone's blocks from outside.

use std::collections::BTreeMap;

use hexshard_protocol::api::PlacedBlock;
use hexshard_protocol::{ItemId, ZoneId};
use hexshard_world::BlockPos;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::blocks::editor;
use crate::context::{Context, current_game};
use crate::refusals::ServiceResult;
use crate::requests::operator::{AdminAction, Operator};
use crate::worlds::zone_info::ZoneInfo;
use crate::worlds::{self, catalogue};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct BulkEdit {
    /// `type` 0 is air.
    pub(crate) blocks: Vec<PlacedBlock>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct BulkEdited {
    /// The cells that held something else before.
    pub(crate) changed: usize,
    /// The zone's cells that now differ from the terrain.
    pub(crate) block_count: u64,
}

/// One entry of the zone's log, which its servers follow like any other.
pub(crate) async fn set_blocks(
    cx: &Context,
    mut operator: Operator,
    zone: ZoneId,
    edit: BulkEdit,
) -> ServiceResult<BulkEdited> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = operator.retry.stored_reply(&mut *tx, &edit).await? {
        return Ok(reply);
    }
    let cells: Vec<_> = edit.blocks.iter().map(|it| BlockPos::new(it.x, it.y, it.z)).collect();
    let zone_info = ZoneInfo::find_in(cx, &mut *tx, zone).await?;
    if let Some(world) = zone.world() {
        worlds::check_not_busy(&catalogue::stored(&mut *tx, world).await?)?;
    }
    let mut editor = editor::load(&mut *tx, &zone_info, &cells, cx.limits()).await?;
    editor.allow_blocks(current_game::read(cx, &mut *tx, zone_info.game()).await?.blocks_ever());
    worlds::deposits::conceal(cx, &mut *tx, &zone_info, &mut editor).await?;
    cells.iter().zip(&edit.blocks).try_for_each(|(&cell, placed)| editor.set(cell, placed.block, None))?;
    // Their items are issued below, with those of the other edits.
    editor.reveal_deposits();
    editor.keep(None);
    let block_count = editor.zone().block_count;
    let edits =
        editor::save(&mut *tx, editor, cx.limits()).await?.pop().map(|entry| entry.edits).unwrap_or_default();

    // These blocks came from no bag and went into none. Those of an owned zone are no items at all.
    let mut issued = BTreeMap::<ItemId, i64>::new();
    let changes = edits.iter().flat_map(|edit| [(edit.block, 1), (edit.was, -1)]);
    changes
        .filter(|(block, _)| block.is_solid() && zone.world().is_some())
        .for_each(|(block, n)| *issued.entry(block.into()).or_default() += n);
    tx.issue_items(zone_info.game(), &issued.into_iter().collect::<Vec<_>>()).await?;

    let reply = BulkEdited { changed: edits.len(), block_count };
    let act = AdminAction {
        action: "set_blocks",
        target: zone.to_string(),
        detail: format!("cells changed: {}", reply.changed),
    };
    operator.finish(tx, act, &reply).await?;
    cx.nudge_zone(zone).await?;
    Ok(reply)
}
