//! A `.vox` or `.schem` file into a zone, in one transaction.

use std::sync::Arc;

use hexshard_builds::{Build, BuildError, Limits};
use hexshard_protocol::api::{Imported, PlacedBlock};
use hexshard_protocol::{Code, Refusal, ZoneId};
use hexshard_world::{Block, BlockKind, BlockPos, Cuboid};
use tokio::runtime::Handle;

use crate::admin::worlds::{self, BulkEdit};
use crate::blocks::editor::bulk;
use crate::capacity::spool::{Incoming, Spool};
use crate::context::Context;
use crate::context::current_game;
use crate::refusals::{ServiceResult, not_found};
use crate::requests::operator::Operator;
use crate::store::durable::Party;
use crate::worlds::zone_info::ZoneInfo;
use crate::zones::request::Request;

/// A hex's log lists every cell, and its players are sent them all at once.
const MAX_HEX_BLOCKS: u64 = 25_000;

pub(crate) async fn import(
    cx: &Arc<Context>,
    request: Request,
    zone: ZoneId,
    at: BlockPos,
    body: impl Incoming,
) -> ServiceResult<Imported> {
    let zone_info = super::permit(cx, &mut *cx.durable.peek().await?, request.actor, zone).await?;
    let permit = cx.transfers.permit(Party::Zone(zone))?;
    let spool = permit.receive(body).await?;
    // Merging alternates between store calls and long computation, so all of it leaves the async threads.
    let (shared, runtime) = (cx.clone(), Handle::current());
    cx.builders.run(move || runtime.block_on(read_and_place(&shared, request, &zone_info, at, spool))).await?
}

async fn read_and_place(
    cx: &Context,
    mut request: Request,
    zone_info: &ZoneInfo,
    at: BlockPos,
    mut spool: Spool,
) -> ServiceResult<Imported> {
    let everywhere = Cuboid { min: [-BlockPos::LIMIT; 3].into(), max: [BlockPos::LIMIT; 3].into() };
    let (room, max_blocks) =
        zone_info.as_owned().map_or((everywhere, MAX_HEX_BLOCKS), |it| (it.bounds(), it.block_limit));
    let limits = Limits { room, max_blocks, max_unpacked_bytes: cx.limits().unpacked_bytes as u64 };
    let game = current_game::find(cx).await?;
    let build = Build::read_in(&spool.read(u64::MAX).await?, at, limits, &*game)
        .map_err(|error| refusal(error, zone_info))?;
    let imported = |changed, block_count| {
        let Cuboid { min, max } = build.bounds;
        Imported { blocks: build.block_count, changed, block_count, min, max }
    };

    if let ZoneInfo::Hex(..) = zone_info {
        let operator = Operator { address: request.address, retry: request.retry };
        let edited = worlds::set_blocks(cx, operator, zone_info.id(), as_items(&build)).await?;
        return Ok(imported(edited.changed as u64, edited.block_count));
    }
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &(spool.id(), at)).await? {
        return Ok(reply);
    }
    // The caller's rights may have gone while the file came in.
    let zone_info = super::permit(cx, &mut *tx, request.actor, zone_info.id()).await?;
    let zone = zone_info.as_owned().ok_or_else(|| not_found("zone", zone_info.id()))?;
    let merged =
        bulk::merge(&mut *tx, zone, &game, &build.chunks, request.actor.player(), cx.limits()).await?;
    let act = ("import", format!("cells changed: {}", merged.changed));
    request.finish(cx, tx, zone.id, act, imported(merged.changed, merged.block_count)).await
}

fn refusal(error: BuildError, zone_info: &ZoneInfo) -> Refusal {
    let code = match error {
        BuildError::TooManyBlocks(most) if zone_info.as_owned().is_none() => {
            return Refusal::new(
                Code::TooLarge,
                format!("a hex takes {most} blocks at a time: import it in parts"),
            );
        }
        BuildError::DoesNotFit { .. } => {
            return Refusal::new(
                Code::OutOfBounds,
                format!("{error}: there is room in {}", zone_info.geometry().extent()),
            );
        }
        BuildError::UnknownFormat => Code::UnknownFormat,
        BuildError::Truncated => Code::FileTruncated,
        BuildError::Empty => Code::FileEmpty,
        BuildError::UnpacksTooLarge(_) => Code::UnpacksTooLarge,
        BuildError::TooManyBlocks(_) => Code::BlockLimit,
        BuildError::TooScattered(_) => Code::TooLarge,
        _ => Code::FileDamaged,
    };
    Refusal::new(code, error.to_string())
}

/// Whatever stands in a hex can go into a bag, which a plain colour cannot. It becomes the kind that is nearest.
fn as_items(build: &Build) -> BulkEdit {
    let nearest = |block: Block| {
        let colour = block.colour().filter(|_| block.kind().is_none())?.to_be_bytes();
        let distance = |kind: &&BlockKind| {
            let channels = kind.colour.to_be_bytes().into_iter().zip(colour);
            channels.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
        };
        BlockKind::ALL.iter().filter(|kind| kind.block.is_solid()).min_by_key(distance).map(|kind| kind.block)
    };
    let cells = build.chunks.iter().flat_map(|(&at, chunk)| chunk.cells_other_than(Block::UNEDITED, at));
    let placed =
        |(BlockPos { x, y, z }, block)| PlacedBlock { x, y, z, block: nearest(block).unwrap_or(block) };
    BulkEdit { blocks: cells.map(placed).collect() }
}
