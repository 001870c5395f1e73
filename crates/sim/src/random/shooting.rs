//! What the players of a random run do with their guns.

use super::workload::Workload;
use crate::sim::Sim;
use crate::skirmish::Gun;

impl Workload {
    /// One player may fire a rifle at someone whom they see, or lob a shell.
    pub(super) fn shoot(&mut self, sim: &mut Sim) {
        let player = self.anyone();
        let Some(client) = Self::client_of(sim, player).filter(|_| self.rng.u8(..5) == 0) else { return };
        let gun = if self.rng.u8(..3) == 0 { Gun::Mortar } else { Gun::Rifle };
        if !sim.stored_bag(player).items.contains_key(&gun.ammo()) {
            sim.request(client, Gun::request());
            return;
        }
        let target = match gun {
            Gun::Rifle => {
                let seen = sim.clients()[client].entities(sim.now()).filter(|it| it.id.player().is_some());
                self.rng.choice(seen.map(|it| it.position.raised(1200)).collect::<Vec<_>>())
            }
            Gun::Mortar => Some(self.cell_near(sim, 12).centre().raised(self.rng.i64(0..3000))),
        };
        if let Some(target) = target {
            sim.fire(client, gun, target);
        }
    }
}
