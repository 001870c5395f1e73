//! Who placed each block of an owned zone. An import is recorded only in the importer's own rented
//! sub-zones, so a large one costs nothing.
//!
//! A cell keeps its placer when it is dug out, so that a rollback of the digging restores both.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::{OwnedZoneId, PlayerId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos};

use crate::store::durable::{PlacerRow, ReadTx, Tx};
use crate::store::{StoreError, Stored};

const NOBODY: Block = Block(0);

/// A chunk whose cells are places in `players`, counted from 1.
struct PlacerChunk {
    players: Vec<PlayerId>,
    cells: Chunk,
}

impl PlacerChunk {
    fn blank() -> Self {
        Self { players: Vec::new(), cells: Chunk::filled(NOBODY) }
    }

    fn player(&self, mark: Block) -> Option<PlayerId> {
        self.players.get(usize::from(mark.0).checked_sub(1)?).copied()
    }

    fn mark(&mut self, player: PlayerId) -> Block {
        let place = self.players.iter().position(|&known| known == player).unwrap_or_else(|| {
            self.players.push(player);
            self.players.len() - 1
        });
        u16::try_from(place + 1).map_or(NOBODY, Block)
    }

    /// Without the players who no longer have a cell.
    fn into_row(self, position: ChunkPos) -> PlacerRow {
        let (mut kept, mut marks) = (Self::blank(), vec![None; self.players.len() + 1]);
        for (cell, mark) in self.cells.cells_other_than(NOBODY, position) {
            if let Some(player) = self.player(mark) {
                let mark = *marks[usize::from(mark.0)].get_or_insert_with(|| kept.mark(player));
                kept.cells.set(cell, mark);
            }
        }
        PlacerRow { position, players: kept.players, cells: kept.cells.encode() }
    }
}

pub(crate) struct Placers {
    zone: OwnedZoneId,
    chunks: BTreeMap<ChunkPos, PlacerChunk>,
    changed: BTreeSet<ChunkPos>,
}

impl Placers {
    /// `chunks` must hold every cell that will be read or set.
    pub(crate) async fn load(tx: &mut dyn ReadTx, zone: OwnedZoneId, chunks: &[ChunkPos]) -> Stored<Self> {
        let decode = |PlacerRow { position, players, cells }| {
            let damaged = |error| StoreError::Damaged(format!("the placers of zone {zone}: {error}"));
            Ok((position, PlacerChunk { players, cells: Chunk::decode(&cells).map_err(damaged)? }))
        };
        let chunks = tx.placers(zone, chunks).await?.into_iter().map(decode).collect::<Stored<_>>()?;
        Ok(Self { zone, chunks, changed: BTreeSet::new() })
    }

    pub(crate) fn get(&self, cell: BlockPos) -> Option<PlayerId> {
        self.chunks.get(&cell.chunk()).and_then(|marks| marks.player(marks.cells.get(cell)))
    }

    pub(super) fn set(&mut self, cell: BlockPos, player: Option<PlayerId>) {
        if self.get(cell) != player {
            let marks = self.chunks.entry(cell.chunk()).or_insert_with(PlacerChunk::blank);
            let mark = player.map_or(NOBODY, |player| marks.mark(player));
            marks.cells.set(cell, mark);
            self.changed.insert(cell.chunk());
        }
    }

    pub(super) async fn save(self, tx: &mut dyn Tx) -> Stored<()> {
        let changed = self.chunks.into_iter().filter(|(position, _)| self.changed.contains(position));
        let rows: Vec<_> = changed.map(|(position, marks)| marks.into_row(position)).collect();
        tx.put_placers(self.zone, &rows).await
    }
}
