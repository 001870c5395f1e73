//! Committed blocks changing, by the zone's own log or by a neighbour's messages.

use std::collections::BTreeMap;

use hexshard_protocol::api::CellEdit;
use hexshard_world::{Block, BlockPos, ChunkPos, Hex};

use super::journal::{Key, Write};
use super::{Appearance, Blocks, Part, World, WorldEvent};
use crate::io::border::ChunkEdits;
use crate::placement::Footprint;

impl World {
    pub(crate) fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// What bodies collide with. It is mutable only for its cache.
    pub(crate) fn solids(&mut self) -> &mut Blocks {
        &mut self.blocks
    }

    /// The entities together with [`Self::solids`].
    pub(crate) fn entities_and_solids(&mut self) -> (&super::EntityTable, &mut Blocks) {
        (&self.entities, &mut self.blocks)
    }

    pub(super) fn uncommitted_block(&self, cell: BlockPos) -> Option<Block> {
        let &Write::Cell(block) = self.journal.latest(&Key::Cell(cell))? else { return None };
        Some(block)
    }

    /// What the cell will hold once the uncommitted edits have applied.
    pub(crate) fn expected_block(&mut self, cell: BlockPos) -> Block {
        self.uncommitted_block(cell).unwrap_or_else(|| self.blocks.get(cell))
    }

    /// As [`Self::expected_block`], but it makes no chunk.
    pub(crate) fn peek_expected_block(&self, cell: BlockPos) -> Block {
        self.uncommitted_block(cell).unwrap_or_else(|| self.blocks.peek(cell))
    }

    /// The zone's limit on edited cells, if changing this one from `held` would pass it.
    pub(crate) fn passed_block_limit(&self, cell: BlockPos, held: Block) -> Option<u64> {
        let is_passed = self.block_count >= self.block_limit && held == self.area.terrain().block_at(cell);
        is_passed.then_some(self.block_limit)
    }

    /// Whether a player, or a player's ghost, stands where the block would be.
    pub(crate) fn would_enclose_a_player(&self, cell: BlockPos, block: Block) -> bool {
        let mut players = self.entities.around(cell.centre(), 1000).filter(|(id, _)| id.player().is_some());
        players.any(|(_, entity)| {
            let body = Footprint::of_player(entity.appearance().map(Appearance::stance).unwrap_or_default());
            entity.position().is_some_and(|position| body.meets(position, cell, self.blocks.form_of(block)))
        })
    }

    /// Applies edits from the zone's log, in order.
    pub(crate) fn apply_own_edits(&mut self, edits: Vec<CellEdit>) {
        let hex = self.zone_id.part();
        let mut by_chunk = BTreeMap::<ChunkPos, Vec<(BlockPos, Block)>>::new();
        for CellEdit { cell, block, was } in edits {
            let natural = self.area.terrain().block_at(cell);
            self.block_count =
                (self.block_count + u64::from(block != natural)).saturating_sub((was != natural).into());
            by_chunk.entry(cell.chunk()).or_default().push((cell, block));
        }
        let numbered =
            |(chunk, cells)| ChunkEdits { chunk, version: self.blocks.version(chunk, hex) + 1, cells };
        let edits = by_chunk.into_iter().map(numbered).collect();
        self.apply_edits(hex, edits);
    }

    /// Sets the cells, and moves each chunk's version on.
    pub(crate) fn apply_edits(&mut self, hex: Hex, edits: Vec<ChunkEdits>) {
        for part @ &ChunkEdits { chunk, ref cells, .. } in &edits {
            for &(cell, block) in cells.iter().filter(|(cell, _)| cell.chunk() == chunk) {
                self.blocks.set(hex, cell, block);
            }
            self.blocks.set_version(chunk, hex, part.last_version());
        }
        if !edits.is_empty() {
            self.events.push_back(WorldEvent::Edited { hex, edits });
        }
    }

    pub(crate) fn replace_part(&mut self, chunk: ChunkPos, hex: Hex, part: Part) {
        self.events.push_back(WorldEvent::PartReplaced { hex, chunk, version: part.version });
        self.blocks.replace_part(chunk, hex, part);
    }
}
