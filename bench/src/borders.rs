//! Bots that cross borders between nodes, with every setting at its default.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use hexshard_protocol::ServerId;
use hexshard_testbed::{BotReport, Bots, Cluster, Setup, until};
use serde_json::json;
use tokio::time::sleep;

use crate::output::print;

pub(crate) const NODES: &[&str] = &["a", "b", "c"];
/// Bots take this long to run from where they start to a border.
const RUN_UP: Duration = Duration::from_secs(12);
/// After everyone is held again, so that their first updates are in the report.
const AFTERMATH: Duration = Duration::from_secs(3);

struct Scene {
    bots: Bots,
    cluster: Cluster,
    count: u32,
}

/// The node with the most players.
struct Victim {
    name: String,
    players: u32,
    servers: BTreeSet<ServerId>,
}

impl Scene {
    async fn play(setup: Setup, nodes: &[&str], count: u32, time: Duration) -> Self {
        let cluster = Cluster::with_nodes(setup, nodes).await;
        let world = cluster
            .admin
            .world(json!({ "name": "Borders", "max_players": count * 2, "free_travel": true }))
            .await;
        let bots = cluster.bots("cross", world, count);
        bots.gathered().await;
        sleep(time).await;
        Self { bots, cluster, count }
    }

    async fn players_by_node(&self) -> BTreeMap<String, u32> {
        let mut players = BTreeMap::new();
        for server in self.cluster.admin.servers().await {
            *players.entry(server.node.unwrap_or_default()).or_default() += server.player_count;
        }
        players
    }

    async fn victim(&self) -> anyhow::Result<Victim> {
        let busiest = self.players_by_node().await.into_iter().max_by_key(|&(_, players)| players);
        let (name, players) = busiest.context("no hex is running")?;
        let servers = self.cluster.admin.servers().await.into_iter();
        let servers =
            servers.filter(|server| server.node.as_ref() == Some(&name)).map(|server| server.server_id);
        Ok(Victim { servers: servers.collect(), name, players })
    }

    async fn recover_from(&self, victim: &Victim) {
        until("everyone to be on another node", async || {
            // Often enough to end the run, and seldom enough not to weigh on it.
            sleep(Duration::from_millis(500)).await;
            let players = self.cluster.admin.players().await;
            players
                .iter()
                .all(|player| player.server_id.is_some_and(|server| !victim.servers.contains(&server)))
        })
        .await;
        sleep(AFTERMATH).await;
    }

    async fn finish(self) -> anyhow::Result<BotReport> {
        let report = self.bots.stop().await;
        self.cluster.clean_audit().await;
        ensure!(
            report.playing_at_end == self.count && report.handoffs > 0,
            "not all bots played: {report:?}"
        );
        Ok(report)
    }
}

pub(crate) async fn steady(
    name: &str,
    setup: Setup,
    nodes: &[&str],
    count: u32,
    time: Duration,
) -> anyhow::Result<()> {
    let scene = Scene::play(setup, nodes, count, time).await;
    let players_by_node = scene.players_by_node().await;
    let bots = scene.finish().await?;
    print(name, &json!({ "players_by_node": players_by_node, "bots": bots }))?;
    ensure!(bots.disconnects == 0, "{} bots were disconnected", bots.disconnects);
    Ok(())
}

pub(crate) async fn kill(setup: Setup, count: u32) -> anyhow::Result<()> {
    let mut scene = Scene::play(setup, NODES, count, RUN_UP).await;
    let victim = scene.victim().await?;
    scene.cluster.node(&victim.name).kill();
    scene.recover_from(&victim).await;
    let bots = scene.finish().await?;
    // The longest wait of any bot runs from the dead node's last update to another's first.
    let figures =
        json!({ "players_hit": victim.players, "all_playing_after_ms": bots.longest_gap_ms, "bots": bots });
    print("borders_kill", &figures)
}

pub(crate) async fn drain(setup: Setup, count: u32) -> anyhow::Result<()> {
    let scene = Scene::play(setup, NODES, count, RUN_UP).await;
    let (victim, began) = (scene.victim().await?, Instant::now());
    scene.cluster.setup.spawn(&["drain", &victim.name, "--url", &scene.cluster.url]).succeeds().await;
    let drain_ms = began.elapsed().as_millis();
    scene.recover_from(&victim).await;
    let bots = scene.finish().await?;
    let figures = json!({
        "players_hit": victim.players, "drain_ms": drain_ms, "longest_pause_ms": bots.longest_gap_ms, "bots": bots,
    });
    print("borders_drain", &figures)?;
    ensure!(bots.disconnects == 0, "{} bots were disconnected", bots.disconnects);
    Ok(())
}
