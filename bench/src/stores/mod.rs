//! What each of control's frequent operations costs `api`, PostgreSQL and Redis.

mod caller;
mod line;
mod sizing;

use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{NodeRegistered, World};
use hexshard_testbed::{Backbone, SERVER_KEY, Setup};
use hexshard_world::Hex;
use serde_json::json;

use self::caller::{Caller, GROUND, Server};
use self::line::Line;
use self::sizing::{Cost, HEXES_PER_NODE, Measured, Operation};
use crate::cpu::{cpu_ms, family_cpu_ms};
use crate::output::print;

pub(crate) async fn run(setup: Setup, hexes: u32, callers: u32, window: Duration) -> anyhow::Result<()> {
    // The limits are counted, as they would be, but never reached. Nobody is timed out between phases.
    let setup = setup.with("rate_limits", "on").with("node_offline", "1d").with("header_timeout", "1d");
    let setup = setup
        .with("logins_per_address_minute", 1_000_000)
        .with("requests_per_address_second", 1_000_000)
        .with("requests_in_flight_per_address", 1_000_000);
    let mut backbone = Backbone::start(setup).await;
    let servers = register(&backbone, hexes, callers).await?;
    let mut crew = recruit(&backbone, &servers, callers).await?;

    let (before, began) = (spent(&mut backbone)?, Instant::now());
    tokio::time::sleep(window).await;
    let at_rest = spent(&mut backbone)?.plus(before, -1.0).per(began.elapsed().as_secs_f64());
    print("stores", &json!({ "operation": "a second at rest", "hexes": hexes, "cost": at_rest.rounded() }))?;

    let mut results = Vec::new();
    for operation in Operation::ALL {
        crew.iter_mut().try_for_each(Caller::gather)?;
        work(&mut crew, operation, window / 10)?;
        let (before, began) = (spent(&mut backbone)?, Instant::now());
        let done = work(&mut crew, operation, window)? as f64;
        let seconds = began.elapsed().as_secs_f64();
        let cost = spent(&mut backbone)?.plus(before, -1.0).plus(at_rest, -seconds).per(done);
        let per_second = done / seconds;
        print(
            "stores",
            &json!({ "operation": operation, "per_second": per_second.round(), "cost": cost.rounded() }),
        )?;
        results.push(Measured { operation, per_second, cost });
    }
    backbone.setup.clean_audit("api-0").await;
    sizing::report(&results, at_rest.per(backbone.apis.len() as f64 * f64::from(hexes)))
}

/// Fills the registry. The first servers are the callers' pairs, and neighbours are on different nodes.
async fn register(backbone: &Backbone, hexes: u32, callers: u32) -> anyhow::Result<Vec<Server>> {
    let (terrain, rings) = (json!({ "generator": "flat", "height": GROUND }), 100);
    let world = json!({ "name": "Wide", "rings": rings, "terrain": terrain, "free_travel": true });
    let world: World = backbone.admins[0].post("/api/admin/worlds", world).await;
    let (mut line, mut nodes, mut servers) =
        (Line::open(&backbone.urls[0], 0).await?, Vec::new(), Vec::new());
    for number in 0..hexes.div_ceil(HEXES_PER_NODE) {
        let body = json!({ "name": format!("node-{number}"), "url": "ws://127.0.0.1:9" }).to_string();
        nodes.push(line.call::<NodeRegistered>("POST /api/nodes/register", SERVER_KEY, &body)?.node_id);
    }
    let pairs: Vec<_> = (0..callers as i32).flat_map(|q| [Hex::new(q, 0), Hex::new(q, 1)]).collect();
    let all = pairs.iter().copied().chain(Hex::spiral(rings).filter(|hex| !pairs.contains(hex)));
    for (hex, &node) in all.take(hexes as usize).zip(nodes.iter().cycle()) {
        let (zone, (x, z)) = (ZoneId::Hex(world.id, hex), world.grid().centre_m(hex));
        let body = json!({
            "zone_id": zone, "node_id": node, "host": "127.0.0.1", "port": 9, "max_players": 100,
            "url": "ws://127.0.0.1:9/play", "link_url": "ws://127.0.0.1:9/border",
        });
        let registered = line.call("POST /api/zones/servers/register", SERVER_KEY, &body.to_string())?;
        servers.push(Server { zone, node, registered, centre: (x as i32, z as i32) });
    }
    for (node, url) in nodes.iter().zip(backbone.urls.iter().cycle()) {
        Line::open(url, 0).await?.listen(&format!("GET /api/events?node_id={node}"), SERVER_KEY)?;
    }
    Ok(servers)
}

/// Half of them call each `api`.
async fn recruit(backbone: &Backbone, servers: &[Server], callers: u32) -> anyhow::Result<Vec<Caller>> {
    let heartbeat = |first: &Server| {
        let own = servers.iter().filter(|server| server.node == first.node);
        let own = own.map(
            |it| json!({ "server_id": it.registered.server_id, "player_count": 50, "status": "active" }),
        );
        let load =
            json!({ "busy": 0.4, "tick_ms": 2.5, "commit_lag_ms": 9.5, "bytes_in_s": 1, "bytes_out_s": 1 });
        json!({ "node_id": first.node, "draining": false, "servers": Vec::from_iter(own), "load": load })
            .to_string()
    };
    let mut heartbeats: Vec<_> =
        servers[..servers.len().div_ceil(HEXES_PER_NODE as usize)].iter().map(heartbeat).collect();
    let (share, mut crew) = (heartbeats.len().div_ceil(callers as usize), Vec::new());
    for (number, pair) in (0..callers).zip(servers.chunks(2)) {
        let line = Line::open(&backbone.urls[number as usize % 2], number).await?;
        crew.push(Caller::new(line, [pair[0].clone(), pair[1].clone()], heartbeats[..share].to_vec())?);
        heartbeats.rotate_left(share);
    }
    Ok(crew)
}

/// Each caller repeats the operation on a thread of its own. Gives how many were done.
fn work(crew: &mut [Caller], operation: Operation, window: Duration) -> anyhow::Result<u64> {
    let deadline = Instant::now() + window;
    let repeat = move |caller: &mut Caller| {
        let mut done = 0;
        while Instant::now() < deadline {
            caller.perform(operation).with_context(|| format!("{operation:?} failed"))?;
            done += 1;
        }
        anyhow::Ok(done)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = crew.iter_mut().map(|caller| scope.spawn(move || repeat(caller))).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a caller panicked"))?).sum()
    })
}

/// Since the processes started.
fn spent(backbone: &mut Backbone) -> anyhow::Result<Cost> {
    Ok(Cost {
        api_ms: backbone.apis.iter().map(cpu_ms).sum::<anyhow::Result<f64>>()?,
        postgres_ms: family_cpu_ms(backbone.postgres.process())?,
        redis_ms: cpu_ms(backbone.redis.process())?,
        wal_kb: backbone.database.run("SELECT pg_current_wal_insert_lsn() - '0/0'").parse::<f64>()? / 1000.0,
    })
}
