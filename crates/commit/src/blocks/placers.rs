//! Who placed each block of an owned zone. An import is recorded only in the importer's own rented
//! sub-zones, so a large one costs nothing.
//!
//! A cell keeps its placer when it is dug out, so that a rollback of the digging restores both.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::PlayerId;
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos};

const NOBODY: Block = Block(0);

#[derive(Debug, Clone)]
pub struct ChunkPlacers {
    pub players: Vec<PlayerId>,
    /// Each cell is a place in `players`, counted from 1.
    pub cells: Chunk,
}

impl ChunkPlacers {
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
    fn compacted(self, position: ChunkPos) -> Self {
        let (mut kept, mut marks) = (Self::blank(), vec![None; self.players.len() + 1]);
        for (cell, mark) in self.cells.cells_other_than(NOBODY, position) {
            if let Some(player) = self.player(mark) {
                let mark = *marks[usize::from(mark.0)].get_or_insert_with(|| kept.mark(player));
                kept.cells.set(cell, mark);
            }
        }
        kept
    }
}

#[derive(Default)]
pub struct Placers {
    chunks: BTreeMap<ChunkPos, ChunkPlacers>,
    changed: BTreeSet<ChunkPos>,
}

impl Placers {
    /// `chunks` must hold what is stored of every cell that will be read or set.
    pub fn new(chunks: BTreeMap<ChunkPos, ChunkPlacers>) -> Self {
        Self { chunks, changed: BTreeSet::new() }
    }

    pub fn get(&self, cell: BlockPos) -> Option<PlayerId> {
        self.chunks.get(&cell.chunk()).and_then(|chunk| chunk.player(chunk.cells.get(cell)))
    }

    pub fn set(&mut self, cell: BlockPos, player: Option<PlayerId>) {
        if self.get(cell) != player {
            let chunk = self.chunks.entry(cell.chunk()).or_insert_with(ChunkPlacers::blank);
            let mark = player.map_or(NOBODY, |player| chunk.mark(player));
            chunk.cells.set(cell, mark);
            self.changed.insert(cell.chunk());
        }
    }

    pub fn into_changed(self) -> Vec<(ChunkPos, ChunkPlacers)> {
        let changed = self.chunks.into_iter().filter(|(position, _)| self.changed.contains(position));
        changed.map(|(position, chunk)| (position, chunk.compacted(position))).collect()
    }
}
