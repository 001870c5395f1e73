//! What a terrain says of its concealed deposits. Where they lie takes a secret, which no terrain holds.

use super::Terrain;
use super::layered::Land;
use crate::block::Block;
use crate::position::BlockPos;

impl Terrain {
    pub fn has_concealed_deposits(&self) -> bool {
        self.rules().is_some_and(|rules| rules.deposits.iter().any(|it| it.concealed))
    }

    /// Whether the cell lies as deep as some concealed deposit does.
    pub fn may_conceal(&self, cell: BlockPos) -> bool {
        self.land().is_some_and(|land| land.may_conceal(cell))
    }

    /// The block of the concealed deposit that passes through the cell. `dice` is a keyed hash.
    #[doc(hidden)]
    pub fn concealed_at(&self, cell: BlockPos, dice: impl Fn([i32; 4]) -> u64) -> Option<Block> {
        self.land()?.concealed_at(cell, dice)
    }

    fn land(&self) -> Option<Land<'_>> {
        match self {
            Self::Layered { seed, rules } => Some(rules.land(*seed, None)),
            Self::Designed(land) => Some(land.land()),
            Self::Hills { .. } | Self::Flat { .. } => None,
        }
    }
}

impl BlockPos {
    /// The six cells that share a face with it.
    pub fn face_neighbours(self) -> [Self; 6] {
        [[0, 1, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]]
            .map(|[x, y, z]| Self::new(self.x + x, self.y + y, self.z + z))
    }
}
