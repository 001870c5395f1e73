//! Builds as a map holds them.

use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::position::BlockPos;
use crate::terrain::Terrain;

/// A build, already turned. In each column it has the cells from its lowest block to its highest, air included. So
/// its rooms are clear of ground and water, and what lies around it stays.
#[doc(hidden)]
#[derive(Clone, Serialize, Deserialize)]
pub struct BuildCells {
    size: [u32; 3],
    /// In order of z, then x.
    columns: Vec<BuildColumn>,
    /// Those of each column in turn, upwards.
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct BuildColumn {
    lowest: u8,
    count: u16,
    /// The place of its first block.
    start: u32,
}

/// Where a build stands.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct FixedBuild {
    /// A place in the map's list of [`BuildCells`].
    pub cells: u32,
    /// As `[x, z]`.
    pub middle: [i32; 2],
    /// The height of its lowest layer above the ground. Without one, it stands on the ground.
    pub y: Option<u8>,
    /// How many of its layers lie below that.
    pub sink: u8,
    /// Whether the ground is cut and filled to meet it.
    pub levels_ground: bool,
}

impl BuildCells {
    /// Along `[x, y, z]`.
    pub const MAX_SIZE: [u32; 3] = [1024, Terrain::BUILD_HEIGHTS.end as u32, 1024];

    /// For blocks within `size`, which is within [`Self::MAX_SIZE`]. `None` if the volume would be over `max_volume`.
    pub fn new(size: [u32; 3], listed: &[([u32; 3], Block)], max_volume: usize) -> Option<Self> {
        let mut columns = vec![BuildColumn::default(); (size[0] * size[2]) as usize];
        let column_of = |[x, _, z]: [u32; 3]| (z * size[0] + x) as usize;
        for &(cell, _) in listed {
            let (column, y) = (&mut columns[column_of(cell)], cell[1] as u16);
            let (low, count) = if column.count == 0 { (y, 0) } else { (column.lowest.into(), column.count) };
            (column.lowest, column.count) = (low.min(y) as u8, (low + count).max(y + 1) - low.min(y));
        }
        let mut total = 0;
        for column in &mut columns {
            column.start = total;
            total += u32::from(column.count);
        }
        if columns.len() + total as usize > max_volume {
            return None;
        }
        let mut blocks = vec![Block::AIR; total as usize];
        for &(cell, block) in listed {
            let BuildColumn { lowest, start, .. } = columns[column_of(cell)];
            blocks[(start + cell[1] - u32::from(lowest)) as usize] = block;
        }
        Some(Self { size, columns, blocks })
    }

    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// Its cells, and one more for each column of its floor plan.
    pub fn volume(&self) -> usize {
        self.columns.len() + self.blocks.len()
    }

    /// The layer at which a column begins, and its blocks from there up.
    pub(super) fn column(&self, x: i32, z: i32) -> (i32, &[Block]) {
        let BuildColumn { lowest, count, start } = self.columns[(z * self.size[0] as i32 + x) as usize];
        (lowest.into(), &self.blocks[start as usize..][..count.into()])
    }

    pub(super) fn is_sound(&self) -> bool {
        let fits = |&BuildColumn { lowest, count, start }: &BuildColumn| {
            u32::from(lowest) + u32::from(count) <= self.size[1]
                && u64::from(start) + u64::from(count) <= self.blocks.len() as u64
        };
        self.size.iter().zip(Self::MAX_SIZE).all(|(side, most)| (1..=most).contains(side))
            && self.columns.len() == (self.size[0] * self.size[2]) as usize
            && self.columns.iter().all(fits)
            && !self.blocks.contains(&Block::UNEDITED)
    }
}

impl FixedBuild {
    pub(super) fn is_sound(&self, cells: &[BuildCells]) -> bool {
        cells.get(self.cells as usize).is_some_and(|cells| u32::from(self.sink) < cells.size[1])
            && BlockPos::new(self.middle[0], 0, self.middle[1]).is_in_range()
    }
}
