//! Where a bot stands: a hex of a world, or an owned zone.

use hexshard_protocol::api::World;
use hexshard_world::{BlockPos, Cuboid, Direction, Fence, Hex};

/// How far from a border bots build.
const BORDER_MARGIN_MM: i64 = 3000;

#[derive(Clone, Copy)]
pub(super) enum Ground<'a> {
    Hex(&'a World, Hex),
    /// `entrance` is where the bot first landed, which for a new guest is the zone's spawn point.
    Owned {
        size: [u32; 3],
        entrance: BlockPos,
    },
}

impl Ground<'_> {
    pub(super) fn spawn(self) -> BlockPos {
        match self {
            Self::Hex(world, hex) => world.terrain.spawn(world.grid(), hex),
            Self::Owned { entrance, .. } => entrance,
        }
    }

    /// The first cell above the floor.
    pub(super) fn surface(self, x: i32, z: i32) -> BlockPos {
        match self {
            Self::Hex(world, _) => world.terrain.surface(x, z),
            Self::Owned { entrance, .. } => BlockPos::new(x, entrance.y, z),
        }
    }

    pub(super) fn is_well_inside(self, cell: BlockPos) -> bool {
        match self {
            Self::Hex(world, hex) => {
                Fence::new(world.grid(), hex).outside_mm(cell.centre()) < -BORDER_MARGIN_MM
            }
            Self::Owned { size, .. } => Cuboid::of_size(size).contains(cell),
        }
    }
}

pub(super) fn has_hex(world: &World, hex: Hex) -> bool {
    hex.ring() <= world.rings.into()
}

/// The edges of a hex that have another behind them.
pub(super) fn borders(world: &World, hex: Hex) -> impl Iterator<Item = Direction> {
    Direction::ALL.into_iter().filter(move |&edge| has_hex(world, hex.neighbour(edge)))
}
