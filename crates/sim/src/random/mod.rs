//! A whole run from one seed: play under faults, heal, converge, leave.

mod crafting;
mod dogs;
mod schedule;
mod shooting;
mod workload;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use clap::ValueEnum;
use fastrand::Rng;
use hexshard_model::Venue;
use hexshard_protocol::wire::Request;
use hexshard_world::{Controls, Terrain};
use schedule::FaultSchedule;
use workload::Workload;

use crate::checks::{Breach, Invariant};
use crate::coverage::Coverage;
use crate::flaw::Flaw;
use crate::sim::{Setup, Sim};

const PLAY: Duration = Duration::from_secs(25);
/// A lost load is given up after 60 s, which is the longest of all timeouts.
const CONVERGE_WITHIN: Duration = Duration::from_secs(90);
/// A zone waits 5 s for a call that was lost, and a quarter of a second more before it makes it again.
const LOST_CALL_RETRY: Duration = Duration::from_millis(5250);
/// A seat that could not be given back keeps its hex awake for its 60 s.
const IDLE_WITHIN: Duration = Duration::from_secs(90);

pub struct Run {
    pub outcome: Result<(), Failure>,
    pub coverage: Coverage,
    /// Empty unless it was asked for.
    pub trace: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub seed: u64,
    pub flaw: Option<Flaw>,
    pub at: Duration,
    pub breach: Breach,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, flaw, at, breach } = self;
        writeln!(f, "seed {seed} at {at:.3?}: {breach}")?;
        write!(f, "  replay: cargo run -p hexshard-sim -- --from {seed} --seeds 1 --trace")?;
        flaw.and_then(|flaw| flaw.to_possible_value())
            .map_or(Ok(()), |flaw| write!(f, " --flaw {}", flaw.get_name()))
    }
}

pub fn run_seed(seed: u64, flaw: Option<Flaw>, is_traced: bool) -> Run {
    let mut rng = Rng::with_seed(seed);
    let mut setup = Setup { flaw, is_traced, ..draw_setup(&mut rng) };
    if seed % 5 == 4 {
        (setup.venue, setup.has_game, setup.nodes) = (Venue::OwnedZone, true, setup.nodes.max(2));
        setup.world.max_players = rng.u32(2..=3);
    }
    let interval = rng.choice([0, 800, 1500, 1500, 2500, 2500, 4000, 8000]).filter(|&ms| ms > 0);
    let schedule = FaultSchedule::new(setup.nodes, interval.map(Duration::from_millis));
    let (has_game, mut sim) = (setup.has_game, Sim::new(setup));
    let outcome =
        catch_unwind(AssertUnwindSafe(|| play(&mut sim, rng, schedule, has_game))).unwrap_or_else(|panic| {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Breach { invariant: Invariant::NoPanic, detail: text.unwrap_or_default().into() })
        });
    let outcome = outcome.map_err(|breach| Failure { seed, flaw, at: sim.now(), breach });
    Run { outcome, coverage: sim.coverage(), trace: sim.trace() }
}

fn draw_setup(rng: &mut Rng) -> Setup {
    let mut setup = Setup { seed: rng.u64(..), nodes: rng.usize(1..=4), ..Setup::default() };
    setup.latency = Duration::from_millis([1, 20, 20, 60, 150][rng.usize(..5)]);
    setup.starter_blocks = rng.u32(1..8);
    setup.world.hex_radius = rng.u32(32..=48);
    if rng.u8(..4) == 0 {
        setup.world.max_players = rng.u32(2..=4);
    }
    if rng.u8(..25) == 0 {
        setup.world.terrain = Terrain::Hills { seed: rng.u64(..1000) };
    }
    // Short, so that hexes go idle and bodies are let go while the faults last.
    setup.zones.idle_after = Duration::from_secs(rng.u64(1..5));
    setup.zones.linger = Duration::from_secs(rng.u64(2..10));
    setup.has_game = rng.bool();
    setup.datagram_sockets = [0, 50, 50, 100][rng.usize(..4)];
    setup.datagram_faults = [1, 5, 5, 20][rng.usize(..4)];
    setup
}

fn play(sim: &mut Sim, rng: Rng, mut schedule: FaultSchedule, has_game: bool) -> Result<(), Breach> {
    let mut workload = Workload::gather(rng, sim);
    workload.players.clone().into_iter().for_each(|player| workload.log_in(sim, player));
    while sim.now() < PLAY {
        workload.act(sim);
        match sim.venue() {
            Venue::OwnedZone => workload.trade(sim),
            Venue::World if has_game => workload.haul(sim),
            Venue::World => {}
        }
        if has_game {
            workload.command_dog(sim);
            workload.craft(sim);
            workload.shoot(sim);
        }
        let span = Duration::from_micros(workload.rng.u64(1..160_000));
        schedule.run(sim, &mut workload, span)?;
    }
    settle(sim, &mut workload, schedule.healed_at.max(sim.now()))?;
    if sim.venue() == Venue::OwnedZone {
        sim.run_for((schedule.healed_at + LOST_CALL_RETRY).saturating_sub(sim.now()))?;
        sim.compare_instances(CONVERGE_WITHIN)?;
    }
    sim.wind_down(IDLE_WITHIN)
}

/// Everyone comes back and stands still, until all agree.
fn settle(sim: &mut Sim, workload: &mut Workload, healed_at: Duration) -> Result<(), Breach> {
    (0..sim.clients().len()).for_each(|client| sim.hold(client, Controls::default()));
    sim.run_for(healed_at - sim.now())?;
    loop {
        sim.run_for(Duration::from_millis(500))?;
        let mut is_complete = true;
        for player in workload.players.clone() {
            let client = Workload::client_of(sim, player);
            // No amount of healing makes room in a full hex.
            if client.is_none_or(|client| sim.clients()[client].is_shut_out) {
                client.into_iter().for_each(|client| sim.log_out(client));
                workload.log_in(sim, player);
                is_complete = false;
            } else if let Some(rider) =
                client.filter(|_| sim.stored_state(player).is_some_and(|it| it.character.ride.is_some()))
            {
                sim.request(rider, Request::Dismount);
                is_complete = false;
            }
        }
        match sim.check_agreement() {
            Ok(()) if is_complete => return Ok(()),
            Err(breach) if sim.now() > healed_at + CONVERGE_WITHIN => return Err(breach),
            _ => {}
        }
    }
}
