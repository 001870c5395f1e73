//! Where deposits are concealed, players dig only what has a bare face. Else they could sound the rock from afar, since
//! each hole reveals what lies around it.

use hexshard_protocol::{Code, Refusal};
use hexshard_world::{Block, BlockPos};

use super::Transaction;

impl Transaction<'_> {
    /// The transaction then falls with an uncommitted edit that made the opening. A player who is walled in may dig
    /// the cells that they stand in.
    pub(crate) fn check_not_buried(&self, cell: BlockPos) -> Result<(), Refusal> {
        let is_cover = |beside: BlockPos| self.manifest().hides_neighbours(self.block(beside));
        if self.area().terrain().has_concealed_deposits()
            && cell.face_neighbours().into_iter().all(is_cover)
            && !self.world.would_enclose_a_player(cell, Block::STONE)
        {
            return Err(Refusal::new(Code::TooFar, "that cell is buried: dig your way to it"));
        }
        Ok(())
    }
}
