//! A data folder and a backup from the first release, which every later one must open.

use std::fs;
use std::path::Path;

use hexshard_control::backup;
use hexshard_protocol::api::{Cells, Credits, LeaseStatus, Login, Mail, Period, SubZone};
use hexshard_world::Block;
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tempfile::TempDir;

use crate::harness::*;
use crate::land::{PASSWORD, give, registered};
use crate::storage::restored;

const PINNED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/stored-v1");
const ASSET: &str = "a sign for the market";

fn copy_assets(from: &Path, to: &Path) {
    fs::create_dir_all(to.join("assets")).unwrap();
    for file in fs::read_dir(from.join("assets")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), to.join("assets").join(file.file_name())).unwrap();
    }
}

fn id(reply: &Value) -> &str {
    reply["id"].as_str().unwrap()
}

async fn play(cluster: &Cluster) {
    let (ann, bob) = (registered(cluster, "Ann").await, registered(cluster, "Bob").await);
    let mut home = cluster.server(HOME).await;
    let held = home.admit(&ann).await;
    for step in [place(held, above_ground(1)), action(held, [save(held, HOME, 9)]), release(held)] {
        home.act(step).await.unwrap();
    }
    home.deregister(false).await.unwrap();
    cluster.order(ann.id, "grant", json!({"item": Block::GOLD, "count": 5})).await.unwrap();

    give(cluster, &ann, 100).await;
    give(cluster, &bob, 1000).await;
    let order = json!({"name": "Market", "size_tier": "plot", "coord_x": 3, "coord_y": -4});
    let zone = format!("/api/zones/{}", id(&ann.api.send("/api/zones", order).await.unwrap()));
    for (route, file) in [("assets", ASSET.as_bytes().to_vec()), ("import", vox([([0, 0, 0], Block::BRICK)]))]
    {
        answer::<Value>(ann.api.request(Method::POST, &format!("{zone}/{route}")).body(file)).await.unwrap();
    }
    let offer = json!({"name": "Stall", "min": [0, 0, 0], "max": [3, 3, 3], "rent": 20, "period": "monthly"});
    let stall = ann.api.send(&format!("{zone}/sub-zones"), offer).await.unwrap();
    bob.api.send(&format!("/api/sub-zones/{}/lease", id(&stall)), json!({})).await.unwrap();
}

async fn pin(pinned: &Path) {
    let cluster = Cluster::on(embedded_settings).await;
    play(&cluster).await;
    let (_folder, settings) = cluster.stop().await;
    let (stores, data) = (&settings.stores, pinned.join("data"));
    // So that it also signs under a clock that is behind today's.
    execute(stores, "UPDATE signing_keys SET signs_from = 0").await.unwrap();
    copy_assets(&stores.data_dir, &data);
    backup(stores, &pinned.join("world.backup")).await.unwrap();
    let options = SqliteConnectOptions::new().filename(stores.data_dir.join("hexshard.db"));
    let mut database = options.connect().await.unwrap();
    let copy = sqlx::query("VACUUM INTO ?").bind(data.join("hexshard.db").display().to_string());
    copy.execute(&mut database).await.unwrap();
    database.close().await.unwrap();
}

async fn log_in(cluster: &Cluster, name: &str) -> Player {
    let credentials = json!({"name": name, "password": PASSWORD});
    let login: Login = cluster.anyone.post("/api/auth/login", credentials).await.unwrap();
    Player { id: login.player_id, api: cluster.anyone.with(&login.token), login }
}

/// The kinds and amounts of the oldest lines. A start may bill the month that is running, which comes after.
async fn first_payments(player: &Player, count: usize) -> Value {
    let export = player.api.read("/api/me/export").await;
    let lines = export["statement"].as_array().unwrap().iter().rev().take(count);
    lines.map(|line| json!([line["kind"], line["amount"]])).collect()
}

async fn check(cluster: Cluster) {
    cluster.assert_sound().await;
    let world = cluster.anyone.read("/api/worlds/w1").await;
    let game = cluster.anyone.read("/api/games").await["games"].take();
    assert_eq!(
        json!([world["game"], world["is_default"], game.as_array().map(Vec::len)]),
        json!([game[0]["name"], true, 1])
    );
    let (ann, bob) = (log_in(&cluster, "Ann").await, log_in(&cluster, "Bob").await);
    let home = cluster.server(HOME).await;
    let edits: Cells = home.call("cells", json!({})).await.unwrap();
    assert_eq!(edits.cells, [[1, GROUND, 0, i32::from(Block::BRICK.0)]]);
    assert_eq!(home.sync(&[], 0).await.log.entries[0].edits[0].was, Block::AIR);
    let held = home.receive(&ann).await;
    assert_eq!(held.state, Some(state(HOME, 9)));
    assert_eq!(held.mail[0].mail, Mail::grant(Block::GOLD.into(), 5));
    for (player, bricks) in [(ann.id, 199), (bob.id, 200)] {
        assert_eq!(cluster.carried(player, Block::BRICK).await, bricks);
    }

    let market = cluster.anyone.read("/api/zones").await["zones"][0].take();
    assert_eq!(
        json!([market["name"], market["owner_name"], market["coord_y"], market["block_count"]]),
        json!(["Market", "Ann", -4, 1])
    );
    let zone = format!("/api/zones/{}", id(&market));
    let assets = bob.api.read(&format!("{zone}/assets")).await;
    let download = bob.api.request(Method::GET, &format!("{zone}/assets/{}", id(&assets["assets"][0])));
    assert_eq!(download.send().await.unwrap().text().await.unwrap(), ASSET);

    let stall = bob.api.read(&format!("{zone}/sub-zones")).await["sub_zones"][0].take();
    let lease = serde_json::from_value::<SubZone>(stall).unwrap().lease.unwrap();
    assert_eq!(
        (lease.tenant_id, lease.status, lease.rent, lease.period),
        (bob.id, LeaseStatus::Active, Credits(20), Period::Monthly)
    );
    assert_eq!(first_payments(&ann, 3).await, json!([["grant", 100], ["purchase", -100], ["rent", 19]]));
    assert_eq!(first_payments(&bob, 2).await, json!([["grant", 1000], ["rent", -20]]));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn the_first_releases_data_folder_and_backup_open_with_all_that_they_held() {
    let pinned = Path::new(PINNED);
    // Files that were made again with each release would pin nothing.
    if std::env::var_os("UPDATE_FIXTURES").is_some() && !pinned.exists() {
        pin(pinned).await;
    }
    assert!(pinned.exists(), "fixtures/stored-v1 is missing: set UPDATE_FIXTURES=1");

    let folder = TempDir::new().unwrap();
    let settings = embedded_settings(&folder);
    copy_assets(&pinned.join("data"), &settings.stores.data_dir);
    fs::copy(pinned.join("data/hexshard.db"), settings.stores.data_dir.join("hexshard.db")).unwrap();
    check(Cluster::open(folder, settings).await).await;
    check(restored(&pinned.join("world.backup")).await).await;
}
