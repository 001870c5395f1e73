//! Who placed a block, and undoing one player's recent edits.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use hexshard_protocol::api::{LogEntry, Placement, Rollback, RolledBack};
use hexshard_protocol::{Code, OwnedZoneId, PlayerId, ZoneId};
use hexshard_world::{Block, BlockPos};

use super::people::{people, subordinate};
use super::request::Request;
use crate::access::{self, Actor};
use crate::canvas::Canvas;
use crate::clock::Time;
use crate::context::Context;
use crate::current;
use crate::permissions::Permission;
use crate::refusals::{Answer, refuse, require};
use crate::site::Site;
use crate::store::durable::Tx;

const DEFAULT_MINUTES: u32 = 60;
const MAX_MINUTES: u32 = 30 * 24 * 60;
const LOG_PAGE_EDITS: usize = 20_000;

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

/// A cell that the player has edited, and nobody else since.
struct Trace {
    found: Block,
    left: Block,
    /// Of the block that they found, if the log still shows it.
    placer: Option<PlayerId>,
}

/// One player's edits, as far as the log has been read.
struct Trail {
    player: PlayerId,
    since: Time,
    read_through: u64,
    traces: BTreeMap<BlockPos, Trace>,
    placers: HashMap<BlockPos, (Block, Option<PlayerId>)>,
}

impl Trail {
    async fn follow(&mut self, tx: &mut dyn Tx, zone: ZoneId) -> Answer<()> {
        loop {
            let batches = tx.log(zone, self.read_through, LOG_PAGE_EDITS).await?;
            if batches.is_empty() {
                return Ok(());
            }
            for batch in batches {
                batch.entries.into_iter().for_each(|entry| self.read(entry, batch.at));
            }
        }
    }

    fn read(&mut self, entry: LogEntry, at: Time) {
        self.read_through = entry.number;
        let is_theirs = entry.player_id == Some(self.player) && at >= self.since;
        for edit in entry.edits {
            // A bulk change lists no cells, and shows only as a cell that is not as they left it.
            let earlier = self.traces.remove(&edit.cell).filter(|trace| trace.left == edit.was);
            if is_theirs {
                let known = self.placers.get(&edit.cell).filter(|(block, _)| *block == edit.was);
                let first = Trace { found: edit.was, left: edit.block, placer: known.and_then(|it| it.1) };
                self.traces.insert(edit.cell, Trace { left: edit.block, ..earlier.unwrap_or(first) });
            } else {
                self.placers.insert(edit.cell, (edit.block, entry.player_id));
            }
        }
    }
}

pub(crate) async fn roll_back(
    cx: &Context,
    mut request: Request,
    id: OwnedZoneId,
    order: Rollback,
) -> Answer<RolledBack> {
    let (player, minutes) = (order.player_id, order.minutes.unwrap_or(DEFAULT_MINUTES));
    require((1..=MAX_MINUTES).contains(&minutes), format_args!("minutes must be from 1 to {MAX_MINUTES}"))?;
    let window = Duration::from_secs(u64::from(minutes) * 60);
    let since = Time(Time::now().0.saturating_sub(window.as_millis() as u64));
    let mut trail =
        Trail { player, since, read_through: 0, traces: BTreeMap::new(), placers: HashMap::new() };
    // Most of the log is read here, where it holds up no commit.
    let mut tx = cx.durable.snapshot().await?;
    access::permit(&mut *tx, request.actor, id, Permission::Moderate).await?;
    trail.follow(&mut *tx, ZoneId::Owned(id)).await?;
    drop(tx);

    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.recall(&mut *tx, &order).await? {
        return Ok(reply);
    }
    let (zone, clearance) = access::permit(&mut *tx, request.actor, id, Permission::Moderate).await?;
    let target = subordinate(&mut *tx, &zone, &clearance, player).await?;
    trail.follow(&mut *tx, zone.zone_id()).await?;
    let cells: Vec<_> = trail.traces.keys().copied().collect();
    let mut canvas = Canvas::load(&mut *tx, zone.into(), &cells, cx.limits()).await?;
    canvas.allow_blocks_of(current::edition(cx, &mut *tx).await?);
    let reply = undo(&mut canvas, trail)?;
    canvas.save(&mut *tx, None).await?;
    let detail = format!("{}: cells changed: {}", target.name, reply.changed);
    request.finish(cx, tx, id, ("roll_back", detail), reply).await
}

fn undo(canvas: &mut Canvas, Trail { player, traces, .. }: Trail) -> Answer<RolledBack> {
    let is_still_theirs = |&(cell, ref trace): &(BlockPos, Trace)| {
        let is_credited = trace.left == Block::AIR || canvas.placer(cell) == Some(player);
        canvas.get(cell) == trace.left && is_credited && trace.found != trace.left
    };
    let mut traces: Vec<_> = traces.into_iter().filter(is_still_theirs).collect();
    // Removals first, as they make room under the limit.
    traces.sort_by_key(|(_, trace)| trace.found != Block::AIR);
    let (mut placers, mut over_limit) = (Vec::new(), 0);
    for (cell, trace) in traces {
        match canvas.set(cell, trace.found, None) {
            Ok(()) => placers.push((cell, trace.placer.or(canvas.placer(cell).filter(|&it| it != player)))),
            Err(refusal) if refusal.code == Code::BlockLimit => over_limit += 1,
            Err(refusal) => return Err(refusal),
        }
    }
    canvas.keep(None);
    placers.iter().for_each(|&(cell, placer)| canvas.set_placer(cell, placer));
    Ok(RolledBack { changed: placers.len(), over_limit, block_count: canvas.zone().block_count })
}
