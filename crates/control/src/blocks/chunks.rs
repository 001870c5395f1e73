//! Chunks with their terrain, as clients fetch them.

use std::collections::HashMap;

use bytes::Bytes;
use hexshard_protocol::api::{BlockList, ChunksRequest, PlacedBlock, ServedChunk};
use hexshard_protocol::{Code, PlayerId, ZoneId};
use hexshard_world::{Block, Chunk, ChunkPos, Hex};

use crate::access;
use crate::accounts;
use crate::cache::chunks::{ChunkKey, Grid};
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::store::durable::{ChunkRow, ChunkStamp};
use crate::store::{StoreError, Stored};
use crate::worlds::zone_info::ZoneInfo;

/// A chunk, or one hex's part of it, in the compact form.
pub(crate) struct Rendered {
    position: ChunkPos,
    /// Of the parts that have been edited, in order of hex.
    stamps: Vec<ChunkStamp>,
    pub(crate) data: Bytes,
}

impl Rendered {
    /// The checksum tells apart two histories that a restore has given the same version.
    pub(crate) fn version_and_checksum(&self) -> (u64, u32) {
        self.stamps.first().map_or((0, 0), |stamp| (stamp.version, stamp.checksum))
    }
}

/// `reader` is absent for a server, which may read anything.
pub(crate) async fn whole(
    cx: &Context,
    zone: ZoneId,
    reader: Option<PlayerId>,
    request: ChunksRequest,
) -> ServiceResult<Vec<u8>> {
    if request.chunks.len() > ChunksRequest::MAX_CHUNKS {
        return refuse(
            Code::TooLarge,
            format!("ask for at most {} chunks at once", ChunksRequest::MAX_CHUNKS),
        );
    }
    let served = fetch(cx, zone, reader, &request.chunks, None).await?.into_iter().map(|chunk| {
        let versions = chunk.stamps.iter().map(|stamp| (stamp.zone.part(), stamp.version));
        ServedChunk { position: chunk.position, versions: versions.collect(), data: chunk.data.into() }
    });
    Ok(ServedChunk::encode_all(&served.collect::<Vec<_>>()))
}

pub(crate) async fn part(
    cx: &Context,
    zone: ZoneId,
    reader: Option<PlayerId>,
    at: ChunkPos,
) -> ServiceResult<Rendered> {
    Ok(fetch(cx, zone, reader, &[at], Some(zone.part())).await?.swap_remove(0))
}

/// The part as the JSON of a [`BlockList`], which for solid ground runs to a megabyte.
pub(crate) async fn block_list(cx: &Context, part: Rendered) -> ServiceResult<Vec<u8>> {
    let listing = move || -> Stored<_> {
        let chunk = Chunk::decode(&part.data).map_err(|error| StoreError::Damaged(error.to_string()))?;
        let cells = chunk.cells_other_than(Block::AIR, part.position);
        let blocks =
            cells.map(|(cell, block)| PlacedBlock { x: cell.x, y: cell.y, z: cell.z, block }).collect();
        Ok(serde_json::to_vec(&BlockList { version: part.version_and_checksum().0, blocks })?)
    };
    Ok(cx.generators.run(listing).await??)
}

struct Wanted {
    key: ChunkKey,
    owners: Vec<Hex>,
}

impl Wanted {
    fn new(zone_info: &ZoneInfo, position: ChunkPos, part: Option<Hex>) -> Self {
        let (grid, owners) = match zone_info {
            ZoneInfo::Hex(world, _) if part.is_none() => {
                (Grid::World(world.id), world.grid().owners_of(position))
            }
            ZoneInfo::Hex(world, hex) => (Grid::World(world.id), vec![*hex]),
            ZoneInfo::Owned(zone) => (Grid::Zone(zone.id), vec![zone_info.id().part()]),
        };
        Self { key: ChunkKey { grid, position, part }, owners }
    }

    fn parts(&self) -> impl Iterator<Item = (ZoneId, ChunkPos)> {
        self.owners.iter().map(|&hex| match self.key.grid {
            Grid::World(world) => (ZoneId::Hex(world, hex), self.key.position),
            Grid::Zone(zone) => (ZoneId::Owned(zone), self.key.position),
        })
    }
}

