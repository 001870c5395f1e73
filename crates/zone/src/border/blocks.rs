//! Sharing edits with neighbours: the blocks that their players can touch, and the versions of all they can see.

use hexshard_world::{Chunk, ChunkPos, Direction, Fence};

use crate::blocks::Part;
use crate::io::border::{BorderMessage, ChunkEdits, SharedPart};
use crate::zone::Zone;

/// From a chunk's centre to its corners, on the ground.
const CHUNK_RADIUS_MM: i64 = 23_000;
/// A body at the far limit of an open edge, and the reach of its swing.
const TOUCH_MM: i64 = Fence::OPEN_DEPTH_MM + 4000 + CHUNK_RADIUS_MM;
/// Sight is judged between cells, which adds up to two diagonals of one.
const SIGHT_SLACK_MM: i64 = TOUCH_MM + 46_000;

fn is_in_touch(hex: &Fence, chunk: ChunkPos) -> bool {
    hex.outside_mm(chunk.centre()) < TOUCH_MM
}

impl Zone {
    fn is_seen_from(&self, hex: &Fence, chunk: ChunkPos) -> bool {
        hex.outside_mm(chunk.centre()) < self.sight_mm() + SIGHT_SLACK_MM
    }

    pub(super) fn parts_for(&self, edge: Direction) -> Vec<SharedPart> {
        let Some(neighbour) = &self.neighbours[edge.index()] else { return Vec::new() };
        let parts = self.blocks.parts(i32::MIN, i32::MAX);
        let seen = parts.filter(|&(chunk, hex, _)| {
            hex == self.identity.zone_id.part() && self.is_seen_from(&neighbour.fence, chunk)
        });
        let share = |(chunk, _, part): (ChunkPos, _, &Part)| {
            let edits =
                part.edits.as_ref().filter(|_| is_in_touch(&neighbour.fence, chunk)).map(Chunk::encode);
            SharedPart { chunk, version: part.version, edits }
        };
        seen.map(share).collect()
    }

    pub(super) fn replace_parts(&mut self, edge: Direction, parts: Vec<SharedPart>) {
        let hex = self.identity.zone_id.part().neighbour(edge);
        for SharedPart { chunk, version, edits } in parts {
            if chunk.is_in_range()
                && version != self.blocks.version(chunk, hex)
                && let Ok(edits) = edits.as_deref().map(Chunk::decode).transpose()
            {
                self.replace_part(chunk, hex, Part { version, edits });
            }
        }
    }

    pub(crate) fn share_edits(&mut self, edits: &[ChunkEdits]) {
        for edge in Direction::ALL {
            let Some(neighbour) = self.neighbours[edge.index()].as_ref().filter(|known| known.link.is_some())
            else {
                continue;
            };
            let seen: Vec<_> = edits
                .iter()
                .filter(|edits| self.is_seen_from(&neighbour.fence, edits.chunk))
                .cloned()
                .collect();
            if !seen.is_empty() {
                self.tell(edge, BorderMessage::Edits(seen));
            }
        }
    }

    pub(super) fn apply_shared_edits(&mut self, edge: Direction, edits: Vec<ChunkEdits>) {
        let hex = self.identity.zone_id.part().neighbour(edge);
        for edits in edits.iter().filter(|edits| edits.chunk.is_in_range()) {
            if self.place.as_hex().is_some_and(|place| is_in_touch(&place.fence, edits.chunk)) {
                let cells = edits.cells.iter().filter(|(cell, _)| cell.chunk() == edits.chunk);
                cells.for_each(|&(cell, block)| self.blocks.set(hex, cell, block));
            }
            self.announce_edits(hex, edits);
        }
    }
}
