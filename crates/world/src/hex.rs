//! Pointy-top hexes in axial coordinates, and where they lie on the ground.

use serde::{Deserialize, Serialize};

use crate::position::{BlockPos, ChunkPos, OutOfRange, Position, check_metres};

const SQRT_3: f64 = 1.732_050_807_568_877_2;

/// One of a hex's six edges, and the way to the neighbour behind it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Direction(u8);

impl Direction {
    pub const ALL: [Self; 6] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5)];
    const STEPS: [(i32, i32); 6] = [(1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1), (0, 1)];

    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The edge by which someone travelling this way enters the neighbour.
    pub fn opposite(self) -> Self {
        Self((self.0 + 3) % 6)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hex {
    pub q: i32,
    pub r: i32,
}

impl Hex {
    pub const fn new(q: i32, r: i32) -> Self {
        Self { q, r }
    }

    pub fn neighbour(self, direction: Direction) -> Self {
        let (dq, dr) = Direction::STEPS[direction.index()];
        Self::new(self.q.saturating_add(dq), self.r.saturating_add(dr))
    }

    /// `None` unless the two share an edge.
    pub fn direction_to(self, other: Self) -> Option<Direction> {
        Direction::ALL.into_iter().find(|&direction| self.neighbour(direction) == other)
    }

    /// Steps from the origin.
    pub fn ring(self) -> u64 {
        let (q, r) = (i64::from(self.q), i64::from(self.r));
        q.abs().max(r.abs()).max((q + r).abs()) as u64
    }

    /// The origin and the given number of rings around it, from the inside out.
    pub fn spiral(rings: u32) -> impl Iterator<Item = Self> {
        let ring = |ring: i32| {
            (0..6).flat_map(move |side| {
                let (corner, along) = (Direction::STEPS[side], Direction::STEPS[(side + 2) % 6]);
                (0..ring)
                    .map(move |n| Self::new(corner.0 * ring + along.0 * n, corner.1 * ring + along.1 * n))
            })
        };
        std::iter::once(Self::default()).chain((1..=rings as i32).flat_map(ring))
    }
}

/// The size of a world's hexes, which fixes where each one lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HexGrid {
    radius_m: u32,
}

impl HexGrid {
    /// `radius_m` runs from centre to corner.
    pub fn new(radius_m: u32) -> Self {
        Self { radius_m: radius_m.max(1) }
    }

    pub fn radius_m(self) -> u32 {
        self.radius_m
    }

    /// From the centre to the middle of an edge.
    pub fn inradius_mm(self) -> i64 {
        (f64::from(self.radius_m) * SQRT_3 * 500.0 + 0.5).floor() as i64
    }

    /// How far players see: short enough that only direct neighbours ever come into view.
    pub fn sight_m(self) -> u32 {
        (self.radius_m / 2).min(128)
    }

    /// `(x, z)` in metres.
    pub fn centre_m(self, hex: Hex) -> (f64, f64) {
        let (s, q, r) = (f64::from(self.radius_m), f64::from(hex.q), f64::from(hex.r));
        (s * SQRT_3 * (q + r / 2.0), s * 1.5 * r)
    }

    /// The centre at height 0. A local position is a world position minus this.
    pub fn centre(self, hex: Hex) -> Position {
        let (x, z) = self.centre_m(hex);
        Position::new((x * 1000.0 + 0.5).floor() as i64, 0, (z * 1000.0 + 0.5).floor() as i64)
    }

    /// The hex at a point given in metres.
    pub fn locate(self, x: f64, z: f64) -> Result<Hex, OutOfRange> {
        Ok(self.round(check_metres(x)?, check_metres(z)?))
    }

    pub fn hex_at(self, position: Position) -> Hex {
        self.round(position.x as f64 / 1000.0, position.z as f64 / 1000.0)
    }

    /// A block belongs to the hex that holds its centre.
    pub fn owner_of(self, cell: BlockPos) -> Hex {
        self.round(f64::from(cell.x) + 0.5, f64::from(cell.z) + 0.5)
    }

    /// Every hex that owns a cell of the chunk, in order.
    pub fn owners_of(self, chunk: ChunkPos) -> Vec<Hex> {
        let owner = |x, z| self.owner_of(chunk.cell(x, 0, z));
        let first = owner(0, 0);
        // Hexes are convex: one that holds all four corners holds the rest.
        if [owner(31, 0), owner(0, 31), owner(31, 31)] == [first; 3] {
            return vec![first];
        }
        let mut owners = Vec::with_capacity(4);
        for hex in (0..1024).map(|n| owner(n & 31, n >> 5)) {
            if !owners.contains(&hex) {
                owners.push(hex);
            }
        }
        owners.sort_unstable();
        owners
    }

    fn round(self, x: f64, z: f64) -> Hex {
        let s = f64::from(self.radius_m);
        let (qf, rf) = ((SQRT_3 / 3.0 * x - z / 3.0) / s, (2.0 / 3.0 * z) / s);
        let yf = -qf - rf;
        // Languages disagree on how `round` treats halves, and agree on this.
        let [mut q, mut r, y] = [qf, rf, yf].map(|value| (value + 0.5).floor());
        let (q_error, r_error, y_error) = ((q - qf).abs(), (r - rf).abs(), (y - yf).abs());
        if q_error > r_error && q_error > y_error {
            q = -y - r;
        } else if y_error <= r_error {
            r = -q - y;
        }
        Hex::new(q as i32, r as i32)
    }
}
