//! A crowd in one hex of generated terrain, where everyone sees everyone on every tick.

use std::time::Duration;

use anyhow::{Context, ensure};
use hexshard_testbed::{Cluster, Setup};
use serde_json::json;

use crate::figures::Figures;
use crate::peers::{Peers, figure};
use crate::watch::{Watched, watch_beside};

/// As long as the Colyseus baseline's.
const WARM_UP: Duration = Duration::from_secs(8);
const FLOOR_UPDATE_BYTES: &str = "1500";

pub(crate) async fn measure(
    setup: Setup,
    players: u32,
    window: Duration,
    transport: &str,
) -> anyhow::Result<Watched> {
    let cluster = Cluster::serve(setup).await;
    Ok(measure_beside(&cluster, players, window, transport, async { Ok(()) }).await?.0)
}

/// As [`measure`], with another measurement that begins when the window does.
pub(crate) async fn measure_beside<T>(
    cluster: &Cluster,
    players: u32,
    window: Duration,
    transport: &str,
    other: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<(Watched, T)> {
    let world = cluster.admin.world(json!({ "name": "Crowd", "max_players": players * 2 })).await;
    let flags = format!("--pattern crowd --world {world} --transport {transport}");
    let (watched, other) = watch_beside(cluster, &flags, players, (WARM_UP, window), other).await?;
    let bots = &watched.bots;
    ensure!(watched.fullest_hex == players, "not all played in one hex");
    ensure!(bots.update_hz >= 19.5, "updates came {} times a second, not 20", bots.update_hz);
    ensure!(bots.entities_in_view == f64::from(players - 1), "not everyone saw everyone");
    Ok((watched, other))
}

/// With the baselines at the same size straight after, if there are any.
pub(crate) async fn compare(
    setup: Setup,
    players: u32,
    window: Duration,
    peers: Option<&Peers>,
) -> anyhow::Result<Figures> {
    let ours = measure(setup, players, window, "websocket").await?;
    let (cpu, bytes, memory) = (ours.cpu_ms_per_player_s, ours.socket_bytes_per_client_s(), ours.rss_mib);
    let figures = Figures::from([("cpu_ms", cpu), ("bytes", bytes), ("mib", memory)]);
    let Some(peers) = peers else { return Ok(figures) };
    let (players, seconds) = (players.to_string(), window.as_secs().to_string());
    let last_line = |arguments: &[&str]| peers.run(arguments)?.pop().context("a baseline printed nothing");
    let floor = figure(&last_line(&["floor", &players, FLOOR_UPDATE_BYTES, &seconds])?, "cpuMsPerPlayerSec")?;
    let colyseus = last_line(&["colyseus", &players, &seconds])?;
    let [their_cpu, their_bytes, their_memory] =
        ["cpuMsPerPlayerSec", "bytesPerClientSec", "rssMiB"].map(|name| figure(&colyseus, name));
    let (their_cpu, their_bytes, their_memory) = (their_cpu?, their_bytes?, their_memory?);
    Ok(figures.and([
        ("colyseus_cpu_ms", their_cpu),
        ("colyseus_bytes", their_bytes),
        ("colyseus_mib", their_memory),
        ("floor_cpu_ms", floor),
        ("cpu_to_colyseus", cpu / their_cpu),
        ("bytes_to_colyseus", bytes / their_bytes),
        ("memory_to_colyseus", memory / their_memory),
        ("cpu_to_floor", cpu / floor),
    ]))
}
