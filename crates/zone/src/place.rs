//! The two kinds of zone, and the space that each takes up.

use hexshard_protocol::api::{PlaySettings, Space, SubZoneOutline};
use hexshard_protocol::{WorldId, ZoneId};
use hexshard_world::{BlockPos, Cuboid, Fence, Hex, HexGrid, Movement, Position, Terrain};

const OWNED_SIGHT_M: u32 = 128;

pub(crate) struct Place {
    site: Site,
    terrain: Terrain,
    /// The game's.
    movement: Movement,
}

enum Site {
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
    spawn: BlockPos,
}

pub(crate) struct Estate {
    size: [u32; 3],
    pub(crate) settings: PlaySettings,
    pub(crate) sub_zones: Vec<SubZoneOutline>,
    /// The version of the terms in force, or 0 while someone's terms are not known.
    pub(crate) terms_version: u64,
}

/// Where feet can be.
#[derive(Clone, Copy)]
pub(crate) enum Bounds {
    Hex(Fence),
    Owned(Cuboid),
}

impl Bounds {
    /// Whether the point is this zone's own, and not merely within reach over an edge.
    pub(crate) fn holds(self, feet: Position) -> bool {
        self.holds_within(feet, 0)
    }

    /// Whether a body can walk here while every border is shut.
    pub(crate) fn is_well_inside(self, feet: Position) -> bool {
        self.holds_within(feet, Fence::SHUT_DEPTH_MM - 1)
    }

    fn holds_within(self, feet: Position, margin_mm: i64) -> bool {
        let heights = Terrain::BUILD_HEIGHTS.start..Terrain::BUILD_HEIGHTS.end * 2;
        feet.is_in_range()
            && match self {
                Self::Hex(fence) => fence.outside_mm(feet) <= margin_mm && heights.contains(&feet.block().y),
                Self::Owned(cells) => cells.contains(feet.block()),
            }
    }
}

impl Place {
    pub(crate) fn new(zone_id: ZoneId, space: Space) -> Self {
        let (site, terrain) = match space {
            Space::Hex { world } => {
                let (grid, hex) = (world.grid(), zone_id.part());
                let (fence, spawn) = (Fence::new(grid, hex), world.terrain.spawn(grid, hex));
                (
                    Site::Hex(HexPlace { world: world.id, grid, rings: world.rings, hex, fence, spawn }),
                    world.terrain,
                )
            }
            Space::Owned { size, settings } => (
                Site::Owned(Estate { size, settings, sub_zones: Vec::new(), terms_version: 0 }),
                Terrain::OWNED_ZONE,
            ),
        };
        Self { site, terrain, movement: Movement::default() }
    }

    pub(crate) fn as_hex(&self) -> Option<HexPlace> {
        match &self.site {
            Site::Hex(place) => Some(*place),
            Site::Owned(_) => None,
        }
    }

    pub(crate) fn as_estate(&self) -> Option<&Estate> {
        match &self.site {
            Site::Hex(_) => None,
            Site::Owned(estate) => Some(estate),
        }
    }

    pub(crate) fn as_estate_mut(&mut self) -> Option<&mut Estate> {
        match &mut self.site {
            Site::Hex(_) => None,
            Site::Owned(estate) => Some(estate),
        }
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub(crate) fn sight_m(&self) -> u32 {
        self.as_hex().map_or(OWNED_SIGHT_M, |place| place.grid.sight_m())
    }

    pub(crate) fn centre(&self) -> Position {
        match &self.site {
            Site::Hex(place) => place.grid.centre(place.hex),
            Site::Owned(Estate { size: [x, _, z], .. }) => {
                Position::new(i64::from(*x) * 500, 0, i64::from(*z) * 500)
            }
        }
    }

    pub(crate) fn spawn(&self) -> BlockPos {
        match &self.site {
            Site::Hex(place) => place.spawn,
            Site::Owned(estate) => estate.settings.spawn,
        }
    }

    pub(crate) fn set_movement(&mut self, movement: Movement) {
        self.movement = movement;
    }

    /// An owned zone's owner decides on flight there.
    pub(crate) fn movement(&self) -> Movement {
        let flight = self.as_estate().map_or(self.movement.flight, |estate| estate.settings.flight);
        Movement { flight, bounds: self.as_estate().map(|estate| estate.size), ..self.movement }
    }

    pub(crate) fn allows_pvp(&self) -> bool {
        self.as_estate().is_none_or(|estate| estate.settings.pvp)
    }

    /// Whether the cell is this zone's to change.
    pub(crate) fn owns(&self, cell: BlockPos) -> bool {
        match &self.site {
            Site::Hex(place) => {
                cell.is_in_range()
                    && Terrain::BUILD_HEIGHTS.contains(&cell.y)
                    && place.grid.owner_of(cell) == place.hex
            }
            Site::Owned(estate) => Cuboid::of_size(estate.size).contains(cell),
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        match &self.site {
            Site::Hex(place) => Bounds::Hex(place.fence),
            // A body can stand on top of the highest block.
            Site::Owned(Estate { size: [x, y, z], .. }) => {
                Bounds::Owned(Cuboid::of_size([*x, y.saturating_add(1), *z]))
            }
        }
    }

    /// Whether a body may be here while this zone holds it.
    pub(crate) fn has_room_at(&self, feet: Position) -> bool {
        self.bounds().holds_within(feet, Fence::OPEN_DEPTH_MM)
    }
}
