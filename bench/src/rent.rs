//! A rent run over many due leases, while players keep joining.

use std::cell::Cell;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::ensure;
use hexshard_protocol::api::Login;
use hexshard_protocol::{PlayerId, ZoneId};
use hexshard_testbed::{Admin, Cluster, Player, Setup};
use hexshard_world::Hex;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

use crate::output::{print, rounded};

const LEASES_PER_ZONE: u32 = 100;
const RENT: u64 = 100;
const JOINS_AT_REST: usize = 50;
const BETWEEN_JOINS: Duration = Duration::from_millis(20);

#[derive(Debug, PartialEq, Deserialize)]
struct Run {
    billed: u64,
    paid: u64,
    collected: u64,
    failed: u64,
}

pub(crate) async fn run(setup: Setup, leases: u32) -> anyhow::Result<()> {
    let cluster = Cluster::serve(setup).await;
    let hex = ZoneId::Hex(cluster.admin.flat_world(100).await, Hex::new(0, 0));
    buy_first_zone(&cluster).await?;
    seed(&cluster, leases).await?;
    cluster.clean_audit().await;
    let visitor = cluster.account("Visitor").await;
    // From the request until the server has taken the player over, which is a write to the same store.
    let join = async || {
        tokio::time::sleep(BETWEEN_JOINS).await;
        let began = Instant::now();
        let _player = Player::enter(&visitor, hex).await;
        began.elapsed()
    };
    join().await;
    let mut at_rest = Vec::new();
    while at_rest.len() < JOINS_AT_REST {
        at_rest.push(join().await);
    }

    let is_done = Cell::new(false);
    make_due(&cluster).await?;
    let settling = async {
        let began = Instant::now();
        let run: Run = cluster.admin.post("/api/admin/rent/run", json!({})).await;
        is_done.set(true);
        (run, began.elapsed())
    };
    let joining = async {
        let mut during = vec![join().await];
        while !is_done.get() {
            during.push(join().await);
        }
        during
    };
    let ((run, took), during) = tokio::join!(settling, joining);
    cluster.clean_audit().await;
    let figures = json!({
        "leases": leases, "run_s": rounded(took.as_secs_f64()), "paid": run.paid,
        "join_ms_at_rest": spread(at_rest), "join_ms_during": spread(during),
    });
    print("rent", &figures)?;
    let all = u64::from(leases);
    ensure!(
        run == Run { billed: all, paid: all, collected: all * RENT, failed: 0 },
        "not all was settled: {run:?}"
    );
    Ok(())
}

fn spread(mut times: Vec<Duration>) -> Value {
    times.sort();
    let ms = |percent: usize| rounded(times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0);
    json!({ "joins": times.len(), "p50": ms(50), "p99": ms(99), "max": ms(100) })
}

/// The pattern for the seeded zones.
async fn buy_first_zone(cluster: &Cluster) -> anyhow::Result<()> {
    let post = |path, body: Value| cluster.admin.request(Method::POST, path).json(&body);
    let owner: Login = Admin::answer(post("/api/auth/guest", json!({}))).await?;
    ensure!(owner.player_id == PlayerId(1), "the store is not new");
    cluster
        .admin
        .post::<Value>("/api/admin/credits/grant", json!({ "player_id": "p1", "amount": 100 }))
        .await;
    let plot = json!({ "name": "Market", "size_tier": "plot", "coord_x": 0, "coord_y": 0 });
    Admin::answer::<Value>(post("/api/zones", plot).bearer_auth(owner.token)).await?;
    Ok(())
}

/// Each lease has a tenant of its own, and each zone an owner. They were signed 25 hours ago.
async fn seed(cluster: &Cluster, leases: u32) -> anyhow::Result<()> {
    let signed_at = (SystemTime::now() - Duration::from_hours(25)).duration_since(UNIX_EPOCH)?.as_millis();
    let given = format!(
        "CREATE TEMP TABLE given AS
            SELECT {leases} AS leases, {LEASES_PER_ZONE} AS per_zone, {RENT} AS rent, {signed_at} AS signed_at;"
    );
    execute(cluster, &(given + include_str!("rent.sql"))).await
}

/// Only now, so that the server's own schedule cannot start early. Today's run is forgotten, as the server made
/// it when it started.
async fn make_due(cluster: &Cluster) -> anyhow::Result<()> {
    execute(cluster, "UPDATE leases SET due_at = signed_at + 86400000; DELETE FROM rent_runs").await
}

async fn execute(cluster: &Cluster, sql: &str) -> anyhow::Result<()> {
    let file = cluster.setup.path(cluster.data).join("hexshard.db");
    let mut store = SqliteConnectOptions::new().filename(file).connect().await?;
    sqlx::raw_sql(AssertSqlSafe(format!("BEGIN IMMEDIATE; {sql}; COMMIT"))).execute(&mut store).await?;
    Ok(store.close().await?)
}
