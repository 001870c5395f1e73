//! Following the zone's log. It is the only way that the zone's own blocks change, so whatever a player
//! sees or stands on is durable.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hexshard_protocol::api::{CellEdit, LogPage};
use hexshard_protocol::wire::ServerMessage;
use hexshard_world::{Block, BlockPos, ChunkPos, Hex};

use crate::io::border::ChunkEdits;
use crate::replication::Audience;
use crate::zone::{Phase, Zone};

/// Past this many edits at once, fetching the chunk again costs viewers less than hearing them.
const MAX_ANNOUNCED_EDITS: usize = 4096;

impl Zone {
    pub(super) fn follow_log(&mut self, log: LogPage) {
        let mut by_chunk = BTreeMap::<ChunkPos, Vec<(BlockPos, Block)>>::new();
        // Commits and syncs both bring entries, so some may be known.
        for entry in log.entries {
            if entry.number != self.log_head + 1 {
                continue;
            }
            self.log_head = entry.number;
            for CellEdit { cell, block, was } in entry.edits {
                let terrain = self.world.terrain.block_at(cell);
                self.block_count =
                    (self.block_count + u64::from(block != terrain)).saturating_sub((was != terrain).into());
                self.blocks.set(self.hex, cell, block);
                by_chunk.entry(cell.chunk()).or_default().push((cell, block));
            }
        }
        let edits: Vec<_> = by_chunk
            .into_iter()
            .map(|(chunk, cells)| ChunkEdits {
                chunk,
                version: self.blocks.version(chunk, self.hex) + 1,
                cells,
            })
            .collect();
        edits.iter().for_each(|edits| self.announce_edits(self.hex, edits));
        self.share_edits(&edits);

        if log.truncated {
            // Only a fresh load can catch up, and the next server makes one.
            self.phase = Phase::Draining;
        } else if log.head > self.log_head {
            self.sync_soon();
        }
    }

    /// Moves a part's version on, and tells those who can see it.
    pub(crate) fn announce_edits(&mut self, hex: Hex, edits: &ChunkEdits) {
        let ChunkEdits { chunk, version, ref cells } = *edits;
        let latest = version.saturating_add(cells.len() as u64).saturating_sub(1);
        self.blocks.set_version(chunk, hex, latest);
        let message = if cells.len() > MAX_ANNOUNCED_EDITS {
            ServerMessage::Version { hex, chunk, version: latest }
        } else {
            let index = |cell: BlockPos| ((cell.y & 31) << 10 | (cell.z & 31) << 5 | cell.x & 31) as u16;
            let cells = Cow::Owned(cells.iter().map(|&(cell, block)| (index(cell), block)).collect());
            ServerMessage::Edits { hex, chunk, version, cells }
        };
        self.replication.announce(Audience::InSightOfChunk(chunk), &message);
    }
}
