//! Scripts' rays, and their share of a zone's projectiles.

use hexshard_world::{BlockPos, Form, Position, Solids, trace_blocks};

use super::Transaction;
use crate::rules::{RayHit, RayOptions};
use crate::world::journal::Key;
use crate::world::{Ray, Rewind};

/// The blocks as the transaction has them, as far off as a ray goes.
struct Distant<'t, 'w>(&'t mut Transaction<'w>);

impl Solids for Distant<'_, '_> {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        match self.0.world.uncommitted_block(cell) {
            Some(_) => self.0.form(cell),
            None => self.0.world.blocks.distant().form(cell),
        }
    }
}

impl Transaction<'_> {
    pub(crate) fn cast(&mut self, from: Position, to: Position, options: RayOptions<'_>) -> Option<RayHit> {
        self.read(Key::List(None));
        let block = trace_blocks(from, to, &mut Distant(self))
            .map(|(cell, contact)| (cell, self.block(cell), contact));
        let world = &*self.world;
        let viewer = options.seen_by.and_then(|id| world.entities.player(id.player()?));
        let rewind = viewer
            .map_or(Rewind::default(), |it| world.rewind(it.body().position, world.tick, it.posture().lag));
        world.nearer_of(Ray { from, to, rewind, hits_at_start: false }, block, |shown| {
            let id = shown.description().entity;
            let is_ignored = options.seen_by == Some(id) || options.ignore.contains(&id);
            !is_ignored
                && (id.player().is_none() || shown.is_alive())
                && (world.has(id) || self.is_abroad(id))
        })
    }

    /// False if the zone has as many as it may.
    pub(crate) fn reserve_projectile(&mut self) -> bool {
        let has_room = self.world.has_room_for_projectiles(1);
        self.world.projectile_count += usize::from(has_room);
        has_room
    }
}
