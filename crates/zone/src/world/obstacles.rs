//! The solid things, this zone's and its neighbours', as the movement step takes them.
//!
//! Each stands where it was last shown, and not where it is. That is all that a client can know of it.

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Manifest;
use hexshard_world::{Body, Obstacle, Position};

use super::{EntityTable, World};
use crate::grid::GridCell;
use crate::table::Table;

#[derive(Default)]
pub(super) struct Obstacles {
    /// Of the kinds that are solid.
    sizes_mm: Table<u16, [u32; 3]>,
    /// The furthest that one of them reaches from its position.
    reach_mm: i64,
    by_cell: Table<GridCell, Vec<(EntityId, Obstacle)>>,
    cells: Table<EntityId, GridCell>,
}

impl Obstacles {
    pub(super) fn new(manifest: &Manifest, entities: &EntityTable) -> Self {
        let solid = manifest.kinds.iter().filter(|kind| kind.solid);
        let sizes_mm: Table<_, _> = solid.map(|kind| (kind.id, kind.size_mm)).collect();
        let reach_mm = sizes_mm.values().map(|&size_mm| Obstacle::reach_mm(size_mm)).max().unwrap_or(0);
        let mut obstacles = Self { sizes_mm, reach_mm, ..Self::default() };
        obstacles.update(entities, entities.all().map(|(id, _)| id));
        obstacles
    }

    /// Takes in the tick's changes.
    pub(super) fn follow(&mut self, entities: &EntityTable) {
        let changed = entities.active().map(|(id, _)| id).chain(entities.hidden_this_tick().iter().copied());
        self.update(entities, changed);
    }

    fn update(&mut self, entities: &EntityTable, ids: impl Iterator<Item = EntityId>) {
        if self.sizes_mm.is_empty() {
            return;
        }
        for id in ids.filter(|id| id.player().is_none()) {
            self.remove(id);
            if let Some(shown) = entities.appearance(id)
                && let Some(&size_mm) = self.sizes_mm.get(&shown.description().kind)
            {
                let (pose, cell) = (shown.pose(), GridCell::of(shown.pose()));
                let obstacle = Obstacle { position: pose.position(), yaw: pose.facing(), size_mm };
                self.by_cell.entry(cell).or_default().push((id, obstacle));
                self.cells.insert(id, cell);
            }
        }
    }

    fn remove(&mut self, id: EntityId) {
        let Some(cell) = self.cells.swap_remove(&id) else { return };
        if let Some(listed) = self.by_cell.get_mut(&cell) {
            listed.retain(|&(other, _)| other != id);
            if listed.is_empty() {
                self.by_cell.swap_remove(&cell);
            }
        }
    }
}

impl World {
    /// Those that a step from `at` takes, but for the body that steps.
    pub(crate) fn obstacles_near(&self, at: Position, stepping: EntityId) -> Vec<Obstacle> {
        if self.obstacles.cells.is_empty() {
            return Vec::new();
        }
        let kind = self.entities.local(stepping).and_then(|it| self.manifest.kind(it.kind()));
        let size_mm = kind.map_or(Body::SIZE_MM, |kind| kind.size_mm);
        let range_mm = Obstacle::RANGE_MM + self.obstacles.reach_mm + Obstacle::reach_mm(size_mm);
        let cells = GridCell::square_around(at, range_mm).0;
        let listed = cells.filter_map(|cell| self.obstacles.by_cell.get(&cell)).flatten();
        listed
            .filter(|(id, it)| *id != stepping && it.is_near(at, size_mm))
            .map(|&(_, obstacle)| obstacle)
            .collect()
    }
}
