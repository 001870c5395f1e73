//! The two kinds of zone, and the space that each takes up.

use hexshard_protocol::api::{PlaySettings, Space, SubZoneOutline};
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use hexshard_world::{BlockPos, Body, Cuboid, Fence, Hex, HexGrid, Movement, Position, Terrain};

const OWNED_SIGHT_M: u32 = 128;

pub(crate) struct Area {
    kind: AreaKind,
    terrain: Terrain,
}

/// The world of a hex, as it was when the hex started.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldInfo {
    pub id: WorldId,
    pub name: String,
    /// How many times it has been reset.
    pub resets: u32,
}

enum AreaKind {
    Hex { area: HexArea, spawn: BlockPos, info: WorldInfo },
    Owned { size: [u32; 3], terms: ZoneTerms },
}

#[derive(Clone, Copy)]
pub(crate) struct HexArea {
    pub(crate) world: WorldId,
    pub(crate) grid: HexGrid,
    pub(crate) rings: u32,
    pub(crate) hex: Hex,
    pub(crate) fence: Fence,
}

/// The part of an owned zone's terms that is the same for every player.
pub(crate) struct ZoneTerms {
    /// 0 until control has given them.
    pub(crate) version: u64,
    pub(crate) owner: Option<PlayerId>,
    pub(crate) settings: PlaySettings,
    pub(crate) sub_zones: Vec<SubZoneOutline>,
}

impl ZoneTerms {
    pub(crate) fn sub_zone_at(&self, cell: BlockPos) -> Option<&SubZoneOutline> {
        self.sub_zones.iter().find(|outline| outline.cells().contains(cell))
    }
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

impl Area {
    pub(crate) fn new(zone_id: ZoneId, space: Space) -> Self {
        match space {
            Space::Hex { world } => {
                let (grid, hex) = (world.grid(), zone_id.part());
                let area =
                    HexArea { world: world.id, grid, rings: world.rings, hex, fence: Fence::new(grid, hex) };
                let spawn = world.terrain.spawn(grid, hex);
                let info = WorldInfo { id: world.id, name: world.name, resets: world.resets };
                Self { kind: AreaKind::Hex { area, spawn, info }, terrain: world.terrain }
            }
            Space::Owned { size, settings } => {
                let terms = ZoneTerms { version: 0, owner: None, settings, sub_zones: Vec::new() };
                Self { kind: AreaKind::Owned { size, terms }, terrain: Terrain::OWNED_ZONE }
            }
        }
    }

    pub(crate) fn world_info(&self) -> Option<&WorldInfo> {
        match &self.kind {
            AreaKind::Hex { info, .. } => Some(info),
            AreaKind::Owned { .. } => None,
        }
    }

    pub(crate) fn as_hex(&self) -> Option<HexArea> {
        match self.kind {
            AreaKind::Hex { area, .. } => Some(area),
            AreaKind::Owned { .. } => None,
        }
    }

    /// `None` for a hex.
    pub(crate) fn terms(&self) -> Option<&ZoneTerms> {
        match &self.kind {
            AreaKind::Hex { .. } => None,
            AreaKind::Owned { terms, .. } => Some(terms),
        }
    }

    pub(crate) fn is_owned(&self) -> bool {
        self.terms().is_some()
    }

    /// Ignores terms that are older than those in force.
    pub(crate) fn set_terms(&mut self, new: ZoneTerms) {
        if let AreaKind::Owned { terms, .. } = &mut self.kind
            && terms.version <= new.version
        {
            *terms = new;
        }
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub(crate) fn sight_m(&self) -> u32 {
        self.as_hex().map_or(OWNED_SIGHT_M, |area| area.grid.sight_m())
    }

    pub(crate) fn centre(&self) -> Position {
        match self.kind {
            AreaKind::Hex { area, .. } => area.grid.centre(area.hex),
            AreaKind::Owned { size: [x, _, z], .. } => {
                Position::new(i64::from(x) * 500, 0, i64::from(z) * 500)
            }
        }
    }

    /// Whoever is sent to exactly this position is put on open ground near it.
    pub(crate) fn spawn_point(&self) -> Position {
        let cell = match &self.kind {
            AreaKind::Hex { spawn, .. } => *spawn,
            AreaKind::Owned { terms, .. } => terms.settings.spawn,
        };
        Body::standing_in(cell).position
    }

    /// The game's movement as it holds here. An owned zone's owner decides on flight.
    pub(crate) fn movement(&self, game: Movement) -> Movement {
        match &self.kind {
            AreaKind::Hex { .. } => Movement { bounds: None, ..game },
            AreaKind::Owned { size, terms } => {
                Movement { flight: terms.settings.flight, bounds: Some(*size), ..game }
            }
        }
    }

    pub(crate) fn allows_pvp(&self) -> bool {
        self.terms().is_none_or(|terms| terms.settings.pvp)
    }

    /// Whether the cell is this zone's to change.
    pub(crate) fn owns(&self, cell: BlockPos) -> bool {
        match self.kind {
            AreaKind::Hex { area, .. } => {
                cell.is_in_range()
                    && Terrain::BUILD_HEIGHTS.contains(&cell.y)
                    && area.grid.owner_of(cell) == area.hex
            }
            AreaKind::Owned { size, .. } => Cuboid::of_size(size).contains(cell),
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        match self.kind {
            AreaKind::Hex { area, .. } => Bounds::Hex(area.fence),
            // A body can stand on top of the highest block.
            AreaKind::Owned { size: [x, y, z], .. } => {
                Bounds::Owned(Cuboid::of_size([x, y.saturating_add(1), z]))
            }
        }
    }

    /// At most the distance along the ground to this zone. It is 0 or less inside.
    pub(crate) fn outside_mm(&self, at: Position) -> i64 {
        match self.kind {
            AreaKind::Hex { area, .. } => area.fence.outside_mm(at),
            AreaKind::Owned { size: [x, _, z], .. } => {
                (-at.x).max(-at.z).max(at.x - i64::from(x) * 1000).max(at.z - i64::from(z) * 1000)
            }
        }
    }

    /// Whether a body may be here while this zone holds it.
    pub(crate) fn has_room_at(&self, feet: Position) -> bool {
        self.bounds().holds_within(feet, Fence::OPEN_DEPTH_MM)
    }
}
