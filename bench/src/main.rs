//! The benchmarks' command line. Each prints JSON lines, and fails if the work was not done in full.

mod battle;
mod bodies;
mod borders;
mod cpu;
mod crowd;
mod edits;
mod figures;
mod game;
mod game_hour;
mod host;
mod hud;
mod idle;
mod link;
mod output;
mod peers;
mod rank;
mod realm;
mod rent;
mod requests;
mod rows;
mod shots;
mod slab;
mod soak;
mod stores;
mod table;
mod terrain;
mod things;
mod walkers;
mod watch;
mod world;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, Subcommand};
use hexshard_testbed::{Setup, chaos, upheaval};
use peers::Peers;
use rows::Row;
use slab::Slab;

#[derive(Parser)]
#[command(bin_name = "bench/run")]
struct Arguments {
    /// The binary to measure
    #[arg(long, env = "HEXSHARD_BIN", hide_env_values = true)]
    binary: PathBuf,
    /// The script that runs the baselines
    #[arg(long, env = "HEXSHARD_PEERS", hide_env_values = true)]
    peers: Option<PathBuf>,
    /// Skip the baselines
    #[arg(long, global = true)]
    alone: bool,
    /// For the benchmarks of the table, which give medians
    #[arg(long, global = true, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    #[command(subcommand)]
    benchmark: Benchmark,
}

