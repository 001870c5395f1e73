//! The grid of the spatial index and of interest management. Sight is judged between cells, never between entities.

use hexshard_protocol::wire::Pose;
use hexshard_world::{ChunkPos, Position};

const SIDE_M: i32 = 16;
/// Within this range viewers are updated every tick, and beyond it at keyframes.
pub(crate) const NEAR_M: u32 = 48;

/// A 16 m square of ground and all the space above it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GridCell {
    x: i32,
    z: i32,
}

impl GridCell {
    pub(crate) fn at(position: Position) -> Self {
        let block = position.block();
        Self { x: block.x.div_euclid(SIDE_M), z: block.z.div_euclid(SIDE_M) }
    }

    pub(crate) fn of(pose: Pose) -> Self {
        Self::at(pose.position())
    }

    /// Whether some point of this cell is closer than `range_m` to some point of the other.
    pub(crate) fn reaches(self, other: Self, range_m: u32) -> bool {
        let gap = |a: i32, b: i32| u64::from(a.abs_diff(b).saturating_sub(1)) * SIDE_M as u64;
        gap(self.x, other.x).pow(2) + gap(self.z, other.z).pow(2) < u64::from(range_m).pow(2)
    }

    pub(crate) fn reaches_chunk(self, chunk: ChunkPos, range_m: u32) -> bool {
        let nearest = |own: i32, chunk: i32| own.clamp(chunk * 2, chunk * 2 + 1);
        self.reaches(Self { x: nearest(self.x, chunk.x), z: nearest(self.z, chunk.z) }, range_m)
    }

    /// Bounds, in the order of cells, on all that it reaches.
    pub(crate) fn span(self, range_m: u32) -> (Self, Self) {
        let cells = range_m.div_ceil(SIDE_M as u32) as i32;
        (Self { x: self.x - cells, z: self.z - cells }, Self { x: self.x + cells, z: self.z + cells })
    }

    /// The cells within a distance of a position along both axes, and their number.
    pub(crate) fn square_around(at: Position, distance_mm: i64) -> (impl Iterator<Item = Self>, u64) {
        let corner = |offset: i64| Self::at(Position::new(at.x + offset, at.y, at.z + offset));
        corner(-distance_mm).rectangle_to(corner(distance_mm))
    }

    /// The cells that come within `margin_mm`, along both axes, of the line's shadow on the ground.
    pub(crate) fn along(from: Position, to: Position, margin_mm: i64) -> impl Iterator<Item = Self> {
        const SIDE_MM: i64 = SIDE_M as i64 * 1000;
        let (west, east) = if from.x <= to.x { (from, to) } else { (to, from) };
        let number = |mm: i64| mm.div_euclid(SIDE_MM) as i32;
        (number(west.x - margin_mm)..=number(east.x + margin_mm)).flat_map(move |x| {
            let z_at = |mm: i64| west.z + (east.z - west.z) * (mm - west.x) / (east.x - west.x);
            let (first, last) = (i64::from(x) * SIDE_MM - margin_mm, i64::from(x + 1) * SIDE_MM + margin_mm);
            let a = if first <= west.x { west.z } else { z_at(first) };
            let b = if last >= east.x { east.z } else { z_at(last) };
            (number(a.min(b) - margin_mm)..=number(a.max(b) + margin_mm)).map(move |z| Self { x, z })
        })
    }

    /// The cells from `self` to `last` along both axes, and their number.
    fn rectangle_to(self, last: Self) -> (impl Iterator<Item = Self>, u64) {
        let side = |first: i32, last: i32| u64::from(first.abs_diff(last)) + 1;
        let cells = (self.x..=last.x).flat_map(move |x| (self.z..=last.z).map(move |z| Self { x, z }));
        (cells, side(self.x, last.x) * side(self.z, last.z))
    }

    /// Itself and the eight that touch it.
    pub(crate) fn around(self) -> impl Iterator<Item = Self> {
        (-1..=1).flat_map(move |dx| (-1..=1).map(move |dz| Self { x: self.x + dx, z: self.z + dz }))
    }

    /// Bounds on the x of every chunk that it reaches.
    pub(crate) fn chunk_span(self, range_m: u32) -> (i32, i32) {
        let cells = range_m as i32 / SIDE_M + 1;
        ((self.x - cells) >> 1, (self.x + cells) >> 1)
    }
}
