//! What reading one file may cost.

use hexshard_world::Cuboid;

/// A small build may have been saved with much air around it.
const CELLS_ALWAYS_READ: u64 = 1 << 24;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The cells that the build must lie in.
    pub room: Cuboid,
    pub max_blocks: u64,
    pub max_unpacked_bytes: u64,
}

impl Limits {
    /// Of a file that lists its air too. Each takes time to read, however well it packs.
    pub(crate) fn max_cells(self) -> u64 {
        let (min, max): ([i32; 3], [i32; 3]) = (self.room.min.into(), self.room.max.into());
        let sides = [0, 1, 2].map(|axis| u64::from(max[axis].abs_diff(min[axis])) + 1);
        let twice_each_way = sides.into_iter().fold(8, u64::saturating_mul);
        twice_each_way.max(CELLS_ALWAYS_READ).min(self.max_unpacked_bytes)
    }
}
