//! What the players of a random run do with swords and coal.

use hexshard_model::{Order, Venue};
use hexshard_protocol::wire::Request;

use super::workload::Workload;
use crate::haulage::Leg;
use crate::sim::Sim;
use crate::smithy::{COAL, Craft, SWORD};

impl Workload {
    /// One player may ask up to three things in one frame, so that each builds on what the store has yet to take.
    pub(super) fn craft(&mut self, sim: &mut Sim) {
        let player = self.anyone();
        let Some(client) = Self::client_of(sim, player).filter(|_| self.rng.u8(..3) == 0) else { return };
        for _ in 0..self.rng.u8(1..=3) {
            let (pick, to) = (self.rng.u8(..), self.anyone().into());
            let request = match self.rng.u8(..100) {
                ..14 => Craft::Forge { number: self.serial() }.into(),
                14..18 => Craft::Cast.into(),
                18..34 => Craft::Wear { pick, in_cart: self.rng.u8(..3) == 0 }.into(),
                34..38 => Craft::Melt { pick }.into(),
                38..56 => {
                    Craft::Load { pick: self.rng.bool().then_some(pick), into_cart: self.rng.bool() }.into()
                }
                56..60 if sim.venue() == Venue::World => Craft::Ship {
                    leg: Leg { number: self.serial(), to: self.any_hex(sim), onward: Vec::new() },
                }
                .into(),
                60..76 => {
                    let swords: Vec<_> =
                        sim.stored_bag(player).uniques.iter().map(|sword| sword.id).collect();
                    let Some(id) = self.rng.choice(swords) else { continue };
                    Request::GiveUnique { to, id }
                }
                76..86 => Request::Give { to, item: SWORD, count: self.rng.u32(1..3) },
                86..90 => Request::Give { to, item: COAL, count: self.rng.u32(1..3) },
                90..97 => Craft::Burn { coal: self.rng.u32(1..4) }.into(),
                _ => {
                    sim.order(player, Order::Grant(COAL, self.rng.u32(1..9))).ok();
                    continue;
                }
            };
            sim.request(client, request);
        }
    }
}