/// Each chunk's versions and edits come from one statement, so they always agree.
async fn fetch(
    cx: &Context,
    zone: ZoneId,
    reader: Option<PlayerId>,
    positions: &[ChunkPos],
    part: Option<Hex>,
) -> ServiceResult<Vec<Rendered>> {
    if let Some(ChunkPos { x, y, z }) = positions.iter().find(|position| !position.is_in_range()) {
        return refuse(Code::OutOfBounds, format!("chunk {x},{y},{z} is beyond the edge of space"));
    }
    let zone_info = ZoneInfo::find(cx, zone).await?;
    let mut tx = cx.durable.peek().await?;
    let wanted: Vec<_> = positions.iter().map(|&position| Wanted::new(&zone_info, position, part)).collect();
    match (&zone_info, reader) {
        (ZoneInfo::Hex(world, _), Some(reader)) if !world.free_travel => {
            let player = accounts::logged_in(&mut *tx, reader).await?;
            let own = access::hex_in(&mut *tx, &player, world.id).await?;
            wanted.iter().try_for_each(|chunk| access::check_sight(own, world, &chunk.owners))?;
        }
        (ZoneInfo::Owned(zone), Some(reader)) => {
            // The zone is read again, so that the cached answer does not rest on an older cached one.
            let check = async {
                access::enter(&mut *tx, access::Actor::Player(reader), zone.id).await.map(|_| Some(()))
            };
            cx.entries.or_read(&*cx.durable, &(zone.id, reader), check).await?;
        }
        _ => {}
    }
    let stamps = tx.chunk_stamps(&wanted.iter().flat_map(Wanted::parts).collect::<Vec<_>>()).await?;
    let stamps: HashMap<_, _> =
        stamps.into_iter().map(|stamp| ((stamp.zone, stamp.position), stamp)).collect();
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for (place, chunk) in wanted.into_iter().enumerate() {
        let stamps: Vec<_> = chunk.parts().filter_map(|part| stamps.get(&part).copied()).collect();
        match cx.chunks.get(chunk.key, &stamps) {
            Some(data) => found.push((place, Rendered { position: chunk.key.position, stamps, data })),
            None => missing.push((place, chunk)),
        }
    }
    if !missing.is_empty() {
        let rows =
            tx.chunks(&missing.iter().flat_map(|(_, chunk)| chunk.parts()).collect::<Vec<_>>()).await?;
        drop(tx);
        for (place, key, chunk) in cx.generators.run(move || render_all(&zone_info, missing, rows)).await?? {
            cx.chunks.put(key, chunk.stamps.clone(), chunk.data.clone());
            found.push((place, chunk));
        }
        found.sort_unstable_by_key(|&(place, _)| place);
    }
    Ok(found.into_iter().map(|(_, chunk)| chunk).collect())
}

fn render_all(
    zone_info: &ZoneInfo,
    wanted: Vec<(usize, Wanted)>,
    rows: Vec<ChunkRow>,
) -> Stored<Vec<(usize, ChunkKey, Rendered)>> {
    let rows: HashMap<_, _> =
        rows.into_iter().map(|row| ((row.stamp.zone, row.stamp.position), row)).collect();
    let render = |(place, wanted): (usize, Wanted)| {
        let position = wanted.key.position;
        // The ground under an owned zone is outside its bounds.
        let is_bare = wanted.key.part.is_some() && zone_info.as_owned().is_some();
        let mut chunk =
            if is_bare { Chunk::filled(Block::AIR) } else { zone_info.geometry().terrain().chunk(position) };
        let mut stamps = Vec::new();
        for row in wanted.parts().filter_map(|part| rows.get(&part)) {
            chunk.apply(&row.decode()?);
            stamps.push(row.stamp);
        }
        if let (ZoneInfo::Hex(world, _), Some(hex)) = (zone_info, wanted.key.part) {
            let columns = (0..1024).map(|n| (n & 31, n >> 5));
            for (x, z) in columns.filter(|&(x, z)| world.grid().owner_of(position.cell(x, 0, z)) != hex) {
                (0..ChunkPos::SIDE).for_each(|y| chunk.set(position.cell(x, y, z), Block::AIR));
            }
        }
        Ok((place, wanted.key, Rendered { position, stamps, data: chunk.encode().into_boxed_slice().into() }))
    };
    wanted.into_iter().map(render).collect()
}
