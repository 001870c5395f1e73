//! Between the world's whole millimetres and the engine's metres, which are only exact near an origin.

use hexshard_world::{BlockPos, Body, Form, Position, Solids, Terrain};
use rapier3d::math::{IVector, Vector};

use crate::shape::Placed;

/// The engine lets a body sink this far into what it stands on.
const SINKING_MM: i64 = 12;

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// At height 0, so that heights are the world's.
    origin: BlockPos,
    pub(crate) tick_seconds: f32,
}

impl Frame {
    pub(crate) fn new(origin: Position, tick_seconds: f32) -> Self {
        Self { origin: BlockPos { y: 0, ..origin.block() }, tick_seconds }
    }

    fn origin_mm(self) -> (i64, i64) {
        (i64::from(self.origin.x) * 1000, i64::from(self.origin.z) * 1000)
    }

    pub(crate) fn point(self, at: Position) -> Vector {
        let (x, z) = self.origin_mm();
        Vector::from([at.x - x, at.y, at.z - z].map(|mm| (mm as f64 / 1000.0) as f32))
    }

    /// A body that has sunk a little into a block or a slab is given as exactly on it.
    pub(crate) fn position(self, placed: &Placed) -> Position {
        let mm = |metres: f32| (f64::from(metres) * 1000.0).round() as i64;
        let ([x, y, z], bottom) = (placed.at.to_array().map(mm), mm(placed.bounds().mins.y));
        let sunk = (bottom + 250).div_euclid(500) * 500 - bottom;
        let y = match sunk.abs() {
            0..=SINKING_MM if placed.shape.tumbles => y + sunk,
            0..=SINKING_MM => bottom + sunk,
            _ => y,
        };
        Position::new(x + self.origin_mm().0, y, z + self.origin_mm().1)
    }

    pub(crate) fn cell(self, cell: BlockPos) -> IVector {
        IVector::new(cell.x - self.origin.x, cell.y, cell.z - self.origin.z)
    }

    /// In metres a second.
    pub(crate) fn velocity(self, body: &Body) -> Vector {
        Vector::from(body.velocity.map(f32::from)) / (1000.0 * self.tick_seconds)
    }

    pub(crate) fn mm_a_tick(self, velocity: Vector) -> [i16; 3] {
        (velocity * 1000.0 * self.tick_seconds).round().to_array().map(|mm| mm as i16)
    }

    /// The blocks by the engine's coordinates, over a floor that nothing can fall through.
    pub(crate) fn blocks(self, solids: &mut impl Solids) -> impl FnMut(IVector) -> Form {
        move |cell| {
            let cell = BlockPos::new(cell.x + self.origin.x, cell.y, cell.z + self.origin.z);
            let is_outside = cell.y < Terrain::BUILD_HEIGHTS.start || !cell.is_in_range();
            if is_outside { Form::CUBE } else { solids.form(cell) }
        }
    }
}
