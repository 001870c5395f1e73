//! The solid things that have no mass, this zone's and its neighbours', as rigid bodies meet them.

use std::collections::BTreeMap;

use hexshard_physics::Shape;
use hexshard_protocol::EntityId;
use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::Pose;
use hexshard_world::{Body, Position};

use super::shape_of;
use crate::table::{Table, TableSet};
use crate::world::World;

/// The most that a script can move a thing in a tick. A ghost that moves further has been teleported.
const MAX_MOVE_MM: i64 = 2500;

#[derive(Default)]
pub(super) struct SolidThings {
    /// By kind. Empty in a game that has no rigid bodies.
    shapes: Table<u16, Shape>,
    in_engine: TableSet<EntityId>,
    /// Those of them that a neighbour holds, and where each was last seen.
    ghosts: BTreeMap<EntityId, Position>,
}

impl SolidThings {
    pub(super) fn set_kinds(&mut self, manifest: &Manifest) {
        let has_rigid_bodies = manifest.kinds.iter().any(|kind| kind.mass_kg > 0);
        let kinds = manifest.kinds.iter().filter(|kind| has_rigid_bodies && kind.solid && kind.mass_kg == 0);
        self.shapes = kinds.map(|kind| (kind.id, shape_of(kind))).collect();
    }

    /// Brings the engine up to date with one entity. Says whether it is such a thing.
    pub(super) fn update(
        &mut self,
        world: &World,
        engine: &mut hexshard_physics::Physics,
        id: EntityId,
    ) -> bool {
        let last_seen = self.ghosts.remove(&id);
        let shown = world.entities().appearance(id);
        let Some((pose, shape)) =
            shown.and_then(|shown| Some((shown.pose(), *self.shapes.get(&shown.description().kind)?)))
        else {
            if self.in_engine.swap_remove(&id) {
                engine.remove(id.0);
            }
            return false;
        };
        let body = match world.entities().local(id) {
            Some(local) => local.body(),
            None => {
                self.ghosts.insert(id, pose.position());
                ghost_body(pose, last_seen)
            }
        };
        engine.move_kinematic(id.0, shape, body);
        self.in_engine.insert(id);
        true
    }

    /// Follows the moves that raise no event: of things that walk or that another instance moves, and of ghosts.
    pub(super) fn follow(&mut self, world: &World, engine: &mut hexshard_physics::Physics) {
        if self.shapes.is_empty() {
            return;
        }
        let entities = world.entities();
        let lapsed = Vec::from_iter(self.ghosts.keys().copied().filter(|&id| entities.get(id).is_none()));
        for id in entities.active().map(|(id, _)| id).filter(|id| id.player().is_none()).chain(lapsed) {
            self.update(world, engine, id);
        }
    }
}

fn ghost_body(pose: Pose, last_seen: Option<Position>) -> Body {
    let to = pose.position();
    let from = last_seen.filter(|from| from.distance_mm(to) <= MAX_MOVE_MM).unwrap_or(to);
    let velocity = [to.x - from.x, to.y - from.y, to.z - from.z].map(|mm| mm as i16);
    Body { position: to, velocity, yaw: pose.facing(), grounded: true }
}
