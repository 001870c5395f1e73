//! Following the zone's log. It is the only way that the zone's own blocks change, so whatever a player
//! sees or stands on is durable, and all instances of a zone agree.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hexshard_protocol::api::{CellEdit, LoadRequest, LogPage, StoredChunk, ZoneEvent};
use hexshard_protocol::wire::ServerMessage;
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Hex};

use crate::blocks::Part;
use crate::io::border::ChunkEdits;
use crate::io::{Call, CallError, Reply};
use crate::replication::Audience;
use crate::state::calls::Errand;
use crate::state::game::Play;
use crate::zone::{Phase, Zone};

/// Past this many edits at once, fetching the chunk again costs viewers less than hearing them.
const MAX_ANNOUNCED_EDITS: usize = 4096;

impl Zone {
    pub(super) fn follow_log(&mut self, log: LogPage) {
        if self.is_reloading {
            return;
        }
        if log.truncated && self.log_head < self.loaded_head {
            // The blocks are in hand, and what was said meanwhile is gone.
            self.log_head = self.loaded_head;
            return self.sync_soon();
        }
        let (terrain, part) = (self.place.terrain().clone(), self.identity.zone_id.part());
        let mut needs_load = log.truncated;
        let mut by_chunk = BTreeMap::<ChunkPos, Vec<(BlockPos, Block)>>::new();
        // Commits and syncs both bring entries, so some may be known.
        for entry in log.entries {
            if entry.number != self.log_head + 1 {
                continue;
            }
            let is_news = entry.number > self.loaded_head;
            if is_news && entry.bulk {
                needs_load = true;
                break;
            }
            self.log_head = entry.number;
            for CellEdit { cell, block, was } in entry.edits.into_iter().filter(|_| is_news) {
                let natural = terrain.block_at(cell);
                self.block_count =
                    (self.block_count + u64::from(block != natural)).saturating_sub((was != natural).into());
                self.blocks.set(part, cell, block);
                by_chunk.entry(cell.chunk()).or_default().push((cell, block));
            }
            // This server's own lines were shown as they were said.
            if entry.server_id != Some(self.identity.server_id) {
                entry.events.iter().for_each(|event| self.show_event(event));
            }
        }
        let edits: Vec<_> = by_chunk
            .into_iter()
            .map(|(chunk, cells)| ChunkEdits { chunk, version: self.blocks.version(chunk, part) + 1, cells })
            .collect();
        edits.iter().for_each(|edits| self.announce_edits(part, edits));
        self.share_edits(&edits);

        if needs_load {
            self.reload();
        } else if log.head > self.log_head {
            self.sync_soon();
        }
    }

    pub(crate) fn reload(&mut self) {
        if !std::mem::replace(&mut self.is_reloading, true) {
            self.call(Errand::Load, Call::Load(LoadRequest { server_id: self.identity.server_id }));
        }
    }

    fn show_event(&mut self, event: &ZoneEvent) {
        let message = match event {
            ZoneEvent::Chat { from, name, text } => {
                ServerMessage::Chat { from: (*from).into(), name, text, whisper: false }
            }
            ZoneEvent::Game(body) => ServerMessage::GameEvent { json: &body.0.to_string() },
            ZoneEvent::Notice(_) => return,
        };
        self.replication.announce(Audience::Everyone, &message);
    }

    /// Takes in the chunks that a bulk change has rewritten. After a failure the log leads here again.
    pub(crate) fn reloaded(&mut self, answer: Result<Reply, CallError>) {
        self.is_reloading = false;
        let Ok(Reply::Loaded(loaded)) = answer else { return self.sync_after_failure() };
        let hex = self.identity.zone_id.part();
        for StoredChunk { position: chunk, version, edits } in loaded.chunks {
            if version != self.blocks.version(chunk, hex) {
                let Ok(edits) = Chunk::decode(&edits) else {
                    // The next server's start reports the damage.
                    self.phase = Phase::Draining;
                    return;
                };
                self.replace_part(chunk, hex, Part { version, edits: Some(edits) });
            }
        }
        (self.block_count, self.block_limit) = (loaded.block_count, loaded.block_limit);
        self.loaded_head = loaded.log_head;
        self.play.numbers = Play::numbers_from(loaded.records.first_number);
        self.restart_streams();
        self.sync_soon();
    }

    /// Swaps a part for a later one, which those who can see it must fetch.
    pub(crate) fn replace_part(&mut self, chunk: ChunkPos, hex: Hex, part: Part) {
        let message = ServerMessage::Version { hex, chunk, version: part.version };
        self.replication.announce(Audience::InSightOfChunk(chunk), &message);
        self.blocks.replace_part(chunk, hex, part);
        self.physics.wake_near(chunk.cell(0, 0, 0), chunk.cell(31, 31, 31));
    }

    /// Moves a part's version on, and tells those who can see it.
    pub(crate) fn announce_edits(&mut self, hex: Hex, edits: &ChunkEdits) {
        let ChunkEdits { chunk, version, ref cells } = *edits;
        let latest = version.saturating_add(cells.len() as u64).saturating_sub(1);
        self.blocks.set_version(chunk, hex, latest);
        if !self.play.things.is_empty() {
            cells.iter().for_each(|&(cell, _)| self.physics.wake_near(cell, cell));
        }
        let message = if cells.len() > MAX_ANNOUNCED_EDITS {
            ServerMessage::Version { hex, chunk, version: latest }
        } else {
            let cells = Cow::Owned(cells.iter().map(|&(cell, block)| (cell.index(), block)).collect());
            ServerMessage::Edits { hex, chunk, version, cells }
        };
        self.replication.announce(Audience::InSightOfChunk(chunk), &message);
    }
}
