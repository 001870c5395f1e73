//! Points, cells and chunks in the world's one coordinate system. Y is up.

use serde::{Deserialize, Serialize};

/// A coordinate that is not a number or lies beyond the edge of space.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("{0} is not a coordinate: give a finite number of metres within ±{max}", max = BlockPos::LIMIT)]
pub struct OutOfRange(pub(crate) f64);

pub(crate) fn check_metres(metres: f64) -> Result<f64, OutOfRange> {
    if metres.abs() <= f64::from(BlockPos::LIMIT) { Ok(metres) } else { Err(OutOfRange(metres)) }
}

/// A point in millimetres. In JSON, `[x, y, z]`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[i64; 3]", into = "[i64; 3]")]
pub struct Position {
    pub x: i64,
    pub y: i64,
    pub z: i64,
}

impl Position {
    pub const fn new(x: i64, y: i64, z: i64) -> Self {
        Self { x, y, z }
    }

    pub fn from_metres(x: f64, y: f64, z: f64) -> Result<Self, OutOfRange> {
        let millimetres = |metres| check_metres(metres).map(|metres| (metres * 1000.0).round() as i64);
        Ok(Self::new(millimetres(x)?, millimetres(y)?, millimetres(z)?))
    }

    /// Check this on any position from outside: the other methods assume it.
    pub fn is_in_range(self) -> bool {
        [self.x, self.y, self.z].iter().all(|mm| mm.unsigned_abs() <= BlockPos::LIMIT as u64 * 1000)
    }

    #[inline]
    pub fn block(self) -> BlockPos {
        let metre = |mm: i64| mm.div_euclid(1000) as i32;
        BlockPos::new(metre(self.x), metre(self.y), metre(self.z))
    }

    #[inline]
    pub fn raised(self, mm: i64) -> Self {
        Self { y: self.y + mm, ..self }
    }

    pub fn distance_mm(self, other: Self) -> i64 {
        let squared = |a: i64, b: i64| u128::from(a.abs_diff(b)).pow(2);
        let sum = squared(self.x, other.x) + squared(self.y, other.y) + squared(self.z, other.z);
        // Below 2^52 the processor's root is exact once rounded down, and several times quicker.
        if sum < 1 << 52 { (sum as i64 as f64).sqrt() as i64 } else { sum.isqrt() as i64 }
    }
}

/// Along the ground.
pub fn level_distance_mm(from: Position, to: Position) -> i64 {
    from.distance_mm(Position { y: from.y, ..to })
}

/// A 1 m cell, named by its lowest corner. In JSON, `[x, y, z]`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "[i32; 3]", into = "[i32; 3]")]
pub struct BlockPos {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

impl BlockPos {
    /// Space ends this many metres from the origin, which keeps all arithmetic clear of overflow.
    pub const LIMIT: i32 = 100_000_000;

    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    pub fn is_in_range(self) -> bool {
        [self.x, self.y, self.z].iter().all(|metres| metres.unsigned_abs() <= Self::LIMIT as u32)
    }

    pub fn chunk(self) -> ChunkPos {
        ChunkPos::new(self.x >> 5, self.y >> 5, self.z >> 5)
    }

    /// Its place within its chunk, as the wire and the SDKs number cells.
    pub fn index(self) -> u16 {
        ((self.y & 31) << 10 | (self.z & 31) << 5 | self.x & 31) as u16
    }

    pub fn centre(self) -> Position {
        let centre = |metre| i64::from(metre) * 1000 + 500;
        Position::new(centre(self.x), centre(self.y), centre(self.z))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a cell is three whole numbers within ±{max}, as in 8,0,-8", max = BlockPos::LIMIT)]
pub struct BadCell;

/// Reads `x,y,z`.
impl std::str::FromStr for BlockPos {
    type Err = BadCell;

    fn from_str(text: &str) -> Result<Self, BadCell> {
        let numbers: Option<Vec<i32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
        let cell = numbers.and_then(|numbers| <[i32; 3]>::try_from(numbers).ok()).map(Self::from);
        cell.filter(|cell| cell.is_in_range()).ok_or(BadCell)
    }
}

/// A cube of 32×32×32 cells. In JSON, `[x, y, z]`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "[i32; 3]", into = "[i32; 3]")]
pub struct ChunkPos {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

impl ChunkPos {
    pub const SIDE: i32 = 32;

    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// Check this on any chunk position from outside: the other methods assume it.
    pub fn is_in_range(self) -> bool {
        [self.x, self.y, self.z].iter().all(|n| n.unsigned_abs() <= (BlockPos::LIMIT / Self::SIDE) as u32)
    }

    /// The cell at an offset from the chunk's lowest corner.
    pub fn cell(self, x: i32, y: i32, z: i32) -> BlockPos {
        BlockPos::new(self.x * Self::SIDE + x, self.y * Self::SIDE + y, self.z * Self::SIDE + z)
    }

    /// The cell that has this [`BlockPos::index`].
    pub fn cell_at(self, index: u16) -> BlockPos {
        let index = i32::from(index);
        self.cell(index & 31, index >> 10 & 31, index >> 5 & 31)
    }

    pub fn centre(self) -> Position {
        let centre = |n| i64::from(n) * 32_000 + 16_000;
        Position::new(centre(self.x), centre(self.y), centre(self.z))
    }
}

macro_rules! as_triple {
    ($($name:ident of $number:ty),*) => {$(
        impl From<[$number; 3]> for $name {
            fn from([x, y, z]: [$number; 3]) -> Self {
                Self { x, y, z }
            }
        }

        impl From<$name> for [$number; 3] {
            fn from(value: $name) -> Self {
                [value.x, value.y, value.z]
            }
        }
    )*};
}

as_triple!(Position of i64, BlockPos of i32, ChunkPos of i32);
