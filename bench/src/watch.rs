//! What a server spends while bots play on it.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use hexshard_testbed::{BotReport, Bots, Cluster, Setup};
use tokio::time::sleep;

use crate::cpu::cpu_ms;

/// Bots count frames, and a baseline counts socket bytes. A frame under 64 KiB has at most this header.
const WEBSOCKET_HEADER_BYTES: f64 = 4.0;

pub(crate) struct Watched {
    pub(crate) cpu_ms_per_player_s: f64,
    pub(crate) rss_mib: f64,
    /// What the server logged meanwhile.
    pub(crate) log: String,
    /// The most players in one hex, at the end.
    pub(crate) fullest_hex: u32,
    /// Of the window alone.
    pub(crate) bots: BotReport,
}

/// `flags` are those of `hexshard bots`. It fails unless all of them play to the end.
pub(crate) async fn watch(
    cluster: &Cluster,
    flags: &str,
    players: u32,
    times: (Duration, Duration),
) -> anyhow::Result<Watched> {
    Ok(watch_beside(cluster, flags, players, times, async { Ok(()) }).await?.0)
}

/// As [`watch`], with another measurement that begins when the window does.
pub(crate) async fn watch_beside<T>(
    cluster: &Cluster,
    flags: &str,
    players: u32,
    (warm_up, window): (Duration, Duration),
    other: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<(Watched, T)> {
    let flags = format!("{flags} --count {players} --warm-up {}", warm_up.as_secs());
    // Real clients have machines of their own, and never make a server wait for a core.
    let meekly = Setup::new(cluster.setup.binary()).through(["nice", "-n", "10"].map(String::from).into());
    let bots = Bots::spawn(&meekly, &cluster.url, &flags);
    bots.gathered().await;
    tokio::try_join!(watch_bots(cluster, bots, players, window), other)
}

pub(crate) async fn watch_bots(
    cluster: &Cluster,
    bots: Bots,
    players: u32,
    window: Duration,
) -> anyhow::Result<Watched> {
    bots.gathered().await;
    let logged = cluster.control.log().len();
    let (began, cpu_before) = (Instant::now(), cpu_ms(&cluster.control)?);
    sleep(window).await;
    let cpu_ms_per_s = (cpu_ms(&cluster.control)? - cpu_before) / began.elapsed().as_secs_f64();
    let (log, rss_mib) = (cluster.control.log().split_off(logged), cluster.control.resident_mib());
    let fullest_hex =
        cluster.admin.servers().await.iter().map(|server| server.player_count).max().unwrap_or(0);
    let bots = bots.stop().await;
    ensure!(
        bots.playing_at_end == players && bots.disconnects == 0,
        "not all {players} played to the end: {bots:?}"
    );
    Ok(Watched { cpu_ms_per_player_s: cpu_ms_per_s / f64::from(players), rss_mib, log, fullest_hex, bots })
}

impl Watched {
    pub(crate) fn socket_bytes_per_client_s(&self) -> f64 {
        (self.bots.bytes_per_client_s + self.bots.update_hz * WEBSOCKET_HEADER_BYTES).round()
    }

    /// A figure of the bots' report, by its JSON pointer.
    pub(crate) fn reported(&self, pointer: &str) -> anyhow::Result<f64> {
        let report = serde_json::to_value(&self.bots)?;
        report
            .pointer(pointer)
            .and_then(|figure| figure.as_f64())
            .with_context(|| format!("bots report no {pointer}"))
    }
}
