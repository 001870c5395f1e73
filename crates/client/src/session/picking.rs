//! Finding the block that the player looks at.

use std::time::Duration;

use hexshard_protocol::api::Manifest;
use hexshard_world::{Block, BlockPos, CellBox, Position};

use super::Session;

/// A block that the player looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pick {
    pub cell: BlockPos,
    pub block: Block,
    /// Where the line of sight meets it.
    pub position: Position,
    /// The cell on that side of it, where a block would be placed.
    pub beside: BlockPos,
}

struct Ray {
    from: [i64; 3],
    /// Of unit length.
    direction: [f64; 3],
}

impl Ray {
    /// The distances at which it comes between a box's two faces on an axis, and leaves them again.
    fn within(&self, axis: usize, cell: [i32; 3], CellBox { min, max }: CellBox) -> (f64, f64) {
        let [low, high] =
            [min, max].map(|corner| i64::from(cell[axis]) * 1000 + i64::from(corner[axis]) - self.from[axis]);
        if self.direction[axis] == 0.0 {
            let side = if low <= 0 && 0 < high { f64::INFINITY } else { f64::NEG_INFINITY };
            return (-side, side);
        }
        let [a, b] = [low, high].map(|mm| mm as f64 / self.direction[axis]);
        (a.min(b), a.max(b))
    }

    /// The distance to a box, and the axis of the face that is met. `None` also from inside it.
    fn entry(&self, cell: [i32; 3], part: CellBox) -> Option<(f64, usize)> {
        let spans = [0, 1, 2].map(|axis| self.within(axis, cell, part));
        let axis = (0..3).max_by(|&a, &b| spans[a].0.total_cmp(&spans[b].0))?;
        let distance = spans[axis].0;
        (distance >= 0.0 && spans.iter().all(|span| distance <= span.1)).then_some((distance, axis))
    }

    fn next_cell(&self, cell: [i32; 3]) -> Option<[i32; 3]> {
        let exits = [0, 1, 2].map(|axis| self.within(axis, cell, CellBox::WHOLE).1);
        (0..3).min_by(|&a, &b| exits[a].total_cmp(&exits[b])).map(|axis| self.neighbour(cell, axis, 1))
    }

    fn neighbour(&self, mut cell: [i32; 3], axis: usize, cells_ahead: i32) -> [i32; 3] {
        cell[axis] += cells_ahead * self.direction[axis].signum() as i32;
        cell
    }

    fn point(&self, distance: f64) -> Position {
        [0, 1, 2].map(|axis| self.from[axis] + (self.direction[axis] * distance).round() as i64).into()
    }
}

impl Session {
    /// The first block within reach along the controls' yaw and pitch, from the eye as it is drawn. The line passes
    /// through air, water and the empty part of a shaped block. Passable and climbable blocks stop it, as they can be
    /// dug.
    pub fn pick(&self, now: Duration) -> Option<Pick> {
        let reach_mm = i64::from(self.welcome()?.build_reach_mm.min(Manifest::MAX_REACH_MM));
        let (eye, controls) =
            (self.shown_position(now).raised(self.stance().eye_height_mm()), self.controls());
        let ray = Ray { from: eye.into(), direction: controls.pitch.direction(controls.yaw) };
        let cells = std::iter::successors(Some(eye.block().into()), |&cell| ray.next_cell(cell));
        for cell in cells.map(BlockPos::from).take_while(|cell| cell.centre().distance_mm(eye) < reach_mm) {
            let block = self.block(cell)?;
            let form = self.form_of(block);
            let parts = [Some(form.first), form.second].into_iter().flatten().filter(|_| block.is_solid());
            let nearest =
                parts.filter_map(|part| ray.entry(cell.into(), part)).min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((distance, axis)) = nearest {
                let beside = ray.neighbour(cell.into(), axis, -1).into();
                return Some(Pick { cell, block, position: ray.point(distance), beside });
            }
        }
        None
    }
}
