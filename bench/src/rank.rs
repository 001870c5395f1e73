//! A rank, a deep page and a change of score on one large leaderboard, over HTTP, on each store.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use hexshard_protocol::api::{Committed, LeaderboardRow, Outcome, Registered};
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use hexshard_testbed::{Admin, Cluster, Setup};
use hexshard_world::Hex;
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection};

use crate::output::{Times, print};

const SAMPLES: usize = 300;
const PAGE_ROWS: usize = 100;
/// The most that control leaves in one range, which is the most that a rank has to count.
const RANGE_SCORES: u32 = 1024;
/// Keeps one address under the default limit on requests.
const BETWEEN_REQUESTS: Duration = Duration::from_millis(3);

#[derive(Deserialize)]
struct Page {
    rows: Vec<LeaderboardRow>,
}

pub(crate) async fn run(setup: impl Fn() -> Setup, players: u32) -> anyhow::Result<()> {
    measure("sqlite", setup().embedded(), players).await?;
    measure("postgres", setup().shared(), players).await
}

/// Every answer is checked against a sorted list.
async fn measure(store: &str, setup: Setup, players: u32) -> anyhow::Result<()> {
    let cluster = Cluster::with_nodes(setup.with("rate_limits", "on"), &[]).await;
    let world = cluster.admin.world(json!({ "name": "War", "hosting": "external" })).await;
    seed(&cluster, world, players).await?;
    let mut scores = Vec::from_iter((1..=i64::from(players)).map(seeded_score));
    let mut random = fastrand::Rng::with_seed(1);
    let changes = change_scores(&cluster, world, &mut scores, &mut random).await?;

    let mut sorted = Vec::from_iter(scores.into_iter().map(Reverse).zip((1..).map(PlayerId)));
    sorted.sort_unstable();
    let expected = |place: usize| {
        let (score, player_id) = sorted[place];
        let rank = 1 + sorted.partition_point(|other| other.0 < score) as u64;
        LeaderboardRow { rank, player_id, name: format!("Player {}", player_id.0), score: score.0 }
    };
    let board = format!("/api/worlds/{world}/leaderboards/kills");
    let (mut ranks, mut pages, last_page) = (Vec::new(), Vec::new(), sorted.len() / PAGE_ROWS);
    for sample in 0..SAMPLES {
        let row = expected(if sample == 0 { sorted.len() - 1 } else { random.usize(..sorted.len()) });
        let found: LeaderboardRow =
            get(&cluster, &format!("{board}/players/{}", row.player_id), &mut ranks).await?;
        ensure!(found == row, "{found:?} should be {row:?}");

        let page = if sample == 0 { last_page } else { random.usize(1..=last_page) };
        let found: Page =
            get(&cluster, &format!("{board}?page={page}&limit={PAGE_ROWS}"), &mut pages).await?;
        let rows = ((page - 1) * PAGE_ROWS..page * PAGE_ROWS).map(expected);
        ensure!(found.rows.into_iter().eq(rows), "page {page} is wrong");
    }
    let figures = json!({
        "store": store, "scores": players,
        "rank": Times::of(ranks), "page": Times::of(pages), "score_commit": Times::of(changes),
    });
    print("rank", &figures)
}

/// With no credential, and on a new connection.
async fn get<T: DeserializeOwned>(
    cluster: &Cluster,
    path: &str,
    times: &mut Vec<Duration>,
) -> anyhow::Result<T> {
    tokio::time::sleep(BETWEEN_REQUESTS).await;
    let began = Instant::now();
    let reply = Admin::answer(cluster.admin.request(Method::GET, path)).await?;
    times.push(began.elapsed());
    Ok(reply)
}

/// As a server does, one to a commit. `scores` is by player, from the first.
async fn change_scores(
    cluster: &Cluster,
    world: WorldId,
    scores: &mut [i64],
    random: &mut fastrand::Rng,
) -> anyhow::Result<Vec<Duration>> {
    let zone = ZoneId::Hex(world, Hex::default());
    let server = json!({ "zone_id": zone, "host": "127.0.0.1", "port": 9, "max_players": 1 });
    let Registered { server_id, epoch } = cluster.admin.post("/api/zones/servers/register", server).await;
    let mut times = Vec::new();
    for sequence in 1..=SAMPLES {
        let (place, amount) = (random.usize(..scores.len()), random.i64(1..100_000));
        scores[place] += amount;
        let score = json!({ "board": "kills", "player_id": PlayerId(place as u64 + 1), "amount": amount });
        let (key, note) = (sequence.to_string(), json!({ "version": 0, "data": null }));
        let operation = json!({ "op": "petition", "key": key, "petition": { "score": score }, "note": note });
        let commit = json!({ "server_id": server_id, "epoch": epoch, "sequence": sequence, "actions": [{ "operations": [operation] }] });
        let began = Instant::now();
        let committed: Committed = cluster.admin.post("/api/zones/servers/commit", commit).await;
        times.push(began.elapsed());
        let outcome = committed.outcomes.first().context("the commit has no outcome")?;
        ensure!(matches!(outcome, Outcome::Applied { .. }), "{outcome:?}");
    }
    Ok(times)
}

/// Half of the players share five low scores, and the rest are spread out. [`seed`] has the same in SQL.
fn seeded_score(player: i64) -> i64 {
    player * 7919 % if player % 2 == 0 { 5 } else { 1_000_003 }
}

/// Straight into the store, since signing up so many would take far longer than the rest.
async fn seed(cluster: &Cluster, WorldId(world): WorldId, players: u32) -> anyhow::Result<()> {
    let sql = AssertSqlSafe(format!(
        "BEGIN;
        WITH RECURSIVE ids (id) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT id + 1 FROM ids WHERE id < {players})
        INSERT INTO players (id, name, name_key, created_at) SELECT id, 'Player ' || id, 'player ' || id, 0 FROM ids;
        INSERT INTO scores
        SELECT id, {world}, 'kills', score,
            '{world}/kills/' || (20000000000000000 - score) || '/' || (10000000000000000 + id)
        FROM (SELECT id, id * 7919 % CASE id % 2 WHEN 0 THEN 5 ELSE 1000003 END AS score FROM players) AS seeded;
        INSERT INTO score_ranges
        SELECT {world}, 'kills', CASE place WHEN 0 THEN 9007199254740992 ELSE score END,
            CASE place WHEN 0 THEN 0 ELSE player_id END,
            CASE WHEN {players} - place < {RANGE_SCORES} THEN {players} - place ELSE {RANGE_SCORES} END
        FROM (SELECT *, row_number() OVER (ORDER BY sort_key) - 1 AS place FROM scores) AS ordered
        WHERE place % {RANGE_SCORES} = 0;
        COMMIT"
    ));
    if let Some(url) = cluster.setup.stores(cluster.data, |stores| stores.database.url()) {
        let mut store = PgConnection::connect(&url).await?;
        sqlx::raw_sql(sql).execute(&mut store).await?;
        return Ok(store.close().await?);
    }
    let file = cluster.setup.path(cluster.data).join("hexshard.db");
    let mut store = SqliteConnectOptions::new().filename(file).connect().await?;
    sqlx::raw_sql(sql).execute(&mut store).await?;
    Ok(store.close().await?)
}
