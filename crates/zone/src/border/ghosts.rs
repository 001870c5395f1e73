//! Showing this hex's players and goings-on to the neighbours, and theirs here.

use std::time::Duration;

use hexshard_protocol::wire::{Description, Message, Pose, ServerMessage};
use hexshard_protocol::{EntityId, Epoch};
use hexshard_world::{Body, Direction, Fence, Position};

use crate::entities::{Entity, Owner};
use crate::io::border::{BorderMessage, Ghost};
use crate::replication::{Audience, Cell};
use crate::zone::Zone;

/// A ghost that nobody lists stays this long, which bridges a crossing between two other hexes and the
/// move of its own hex to another node.
const GHOST_LINGER: Duration = Duration::from_millis(1500);
const KEEP_ALIVE_EVERY: Duration = Duration::from_millis(250);
/// For things that stand still: often enough that they do not lapse.
const RELIST_EVERY: Duration = Duration::from_millis(500);
/// Enough to even out two clocks that tick almost together, and little enough to add no lag worth naming.
const MAX_QUEUED_TICKS: usize = 2;

impl Zone {
    /// How near to a neighbour something must be for its players to see it, standing past their edge.
    fn ghost_range_mm(&self) -> i64 {
        self.sight_mm() + Fence::OPEN_DEPTH_MM
    }

    pub(crate) fn send_ghosts(&mut self) {
        let (now, range_mm) = (self.now, self.ghost_range_mm());
        for edge in Direction::ALL {
            let Some(neighbour) = &mut self.neighbours[edge.index()] else { continue };
            let Some(link) = &mut neighbour.link else { continue };
            // Someone about to cross will want to see those that they leave behind from the first tick.
            let is_needed =
                link.is_watching || self.players.values().any(|player| player.approaches.contains_key(&edge));
            let is_shown = |entity: &Entity| {
                entity.owner == Owner::Here && neighbour.fence.outside_mm(entity.pose.position()) < range_mm
            };
            let (mut ghosts, mut described) = (Vec::new(), Vec::with_capacity(link.described.len()));
            let lists_all = link.relist_at <= now;
            if lists_all {
                link.relist_at = now + RELIST_EVERY;
            }
            if is_needed {
                for (&id, entity) in self.entities.iter().filter(|(_, entity)| is_shown(entity)) {
                    let is_known = link.described.binary_search(&(id, entity.epoch)).is_ok();
                    described.push((id, entity.epoch));
                    if is_known && !lists_all && entity.is_still() {
                        continue;
                    }
                    let description =
                        if is_known { entity.changes() } else { Some(entity.description().clone()) };
                    ghosts.push(Ghost {
                        entity: id,
                        epoch: entity.epoch,
                        pose: entity.pose,
                        description,
                        is_new: !is_known,
                    });
                }
            }
            described.sort_unstable();
            link.described = described;
            let watching = neighbour.is_wanted;
            let keeps_alive = (watching || link.is_watching) && now - link.sent_at >= KEEP_ALIVE_EVERY;
            if !ghosts.is_empty() || keeps_alive {
                link.sent_at = now;
                self.tell(edge, BorderMessage::Ghosts { watching, ghosts });
            }
        }
    }

    pub(super) fn queue_ghosts(&mut self, edge: Direction, watching: bool, ghosts: Vec<Ghost>) {
        let Some(link) = self.link(edge) else { return };
        link.is_watching = watching;
        link.inbox.push_back(ghosts);
        if link.inbox.len() > MAX_QUEUED_TICKS {
            self.play_tick_of(edge);
        }
    }

    pub(crate) fn play_ghosts(&mut self) {
        Direction::ALL.into_iter().for_each(|edge| self.play_tick_of(edge));
        let now = self.now;
        self.entities.retain(|_, entity| match entity.owner {
            Owner::Here => true,
            Owner::Neighbour { heard_at, .. } => now - heard_at < GHOST_LINGER,
        });
    }

