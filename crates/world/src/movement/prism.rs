//! Upright boxes of any yaw, and exact tests between two of them by separating axes.

use crate::angle::{UNIT, Yaw};
use crate::form::CellBox;
use crate::position::{BlockPos, Position};

/// A level direction as `(x, z)`, scaled by [`UNIT`].
pub(super) type Heading = (i64, i64);

const EAST: Heading = (UNIT, 0);
const SOUTH: Heading = (0, UNIT);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    X,
    Z,
}

impl Axis {
    pub(super) fn other(self) -> Self {
        if self == Self::X { Self::Z } else { Self::X }
    }

    #[inline]
    pub(super) fn of(self, (x, z): (i64, i64)) -> i64 {
        if self == Self::X { x } else { z }
    }

    #[inline]
    pub(super) fn moved(self, at: Position, mm: i64) -> Position {
        if self == Self::X { Position { x: at.x + mm, ..at } } else { Position { z: at.z + mm, ..at } }
    }
}

/// The size and facing of an upright box.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hull {
    length: i64,
    height: i64,
    width: i64,
    ahead: Heading,
    /// How far it extends from its middle along x and z, rounded up.
    reach: (i64, i64),
}

impl Hull {
    /// With its length along x.
    #[inline]
    pub(super) fn aligned([length, height, width]: [i64; 3]) -> Self {
        Self { length, height, width, ahead: EAST, reach: ((length + 1) / 2, (width + 1) / 2) }
    }

    pub(super) fn turned(size: [i64; 3], yaw: Yaw) -> Self {
        let hull = Self { ahead: yaw.forward(), ..Self::aligned(size) };
        let reach = |along| (hull.span(along) - 1) / (2 * UNIT * UNIT) + 1;
        Self { reach: (reach(EAST), reach(SOUTH)), ..hull }
    }

    #[inline]
    pub(super) fn is_aligned(&self) -> bool {
        self.ahead == EAST
    }

    #[inline]
    pub(super) fn reach(&self) -> (i64, i64) {
        self.reach
    }

    /// Standing with the middle of its base on a position.
    #[inline]
    pub(super) fn at(self, Position { x, y, z }: Position) -> Prism {
        Prism { hull: self, doubled_middle: (2 * x, 2 * z), bottom: y }
    }

    /// Its whole extent along a heading, scaled by [`UNIT`] twice.
    fn span(&self, (x, z): Heading) -> i64 {
        let (cos, sin) = self.ahead;
        self.length * (cos * x + sin * z).abs() + self.width * (cos * z - sin * x).abs()
    }

    fn face_normals(&self) -> [Heading; 2] {
        [self.ahead, (-self.ahead.1, self.ahead.0)]
    }
}

/// A hull in a place. Two that only touch do not overlap. The tests between two need them to be within a
/// kilometre of each other.
#[derive(Debug, Clone, Copy)]
pub(super) struct Prism {
    hull: Hull,
    /// `(x, z)`, doubled because the middle of a box with an odd side is not at a whole millimetre.
    doubled_middle: (i64, i64),
    bottom: i64,
}

/// Where a level move first meets something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Contact {
    /// How much of the move is free, without its sign.
    pub(super) free_mm: i64,
    /// Of the face that stops it, in either sense.
    pub(super) normal: Heading,
}

impl Prism {
    pub(super) fn of_block(cell: BlockPos, CellBox { min, max }: CellBox) -> Self {
        let (min, max) = (min.map(i64::from), max.map(i64::from));
        let [x, y, z] = [cell.x, cell.y, cell.z].map(|metres| i64::from(metres) * 1000);
        Self {
            hull: Hull::aligned([max[0] - min[0], max[1] - min[1], max[2] - min[2]]),
            doubled_middle: (2 * x + min[0] + max[0], 2 * z + min[2] + max[2]),
            bottom: y + min[1],
        }
    }

    pub(super) fn bottom(&self) -> i64 {
        self.bottom
    }

    #[inline]
    pub(super) fn top(&self) -> i64 {
        self.bottom + self.hull.height
    }

    /// The lowest and highest millimetres that it may take up, if its middle is at a whole one.
    #[inline]
    pub(super) fn corners(&self) -> (Position, Position) {
        let (x, z) = (self.doubled_middle.0 / 2, self.doubled_middle.1 / 2);
        let (reach_x, reach_z) = self.hull.reach;
        (
            Position::new(x - reach_x, self.bottom, z - reach_z),
            Position::new(x + reach_x - 1, self.top() - 1, z + reach_z - 1),
        )
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.is_level_with(other) && self.overlaps_in_plan(other)
    }

    fn is_level_with(&self, other: &Self) -> bool {
        self.bottom < other.top() && other.bottom < self.top()
    }

    /// As seen from above.
    pub(super) fn overlaps_in_plan(&self, other: &Self) -> bool {
        if self.hull.is_aligned() && other.hull.is_aligned() {
            let (dx, dz) = self.doubled_offset(other);
            return dx.abs() < self.hull.length + other.hull.length
                && dz.abs() < self.hull.width + other.hull.width;
        }
        self.separating_axes(other).into_iter().all(|normal| {
            let (apart, touching) = self.separation(other, normal);
            apart.abs() < touching
        })
    }

    /// Where a move of `mm` along an axis first overlaps the other. `None` too if the two overlap at its start.
    pub(super) fn sweep(&self, other: &Self, axis: Axis, mm: i64) -> Option<Contact> {
        if !self.is_level_with(other) {
            return None;
        }
        // Along each separating axis, the two overlap for one range of the distance moved.
        let (mut contact, mut last_overlap) = (Contact { free_mm: -1, normal: EAST }, mm.abs());
        for normal in self.separating_axes(other) {
            let (apart, touching) = self.separation(other, normal);
            let rate = 2 * UNIT * mm.signum() * axis.of(normal);
            if rate == 0 {
                if apart.abs() >= touching {
                    return None;
                }
                continue;
            }
            let ahead = apart * rate.signum();
            let free_mm = (ahead - touching).div_euclid(rate.abs());
            if free_mm > contact.free_mm {
                contact = Contact { free_mm, normal };
            }
            last_overlap = last_overlap.min((ahead + touching - 1).div_euclid(rate.abs()));
        }
        (0..last_overlap).contains(&contact.free_mm).then_some(contact)
    }

    fn doubled_offset(&self, other: &Self) -> (i64, i64) {
        (other.doubled_middle.0 - self.doubled_middle.0, other.doubled_middle.1 - self.doubled_middle.1)
    }

    fn separating_axes(&self, other: &Self) -> [Heading; 4] {
        let ([first, second], [third, fourth]) = (self.hull.face_normals(), other.hull.face_normals());
        [first, second, third, fourth]
    }

    /// Along a normal: how far the other's middle is from this one's, and how far it is when they touch. Both are
    /// doubled, and scaled by [`UNIT`] twice.
    fn separation(&self, other: &Self, normal: Heading) -> (i64, i64) {
        let (dx, dz) = self.doubled_offset(other);
        ((dx * normal.0 + dz * normal.1) * UNIT, self.hull.span(normal) + other.hull.span(normal))
    }
}
