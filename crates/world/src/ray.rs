//! Line of sight through blocks.

use crate::block::Solids;
use crate::position::{BlockPos, Position};

/// Whether no solid cell lies on the straight line between two points. Work grows with their distance.
pub fn is_clear_line(from: Position, to: Position, solids: &mut impl Solids) -> bool {
    let (start, end): ([i64; 3], [i64; 3]) = (from.into(), to.into());
    let (mut cell, last): ([i32; 3], [i32; 3]) = (from.block().into(), to.block().into());
    while !solids.is_solid(BlockPos::from(cell)) {
        // The share of the line at which it leaves this cell along an axis, as a fraction.
        let exit = |axis: usize| {
            let face = i64::from(cell[axis] + i32::from(end[axis] > start[axis])) * 1000;
            (i128::from(face.abs_diff(start[axis])), i128::from(end[axis].abs_diff(start[axis])))
        };
        let unfinished = (0..3).filter(|&axis| cell[axis] != last[axis]);
        let Some(axis) = unfinished.min_by(|&a, &b| (exit(a).0 * exit(b).1).cmp(&(exit(b).0 * exit(a).1)))
        else {
            return true;
        };
        cell[axis] += (last[axis] - cell[axis]).signum();
    }
    false
}
