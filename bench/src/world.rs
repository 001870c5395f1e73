//! Players who roam all over 37 hexes, at full size and at a tenth of it.

use std::time::Duration;

use hexshard_testbed::{Cluster, Setup};
use serde_json::json;

use crate::figures::Figures;
use crate::watch::{Watched, watch};

/// Half the default, so that runners who start at the centres have reached the borders by the end of the warm-up.
const HEX_RADIUS_M: u32 = 128;
const WARM_UP: Duration = Duration::from_secs(20);

async fn roam(setup: Setup, players: u32, window: Duration) -> anyhow::Result<Watched> {
    let cluster = Cluster::serve(setup).await;
    let world = json!({ "name": "Wide", "rings": 3, "hex_radius": HEX_RADIUS_M, "max_players": 200, "free_travel": true });
    let world = cluster.admin.world(world).await;
    watch(&cluster, &format!("--pattern roam --world {world}"), players, (WARM_UP, window)).await
}

pub(crate) async fn measure(
    setup: impl Fn() -> Setup,
    players: u32,
    window: Duration,
) -> anyhow::Result<Figures> {
    let (full, tenth) = (roam(setup(), players, window).await?, roam(setup(), players / 10, window).await?);
    // Or a server that fell behind would seem the cheaper for it.
    let at_full_rate = |run: &Watched| run.cpu_ms_per_player_s * 20.0 / run.bots.update_hz;
    Ok(Figures::from([
        ("ticks_s", full.bots.update_hz),
        ("handoffs_s", full.bots.handoffs as f64 / full.reported("/seconds")?),
        ("cpu_ms", at_full_rate(&full)),
        ("mib", full.rss_mib),
        ("tenth_cpu_ms", at_full_rate(&tenth)),
        ("cpu_to_tenth", at_full_rate(&full) / at_full_rate(&tenth)),
    ]))
}
