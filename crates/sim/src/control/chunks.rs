//! Blocks as servers load them and as clients fetch them.

use hexshard_protocol::api::{Loaded, ServedChunk, Space, StoredChunk};
use hexshard_protocol::{Refusal, ServerId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Hex};

use super::state::Control;

const BLOCK_LIMIT: u64 = 2_000_000;

impl Control {
    pub(super) fn serve(&mut self, position: ChunkPos) -> ServedChunk {
        let (terrain, encoded) = self.terrain.entry(position).or_insert_with(|| {
            let chunk = self.store.world.terrain.chunk(position);
            let encoded = chunk.encode();
            (chunk, encoded)
        });
        let Some(versions) = self.store.versions.get(&position) else {
            return ServedChunk { position, versions: Vec::new(), data: encoded.clone() };
        };
        let mut chunk = terrain.clone();
        let edits = self.store.tables.cells.iter().filter(|(cell, _)| cell.chunk() == position);
        edits.for_each(|(&cell, &block)| chunk.set(cell, block));
        ServedChunk { position, versions: versions.clone().into_iter().collect(), data: chunk.encode() }
    }

    pub(super) fn load(&mut self, server: ServerId) -> Result<Loaded, Refusal> {
        let zone_id = self.store.server(server)?.zone;
        let records = self.store.tables.game.load(zone_id, self.now.as_millis() as u64);
        let hex = zone_id.part();
        let stored = |(&position, versions): (&ChunkPos, &std::collections::BTreeMap<Hex, u64>)| {
            let version = *versions.get(&hex)?;
            let mut edits = Chunk::filled(Block::UNEDITED);
            let cells = self.edits_of(hex).filter(|(cell, _)| cell.chunk() == position);
            cells.for_each(|(cell, block)| edits.set(cell, block));
            Some(StoredChunk { position, version, edits: edits.encode() })
        };
        Ok(Loaded {
            records,
            terms: None,
            zone_id,
            space: Space::Hex { world: self.store.world.clone() },
            max_players: self.store.world.max_players,
            block_limit: BLOCK_LIMIT,
            block_count: self.edits_of(hex).count() as u64,
            log_head: self.store.log_after(zone_id, None).head,
            chunks: self.store.versions.iter().filter_map(stored).collect(),
        })
    }

    fn edits_of(&self, hex: Hex) -> impl Iterator<Item = (BlockPos, Block)> {
        let world = &self.store.world;
        let cells = self.store.tables.cells.iter().map(|(&cell, &block)| (cell, block));
        cells.filter(move |&(cell, block)| {
            world.grid().owner_of(cell) == hex && world.terrain.block_at(cell) != block
        })
    }
}
