//! The two hot routes, joins and chunks, against the same on workerd and on Node.

mod wrk;

use std::time::Duration;

use anyhow::ensure;
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{Login, Registered};
use hexshard_testbed::{Admin, Cluster, Setup};
use hexshard_world::{Block, Chunk, ChunkPos};
use reqwest::Method;
use serde_json::{Value, json};

use self::wrk::Request;
use crate::figures::{Figures, median};
use crate::peers::{Peers, figure};
use crate::slab::Slab;

const ZONES: usize = 100;
const SERVERS_PER_ZONE: u16 = 8;
const PLAYERS: usize = 1000;
/// The slab's chunks that it fills from side to side, along each axis.
const FULL_CHUNKS: usize = 15;

/// The limits per address are counted, as they would be, but never reached.
async fn serve(setup: Setup) -> Cluster {
    let setup =
        setup.with("rate_limits", "on").with("trusted_proxies", "127.0.0.1").with("server_offline", "1d");
    Cluster::serve(
        setup
            .with("logins_per_address_minute", 1_000_000)
            .with("requests_per_address_second", 1_000_000)
            .with("requests_in_flight_per_address", 1_000_000),
    )
    .await
}

async fn guest(cluster: &Cluster) -> anyhow::Result<Login> {
    Ok(Admin::answer(cluster.admin.request(Method::POST, "/api/auth/guest")).await?)
}

/// Each player is a member of two private zones and joins them in turn, so every join gives up a seat and takes another.
async fn join_cost(setup: Setup, window: Duration) -> anyhow::Result<f64> {
    let cluster = serve(setup).await;
    let (owner, mut zones) = (cluster.account("Owner").await, Vec::<ZoneId>::new());
    for _ in 0..ZONES {
        let zone = cluster.zone(&owner, json!({ "visibility": "private", "hosting": "external" })).await;
        for port in 7000..7000 + SERVERS_PER_ZONE {
            let server = json!({ "zone_id": zone, "host": "127.0.0.1", "port": port, "max_players": 100 });
            cluster.admin.post::<Registered>("/api/zones/servers/register", server).await;
        }
        zones.push(zone);
    }
    let mut rounds = [Vec::new(), Vec::new()];
    for caller in 0..PLAYERS {
        let Login { player_id, token, .. } = guest(&cluster).await?;
        for (step, round) in rounds.iter_mut().enumerate() {
            let zone = zones[(caller + step) % ZONES];
            let member =
                cluster.admin.request(Method::PUT, &format!("/api/zones/{zone}/members/{player_id}"));
            Admin::answer::<Value>(
                member.bearer_auth(hexshard_testbed::ADMIN_KEY).json(&json!({ "roles": ["builder"] })),
            )
            .await?;
            round.push(Request { path: format!("/api/zones/{zone}/join"), token: token.clone(), caller });
        }
    }
    wrk::cost(&cluster, &rounds.into_iter().flatten().collect::<Vec<_>>(), 32, window)
}

/// Gives the CPU-ms and the bytes of one chunk of the baselines' slab.
async fn chunk_cost(setup: Setup, window: Duration) -> anyhow::Result<(f64, usize)> {
    let (cluster, slab) = (serve(setup).await, Slab::new(500, 8));
    let zone = cluster.zone(&cluster.account("Owner").await, json!({ "size_tier": "realm" })).await;
    std::fs::write(cluster.setup.path("slab.schem"), slab.schem()?)?;
    cluster
        .setup
        .spawn(&["import", "slab.schem", "--zone", &zone.to_string(), "--url", &cluster.url])
        .succeeds()
        .await;
    let mut requests = Vec::new();
    for caller in 0..FULL_CHUNKS * FULL_CHUNKS {
        let (x, z) = (caller % FULL_CHUNKS, caller / FULL_CHUNKS);
        let path = format!("/api/zones/{zone}/blocks?chunk_x={x}&chunk_y=0&chunk_z={z}");
        requests.push(Request { path, token: guest(&cluster).await?.token, caller });
    }
    let first = cluster.admin.request(Method::GET, &requests[0].path).bearer_auth(&requests[0].token);
    let bytes = first.header("accept", "application/octet-stream").send().await?.bytes().await?;
    let blocks = Chunk::decode(&bytes)?.cells_other_than(Block::AIR, ChunkPos::default()).count();
    ensure!(blocks == 8192, "the chunk has {blocks} blocks");
    Ok((wrk::cost(&cluster, &requests, 4, window)?, bytes.len()))
}

pub(crate) async fn measure(setup: impl Fn() -> Setup, window: Duration) -> anyhow::Result<Figures> {
    let (join_ms, (chunk_ms, bytes)) =
        (join_cost(setup(), window).await?, chunk_cost(setup(), window).await?);
    Ok(Figures::from([("join_ms", join_ms), ("chunk_ms", chunk_ms), ("chunk_bytes", bytes as f64)]))
}

/// Each baseline makes three runs of its own, whose medians count.
pub(crate) fn compare(ours: Figures, peers: &Peers, window: Duration) -> anyhow::Result<Figures> {
    let costs = |which: &str| {
        let lines = peers.run(&["edge", which, &window.as_secs().to_string()])?;
        ensure!(
            lines.iter().all(|line| line["errors"].as_u64().unwrap_or(0) == 0),
            "requests to {which} failed"
        );
        let cost = |route: &str| {
            let runs = lines.iter().filter(|line| line["k"] == route).map(|line| figure(line, "cpuMsPerReq"));
            runs.collect::<anyhow::Result<_>>().map(median)
        };
        Ok((cost("join")?, cost("blocks")?))
    };
    let ((node_join, node_chunk), (workerd_join, _)) = (costs("node-tuned")?, costs("workerd")?);
    let [join, chunk] = ["join_ms", "chunk_ms"].map(|name| ours.get(name).unwrap_or(f64::NAN));
    Ok(ours.and([
        ("node_join_ms", node_join),
        ("node_chunk_ms", node_chunk),
        ("workerd_join_ms", workerd_join),
        ("join_to_node", join / node_join),
        ("join_to_workerd", join / workerd_join),
        ("chunk_to_node", chunk / node_chunk),
    ]))
}
