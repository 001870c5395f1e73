//! Builders who place and remove blocks, each confirmed once SQLite has synced it.

use std::time::Duration;

use anyhow::ensure;
use hexshard_testbed::{Cluster, Setup};
use serde_json::json;

use crate::figures::Figures;
use crate::watch::watch;

const BUILDERS: u32 = 200;
const WARM_UP: Duration = Duration::from_secs(6);

/// `rate` is what each builder tries to make in a second.
pub(crate) async fn measure(setup: Setup, rate: u32, window: Duration) -> anyhow::Result<Figures> {
    let cluster = Cluster::serve(setup.embedded()).await;
    // Free travel deals the builders over all 19 hexes.
    let world = cluster.admin.world(json!({ "name": "Site", "rings": 2, "free_travel": true })).await;
    let flags = format!("--pattern build --world {world} --rate {rate}");
    let watched = watch(&cluster, &flags, BUILDERS, (WARM_UP, window)).await?;
    let chunks = watched.reported("/chunks_edited")?;
    ensure!(chunks >= 50.0, "only {chunks} chunks were edited");
    cluster.clean_audit().await;
    let edits_s = watched.bots.edits_acked as f64 / watched.reported("/seconds")?;
    Ok(Figures::from([
        ("edits_s", edits_s.round()),
        ("confirm_p50_ms", watched.reported("/edit_confirm_ms/p50")?),
        ("confirm_p99_ms", watched.reported("/edit_confirm_ms/p99")?),
        ("chunks", chunks),
        ("cpu_ms_per_edit", watched.cpu_ms_per_player_s * f64::from(BUILDERS) / edits_s),
    ]))
}