#[derive(Subcommand)]
enum Benchmark {
    /// The next seven, written to the performance page with their targets and a chart
    Table {
        /// The folder that holds the page
        #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs"), hide_default_value = true)]
        docs: PathBuf,
    },
    #[command(flatten)]
    Row(Row),
    /// The crowd's CPU with the default game's scripts and without them
    Game {
        #[arg(long, default_value_t = 500)]
        count: u32,
        #[arg(long, default_value_t = 10)]
        seconds: u64,
    },
    /// The time that `hexshard test` takes over a game hour of Frontier, with 10 players in 3 hexes
    GameHour,
    /// What a HUD value that changes every second adds to the crowd's CPU, for each player and for the whole zone
    Hud {
        #[arg(long, default_value_t = 500)]
        count: u32,
        #[arg(long, default_value_t = 180, value_parser = clap::value_parser!(u64).range(9..))]
        seconds: u64,
    },
    /// Handoffs and disconnects of bots that cross between two nodes
    Cross {
        #[arg(long, default_value_t = 100)]
        count: u32,
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// On three nodes: the gap at a handoff, after a node's kill -9, and in a drain
    Borders {
        #[arg(long, default_value_t = 200)]
        count: u32,
        #[arg(long, default_value_t = 30)]
        seconds: u64,
    },
    /// Time, disk and memory to import 2,000,000 blocks into a realm, and the time to join it from idle
    Realm {
        /// Fill a plot of 10,000 blocks instead
        #[arg(long)]
        small: bool,
    },
    /// The time of a rent run, and of the joins that go on meanwhile
    Rent {
        #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=5_000_000))]
        leases: u32,
    },
    /// The time of a rank, a deep page and a change of score on one leaderboard, on SQLite and on PostgreSQL
    Rank {
        #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(100..=20_000_000))]
        scores: u32,
    },
    /// The time to generate a surface chunk of Frontier's terrain, and of a large designed map
    Terrain,
    /// The time of a tick of physics with 1,000 bodies at rest and 100 moving
    Bodies,
    /// The time of a zone's tick with 1,000 walkers, each of which takes a new goal within 50 m every 10 s
    Walkers {
        #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(50..=5000))]
        count: u32,
        /// Of the game's time, on each of two terrains
        #[arg(long, default_value_t = 120, value_parser = clap::value_parser!(u32).range(20..))]
        seconds: u32,
    },
    /// The time of a 100 m ray among 2,000 things, and of a tick with 1,000 projectiles in flight among them
    Shots,
    /// What 8,000 things at rest add to a tick and to a call of `hex.near`, against 80
    Things {
        /// Of `hex.near`, in each run of the `tick` hook
        #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
        calls: u32,
        /// For each of the four measurements
        #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
        seconds: u64,
    },
    /// Random kills and pauses of nodes and control, then a search for anything lost
    Chaos {
        #[arg(long, default_value_t = 100)]
        faults: usize,
        /// Builders, and as many crossers
        #[arg(long, default_value_t = 30)]
        count: u32,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// On PostgreSQL and Redis: each store and process fails or is replaced, then a search for anything lost
    Cluster {
        /// Half of them build, and half cross
        #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(2..=5000))]
        count: u32,
        /// Seconds for which each store stays away
        #[arg(long, default_value_t = 8)]
        outage: u64,
    },
    /// On PostgreSQL and Redis: memory, file handles and the live store while bots come, build, cross and go
    Soak {
        #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(6..=5000))]
        count: u32,
        #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(3..))]
        minutes: u32,
    },
    /// Joins, commits and handoffs a second on PostgreSQL and Redis, and what 100,000 players would need
    Stores {
        /// Servers in the registry
        #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(100..=20_000))]
        hexes: u32,
        /// Callers at once, each with two hexes and 50 players
        #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..=50))]
        callers: u32,
        /// For each kind of operation
        #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
        seconds: u64,
    },
}

#[tokio::main(worker_threads = 1)]
async fn main() -> anyhow::Result<()> {
    let Arguments { binary, peers, alone, runs, benchmark } = Arguments::parse();
    let peers = peers.filter(|_| !alone).map(Peers);
    let setup = || Setup::new(&binary);
    match benchmark {
        Benchmark::Table { docs } => {
            let mut results = table::Results::new();
            for name in Row::NAMES {
                results
                    .insert(name, Row::parse_from(["", name]).run(setup, peers.as_ref(), runs.into()).await?);
            }
            table::write(&results, &docs)
        }
        Benchmark::Row(row) => row.run(setup, peers.as_ref(), runs.into()).await.map(drop),
        Benchmark::Game { count, seconds } => game::run(setup, count, Duration::from_secs(seconds)).await,
        Benchmark::GameHour => game_hour::run(setup, runs.into()).await,
        Benchmark::Hud { count, seconds } => {
            let measure = async || hud::measure(setup(), count, Duration::from_secs(seconds)).await;
            output::print("median", &figures::Figures::median_of("hud", runs.into(), measure).await?)
        }
        Benchmark::Cross { count, seconds } => {
            borders::steady("cross", setup(), &["a", "b"], count, Duration::from_secs(seconds)).await
        }
        Benchmark::Borders { count, seconds } => {
            borders::steady("borders", setup(), borders::NODES, count, Duration::from_secs(seconds)).await?;
            borders::kill(setup(), count).await?;
            borders::drain(setup(), count).await
        }
        Benchmark::Realm { small: false } => realm::run(setup, "realm", &Slab::new(500, 8)).await,
        Benchmark::Realm { small: true } => realm::run(setup, "plot", &Slab::new(50, 4)).await,
        Benchmark::Rent { leases } => rent::run(setup(), leases).await,
        Benchmark::Rank { scores } => rank::run(setup, scores).await,
        Benchmark::Terrain => terrain::run(),
        Benchmark::Bodies => bodies::run(),
        Benchmark::Walkers { count, seconds } => walkers::run(count, seconds),
        Benchmark::Shots => shots::run(),
        Benchmark::Things { calls, seconds } => {
            things::run(setup(), calls, Duration::from_secs(seconds)).await
        }
        Benchmark::Chaos { faults, count, seed } => {
            output::print("chaos", &chaos(setup(), seed, faults, count).await)
        }
        Benchmark::Cluster { count, outage } => {
            output::print("cluster", &upheaval(setup(), count, Duration::from_secs(outage)).await)
        }
        Benchmark::Soak { count, minutes } => soak::run(setup(), count, minutes).await,
        Benchmark::Stores { hexes, callers, seconds } => {
            stores::run(setup(), hexes, callers, Duration::from_secs(seconds)).await
        }
    }
}
