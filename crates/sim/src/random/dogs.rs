//! What the players of a random run ask of their dogs.

use super::workload::Workload;
use crate::kennel::Dog;
use crate::sim::Sim;

impl Workload {
    /// One player may give one command.
    pub(super) fn command_dog(&mut self, sim: &mut Sim) {
        let Some(client) = Self::client_of(sim, self.anyone()) else { return };
        let command = match self.rng.u8(..100) {
            ..2 => Dog::Raise,
            2..9 => Dog::Go { number: self.serial(), to: self.cell_near(sim, 12).centre() },
            9 => Dog::Go { number: self.serial(), to: self.cell_near(sim, 50).centre() },
            10..13 => Dog::Heel,
            13 => Dog::Stay,
            _ => return,
        };
        sim.request(client, command.into());
    }
}