    fn play_tick_of(&mut self, edge: Direction) {
        let Some(ghosts) = self.link(edge).and_then(|link| link.inbox.pop_front()) else { return };
        let heard_at = self.now;
        let owner = |is_described| Owner::Neighbour { edge, heard_at, is_described };
        let mut has_stranger = false;
        for Ghost { entity: id, epoch, pose, description, is_new } in ghosts {
            if !pose.position().is_in_range() {
                continue;
            }
            match (self.entities.get_mut(&id), description) {
                // For a player held here, only the store can say otherwise.
                (Some(entity), _) if entity.owner == Owner::Here || entity.epoch > epoch => {}
                (Some(entity), description) => {
                    let was_described = matches!(entity.owner, Owner::Neighbour { is_described: true, .. });
                    let is_described = is_new || was_described && entity.epoch == epoch;
                    has_stranger |= !is_described;
                    (entity.owner, entity.epoch, entity.pose) = (owner(is_described), epoch, pose);
                    match description {
                        Some(whole) if is_new => entity.redescribe(whole),
                        Some(changes) => entity.amend(changes),
                        None => {}
                    }
                }
                (None, Some(description)) if is_new => {
                    self.entities.insert(id, Entity::new(owner(true), epoch, pose, description));
                }
                (None, _) => has_stranger = true,
            }
        }
        // Its description came while it was still held here, or it lapsed while the peer was paused.
        if has_stranger {
            self.ask_for_restart(edge);
        }
    }

    /// Makes an entity of this zone's, takes over its ghost, or brings it up to date.
    pub(crate) fn show_here(&mut self, epoch: Epoch, body: Body, description: Description) {
        let (id, pose) = (description.entity, Pose::new(body.position, body.yaw));
        match self.entities.get_mut(&id) {
            Some(entity) => {
                (entity.owner, entity.epoch, entity.pose) = (Owner::Here, epoch, pose);
                entity.redescribe(description);
            }
            None => drop(self.entities.insert(id, Entity::new(Owner::Here, epoch, pose, description))),
        }
    }

    /// Removes an entity of this zone's, and its ghosts.
    pub(crate) fn remove_entity(&mut self, entity: EntityId, epoch: Epoch) {
        self.entities.swap_remove(&entity);
        Direction::ALL.into_iter().for_each(|edge| self.tell(edge, BorderMessage::Left { entity, epoch }));
    }

    pub(super) fn remove_ghost(&mut self, id: EntityId, epoch: Epoch) {
        for link in self.neighbours.iter_mut().flatten().filter_map(|neighbour| neighbour.link.as_mut()) {
            link.inbox
                .iter_mut()
                .for_each(|ghosts| ghosts.retain(|ghost| (ghost.entity, ghost.epoch) != (id, epoch)));
        }
        if self.entities.get(&id).is_some_and(|entity| entity.owner != Owner::Here && entity.epoch == epoch) {
            self.entities.swap_remove(&id);
        }
    }

    /// To the whole hex, and to those within sight across its borders.
    pub(crate) fn show_to_all(&mut self, at: Position, message: &ServerMessage<'_>) {
        self.replication.announce(Audience::Everyone, message);
        self.show_abroad(at, false, message);
    }

    /// To those near a place, on either side of a border.
    pub(crate) fn show_nearby(&mut self, at: Position, message: &ServerMessage<'_>) {
        self.replication.announce(Audience::Near(Cell::at(at)), message);
        self.show_abroad(at, true, message);
    }

    fn show_abroad(&mut self, at: Position, near_only: bool, message: &ServerMessage<'_>) {
        for edge in Direction::ALL {
            if let Some(neighbour) = &self.neighbours[edge.index()]
                && neighbour.link.as_ref().is_some_and(|link| link.is_watching)
                && neighbour.fence.outside_mm(at) < self.ghost_range_mm()
            {
                self.tell(edge, BorderMessage::Show { at, near_only, frame: message.to_frame() });
            }
        }
    }

    pub(super) fn relay(&mut self, at: Position, near_only: bool, frame: &[u8]) {
        let cell = Cell::at(at);
        self.replication
            .relay(if near_only { Audience::Near(cell) } else { Audience::InSightOf(cell) }, frame);
    }
}
