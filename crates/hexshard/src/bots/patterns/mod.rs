//! What bots do: where each starts, and what it holds down on each tick.

mod battle;
mod build;
mod cross;
mod crowd;
mod legs;
mod roam;
mod stroll;
mod war;
mod wheel;

use std::time::Duration;

use fastrand::Rng;
use hexshard_client::Session;
use hexshard_protocol::api::World;
use hexshard_world::{Direction, Hex};

use super::args::Pattern;
use super::ground::{Ground, has_hex};
use super::ledger::Ledger;
use super::stage::Stage;
pub(super) use stroll::Stroll;

/// Everything that a bot may use to choose its next step.
pub(super) struct BotTick<'a> {
    pub(super) now: Duration,
    pub(super) session: &'a mut Session,
    pub(super) ground: Ground<'a>,
    pub(super) stage: &'a Stage,
    pub(super) rng: &'a mut Rng,
    pub(super) ledger: &'a mut Ledger,
}

pub(super) trait Behaviour: Send + Sync {
    /// Called after each input.
    fn act(&mut self, tick: BotTick<'_>);
}

pub(super) fn behaviour(pattern: Pattern, index: u64, edits_per_second: u32) -> Box<dyn Behaviour> {
    match pattern {
        Pattern::Crowd => Box::new(crowd::Crowd::default()),
        Pattern::Battle => Box::new(battle::Battle::default()),
        Pattern::Roam => Box::new(roam::Roam::default()),
        Pattern::Cross => Box::new(cross::Cross::default()),
        Pattern::Build => Box::new(build::Build::new(edits_per_second)),
        Pattern::War => Box::new(war::War::new(index)),
    }
}

/// The hexes that bots are dealt to in turn. With none they join the world as players do, and overflow from a full
/// spawn into the hexes around it.
pub(super) fn starts(pattern: Pattern, count: u32, world: &World) -> Option<Vec<Hex>> {
    let hexes = Hex::spiral(world.rings);
    match pattern {
        _ if !world.free_travel => None,
        Pattern::War => None,
        Pattern::Crowd | Pattern::Battle => Some(vec![world.spawn_hex()]),
        Pattern::Roam | Pattern::Build => Some(hexes.take(count as usize).collect()),
        Pattern::Cross => {
            // Enough hexes to stay far below the soft cap, and few enough that crossers see each other.
            let wanted = count.div_ceil((world.max_players / 5).max(1)).max(3);
            let with_border = hexes.filter(|hex| has_hex(world, hex.neighbour(Direction::ALL[0])));
            Some(with_border.take(wanted as usize).collect())
        }
    }
}
