//! Who placed a block, and taking back one player's recent edits.

mod history;
mod undo;

use std::time::Duration;

use hexshard_commit::ChunkEditor;
use hexshard_protocol::api::{Placement, Rollback, RolledBack};
use hexshard_protocol::{Code, OwnedZoneId, PlayerId};
use hexshard_world::{Block, BlockPos};
use history::EditHistory;
pub(crate) use undo::{RollbackList, list, undo};

use super::people::people;
use super::request::Request;
use crate::access::permissions::Permission;
use crate::access::{self, Actor, EffectiveAccess};
use crate::blocks::editor;
use crate::context::Context;
use crate::context::current_game;
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::store::durable::rollbacks::RevertedCell;
use crate::store::durable::{OwnedZoneRow, ReadTx};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

const DEFAULT_MINUTES: u32 = 60;
const MAX_MINUTES: u32 = 30 * 24 * 60;

pub(crate) async fn placer(
    cx: &Context,
    actor: Actor,
    id: OwnedZoneId,
    cell: BlockPos,
) -> ServiceResult<Placement> {
    let mut tx = cx.durable.snapshot().await?;
    let zone_info = ZoneInfo::from(access::permit(&mut *tx, actor, id, Permission::Moderate).await?.0);
    if !zone_info.geometry().owns(cell) {
        return refuse(Code::OutOfBounds, format!("that cell is outside {}", zone_info.geometry().extent()));
    }
    let editor = editor::load(&mut *tx, &zone_info, &[cell], cx.limits()).await?;
    let block = editor.get(cell);
    let placer = editor.placer(cell).filter(|_| block != Block::AIR);
    Ok(Placement { block, placer: people(&mut *tx, placer.as_slice()).await?.pop() })
}

/// What [`roll_back`] would reply now.
pub(crate) async fn preview(
    cx: &Context,
    actor: Actor,
    id: OwnedZoneId,
    order: Rollback,
) -> ServiceResult<RolledBack> {
    let history = start_trail(&order)?;
    Ok(plan(cx, &mut *cx.durable.snapshot().await?, actor, id, history).await?.counts)
}

pub(crate) async fn roll_back(
    cx: &Context,
    mut request: Request,
    id: OwnedZoneId,
    order: Rollback,
) -> ServiceResult<RolledBack> {
    let mut history = start_trail(&order)?;
    // Most of the log is read here, where it holds up no commit.
    let mut tx = cx.durable.snapshot().await?;
    let (zone, _) = access::permit(&mut *tx, request.actor, id, Permission::Moderate).await?;
    let doors = current_game::read(cx, &mut *tx, zone.game).await?.doors();
    history.follow(&mut *tx, id, &doors).await?;
    drop(tx);

    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &order).await? {
        return Ok(reply);
    }
    let Plan { name, editor, cells, mut counts } = plan(cx, &mut *tx, request.actor, id, history).await?;
    if let Some(entry) = editor::save(&mut *tx, editor, cx.limits()).await?.pop() {
        tx.add_rollback(id, entry.number, Time::now(), order.player_id, &cells).await?;
        counts.id = Some(entry.number);
    }
    let detail = format!("{name}: cells changed: {}", counts.changed);
    request.finish(cx, tx, id, ("roll_back", detail), counts).await
}

fn start_trail(order: &Rollback) -> ServiceResult<EditHistory> {
    let minutes = order.minutes.unwrap_or(DEFAULT_MINUTES);
    require((1..=MAX_MINUTES).contains(&minutes), format_args!("minutes must be from 1 to {MAX_MINUTES}"))?;
    let window = Duration::from_secs(u64::from(minutes) * 60);
    Ok(EditHistory::new(order.player_id, Time(Time::now().0.saturating_sub(window.as_millis() as u64))))
}

/// The zone, if the actor moderates it and outranks the player, whose account may be gone.
async fn permit(
    tx: &mut dyn ReadTx,
    actor: Actor,
    id: OwnedZoneId,
    player: PlayerId,
) -> ServiceResult<OwnedZoneRow> {
    let (zone, access) = access::permit(tx, actor, id, Permission::Moderate).await?;
    access.require_above(&EffectiveAccess::of_player(tx, &zone, player).await?)?;
    Ok(zone)
}

async fn editor_over(
    cx: &Context,
    tx: &mut dyn ReadTx,
    zone: OwnedZoneRow,
    cells: &[BlockPos],
) -> ServiceResult<ChunkEditor> {
    let game = current_game::read(cx, tx, zone.game).await?;
    let mut editor = editor::load(tx, &zone.into(), cells, cx.limits()).await?;
    editor.allow_blocks(game.blocks_ever());
    Ok(editor)
}

/// A rollback that has been worked out, and takes effect if its editor is saved.
struct Plan {
    /// The player's, or their id if the account is gone.
    name: String,
    editor: ChunkEditor,
    cells: Vec<RevertedCell>,
    counts: RolledBack,
}

async fn plan(
    cx: &Context,
    tx: &mut dyn ReadTx,
    actor: Actor,
    id: OwnedZoneId,
    mut history: EditHistory,
) -> ServiceResult<Plan> {
    let player = history.player();
    let zone = permit(tx, actor, id, player).await?;
    let doors = current_game::read(cx, tx, zone.game).await?.doors();
    history.follow(tx, id, &doors).await?;
    let name = match tx.player(player).await? {
        Some(row) => row.name,
        None if history.traces().is_empty() => return Err(not_found("player", player)),
        None => player.to_string(),
    };
    let positions: Vec<_> = history.traces().keys().copied().collect();
    let mut editor = editor_over(cx, tx, zone, &positions).await?;

    let mut traces: Vec<_> = history.traces().iter().collect();
    traces.retain(|&(&cell, trace)| {
        let is_credited = trace.left == Block::AIR || editor.placer(cell) == Some(player);
        editor.get(cell) == trace.left && is_credited && trace.found != trace.left
    });
    // Removals first, as they make room under the limit.
    traces.sort_by_key(|(_, trace)| trace.found != Block::AIR);
    let (mut cells, mut over_limit) = (Vec::new(), 0);
    for (&cell, trace) in traces {
        match editor.set(cell, trace.found, None) {
            Ok(()) => {
                let placer = trace.placer.or(editor.placer(cell).filter(|&it| it != player));
                cells.push(RevertedCell { cell, before: trace.left, after: trace.found, placer });
            }
            Err(refusal) if refusal.code == Code::BlockLimit => over_limit += 1,
            Err(refusal) => return Err(refusal),
        }
    }
    editor.keep(None);
    for reverted in &cells {
        editor.set_placer(reverted.cell, reverted.placer);
    }
    let counts = RolledBack {
        changed: cells.len(),
        over_limit,
        block_count: editor.zone().block_count,
        id: None,
        log_begins_at: history.log_begins_at().map(Into::into),
    };
    Ok(Plan { name, editor, cells, counts })
}
