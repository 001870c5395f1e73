//! Ghosts: read-only copies of the entities that neighbouring hexes hold.

use std::time::Duration;

use hexshard_protocol::api::Hold;
use hexshard_protocol::{EntityId, Epoch};
use hexshard_world::Direction;

use super::entity::{Entity, Ghost, Role};
use super::{World, WorldEvent};
use crate::io::border;

impl World {
    /// Says whether it could be understood. If not, the neighbour must describe its entities afresh.
    pub(crate) fn update_ghost(&mut self, edge: Direction, update: border::Ghost) -> bool {
        let border::Ghost { entity: id, epoch, pose, description, is_new } = update;
        let description = description.filter(|description| description.entity == id);
        let ghost = |is_described| Role::Ghost(Ghost { edge, heard_at: self.now, is_described });
        let is_described = match self.entities.get_mut(id) {
            Some(Entity { role: role @ Role::Ghost(_), epoch: known, .. }) if *known <= epoch => {
                let is_described = is_new
                    || *known == epoch && matches!(role, Role::Ghost(Ghost { is_described: true, .. }));
                (*role, *known) = (ghost(is_described), epoch);
                is_described
            }
            // It is old news, or about an entity held here, of which only the store can say otherwise.
            Some(_) => return true,
            None if is_new && description.is_some() => {
                self.entities.put(id, epoch, ghost(true), pose.position());
                true
            }
            None => return false,
        };
        self.entities.set_pose(id, pose.position(), pose);
        match description {
            Some(whole) if is_new => self.entities.show(pose, whole),
            Some(changes) => {
                self.entities.change_appearance(id, |appearance| appearance.amend(changes));
            }
            None => {}
        }
        is_described
    }

    pub(crate) fn remove_ghost(&mut self, id: EntityId, epoch: Epoch) {
        if self.entities.get(id).is_some_and(|entity| entity.owner_edge().is_some() && entity.epoch == epoch)
        {
            self.entities.remove(id);
        }
    }

    /// Removes the ghosts that have gone unheard of for `linger`. Gives the earliest time that another can lapse.
    pub(crate) fn expire_ghosts(&mut self, linger: Duration) -> Duration {
        let (mut lapsed, mut next) = (Vec::new(), self.now + linger);
        for (id, entity) in self.entities.all() {
            match entity.role {
                Role::Ghost(ghost) if ghost.heard_at + linger <= self.now => lapsed.push(id),
                Role::Ghost(ghost) => next = next.min(ghost.heard_at + linger),
                Role::Player(_) | Role::Thing(_) => {}
            }
        }
        for id in lapsed {
            self.entities.remove(id);
        }
        next
    }

    /// Keeps in view, as the neighbour's ghost, what has just crossed.
    pub(crate) fn turn_into_ghost(&mut self, id: EntityId, edge: Direction, new_epoch: Epoch) {
        let Some(entity) = self.entities.get(id) else { return };
        let Some(position) = entity.position() else { return };
        self.events.push_back(match id.player() {
            Some(player_id) => WorldEvent::PlayerGone(Hold { player_id, epoch: entity.epoch }),
            None => WorldEvent::ThingChanged(id),
        });
        self.forget_entity(id);
        let ghost = Ghost { edge, heard_at: self.now, is_described: false };
        self.entities.put(id, new_epoch, Role::Ghost(ghost), position);
    }
}
