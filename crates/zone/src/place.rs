//! The two kinds of zone, and the space that each takes up.

use hexshard_protocol::api::{PlaySettings, Space, SubZoneOutline};
use hexshard_protocol::{WorldId, ZoneId};
use hexshard_world::{BlockPos, Cuboid, Fence, Hex, HexGrid, Movement, Position, Terrain};

const OWNED_SIGHT_M: u32 = 128;

pub(crate) enum Place {
    Hex(HexPlace),
    Owned(Estate),
}

#[derive(Clone, Copy)]
pub(crate) struct HexPlace {
    pub(crate) world: WorldId,
    pub(crate) grid: HexGrid,
    pub(crate) rings: u32,
    pub(crate) hex: Hex,
    pub(crate) fence: Fence,
    terrain: Terrain,
    spawn: BlockPos,
}

pub(crate) struct Estate {
    size: [u32; 3],
    pub(crate) settings: PlaySettings,
    pub(crate) sub_zones: Vec<SubZoneOutline>,
    /// The version of the terms in force, or 0 while someone's terms are not known.
    pub(crate) terms_version: u64,
}

impl Place {
    pub(crate) fn new(zone_id: ZoneId, space: Space) -> Self {
        match space {
            Space::Hex { world } => {
                let (grid, hex, terrain) = (world.grid(), zone_id.part(), world.terrain);
                let (fence, spawn) = (Fence::new(grid, hex), terrain.spawn(grid, hex));
                Self::Hex(HexPlace { world: world.id, grid, rings: world.rings, hex, fence, terrain, spawn })
            }
            Space::Owned { size, settings } => {
                Self::Owned(Estate { size, settings, sub_zones: Vec::new(), terms_version: 0 })
            }
        }
    }

    pub(crate) fn as_hex(&self) -> Option<HexPlace> {
        match self {
            Self::Hex(place) => Some(*place),
            Self::Owned(_) => None,
        }
    }

    pub(crate) fn as_estate(&self) -> Option<&Estate> {
        match self {
            Self::Hex(_) => None,
            Self::Owned(estate) => Some(estate),
        }
    }

    pub(crate) fn terrain(&self) -> Terrain {
        self.as_hex().map_or(Terrain::OWNED_ZONE, |place| place.terrain)
    }

    pub(crate) fn sight_m(&self) -> u32 {
        self.as_hex().map_or(OWNED_SIGHT_M, |place| place.grid.sight_m())
    }

    pub(crate) fn spawn(&self) -> BlockPos {
        match self {
            Self::Hex(place) => place.spawn,
            Self::Owned(estate) => estate.settings.spawn,
        }
    }

    pub(crate) fn movement(&self) -> Movement {
        let flight = self.as_estate().is_some_and(|estate| estate.settings.flight);
        Movement { flight, bounds: self.as_estate().map(|estate| estate.size), ..Movement::default() }
    }

    pub(crate) fn allows_pvp(&self) -> bool {
        self.as_estate().is_none_or(|estate| estate.settings.pvp)
    }

    /// Whether the cell is this zone's to change.
    pub(crate) fn owns(&self, cell: BlockPos) -> bool {
        match self {
            Self::Hex(place) => {
                cell.is_in_range()
                    && Terrain::BUILD_HEIGHTS.contains(&cell.y)
                    && place.grid.owner_of(cell) == place.hex
            }
            Self::Owned(estate) => Cuboid::of_size(estate.size).contains(cell),
        }
    }

    /// Whether a body may be here while this zone holds it.
    pub(crate) fn has_room_at(&self, feet: Position) -> bool {
        feet.is_in_range()
            && match self {
                Self::Hex(place) => {
                    let heights = Terrain::BUILD_HEIGHTS.start..Terrain::BUILD_HEIGHTS.end * 2;
                    place.fence.outside_mm(feet) <= Fence::OPEN_DEPTH_MM && heights.contains(&feet.block().y)
                }
                // A body can stand on top of the highest block.
                Self::Owned(Estate { size: [x, y, z], .. }) => {
                    Cuboid::of_size([*x, y.saturating_add(1), *z]).contains(feet.block())
                }
            }
    }
}
