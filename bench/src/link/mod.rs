//! How old a neighbour's position is over a poor link, on each transport.

mod network;

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use hexshard_testbed::{Bots, Cluster, Setup};
use serde_json::json;

use self::network::{Network, SERVER};
use crate::figures::Figures;
use crate::watch::watch_bots;

const ONE_WAY: Duration = Duration::from_millis(50);
const LOSS_PERCENT: u32 = 5;
/// Set in the copy of this program that runs in a network namespace of its own.
const INSIDE: &str = "BENCH_IN_NAMESPACE";

/// Gives the figures for WebSocket and for WebTransport. It takes root, or a system that lets users make namespaces.
pub(crate) async fn measure(
    setup: impl Fn() -> Setup,
    players: u32,
    window: Duration,
) -> anyhow::Result<Figures> {
    if std::env::var_os(INSIDE).is_none() {
        return in_own_namespace(&setup(), players, window);
    }
    let files = setup();
    let network = Network::lay(&files, ONE_WAY, LOSS_PERCENT).await?;
    let mut figures = Figures::default();
    for transport in ["websocket", "webtransport"] {
        let cluster = Cluster::serve_at(setup(), &format!("{SERVER}:0")).await;
        let world = cluster.admin.world(json!({ "name": "Far", "max_players": players * 2 })).await;
        let flags =
            format!("--pattern crowd --world {world} --count {players} --transport {transport} --warm-up 3");
        let far_side = setup().through(network.enter());
        let watched =
            watch_bots(&cluster, Bots::spawn(&far_side, &cluster.url, &flags), players, window).await?;
        let has_datagrams = watched.reported("/datagrams")? > 0.0;
        ensure!(has_datagrams == (transport == "webtransport"), "the bots did not use {transport}");
        // Bots count from when the quickest update would have come, which is one way after it was sent.
        let age = |rank| {
            Ok::<_, anyhow::Error>(
                watched.reported(&format!("/near_age_ms/{rank}"))? + ONE_WAY.as_millis() as f64,
            )
        };
        figures = figures.and([
            (&*format!("{transport}_age_p50_ms"), age("p50")?),
            (&format!("{transport}_age_p99_ms"), age("p99")?),
            (&format!("{transport}_updates_s"), watched.bots.update_hz),
            (&format!("{transport}_cpu_ms"), watched.cpu_ms_per_player_s),
        ]);
    }
    Ok(figures)
}

fn in_own_namespace(setup: &Setup, players: u32, window: Duration) -> anyhow::Result<Figures> {
    let mut command = Command::new("unshare");
    // With a namespace of processes too, nothing that it starts can outlive it.
    command
        .args(["--net", "--map-root-user", "--pid", "--kill-child", "--mount-proc"])
        .arg(std::env::current_exe()?)
        .arg("--binary")
        .arg(setup.binary());
    command.args([
        "--runs",
        "1",
        "link",
        "--count",
        &players.to_string(),
        "--seconds",
        &window.as_secs().to_string(),
    ]);
    let run = command
        .env(INSIDE, "1")
        .stderr(std::process::Stdio::inherit())
        .output()
        .context("cannot run unshare")?;
    ensure!(
        run.status.success(),
        "the run failed: it needs iproute2, nftables and vde2, and the right to make namespaces"
    );
    let mut line: serde_json::Map<_, _> =
        serde_json::from_str(String::from_utf8(run.stdout)?.lines().last().unwrap_or_default())?;
    line.remove("benchmark");
    Ok(serde_json::from_value(line.into())?)
}
