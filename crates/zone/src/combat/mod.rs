//! Swings, weapons, projectiles, blasts, damage, death and respawn. The owner of the target decides every hit.

mod blasts;
mod blocks;
mod damage;
mod projectiles;
mod respawning;
mod routing;
mod swings;
mod targets;
mod weapons;

use std::collections::VecDeque;

use blocks::BlockDamage;
use hexshard_protocol::{ItemId, ServerId};
use hexshard_world::{BlockPos, Edges};
use projectiles::Projectiles;
use respawning::Respawns;

use crate::attack::{Explosion, Relayed, RoutedInjury};
use crate::borders::{Links, Relay};
use crate::context::Context;
use crate::sessions::Sessions;

/// The cells of land that has not been generated which a tick's shots may work out, and its projectiles likewise. It
/// takes about 5 ms.
const NEW_CELLS_PER_TICK: u64 = 16_384;

pub(crate) struct Combat {
    respawns: Respawns,
    /// Those whose victim is between two hexes.
    waiting_injuries: Vec<RoutedInjury>,
    projectiles: Projectiles,
    explosions: VecDeque<Explosion>,
    block_damage: BlockDamage,
    rays_this_tick: usize,
    /// The count of cells worked out at which this tick's shots stop.
    cell_limit: u64,
    shots_fired: u64,
}

/// Combat, together with what it needs of the other subjects.
pub(crate) struct CombatHandler<'a> {
    combat: &'a mut Combat,
    cx: &'a mut Context,
    sessions: &'a mut Sessions,
    links: &'a mut Links,
    relay: &'a mut Relay,
}

impl Combat {
    pub(crate) fn new(server_id: ServerId) -> Self {
        let (respawns, waiting_injuries, explosions, block_damage) = Default::default();
        let projectiles = Projectiles::new(server_id);
        Self {
            respawns,
            waiting_injuries,
            projectiles,
            explosions,
            block_damage,
            rays_this_tick: 0,
            cell_limit: 0,
            shots_fired: 0,
        }
    }

    pub(crate) fn handler<'a>(
        &'a mut self,
        cx: &'a mut Context,
        sessions: &'a mut Sessions,
        links: &'a mut Links,
        relay: &'a mut Relay,
    ) -> CombatHandler<'a> {
        CombatHandler { combat: self, cx, sessions, links, relay }
    }

    pub(crate) fn respawn_the_dead(&mut self, cx: &mut Context) {
        self.respawns.tend(cx);
    }

    /// The edges that projectiles are about to pass.
    pub(crate) fn edges_neared(&self, cx: &Context) -> Edges {
        self.projectiles.edges_neared(cx.now)
    }

    /// Whether going idle now would lose an attack. A script's own projectiles do not count, as it may never stop firing.
    pub(crate) fn is_busy(&self) -> bool {
        self.projectiles.has_a_players() || !self.explosions.is_empty() || self.block_damage.has_broken()
    }

    /// The cell now holds a variant of this item's block.
    pub(crate) fn block_changed(&mut self, cell: BlockPos, item: ItemId) {
        self.block_damage.mend_unless(cell, item);
    }
}

impl CombatHandler<'_> {
    /// Follows the tick's movement.
    pub(crate) fn fight(&mut self) {
        self.retry_injuries();
        for hit in self.sessions.take_falls() {
            self.deliver_hit(hit, None);
        }
        self.use_items();
        self.fly_projectiles();
        self.run_explosions();
        self.shatter_blocks();
        let in_flight = self.combat.projectiles.count() + self.combat.explosions.len();
        self.cx.world.set_projectile_count(in_flight);
    }

    /// Takes what a neighbour has passed on.
    pub(crate) fn receive(&mut self, item: Relayed) {
        match item {
            Relayed::Injury(injury) => self.receive_injury(injury),
            Relayed::Projectile(projectile) => self.receive_projectile(projectile),
            Relayed::Explosion(explosion) => self.queue_explosion(explosion),
            Relayed::BlockDamage { cell, damage, attacker } => {
                if self.cx.world.area().owns(cell) {
                    self.damage_blocks(&[(cell, damage)], attacker.as_ref());
                }
            }
        }
    }
}
