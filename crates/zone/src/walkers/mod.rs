//! Things that walk by the players' step, along paths.

use std::collections::BTreeSet;

use hexshard_protocol::EntityId;
use hexshard_world::{BlockPos, Edges};

use crate::borders::ThingFences;
use crate::context::Context;
use crate::world::World;

#[derive(Default)]
pub(crate) struct Walkers {
    moving: BTreeSet<EntityId>,
}

impl Walkers {
    /// The things that may have moved, or stand past an edge.
    pub(crate) fn moving(&self) -> &BTreeSet<EntityId> {
        &self.moving
    }

    /// Follows a change to a thing. With `starts_afresh`, it has been put somewhere or given a walk.
    pub(crate) fn update(&mut self, _world: &World, _id: EntityId, _starts_afresh: bool) {}

    /// The cells from `min` to `max` have changed.
    pub(crate) fn blocks_changed(&mut self, _min: BlockPos, _max: BlockPos) {}

    /// Throws back a thing that is walking, or a mount. Any other stays where it is.
    pub(crate) fn push(&mut self, _world: &mut World, _id: EntityId, _velocity_mm_s: [i32; 3]) {}

    pub(crate) fn step(&mut self, _cx: &mut Context, _fences: &ThingFences) {}

    /// The edges behind which a walker needs a server.
    pub(crate) fn edges_neared(&self, _world: &World) -> Edges {
        Edges::default()
    }
}
