//! One zone's whole tick, with walkers that roam a hex of the default size and one player who watches.

mod roaming;

use std::sync::{Arc, Mutex};

use anyhow::{anyhow, ensure};
use hexshard_world::Terrain;
use roaming::{Roaming, Tally};

use crate::figures::percentile;
use crate::host::Host;
use crate::output::{self, Times};
use crate::terrain;

#[derive(serde::Serialize)]
struct Figures {
    terrain: &'static str,
    walkers: u32,
    goals: u32,
    arrived: u32,
    blocked: u32,
    /// Walks that were still going on when the next goal came, or at the end.
    unfinished: u32,
    /// From a goal until the walker was well on its way. The game looks every 200 ms, so that is the least.
    set_off_p50_ms: f64,
    set_off_p99_ms: f64,
    set_off_max_ms: f64,
    #[serde(flatten)]
    tick: Times,
}

/// Every tick counts from the first, and so does making the chunks that the walkers reach.
pub(crate) fn run(walkers: u32, seconds: u32) -> anyhow::Result<()> {
    for (name, terrain) in [("hills", Terrain::Hills { seed: 7 }), ("frontier", terrain::frontier()?)] {
        let tally = Arc::new(Mutex::new(Tally::default()));
        let mut host = Host::new(terrain.clone(), Roaming::game(terrain, walkers, Arc::clone(&tally)))?;
        let times = (0..seconds * 20).map(|_| host.tick()).collect::<anyhow::Result<Vec<_>>>()?;
        let Tally { goals, arrived, blocked, set_off_ms } =
            std::mem::take(&mut *tally.lock().map_err(|_| anyhow!("a hook has panicked"))?);
        let figures = Figures {
            terrain: name,
            walkers,
            goals,
            arrived,
            blocked,
            unfinished: goals - arrived - blocked,
            set_off_p50_ms: percentile(set_off_ms.clone(), 50),
            set_off_p99_ms: percentile(set_off_ms.clone(), 99),
            set_off_max_ms: percentile(set_off_ms, 100),
            tick: Times::of(times),
        };
        output::print("walkers", &figures)?;
        // Each walker's last walk may be cut short.
        ensure!(goals >= walkers * (seconds / 10 - 1), "only {goals} goals were given");
        ensure!(arrived >= (goals - walkers) * 9 / 10, "only {arrived} of {goals} walks arrived");
        ensure!(figures.set_off_p99_ms <= 1000.0, "walkers waited too long for their paths");
    }
    Ok(())
}
