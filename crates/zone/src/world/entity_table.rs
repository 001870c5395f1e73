//! All entities, indexed by place, by kind, and by whether a tick need look at them.

use std::collections::BTreeSet;

use hexshard_protocol::api::Hold;
use hexshard_protocol::wire::{Description, Pose};
use hexshard_protocol::{EntityId, Epoch, PlayerId};
use hexshard_world::Position;

use super::appearance::Appearance;
use super::entity::{Entity, Local, Player, Role, Thing};
use crate::grid::GridCell;
use crate::table::{Table, TableSet};

/// Further than any two entities of a zone are apart, and safe to add to a position.
const MAX_DISTANCE_MM: i64 = 1 << 28;

#[derive(Default)]
pub(crate) struct EntityTable {
    rows: Table<EntityId, Entity>,
    by_cell: Table<GridCell, Vec<EntityId>>,
    /// Those that this zone holds.
    by_kind: BTreeSet<(u16, EntityId)>,
    player_count: usize,
    /// Those shown that are this zone's players, or have changed of late. The rest cost a tick nothing.
    active: TableSet<EntityId>,
    hidden_this_tick: Vec<EntityId>,
}

impl EntityTable {
    pub(crate) fn get(&self, id: EntityId) -> Option<&Entity> {
        self.rows.get(&id)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.rows.iter().map(|(&id, entity)| (id, entity))
    }

    pub(crate) fn active(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.active.iter().filter_map(|&id| Some((id, self.get(id)?)))
    }

    pub(crate) fn hidden_this_tick(&self) -> &[EntityId] {
        &self.hidden_this_tick
    }

    pub(crate) fn appearance(&self, id: EntityId) -> Option<&Appearance> {
        self.get(id)?.appearance()
    }

    pub(crate) fn local(&self, id: EntityId) -> Option<&Local> {
        self.get(id)?.local()
    }

    pub(crate) fn player(&self, id: PlayerId) -> Option<&Player> {
        let Role::Player(player) = &self.get(id.into())?.role else { return None };
        Some(player)
    }

    /// The player, unless they have left or come back since.
    pub(crate) fn held(&self, hold: Hold) -> Option<&Player> {
        self.player(hold.player_id).filter(|player| player.hold == hold)
    }

    pub(crate) fn thing(&self, id: EntityId) -> Option<&Thing> {
        let Role::Thing(thing) = &self.get(id)?.role else { return None };
        Some(thing)
    }

    /// This zone's own, of one kind or of all: players first, and then by kind and id.
    pub(super) fn locals(&self, kind: Option<u16>) -> impl Iterator<Item = EntityId> {
        let (first, last) = (kind.unwrap_or(0), kind.unwrap_or(u16::MAX));
        self.by_kind.range((first, EntityId(0))..=(last, EntityId(u64::MAX))).map(|&(_, id)| id)
    }

    pub(crate) fn players(&self) -> impl Iterator<Item = &Player> {
        self.locals(Some(Description::PLAYER)).filter_map(|id| self.player(id.player()?))
    }

    pub(crate) fn players_where(&self, test: impl Fn(&Player) -> bool) -> Vec<Hold> {
        self.players().filter(|player| test(player)).map(Player::hold).collect()
    }

    pub(crate) fn player_count(&self) -> usize {
        self.player_count
    }

    pub(crate) fn thing_count(&self) -> usize {
        self.by_kind.len() - self.player_count
    }

