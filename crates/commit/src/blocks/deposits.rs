//! Concealed deposits. One is nowhere in a zone's blocks until an edit bares a face of it, and then it is an edit too.
//!
//! So no chunk, log or server holds one that players may not see, and only these rules need the world's secret.

use hexshard_protocol::ItemId;
use hexshard_protocol::api::Manifest;
use hexshard_world::{Block, BlockPos};
use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::ChunkEditor;
use crate::geometry::ZoneGeometry;

/// A world's secret, with the game that says which blocks hide what is behind them.
pub struct Concealment {
    secret: Hmac<Sha256>,
    manifest: Manifest,
}

impl Concealment {
    pub fn new(secret: &[u8], manifest: Manifest) -> Self {
        Self { secret: Hmac::new_from_slice(secret).expect("HMAC takes a key of any length"), manifest }
    }

    fn roll(&self, numbers: [i32; 4]) -> u64 {
        let hash = self.secret.clone().chain_update(numbers.map(i32::to_le_bytes).as_flattened());
        let hash = hash.finalize().into_bytes();
        u64::from_le_bytes(std::array::from_fn(|place| hash[place]))
    }

    pub(super) fn hides_neighbours(&self, block: Block) -> bool {
        self.manifest.hides_neighbours(block)
    }

    /// A deposit has no cell that the terrain leaves bare. Nor has it one on the border, which another hex could bare.
    pub(super) fn deposit_at(&self, geometry: &ZoneGeometry, cell: BlockPos) -> Option<Block> {
        let terrain = geometry.terrain();
        let block = terrain.concealed_at(cell, |numbers| self.roll(numbers))?;
        let is_cover = |beside: BlockPos| {
            geometry.owns(BlockPos { y: cell.y, ..beside })
                && self.manifest.hides_neighbours(terrain.block_at(beside))
        };
        (block != terrain.block_at(cell) && cell.face_neighbours().into_iter().all(is_cover)).then_some(block)
    }
}

/// What must be issued when a cell changes with nobody's bag.
fn exchange(was: Block, block: Block) -> [(ItemId, i64); 2] {
    [(was.into(), -1), (block.into(), 1)]
}

impl ChunkEditor {
    /// Without this, no edit reveals a deposit.
    pub fn conceal(&mut self, concealment: Concealment) {
        self.concealment = Some(concealment);
    }

    /// Adds an edit for each deposit that the pending edits leave bare, and gives the items to issue for them.
    ///
    /// The block limit does not hold here, since a refusal would tell of a deposit that stays covered.
    pub fn reveal_deposits(&mut self) -> Vec<(ItemId, i64)> {
        let Some(concealment) = self.concealment.take() else { return Vec::new() };
        let mut issued = Vec::new();
        for place in 0..self.pending.len() {
            let edited = self.pending[place].cell;
            if concealment.manifest.hides_neighbours(self.get(edited)) {
                continue;
            }
            for cell in edited.face_neighbours() {
                if self.geometry.owns(cell)
                    && self.is_untouched(cell)
                    && let Some(block) = concealment.deposit_at(&self.geometry, cell)
                {
                    issued.extend(exchange(self.get(cell), block));
                    self.edit(cell, block);
                }
            }
        }
        self.concealment = Some(concealment);
        issued
    }

    /// Turns a revealed deposit back into its rock if that is what an edit expects, as one does whose server has yet to
    /// hear of it. Gives the items to issue for that.
    pub(crate) fn revert_deposit(&mut self, cell: BlockPos, expect: Option<Block>) -> Vec<(ItemId, i64)> {
        let Some(concealment) = self.concealment.as_ref().filter(|_| self.geometry.owns(cell)) else {
            return Vec::new();
        };
        let (held, rock) = (self.get(cell), self.geometry.terrain().block_at(cell));
        if expect != Some(rock) || concealment.deposit_at(&self.geometry, cell) != Some(held) {
            return Vec::new();
        }
        let issued = exchange(held, rock);
        self.edit(cell, rock);
        issued.into()
    }
}
