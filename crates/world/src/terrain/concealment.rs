//! What a terrain says of its concealed deposits. Where they lie takes a secret, which no terrain holds.

use super::Terrain;
use crate::block::Block;
use crate::position::BlockPos;

impl Terrain {
    pub fn has_concealed_deposits(&self) -> bool {
        matches!(self, Self::Layered { rules, .. } if rules.rules().deposits.iter().any(|it| it.concealed))
    }

    /// Whether the cell lies as deep as some concealed deposit does.
    pub fn may_conceal(&self, cell: BlockPos) -> bool {
        let Self::Layered { seed, rules } = self else { return false };
        rules.may_conceal(*seed, cell)
    }

    /// The block of the concealed deposit that passes through the cell. `dice` is a keyed hash.
    #[doc(hidden)]
    pub fn concealed_at(&self, cell: BlockPos, dice: impl Fn([i32; 4]) -> u64) -> Option<Block> {
        let Self::Layered { seed, rules } = self else { return None };
        rules.concealed_at(*seed, cell, dice)
    }
}

impl BlockPos {
    /// The six cells that share a face with it.
    pub fn face_neighbours(self) -> [Self; 6] {
        [[0, 1, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]]
            .map(|[x, y, z]| Self::new(self.x + x, self.y + y, self.z + z))
    }
}
