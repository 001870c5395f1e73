//! Two network namespaces, joined by a wire that delays and loses packets in both directions.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use hexshard_testbed::{Process, Setup, until};

pub(super) const SERVER: &str = "10.77.0.1";
const CLIENTS: &str = "10.77.0.2";

/// This process's own namespace is the server's side.
pub(super) struct Network {
    /// Holds the clients' namespace open.
    far_side: Process,
    _wire: Process,
}

fn shell(script: &str) -> anyhow::Result<()> {
    let run = Command::new("sh").args(["-ec", script]).output().context("cannot run sh")?;
    ensure!(run.status.success(), "{script}: {}", String::from_utf8_lossy(&run.stderr));
    Ok(())
}

impl Network {
    /// It makes devices and rules, so call it only within a namespace of this process's own.
    pub(super) async fn lay(setup: &Setup, one_way: Duration, loss_percent: u32) -> anyhow::Result<Self> {
        let spawn = |name: &str, words: &str| {
            let mut words = words.split(' ');
            let mut command = Command::new(words.next().unwrap_or_default());
            command.args(words);
            Process::spawn_ended_by(command, &setup.path(name), "TERM")
        };
        shell("ip link set lo up")?;
        let far_side = spawn("far-side", "unshare --net sleep 3600");
        let delay = one_way.as_millis();
        let wire =
            spawn("wire", &format!("dpipe vde_plug tap://near = wirefilter -d {delay} = vde_plug tap://far"));
        until("the wire's ends", async || shell("ip link show near; ip link show far").is_ok()).await;
        let network = Self { far_side, _wire: wire };
        shell(&format!("ip link set far netns {}", network.far_side.id()))?;
        for (inside, device, address) in
            [(String::new(), "near", SERVER), (network.enter().join(" "), "far", CLIENTS)]
        {
            // Packets are dropped as they arrive, so that their sender's kernel is not told.
            let rules = format!(
                "table inet loss {{ chain arriving {{ type filter hook input priority 0; \
                iifname {device} numgen random mod 100 < {loss_percent} drop; }}; }}"
            );
            shell(&format!(
                "{inside} ip address add {address}/24 dev {device}; {inside} ip link set {device} up; {inside} nft '{rules}'"
            ))?;
        }
        Ok(network)
    }

    /// The words that run a command on the clients' side.
    pub(super) fn enter(&self) -> Vec<String> {
        ["nsenter", "--net", "--target", &self.far_side.id().to_string()].map(String::from).into()
    }
}
