//! A zone's recent rollbacks, and undoing one.

use std::collections::HashSet;

use hexshard_protocol::api::{LogEntry, Pagination, PastRollback, RollbackUndone};
use hexshard_protocol::{Code, OwnedZoneId};
use hexshard_world::Block;
use serde::Serialize;
use utoipa::ToSchema;

use super::history::read_log;
use super::{editor_over, permit};
use crate::access::permissions::Permission;
use crate::access::{self, Actor};
use crate::blocks::editor;
use crate::context::Context;
use crate::refusals::{ServiceResult, not_found};
use crate::requests::paging::Page;
use crate::zones::people::people;
use crate::zones::request::Request;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct RollbackList {
    /// Newest first.
    rollbacks: Vec<PastRollback>,
    pagination: Pagination,
}

pub(crate) async fn list(
    cx: &Context,
    actor: Actor,
    zone: OwnedZoneId,
    page: Page,
) -> ServiceResult<RollbackList> {
    let mut tx = cx.durable.snapshot().await?;
    access::permit(&mut *tx, actor, zone, Permission::Moderate).await?;
    let (rows, total) = tx.rollbacks(zone, page.span()).await?;
    let mut rollbacks = Vec::new();
    for row in rows {
        let player = people(&mut *tx, &[row.player]).await?.remove(0);
        let (id, at, changed, can_undo) = (row.id, row.at.into(), row.changed, row.can_undo);
        rollbacks.push(PastRollback { id, at, player, changed, can_undo });
    }
    Ok(RollbackList { rollbacks, pagination: page.of(total) })
}

/// Gives the cells back to the player who was rolled back, except those that have changed since.
pub(crate) async fn undo(
    cx: &Context,
    mut request: Request,
    zone_id: OwnedZoneId,
    id: u64,
) -> ServiceResult<RollbackUndone> {
    let missing = || not_found("rollback", id);
    let mut edited = HashSet::new();
    let mut note_edits = |entry: LogEntry, _| edited.extend(entry.edits.iter().map(|edit| edit.cell));
    // Most of the log is read here, where it holds up no commit.
    let mut tx = cx.durable.snapshot().await?;
    access::permit(&mut *tx, request.actor, zone_id, Permission::Moderate).await?;
    let read_through = read_log(&mut *tx, zone_id, id, &mut note_edits).await?;
    drop(tx);

    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &()).await? {
        return Ok(reply);
    }
    let (player, mut cells) = tx.rollback(zone_id, id).await?.ok_or_else(missing)?;
    let zone = permit(&mut *tx, request.actor, zone_id, player).await?;
    read_log(&mut *tx, zone_id, read_through, &mut note_edits).await?;
    let positions: Vec<_> = cells.iter().map(|it| it.cell).collect();
    let mut editor = editor_over(cx, &mut *tx, zone, &positions).await?;
    // The log lists no cell of an import, and may have dropped entries, so the cells are compared too.
    cells.retain(|it| {
        !edited.contains(&it.cell) && editor.get(it.cell) == it.after && editor.placer(it.cell) == it.placer
    });
    // Removals first, as they make room under the limit.
    cells.sort_by_key(|it| it.before != Block::AIR);
    let mut without_room = Vec::new();
    for &reverted in &cells {
        match editor.set(reverted.cell, reverted.before, None) {
            Err(refusal) if refusal.code == Code::BlockLimit => without_room.push(reverted),
            outcome => outcome?,
        }
    }
    // As the player's own edits, which another rollback can take back.
    editor.keep(Some(player));
    let reply = RollbackUndone {
        changed: cells.len() - without_room.len(),
        changed_since: positions.len() - cells.len(),
        over_limit: without_room.len(),
        block_count: editor.zone().block_count,
    };
    editor::save(&mut *tx, editor, cx.limits()).await?;
    tx.set_rollback_cells(zone_id, id, &without_room).await?;
    let detail = format!("rollback {id}: cells changed: {}", reply.changed);
    request.finish(cx, tx, zone_id, ("undo_rollback", detail), reply).await
}
