//! Loads and saves who placed an owned zone's blocks.

use hexshard_commit::{ChunkPlacers, Placers};
use hexshard_protocol::OwnedZoneId;
use hexshard_world::{Chunk, ChunkPos};

use crate::store::durable::{PlacerRow, ReadTx, Tx};
use crate::store::{StoreError, Stored};

/// `chunks` must hold every cell that will be read or set.
pub(crate) async fn load(tx: &mut dyn ReadTx, zone: OwnedZoneId, chunks: &[ChunkPos]) -> Stored<Placers> {
    let decode = |PlacerRow { position, players, cells }| {
        let damaged = |error| StoreError::Damaged(format!("the placers of zone {zone}: {error}"));
        Ok((position, ChunkPlacers { players, cells: Chunk::decode(&cells).map_err(damaged)? }))
    };
    Ok(Placers::new(tx.placers(zone, chunks).await?.into_iter().map(decode).collect::<Stored<_>>()?))
}

pub(super) async fn save(
    tx: &mut dyn Tx,
    zone: OwnedZoneId,
    changed: Vec<(ChunkPos, ChunkPlacers)>,
) -> Stored<()> {
    let row =
        |(position, ChunkPlacers { players, cells })| PlacerRow { position, players, cells: cells.encode() };
    tx.put_placers(zone, &changed.into_iter().map(row).collect::<Vec<_>>()).await
}
