//! Making worlds, and changing them and their blocks from outside.

use std::collections::BTreeMap;
use std::time::Instant;

use hexshard_protocol::api::{PlacedBlock, World};
use hexshard_protocol::{ItemId, WorldId, ZoneId};
use hexshard_world::BlockPos;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::blocks::editor;
use crate::context::Context;
use crate::context::current_game;
use crate::refusals::{ServiceResult, not_found};
use crate::requests::operator::{AdminAction, Operator};
use crate::settings::NewWorld;
use crate::worlds;
use crate::worlds::zone_info::ZoneInfo;

/// What is left out stays as it is.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WorldChange {
    free_travel: Option<bool>,
}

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

pub(crate) async fn create(cx: &Context, mut operator: Operator, new: NewWorld) -> ServiceResult<World> {
    let terrain = worlds::terrain_for(cx, &new).await?;
    let mut tx = cx.durable.write().await?;
    if let Some(world) = operator.retry.stored_reply(&mut *tx, &new).await? {
        return Ok(world);
    }
    let world = worlds::create(cx, &mut *tx, &new, terrain).await?;
    let act =
        AdminAction { action: "create_world", target: world.id.to_string(), detail: world.name.clone() };
    operator.finish(tx, act, &world).await?;
    worlds::keep_map(cx, &world);
    Ok(world)
}

pub(crate) async fn change(
    cx: &Context,
    mut operator: Operator,
    id: WorldId,
    change: WorldChange,
) -> ServiceResult<World> {
    let mut tx = cx.durable.write().await?;
    if let Some(world) = operator.retry.stored_reply(&mut *tx, &change).await? {
        return Ok(world);
    }
    let mut world = tx.world(id).await?.ok_or_else(|| not_found("world", id))?;
    world.free_travel = change.free_travel.unwrap_or(world.free_travel);
    tx.put_world(&world).await?;
    let detail = format!("{}: free travel {}", world.name, if world.free_travel { "on" } else { "off" });
    operator.finish(tx, AdminAction { action: "edit_world", target: id.to_string(), detail }, &world).await?;
    cx.worlds.put(Instant::now(), world.clone());
    Ok(world)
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
    let mut editor = editor::load(&mut *tx, &zone_info, &cells, cx.limits()).await?;
    editor.allow_blocks(current_game::read(cx, &mut *tx).await?.blocks_ever());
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
    tx.issue_items(&issued.into_iter().collect::<Vec<_>>()).await?;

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
