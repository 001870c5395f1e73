//! A battle of all against all in one hex.

use std::time::Duration;

use anyhow::ensure;
use hexshard_testbed::{Cluster, Setup};
use serde_json::json;

use crate::figures::{Figures, percentile};
use crate::watch::watch;

/// Long enough to run to the far corners, and for the first to fall and come back.
const WARM_UP: Duration = Duration::from_secs(25);

pub(crate) async fn measure(setup: Setup, players: u32, window: Duration) -> anyhow::Result<Figures> {
    let cluster = Cluster::serve(setup.with_log_level("info,hexshard_node::host=trace")).await;
    let world = json!({ "name": "Battle", "hex_radius": 1024, "max_players": players * 2 });
    let world = cluster.admin.world(world).await;
    let watched =
        watch(&cluster, &format!("--pattern battle --world {world}"), players, (WARM_UP, window)).await?;
    ensure!(watched.fullest_hex == players, "only {} fought in one hex", watched.fullest_hex);
    let cost_ms = |line: &str| {
        line.split_once(&format!("zone={world}_0_0 cost_us="))?.1.parse().ok().map(|us: f64| us / 1000.0)
    };
    let ticks: Vec<_> = watched.log.lines().filter_map(cost_ms).collect();
    let seconds = watched.reported("/seconds")?;
    Ok(Figures::from([
        ("ticks_s", watched.bots.update_hz),
        ("tick_p50_ms", percentile(ticks.clone(), 50)),
        ("tick_p99_ms", percentile(ticks, 99)),
        ("kb_per_client_s", watched.socket_bytes_per_client_s() / 1000.0),
        ("far_updates_s", watched.reported("/far_update_hz")?),
        ("in_view", watched.bots.entities_in_view),
        ("swings_s", watched.reported("/swings")? / seconds),
        ("hits_s", watched.reported("/hits")? / seconds),
        ("cpu_ms", watched.cpu_ms_per_player_s),
    ]))
}
