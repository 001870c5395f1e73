//! What idle hexes cost: to make, to keep and to wake.

use std::time::{Duration, Instant};

use anyhow::ensure;
use hexshard_client::Config;
use hexshard_protocol::ZoneId;
use hexshard_testbed::{Cluster, Player, Setup};
use hexshard_world::Hex;
use serde_json::json;
use tokio::time::sleep;

use crate::cpu::cpu_ms;
use crate::figures::{Figures, percentile};

/// That is 101,017 hexes.
const RINGS: u32 = 183;
const WAKINGS: i32 = 20;
const AT_REST: Duration = Duration::from_secs(3);

pub(crate) async fn measure(setup: Setup) -> anyhow::Result<Figures> {
    let cluster = Cluster::serve(setup).await;
    cluster.admin.world(json!({ "name": "Small" })).await;
    let rest = async || {
        let before = cpu_ms(&cluster.control)?;
        sleep(AT_REST).await;
        anyhow::Ok((
            (cpu_ms(&cluster.control)? - before) / AT_REST.as_secs_f64(),
            cluster.control.resident_mib(),
        ))
    };
    let (cpu_before, mib_before) = rest().await?;
    let began = Instant::now();
    let world = cluster.admin.world(json!({ "name": "Vast", "rings": RINGS, "free_travel": true })).await;
    let made = began.elapsed();
    let (cpu_after, mib_after) = rest().await?;

    let mut wakings = Vec::new();
    for n in 0..WAKINGS {
        let (account, zone) =
            (cluster.account(&format!("Waker {n}")).await, ZoneId::Hex(world, Hex::new(5 * n, -3 * n)));
        ensure!(cluster.admin.server_of(zone).await.is_none(), "hex {zone} was not idle");
        let mut config = Config::new(zone);
        config.view_distance_m = None;
        let began = Instant::now();
        let player = Player::enter(&account, config).await;
        wakings.push(began.elapsed().as_secs_f64() * 1000.0);
        player.leave().await;
        // Or every join would begin just after a tick.
        sleep(Duration::from_millis(n as u64 * 50 / WAKINGS as u64)).await;
    }
    Ok(Figures::from([
        ("made_ms", made.as_secs_f64() * 1000.0),
        ("cpu_ms_s_before", cpu_before),
        ("cpu_ms_s_after", cpu_after),
        ("extra_cpu_ms_s", cpu_after - cpu_before),
        ("extra_mib", mib_after - mib_before),
        ("wake_p50_ms", percentile(wakings.clone(), 50)),
        ("wake_max_ms", percentile(wakings, 100)),
    ]))
}
