//! What a tenant built, taken out of the zone when the lease ends and kept for them to download.
//!
//! A tenant's blocks are those in the box that they or their builders placed, and that were not there at the
//! signing. So an owner can let a furnished room, and keeps the furniture and whatever they add.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use hexshard_protocol::api::{Archive, LeaseStatus, Pagination};
use hexshard_protocol::{ArchiveId, LeaseId, PlayerId, ZoneId};
use hexshard_world::{Block, Chunk, ChunkPos};
use serde::Serialize;
use utoipa::ToSchema;

use crate::blocks::editor::{bulk, placers};
use crate::context::Context;
use crate::context::current_game;
use crate::refusals::{ServiceResult, not_found};
use crate::requests::paging::Page;
use crate::store::durable::land::{LeaseRow, SubZoneRow};
use crate::store::durable::{ChunkRow, OwnedZoneRow, Party, ReadTx, Tx};
use crate::store::{StoreError, Stored};
use crate::system::clock::Time;
use crate::worlds::games::GameChoice;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct ArchiveList {
    /// Newest first.
    archives: Vec<Archive>,
    pagination: Pagination,
}

pub(crate) async fn list(cx: &Context, player: PlayerId, page: Page) -> ServiceResult<ArchiveList> {
    let (archives, total) = cx.durable.snapshot().await?.archives(player, page.span()).await?;
    Ok(ArchiveList { archives, pagination: page.of(total) })
}

/// As a `.vox` file.
pub(crate) async fn download(cx: &Context, player: PlayerId, id: ArchiveId) -> ServiceResult<Bytes> {
    let permit = cx.transfers.permit(Party::Player(player))?;
    let chunks = cx.durable.peek().await?.archived_chunks(player, id).await?;
    if chunks.is_empty() {
        return Err(not_found("archive", id));
    }
    // An archive has its lease's number.
    let lease = cx.durable.peek().await?.leases(&[LeaseId(id.0)]).await?.pop();
    let game = GameChoice { game: None, zone: lease.map(|lease| ZoneId::Owned(lease.zone)) }.find(cx).await?;
    let write = move |chunks| permit.send(hexshard_builds::write_vox_in(&chunks, &*game));
    Ok(cx.builders.run(move || decode(chunks).map(write)).await??)
}

pub(super) async fn note_fixtures(tx: &mut dyn Tx, lease: LeaseId, sub_zone: &SubZoneRow) -> Stored<()> {
    let chunks = chunks_around(tx, sub_zone).await?.into_iter().map(|row| (row.stamp.position, row.edits));
    tx.put_fixtures(lease, &chunks.collect::<Vec<_>>()).await
}

/// Moves the blocks that `party` placed, through the zone's log. There is no archive of nothing.
pub(super) async fn move_blocks(
    cx: &Context,
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    lease: &LeaseRow,
    sub_zone: SubZoneRow,
    party: &BTreeSet<PlayerId>,
    now: Time,
) -> ServiceResult<Option<ArchiveId>> {
    let fixtures = decode(tx.take_fixtures(lease.id).await?)?;
    let rows = chunks_around(tx, &sub_zone).await?;
    let positions: Vec<_> = rows.iter().map(|row| row.stamp.position).collect();
    let placers = placers::load(tx, zone.id, &positions).await?;
    let (mut kept, mut holes, mut block_count) = (Vec::new(), BTreeMap::new(), 0);
    for row in rows {
        let (at, edits, count_before) = (row.stamp.position, row.decode()?, block_count);
        let (mut blocks, mut hole) = (Chunk::filled(Block::UNEDITED), Chunk::filled(Block::UNEDITED));
        let before = fixtures.get(&at);
        for (cell, block) in edits.cells_other_than(Block::UNEDITED, at) {
            let is_theirs = sub_zone.cells.contains(cell)
                && placers.get(cell).is_some_and(|placer| party.contains(&placer))
                && before.is_none_or(|before| before.get(cell) != block);
            if is_theirs {
                blocks.set(cell, block);
                hole.set(cell, Block::AIR);
                block_count += 1;
            }
        }
        if block_count > count_before {
            kept.push((at, blocks.encode()));
            holes.insert(at, hole);
        }
    }
    if kept.is_empty() {
        return Ok(None);
    }
    let game = current_game::read(cx, tx, zone.game).await?;
    bulk::merge(tx, zone, &game, &holes, None, cx.limits()).await?;
    let archive = Archive {
        id: ArchiveId(lease.id.0),
        at: now.into(),
        zone_id: zone.id,
        sub_zone_id: sub_zone.id,
        sub_zone_name: sub_zone.name,
        block_count,
        evicted: lease.status() == LeaseStatus::Evicted,
    };
    tx.add_archive(lease.tenant, &archive, &kept).await?;
    Ok(Some(archive.id))
}

async fn chunks_around(
    tx: &mut dyn ReadTx,
    SubZoneRow { zone, cells, .. }: &SubZoneRow,
) -> Stored<Vec<ChunkRow>> {
    tx.chunks_between(ZoneId::Owned(*zone), cells.min.chunk(), cells.max.chunk()).await
}

fn decode(chunks: Vec<(ChunkPos, Vec<u8>)>) -> Stored<BTreeMap<ChunkPos, Chunk>> {
    let damaged = |error| StoreError::Damaged(format!("a chunk kept for a lease: {error}"));
    chunks.into_iter().map(|(at, bytes)| Ok((at, Chunk::decode(&bytes).map_err(damaged)?))).collect()
}