    pub(crate) fn in_cell(&self, cell: GridCell) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.by_cell.get(&cell).into_iter().flatten().filter_map(|&id| Some((id, self.get(id)?)))
    }

    /// All within the distance along the ground, and some that are further. The position must be in range.
    pub(crate) fn around(&self, at: Position, distance_mm: i64) -> impl Iterator<Item = (EntityId, &Entity)> {
        let corner = |offset: i64| GridCell::at(Position::new(at.x + offset, at.y, at.z + offset));
        let distance_mm = distance_mm.clamp(0, MAX_DISTANCE_MM);
        let (square, count) = corner(-distance_mm).rectangle_to(corner(distance_mm));
        let cells: Vec<_> = if count <= 9.max(self.by_cell.len() as u64) {
            square.collect()
        } else {
            self.by_cell.keys().copied().collect()
        };
        cells.into_iter().flat_map(|cell| self.in_cell(cell))
    }

    pub(super) fn get_mut(&mut self, id: EntityId) -> Option<&mut Entity> {
        self.rows.get_mut(&id)
    }

    pub(super) fn local_mut(&mut self, id: EntityId) -> Option<&mut Local> {
        self.get_mut(id)?.local_mut()
    }

    pub(super) fn player_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        let Role::Player(player) = &mut self.get_mut(id.into())?.role else { return None };
        Some(player)
    }

    pub(super) fn thing_mut(&mut self, id: EntityId) -> Option<&mut Thing> {
        let Role::Thing(thing) = &mut self.get_mut(id)?.role else { return None };
        Some(thing)
    }

    /// Adds an entity, or gives one that is here a new role. A new one is not shown yet.
    pub(super) fn put(&mut self, id: EntityId, epoch: Epoch, role: Role, position: Position) {
        let appearance = self.take(id).and_then(|earlier| earlier.appearance);
        let entity = Entity { epoch, role, appearance, grid_cell: GridCell::at(position) };
        if let Some(local) = entity.local() {
            self.by_kind.insert((local.kind, id));
            self.player_count += usize::from(id.player().is_some());
        }
        self.by_cell.entry(entity.grid_cell).or_default().push(id);
        self.rows.insert(id, entity);
        self.active.insert(id);
    }

    pub(super) fn remove(&mut self, id: EntityId) -> Option<Entity> {
        self.hide(id);
        self.take(id)
    }

    fn take(&mut self, id: EntityId) -> Option<Entity> {
        let entity = self.rows.swap_remove(&id)?;
        if let Some(local) = entity.local() {
            self.by_kind.remove(&(local.kind, id));
            self.player_count -= usize::from(id.player().is_some());
        }
        self.unlist(id, entity.grid_cell);
        Some(entity)
    }

    fn unlist(&mut self, id: EntityId, cell: GridCell) {
        if let Some(ids) = self.by_cell.get_mut(&cell) {
            ids.retain(|&other| other != id);
            if ids.is_empty() {
                self.by_cell.swap_remove(&cell);
            }
        }
    }

    /// Call it whenever a body has moved.
    pub(super) fn set_pose(&mut self, id: EntityId, position: Position, pose: Pose) {
        self.change_appearance(id, |appearance| appearance.set_pose(pose));
        let Some(entity) = self.rows.get_mut(&id) else { return };
        let (before, now) = (entity.grid_cell, GridCell::at(position));
        if before != now {
            entity.grid_cell = now;
            self.unlist(id, before);
            self.by_cell.entry(now).or_default().push(id);
        }
    }

    pub(super) fn change_appearance(&mut self, id: EntityId, change: impl FnOnce(&mut Appearance)) {
        if let Some(appearance) = self.rows.get_mut(&id).and_then(|entity| entity.appearance.as_mut()) {
            let was_at_rest = appearance.is_at_rest();
            change(appearance);
            if was_at_rest && !appearance.is_at_rest() {
                self.active.insert(id);
            }
        }
    }

    pub(super) fn show(&mut self, pose: Pose, description: Description) {
        let id = description.entity;
        match self.rows.get_mut(&id) {
            Some(Entity { appearance: hidden @ None, .. }) => {
                *hidden = Some(Appearance::new(pose, description));
                self.active.insert(id);
            }
            _ => self.change_appearance(id, |appearance| {
                appearance.set_pose(pose);
                appearance.redescribe(description);
            }),
        }
    }

    /// Says whether it was shown.
    pub(super) fn hide(&mut self, id: EntityId) -> bool {
        let was_shown = self.rows.get_mut(&id).and_then(|entity| entity.appearance.take()).is_some();
        if was_shown {
            self.hidden_this_tick.push(id);
        }
        was_shown
    }

    pub(super) fn end_tick(&mut self) {
        self.hidden_this_tick.clear();
        self.active.retain(|id| {
            let Some(Entity { appearance: Some(appearance), role, .. }) = self.rows.get_mut(id) else {
                return false;
            };
            appearance.end_tick();
            !appearance.is_at_rest() || matches!(role, Role::Player(_))
        });
    }
}
