//! All entities, indexed by place, by kind, and by whether a tick need look at them.

use std::collections::BTreeSet;

use hexshard_protocol::api::Hold;
use hexshard_protocol::wire::{Description, Pose};
use hexshard_protocol::{EntityId, Epoch, PlayerId};
use hexshard_world::{Body, Position};

use super::appearance::Appearance;
use super::entity::{Entity, Local, Player, Role, Thing};
use crate::grid::GridCell;
use crate::table::{Table, TableSet};

/// Further than any two entities of a zone are apart, and safe to add to a position.
const MAX_DISTANCE_MM: i64 = 1 << 28;

#[derive(Default)]
pub(crate) struct EntityTable {
    /// This zone's players come first, as most stages of a tick go through them all.
    rows: Table<EntityId, Entity>,
    by_cell: Table<GridCell, Vec<EntityId>>,
    /// Those that this zone holds.
    by_kind: BTreeSet<(u16, EntityId)>,
    player_count: usize,
    /// The things and ghosts that are shown and have changed of late.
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

    /// This zone's players, and whatever else has changed of late. A tick need not look at the rest.
    pub(crate) fn active(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.all()
            .take(self.player_count)
            .chain(self.active.iter().filter_map(|&id| Some((id, self.get(id)?))))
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
        self.rows.values().take(self.player_count).filter_map(|entity| match &entity.role {
            Role::Player(player) => Some(&**player),
            _ => None,
        })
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
        let (square, count) = GridCell::square_around(at, distance_mm.clamp(0, MAX_DISTANCE_MM));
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
        }
        self.by_cell.entry(entity.grid_cell).or_default().push(id);
        let is_player = matches!(entity.role, Role::Player(_));
        let (index, _) = self.rows.insert_full(id, entity);
        if is_player {
            self.rows.swap_indices(index, self.player_count);
            self.player_count += 1;
        } else {
            self.active.insert(id);
        }
    }

    pub(super) fn remove(&mut self, id: EntityId) -> Option<Entity> {
        self.hide(id);
        self.take(id)
    }

    fn take(&mut self, id: EntityId) -> Option<Entity> {
        let mut index = self.rows.get_index_of(&id)?;
        if index < self.player_count {
            self.player_count -= 1;
            self.rows.swap_indices(index, self.player_count);
            index = self.player_count;
        }
        let (_, entity) = self.rows.swap_remove_index(index)?;
        self.active.swap_remove(&id);
        if let Some(local) = entity.local() {
            self.by_kind.remove(&(local.kind, id));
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

    /// Says whether that has changed it.
    pub(super) fn set_body(&mut self, id: EntityId, body: Body) -> bool {
        let Some(local) = self.local_mut(id).filter(|local| local.body != body) else { return false };
        local.body = body;
        self.set_pose(id, body.position, Pose::new(body.position, body.yaw));
        true
    }

    pub(super) fn set_pose(&mut self, id: EntityId, position: Position, pose: Pose) {
        let Some(entity) = self.change_appearance(id, |appearance| appearance.set_pose(pose)) else { return };
        let (before, now) = (entity.grid_cell, GridCell::at(position));
        if before != now {
            entity.grid_cell = now;
            self.unlist(id, before);
            self.by_cell.entry(now).or_default().push(id);
        }
    }

    pub(super) fn change_appearance(
        &mut self,
        id: EntityId,
        change: impl FnOnce(&mut Appearance),
    ) -> Option<&mut Entity> {
        let (index, _, entity) = self.rows.get_full_mut(&id)?;
        if let Some(appearance) = &mut entity.appearance {
            change(appearance);
            if index >= self.player_count && appearance.has_changed_this_tick() {
                self.active.insert(id);
            }
        }
        Some(entity)
    }

    pub(super) fn show(&mut self, pose: Pose, description: Description) {
        let id = description.entity;
        if let Some(entity) = self.rows.get_mut(&id) {
            entity.appearance.get_or_insert_with(|| Appearance::new(pose, description.clone()));
        }
        self.change_appearance(id, |appearance| {
            appearance.set_pose(pose);
            appearance.redescribe(description);
        });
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
        for appearance in
            self.rows.values_mut().take(self.player_count).filter_map(|it| it.appearance.as_mut())
        {
            appearance.end_tick();
        }
        self.active.retain(|id| {
            self.rows.get_mut(id).and_then(|entity| entity.appearance.as_mut()).is_some_and(|appearance| {
                appearance.end_tick();
                !appearance.is_at_rest()
            })
        });
    }
}
