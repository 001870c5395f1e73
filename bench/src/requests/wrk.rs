//! Load from wrk, which the baselines are given too.

use std::fmt::Write;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use hexshard_testbed::Cluster;
use serde::Deserialize;

use crate::cpu::cpu_ms;

pub(super) struct Request {
    pub(super) path: String,
    pub(super) token: String,
    /// Stands for the address that it comes from.
    pub(super) caller: usize,
}

#[derive(Deserialize)]
struct Summary {
    answered: f64,
    failed: u64,
}

/// Makes the requests in turn, again and again, and gives the server's CPU-ms for each. All must succeed.
pub(super) fn cost(
    cluster: &Cluster,
    requests: &[Request],
    connections: u32,
    window: Duration,
) -> anyhow::Result<f64> {
    let (script, list, mut lines) =
        (cluster.setup.path("load.lua"), cluster.setup.path("requests"), String::new());
    for Request { path, token, caller } in requests {
        writeln!(lines, "{path} {token} 10.0.{}.{}", caller / 250, caller % 250 + 1)?;
    }
    std::fs::write(&script, include_str!("load.lua"))?;
    std::fs::write(&list, lines)?;
    let run = |time: Duration| {
        let flags = ["-t1".into(), format!("-c{connections}"), format!("-d{}s", time.as_secs()), "-s".into()];
        let run = Command::new("wrk").args(flags).arg(&script).args([&cluster.url, "--"]).arg(&list).output();
        let output = String::from_utf8(run.context("cannot run wrk: apt-get install wrk")?.stdout)?;
        let summary: Summary = serde_json::from_str(output.lines().last().unwrap_or_default())?;
        ensure!(summary.failed == 0 && summary.answered > 0.0, "{} requests failed", summary.failed);
        Ok(summary.answered)
    };
    run(Duration::from_secs(1))?;
    let before = cpu_ms(&cluster.control)?;
    let answered = run(window)?;
    Ok((cpu_ms(&cluster.control)? - before) / answered)
}
