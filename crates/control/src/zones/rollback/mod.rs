//! Who placed a block, and taking back one player's recent edits.

mod trail;
mod undo;

use std::time::Duration;

use hexshard_protocol::api::{Placement, Rollback, RolledBack};
use hexshard_protocol::{Code, OwnedZoneId, PlayerId};
use hexshard_world::{Block, BlockPos};
use trail::Trail;
pub(crate) use undo::{RollbackList, list, undo};

use super::people::people;
use super::request::Request;
use crate::access::{self, Actor, Clearance};
use crate::canvas::Canvas;
use crate::clock::Time;
use crate::context::Context;
use crate::current;
use crate::permissions::Permission;
use crate::refusals::{Answer, not_found, refuse, require};
use crate::site::Site;
use crate::store::durable::rollbacks::RevertedCell;
use crate::store::durable::{OwnedZoneRow, Tx};

const DEFAULT_MINUTES: u32 = 60;
const MAX_MINUTES: u32 = 30 * 24 * 60;

pub(crate) async fn placer(cx: &Context, actor: Actor, id: OwnedZoneId, cell: BlockPos) -> Answer<Placement> {
    let mut tx = cx.durable.snapshot().await?;
    let site = Site::from(access::permit(&mut *tx, actor, id, Permission::Moderate).await?.0);
    if !site.owns(cell) {
        return refuse(Code::OutOfBounds, format!("that cell is outside {}", site.extent()));
    }
    let canvas = Canvas::load(&mut *tx, site, &[cell], cx.limits()).await?;
    let block = canvas.get(cell);
    let placer = canvas.placer(cell).filter(|_| block != Block::AIR);
    Ok(Placement { block, placer: people(&mut *tx, placer.as_slice()).await?.pop() })
}

/// What [`roll_back`] would reply now.
pub(crate) async fn preview(
    cx: &Context,
    actor: Actor,
    id: OwnedZoneId,
    order: Rollback,
) -> Answer<RolledBack> {
    let trail = start_trail(&order)?;
    Ok(plan(cx, &mut *cx.durable.snapshot().await?, actor, id, trail).await?.counts)
}

pub(crate) async fn roll_back(
    cx: &Context,
    mut request: Request,
    id: OwnedZoneId,
    order: Rollback,
) -> Answer<RolledBack> {
    let mut trail = start_trail(&order)?;
    // Most of the log is read here, where it holds up no commit.
    let mut tx = cx.durable.snapshot().await?;
    access::permit(&mut *tx, request.actor, id, Permission::Moderate).await?;
    trail.follow(&mut *tx, id).await?;
    drop(tx);

    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.recall(&mut *tx, &order).await? {
        return Ok(reply);
    }
    let Plan { name, canvas, cells, mut counts } = plan(cx, &mut *tx, request.actor, id, trail).await?;
    if let Some(entry) = canvas.save(&mut *tx, None).await?.pop() {
        tx.add_rollback(id, entry.number, Time::now(), order.player_id, &cells).await?;
        counts.id = Some(entry.number);
    }
    let detail = format!("{name}: cells changed: {}", counts.changed);
    request.finish(cx, tx, id, ("roll_back", detail), counts).await
}

fn start_trail(order: &Rollback) -> Answer<Trail> {
    let minutes = order.minutes.unwrap_or(DEFAULT_MINUTES);
    require((1..=MAX_MINUTES).contains(&minutes), format_args!("minutes must be from 1 to {MAX_MINUTES}"))?;
    let window = Duration::from_secs(u64::from(minutes) * 60);
    Ok(Trail::new(order.player_id, Time(Time::now().0.saturating_sub(window.as_millis() as u64))))
}

/// The zone, if the actor moderates it and stands above the player, whose account may be gone.
async fn permit(tx: &mut dyn Tx, actor: Actor, id: OwnedZoneId, player: PlayerId) -> Answer<OwnedZoneRow> {
    let (zone, clearance) = access::permit(tx, actor, id, Permission::Moderate).await?;
    clearance.require_above(&Clearance::of_player(tx, &zone, player).await?)?;
    Ok(zone)
}

async fn canvas_over(
    cx: &Context,
    tx: &mut dyn Tx,
    zone: OwnedZoneRow,
    cells: &[BlockPos],
) -> Answer<Canvas> {
    let mut canvas = Canvas::load(tx, zone.into(), cells, cx.limits()).await?;
    canvas.allow_blocks_of(current::edition(cx, tx).await?);
    Ok(canvas)
}

/// A rollback that has been worked out, and takes effect if its canvas is saved.
struct Plan {
    /// The player's, or their id if the account is gone.
    name: String,
    canvas: Canvas,
    cells: Vec<RevertedCell>,
    counts: RolledBack,
}

async fn plan(
    cx: &Context,
    tx: &mut dyn Tx,
    actor: Actor,
    id: OwnedZoneId,
    mut trail: Trail,
) -> Answer<Plan> {
    let player = trail.player();
    let zone = permit(tx, actor, id, player).await?;
    trail.follow(tx, id).await?;
    let name = match tx.player(player).await? {
        Some(row) => row.name,
        None if trail.traces().is_empty() => return Err(not_found("player", player)),
        None => player.to_string(),
    };
    let positions: Vec<_> = trail.traces().keys().copied().collect();
    let mut canvas = canvas_over(cx, tx, zone, &positions).await?;

    let mut traces: Vec<_> = trail.traces().iter().collect();
    traces.retain(|&(&cell, trace)| {
        let is_credited = trace.left == Block::AIR || canvas.placer(cell) == Some(player);
        canvas.get(cell) == trace.left && is_credited && trace.found != trace.left
    });
    // Removals first, as they make room under the limit.
    traces.sort_by_key(|(_, trace)| trace.found != Block::AIR);
    let (mut cells, mut over_limit) = (Vec::new(), 0);
    for (&cell, trace) in traces {
        match canvas.set(cell, trace.found, None) {
            Ok(()) => {
                let placer = trace.placer.or(canvas.placer(cell).filter(|&it| it != player));
                cells.push(RevertedCell { cell, before: trace.left, after: trace.found, placer });
            }
            Err(refusal) if refusal.code == Code::BlockLimit => over_limit += 1,
            Err(refusal) => return Err(refusal),
        }
    }
    canvas.keep(None);
    for reverted in &cells {
        canvas.set_placer(reverted.cell, reverted.placer);
    }
    let counts = RolledBack {
        changed: cells.len(),
        over_limit,
        block_count: canvas.zone().block_count,
        id: None,
        log_begins_at: trail.log_begins_at().map(Into::into),
    };
    Ok(Plan { name, canvas, cells, counts })
}
