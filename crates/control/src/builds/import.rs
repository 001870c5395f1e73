//! A file into a zone, in one transaction.

use std::sync::Arc;

use hexshard_protocol::ZoneId;
use hexshard_protocol::api::Imported;
use hexshard_world::{BlockPos, Cuboid};
use tokio::runtime::Handle;

use super::reading::{self, Room};
use super::world::{self, Placement};
use crate::blocks::editor::bulk::{self, Merged};
use crate::capacity::spool::{Incoming, Spool};
use crate::context::Context;
use crate::context::current_game;
use crate::refusals::{ServiceResult, not_found};
use crate::requests::operator::Operator;
use crate::store::durable::{OwnedZoneRow, Party};
use crate::worlds::zone_info::ZoneInfo;
use crate::zones::request::Request;

pub(crate) async fn import(
    cx: &Arc<Context>,
    request: Request,
    zone: ZoneId,
    at: BlockPos,
    body: impl Incoming,
) -> ServiceResult<Imported> {
    let zone_info = super::permit(cx, &mut *cx.durable.peek().await?, request.actor, zone).await?;
    let owned = match zone_info {
        ZoneInfo::Owned(owned) => owned,
        ZoneInfo::Hex(world, hex) => {
            let operator = Operator { address: request.address, retry: request.retry };
            let placement = Placement { world, only_hex: Some(hex), at, clears: false };
            return world::import(cx, operator, placement, body).await;
        }
    };
    let permit = cx.transfers.permit(Party::Zone(zone))?;
    let spool = permit.receive(body).await?;
    // Merging alternates between store calls and long computation, so all of it leaves the async threads.
    let (shared, runtime) = (cx.clone(), Handle::current());
    cx.builders.run(move || runtime.block_on(read_and_place(&shared, request, &owned, at, spool))).await?
}

async fn read_and_place(
    cx: &Context,
    mut request: Request,
    zone: &OwnedZoneRow,
    at: BlockPos,
    mut spool: Spool,
) -> ServiceResult<Imported> {
    let extent = ZoneInfo::from(zone.clone()).geometry().extent();
    let room = Room { cells: zone.bounds(), extent, max_blocks: zone.block_limit };
    let game = current_game::find(cx, zone.game).await?;
    let build =
        reading::read(cx, &mut spool, &game, at, &room).await?.map_err(|error| room.refusal(error))?;

    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &(spool.id(), at)).await? {
        return Ok(reply);
    }
    // The caller's rights may have gone while the file came in.
    let zone_info = super::permit(cx, &mut *tx, request.actor, zone.zone_id()).await?;
    let zone = zone_info.as_owned().ok_or_else(|| not_found("zone", zone_info.id()))?;
    let Merged { changed, block_count } =
        bulk::merge(&mut *tx, zone, &game, &build.chunks, request.actor.player(), cx.limits()).await?;
    let (Cuboid { min, max }, blocks, report) = (build.bounds, build.block_count, build.report);
    let reply = Imported { blocks, changed, block_count, min, max, hexes: Vec::new(), report };
    request.finish(cx, tx, zone.id, ("import", format!("cells changed: {changed}")), reply).await
}
