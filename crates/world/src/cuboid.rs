//! Boxes of whole cells.

use serde::{Deserialize, Serialize};

use crate::position::BlockPos;

/// Both corners are inside the box.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cuboid {
    pub min: BlockPos,
    pub max: BlockPos,
}

impl Cuboid {
    /// From the origin, `[x, y, z]` cells long.
    pub fn of_size(size: [u32; 3]) -> Self {
        Self {
            min: BlockPos::default(),
            max: size.map(|cells| cells.min(BlockPos::LIMIT as u32) as i32 - 1).into(),
        }
    }

    #[inline]
    pub fn contains(self, cell: BlockPos) -> bool {
        self.overlaps(Self { min: cell, max: cell })
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        let is_ordered =
            |low: BlockPos, high: BlockPos| low.x <= high.x && low.y <= high.y && low.z <= high.z;
        is_ordered(self.min, other.max) && is_ordered(other.min, self.max)
    }
}
