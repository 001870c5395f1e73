//! Where newcomers appear on a map, which may have seas and cliffs anywhere.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::DesignedLand;
use crate::block::Block;
use crate::fence::Fence;
use crate::hex::{Hex, HexGrid};
use crate::position::BlockPos;
use crate::terrain::Terrain;

/// A hex is searched for land on a grid with this many steps from its centre to a corner.
const SEARCH_STEPS: i32 = 32;
const BORDER_MARGIN_MM: i64 = 4000;
/// When this many are remembered, they are forgotten.
const MAX_FOUND: usize = 4096;

/// By the hex's radius and place. A search may try thousands of columns, and each newcomer asks again.
#[derive(Default)]
pub(super) struct FoundSpawns(Mutex<BTreeMap<(u32, Hex), BlockPos>>);

/// In JSON, `[x, z]` on the ground, or `[x, y, z]`.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<i32>", into = "Vec<i32>")]
pub struct SpawnPoint {
    x: i32,
    y: Option<i32>,
    z: i32,
}

impl TryFrom<Vec<i32>> for SpawnPoint {
    type Error = &'static str;

    fn try_from(numbers: Vec<i32>) -> Result<Self, Self::Error> {
        let point = match numbers[..] {
            [x, z] => Some(Self { x, y: None, z }),
            [x, y @ 1..=255, z] => Some(Self { x, y: Some(y), z }),
            _ => None,
        };
        point
            .filter(|point| point.column().is_in_range())
            .ok_or("spawn must be [x, z], or [x, y, z] with y from 1 to 255")
    }
}

impl From<SpawnPoint> for Vec<i32> {
    fn from(SpawnPoint { x, y, z }: SpawnPoint) -> Self {
        [Some(x), y, Some(z)].into_iter().flatten().collect()
    }
}

impl SpawnPoint {
    /// For a column that is within space.
    pub fn new([x, z]: [i32; 2], y: Option<u8>) -> Self {
        Self { x, y: y.map(i32::from), z }
    }

    fn column(self) -> BlockPos {
        BlockPos::new(self.x, 0, self.z)
    }
}

impl Terrain {
    /// The hex in which newcomers to the world begin. It needs no map to be loaded.
    pub fn spawn_hex(&self, grid: HexGrid) -> Hex {
        let Self::Designed(land) = self else { return Hex::default() };
        land.settings().spawn.map_or_else(Hex::default, |point| grid.owner_of(point.column()))
    }
}

impl DesignedLand {
    pub(in crate::terrain) fn spawn(&self, grid: HexGrid, hex: Hex) -> BlockPos {
        let (found, key) =
            (|| self.0.spawns.0.lock().unwrap_or_else(PoisonError::into_inner), (grid.radius_m(), hex));
        if let Some(&cell) = found().get(&key) {
            return cell;
        }
        let cell = self.find_spawn(grid, hex);
        let mut found = found();
        if found.len() >= MAX_FOUND {
            found.clear();
        }
        found.insert(key, cell);
        cell
    }

    /// The designer's point if it is in the hex. Otherwise the open, dry and gentle ground nearest to its centre, or
    /// failing that any that is dry, or the centre.
    fn find_spawn(&self, grid: HexGrid, hex: Hex) -> BlockPos {
        let land = self.land();
        let surface = |x, z| BlockPos::new(x, land.height(x, z), z);
        if let Some(SpawnPoint { x, y, z }) =
            self.settings().spawn.filter(|it| grid.owner_of(it.column()) == hex)
        {
            return y.map_or_else(|| surface(x, z), |y| BlockPos::new(x, y, z));
        }
        let (centre, fence) = (grid.centre(hex).block(), Fence::new(grid, hex));
        let step = grid.radius_m().div_ceil(SEARCH_STEPS as u32).max(2) as i32;
        let columns =
            (0..=SEARCH_STEPS).flat_map(ring).map(|[x, z]| [centre.x + x * step, centre.z + z * step]);
        let mut dry = columns
            .filter(|&[x, z]| fence.outside_mm(BlockPos::new(x, 0, z).centre()) < -BORDER_MARGIN_MM)
            .map(|[x, z]| surface(x, z))
            .filter(|cell| cell.y >= self.rules().rules().water_level as i32)
            .peekable();
        let first_dry = dry.peek().copied();
        let is_open = |cell: &BlockPos| {
            let mut around = [[0, 0], [3, 0], [-3, 0], [0, 3], [0, -3]].into_iter();
            around.all(|[dx, dz]| {
                let near = surface(cell.x + dx, cell.z + dz);
                let is_free = |rise| self.block_at(BlockPos { y: near.y + rise, ..near }) == Block::AIR;
                (near.y - cell.y).abs() <= 2 && is_free(0) && is_free(1)
            })
        };
        dry.find(is_open).or(first_dry).unwrap_or_else(|| surface(centre.x, centre.z))
    }
}

/// The points on the edge of a square that reaches so far from the origin.
fn ring(reach: i32) -> impl Iterator<Item = [i32; 2]> {
    let sides = (-reach..reach).flat_map(move |n| [[n, -reach], [reach, n], [-n, reach], [-reach, -n]]);
    sides.chain((reach == 0).then_some([0, 0]))
}
