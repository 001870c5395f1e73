//! Which cells are a zone's, and what they hold before anyone builds.

use std::collections::BTreeSet;
use std::sync::Arc;

use hexshard_protocol::api::World;
use hexshard_protocol::{Code, OwnedZoneId, ZoneId};
use hexshard_world::{Block, BlockPos, Cuboid, Hex, Position, Terrain};

use crate::refusals::{Checked, refuse};

/// How far outside an owned zone's box a thing may be saved: thrown above it, say.
const THING_MARGIN_M: i32 = 64;

#[derive(Debug, Clone)]
pub enum ZoneGeometry {
    Hex(Arc<World>, Hex),
    Owned(OwnedZoneId, Cuboid),
}

impl ZoneGeometry {
    pub fn id(&self) -> ZoneId {
        match self {
            Self::Hex(world, hex) => ZoneId::Hex(world.id, *hex),
            Self::Owned(id, _) => ZoneId::Owned(*id),
        }
    }

    pub fn terrain(&self) -> &Terrain {
        match self {
            Self::Hex(world, _) => &world.terrain,
            Self::Owned(..) => &Terrain::OWNED_ZONE,
        }
    }

    /// What an outside engine's coordinates count from.
    pub fn origin(&self) -> Position {
        match self {
            Self::Hex(world, hex) => world.grid().centre(*hex),
            Self::Owned(..) => Position::default(),
        }
    }

    pub fn owns(&self, cell: BlockPos) -> bool {
        match self {
            Self::Hex(world, hex) => {
                cell.is_in_range()
                    && Terrain::BUILD_HEIGHTS.contains(&cell.y)
                    && world.grid().owner_of(cell) == *hex
            }
            Self::Owned(_, cells) => cells.contains(cell),
        }
    }

    /// The cells that it owns, in words.
    pub fn extent(&self) -> String {
        match self {
            Self::Owned(id, Cuboid { max: BlockPos { x, y, z }, .. }) => {
                format!("zone {id}, from 0,0,0 to {x},{y},{z}")
            }
            Self::Hex(..) => {
                let heights = Terrain::BUILD_HEIGHTS;
                format!("hex {}, at heights {} to {}", self.id(), heights.start, heights.end - 1)
            }
        }
    }

    /// `game_blocks` are those that the game has or once had.
    pub fn check_cell(&self, cell: BlockPos, block: Block, game_blocks: &BTreeSet<Block>) -> Checked {
        let BlockPos { x, y, z } = cell;
        if !self.owns(cell) {
            refuse(Code::OutOfBounds, format!("cell {x},{y},{z} is outside {}", self.extent()))
        } else if block == Block::AIR || block.colour().is_some() || game_blocks.contains(&block) {
            Ok(())
        } else {
            refuse(Code::UnknownBlock, format!("there is no block {}", block.0))
        }
    }

    /// Any place will do for a hex, whose things pass its edge as they cross.
    pub(crate) fn check_thing_at(&self, position: Position) -> Checked {
        let Self::Owned(_, Cuboid { min, max }) = self else { return Ok(()) };
        let moved = |cell: &BlockPos, by: i32| BlockPos::new(cell.x + by, cell.y + by, cell.z + by);
        let cell @ BlockPos { x, y, z } = position.block();
        if (Cuboid { min: moved(min, -THING_MARGIN_M), max: moved(max, THING_MARGIN_M) }).contains(cell) {
            return Ok(());
        }
        let message = format!("a thing at {x},{y},{z} is over {THING_MARGIN_M} m outside {}", self.extent());
        refuse(Code::OutOfBounds, message)
    }
}
