//! A long run in which every bot is replaced each minute, to show what grows.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use hexshard_testbed::{Bots, Cluster, Process, Setup};
use serde_json::json;
use tokio::time::{MissedTickBehavior, interval};

use crate::figures::{Figures, median};
use crate::output::print;

/// The oldest of them leaves, and a new one comes, this many times a minute, or less often on a busy machine.
const PARTIES: u32 = 6;
const NODES: [&str; 2] = ["a", "b"];
const WATCHED: [&str; 6] = ["api_mib", "api_files", "nodes_mib", "nodes_files", "live_keys", "live_kib"];
/// From the second third of the run to the last. The first is left for caches and lifetimes to fill.
const MOST_GROWTH: f64 = 1.1;

fn open_files(process: &Process) -> anyhow::Result<f64> {
    Ok(std::fs::read_dir(format!("/proc/{}/fd", process.id()))?.count() as f64)
}

/// In the order of [`WATCHED`].
fn sample(cluster: &mut Cluster) -> anyhow::Result<[f64; 6]> {
    let (mut nodes_mib, mut nodes_files) = (0.0, 0.0);
    for name in NODES {
        nodes_mib += cluster.node(name).resident_mib();
        nodes_files += open_files(cluster.node(name))?;
    }
    let ask =
        |command: &[&str]| cluster.setup.stores(cluster.data, |it| it.redis.run(command)).unwrap_or_default();
    let memory = ask(&["INFO", "memory"]);
    let bytes =
        memory.lines().find_map(|line| line.strip_prefix("used_memory:")).context("Redis told no size")?;
    let (keys, kib) = (ask(&["DBSIZE"]).parse()?, bytes.trim().parse::<f64>()? / 1024.0);
    Ok([cluster.control.resident_mib(), open_files(&cluster.control)?, nodes_mib, nodes_files, keys, kib])
}

fn named(figures: [f64; 6]) -> Figures {
    Figures::from(std::array::from_fn::<_, 6, _>(|at| (WATCHED[at], figures[at])))
}

fn medians(samples: &[[f64; 6]]) -> [f64; 6] {
    std::array::from_fn(|at| median(samples.iter().map(|sample| sample[at]).collect()))
}

pub(crate) async fn run(setup: Setup, count: u32, minutes: u32) -> anyhow::Result<()> {
    let mut cluster = Cluster::with_nodes(setup.shared(), &NODES).await;
    let world =
        json!({ "name": "Soak", "hex_radius": 64, "rings": 2, "max_players": count, "free_travel": true });
    let world = cluster.admin.world(world).await;
    let (mut parties, mut samples, mut reports) = (VecDeque::<Bots>::new(), Vec::new(), Vec::new());
    let mut turns = interval(Duration::from_secs(60) / PARTIES);
    turns.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let began = Instant::now();
    for turn in 0.. {
        turns.tick().await;
        let minute = began.elapsed().as_secs_f64() / 60.0;
        if minute >= minutes.into() {
            break;
        }
        samples.push(sample(&mut cluster)?);
        if turn % PARTIES == 0 {
            print("soak", &named(samples[samples.len() - 1]).and([("minute", minute)]))?;
        }
        if turn >= PARTIES {
            reports.push(parties.pop_front().context("no bots are left")?.stop().await);
        }
        let pattern = if turn % 2 == 0 { "build" } else { "cross" };
        let flags = format!("--pattern {pattern} --world {world} --count {} --seed {turn}", count / PARTIES);
        // Each pattern has parties on both transports.
        let transport = if turn % 3 == 0 { "webtransport" } else { "websocket" };
        let party = Bots::spawn(&cluster.setup, &cluster.url, &format!("{flags} --transport {transport}"));
        party.gathered().await;
        parties.push_back(party);
    }
    for party in parties {
        reports.push(party.stop().await);
    }
    cluster.clean_audit().await;

    let third = samples.len() / 3;
    let (middle, last) = (medians(&samples[third..2 * third]), medians(&samples[2 * third..]));
    print("soak_middle", &named(middle))?;
    print("soak_last", &named(last))?;
    let total = |figure: fn(&_) -> u64| reports.iter().map(figure).sum::<u64>() as f64;
    let work = Figures::from([
        ("joined", total(|report| report.joined.into())),
        ("refused", total(|report| report.refused.into())),
        ("disconnects", total(|report| report.disconnects)),
        ("handoffs", total(|report| report.handoffs)),
        ("edits_acked", total(|report| report.edits_acked)),
    ]);
    print("soak_work", &work)?;
    let grown: Vec<_> =
        (0..6).filter(|&at| last[at] > middle[at] * MOST_GROWTH).map(|at| WATCHED[at]).collect();
    ensure!(grown.is_empty(), "these have grown by over a tenth: {}", grown.join(", "));
    Ok(())
}
