//! The space that a server runs: a hex, or an owned zone.

use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{PlaySettings, Space, SubZoneOutline, World};
use hexshard_world::{BlockPos, Cuboid, Direction, Fence, Position, Terrain};

pub(in crate::server) struct ZoneSpace {
    pub(in crate::server) zone_id: ZoneId,
    space: Space,
    pub(super) sub_zones: Vec<SubZoneOutline>,
    /// The version of an owned zone's terms, or 0 while someone's are not known.
    pub(super) terms_version: u64,
}

impl ZoneSpace {
    pub(super) fn new(zone_id: ZoneId, space: Space) -> Self {
        Self { zone_id, space, sub_zones: Vec::new(), terms_version: 0 }
    }

    pub(super) fn world(&self) -> Option<&World> {
        if let Space::Hex { world } = &self.space { Some(world) } else { None }
    }

    pub(in crate::server) fn origin(&self) -> Position {
        self.world().map(|world| world.grid().centre(self.zone_id.part())).unwrap_or_default()
    }

    pub(in crate::server) fn hex_radius(&self) -> u32 {
        self.world().map_or(0, |world| world.hex_radius)
    }

    pub(super) fn terrain(&self) -> Terrain {
        self.world().map_or(Terrain::OWNED_ZONE, |world| Terrain::clone(&world.terrain))
    }

    pub(super) fn fence(&self) -> Option<Fence> {
        self.world().map(|world| Fence::new(world.grid(), self.zone_id.part()))
    }

    /// Nothing at the world's rim.
    pub(super) fn neighbour(&self, edge: Direction) -> Option<ZoneId> {
        let (world, hex) = (self.world()?, self.zone_id.part().neighbour(edge));
        (hex.ring() <= world.rings.into()).then_some(ZoneId::Hex(world.id, hex))
    }

    pub(super) fn set_settings(&mut self, new: PlaySettings) {
        if let Space::Owned { settings, .. } = &mut self.space {
            *settings = new;
        }
    }

    pub(super) fn allows_pvp(&self) -> bool {
        !matches!(self.space, Space::Owned { settings, .. } if !settings.pvp)
    }

    pub(super) fn spawn(&self) -> BlockPos {
        match &self.space {
            Space::Hex { world } => world.terrain.spawn(world.grid(), self.zone_id.part()),
            Space::Owned { settings, .. } => settings.spawn,
        }
    }

    pub(super) fn owns(&self, cell: BlockPos) -> bool {
        match &self.space {
            Space::Hex { world } => {
                Terrain::BUILD_HEIGHTS.contains(&cell.y) && world.grid().owner_of(cell) == self.zone_id.part()
            }
            Space::Owned { size, .. } => Cuboid::of_size(*size).contains(cell),
        }
    }
}
