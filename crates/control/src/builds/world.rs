//! A file into a world, over any number of its hexes, in one transaction.

use std::sync::Arc;

use hexshard_builds::{Build, BuildError};
use hexshard_commit::{Overlay, ZoneGeometry};
use hexshard_protocol::api::{Imported, World};
use hexshard_protocol::{Code, Refusal, WorldId, ZoneId};
use hexshard_world::{Block, BlockPos, Cuboid, Hex, Terrain};
use tokio::runtime::Handle;

use super::reading::{self, Room};
use crate::blocks::editor::overlay::Draft;
use crate::capacity::spool::{Incoming, Spool};
use crate::context::{Context, current_game};
use crate::refusals::{ServiceResult, refuse};
use crate::requests::operator::{AdminAction, Operator};
use crate::store::durable::Party;
use crate::worlds::catalogue;
use crate::worlds::{self, deposits};

/// Keeps the time under the write lock to a few seconds.
const MAX_BLOCKS: u64 = 10_000_000;

pub(super) struct Placement {
    pub(super) world: Arc<World>,
    /// The one that the build must lie in, if not just any.
    pub(super) only_hex: Option<Hex>,
    pub(super) at: BlockPos,
    /// Whether the empty cells of the box around the build become air.
    pub(super) clears: bool,
}

pub(crate) async fn import_into_world(
    cx: &Arc<Context>,
    operator: Operator,
    id: WorldId,
    at: BlockPos,
    clears: bool,
    body: impl Incoming,
) -> ServiceResult<Imported> {
    let placement = Placement { world: worlds::find(cx, id).await?, only_hex: None, at, clears };
    import(cx, operator, placement, body).await
}

pub(super) async fn import(
    cx: &Arc<Context>,
    operator: Operator,
    placement: Placement,
    body: impl Incoming,
) -> ServiceResult<Imported> {
    let corner_hex = ZoneId::Hex(placement.world.id, placement.world.grid().owner_of(placement.at));
    let permit = cx.transfers.permit(Party::Zone(corner_hex))?;
    let spool = permit.receive(body).await?;
    // Placing alternates between store calls and long computation, so all of it leaves the async threads.
    let (shared, runtime) = (cx.clone(), Handle::current());
    cx.builders.run(move || runtime.block_on(read_and_place(&shared, operator, placement, spool))).await?
}

async fn read_and_place(
    cx: &Context,
    mut operator: Operator,
    placement: Placement,
    mut spool: Spool,
) -> ServiceResult<Imported> {
    let (world, at, room) = (&placement.world, placement.at, placement.room());
    let refusal = |error| match error {
        BuildError::TooManyBlocks(most) => {
            Refusal::new(Code::TooLarge, format!("a world takes {most} blocks at a time: import it in parts"))
        }
        error => room.refusal(error),
    };
    let game = current_game::find(cx, world.game_id).await?;
    let mut build = reading::read(cx, &mut spool, &game, at, &room).await?.map_err(refusal)?;
    placement.check_within(&build)?;
    if placement.clears {
        build.fill_with_air().map_err(refusal)?;
    }

    let concealment = deposits::concealment(cx, &mut *cx.durable.peek().await?, world).await?;
    let overlay = Overlay::new(world.clone(), build.chunks, concealment.as_ref());
    let parts = overlay.parts().into_iter().filter(|&(hex, _)| placement.allows(hex));
    let parts = Vec::from_iter(parts.map(|(hex, chunk)| (ZoneId::Hex(world.id, hex), chunk)));
    let draft = Draft::new(&*cx.durable, overlay, &parts).await?;

    let mut tx = cx.durable.write().await?;
    if let Some(reply) = operator.retry.stored_reply(&mut *tx, &(spool.id(), at, placement.clears)).await? {
        return Ok(reply);
    }
    worlds::check_not_busy(&catalogue::stored(&mut *tx, world.id).await?)?;
    let merged = draft.save(&mut *tx, world.game_id, cx.limits()).await?;
    let reply = Imported {
        blocks: build.block_count,
        changed: merged.iter().map(|(_, hex)| hex.changed).sum(),
        block_count: merged.iter().map(|(_, hex)| hex.block_count).sum(),
        min: build.bounds.min,
        max: build.bounds.max,
        hexes: merged.iter().map(|&(zone, _)| zone).collect(),
        report: build.report,
    };
    let target =
        placement.only_hex.map_or(world.id.to_string(), |hex| ZoneId::Hex(world.id, hex).to_string());
    let act = AdminAction { action: "import", target, detail: format!("cells changed: {}", reply.changed) };
    operator.finish(tx, act, &reply).await?;
    for &zone in &reply.hexes {
        // The build is in, so this must not fail the request. The hex's next sync finds it anyway.
        if let Err(error) = cx.nudge_zone(zone).await {
            tracing::warn!(%zone, %error, "a hex was not told of an import");
        }
    }
    Ok(reply)
}

impl Placement {
    fn allows(&self, hex: Hex) -> bool {
        worlds::has_hex(&self.world, hex) && self.only_hex.is_none_or(|only| only == hex)
    }

    fn room(&self) -> Room {
        let (bottom, top) = (Terrain::BUILD_HEIGHTS.start, Terrain::BUILD_HEIGHTS.end - 1);
        let (min, max) =
            ([-BlockPos::LIMIT, bottom, -BlockPos::LIMIT], [BlockPos::LIMIT, top, BlockPos::LIMIT]);
        let extent = match self.only_hex {
            Some(hex) => ZoneGeometry::Hex(self.world.clone(), hex).extent(),
            None => format!("world {}, at heights {bottom} to {top}", self.world.id),
        };
        Room { cells: Cuboid { min: min.into(), max: max.into() }, extent, max_blocks: MAX_BLOCKS }
    }

    fn check_within(&self, build: &Build) -> ServiceResult<()> {
        let grid = self.world.grid();
        let doubtful =
            build.chunks.iter().filter(|&(&at, _)| !grid.owners_of(at).iter().all(|&hex| self.allows(hex)));
        let mut cells = doubtful.flat_map(|(&at, chunk)| chunk.cells_other_than(Block::UNEDITED, at));
        let Some((BlockPos { x, y, z }, _)) = cells.find(|&(cell, _)| !self.allows(grid.owner_of(cell)))
        else {
            return Ok(());
        };
        let id = self.world.id;
        let place = match self.only_hex {
            Some(hex) => {
                format!("outside hex {}: to cross a border, import into world {id}", ZoneId::Hex(id, hex))
            }
            None => format!("beyond the rim of world {id}"),
        };
        refuse(Code::OutOfBounds, format!("the build's block at {x},{y},{z} is {place}"))
    }
}
