//! Several `api` processes on PostgreSQL, Redis and S3, and the way there from SQLite.

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use hexshard_client::{Account, Api};
use hexshard_protocol::api::{LeaseRequest, ServedChunk};
use hexshard_protocol::{Code, OwnedZoneId, ZoneId};
use hexshard_testbed::{Admin, Cluster, Player, Process, Wire};
use hexshard_world::{Block, BlockPos, ChunkPos};
use serde_json::{Value, json};

use crate::scene::*;

const DAY_MS: u64 = 86_400_000;

/// The cluster's control, and a second beside it.
async fn two_controls(nodes: &[&str]) -> (Cluster, Process, String) {
    let cluster = Cluster::with_nodes(setup().shared().with("instances_per_zone", 1), nodes).await;
    let second = cluster.setup.spawn(&["api", "--listen", "127.0.0.1:0", "--data", cluster.data]);
    let url = second.url().await;
    (cluster, second, url)
}

/// A new guest with 1,000 credits leases a new stall for 100 a day.
async fn tenant(cluster: &Cluster, owner: &Account, zone: OwnedZoneId, x: i32) -> Account {
    let offer =
        json!({ "name": "Stall", "min": [x, 0, 0], "max": [x, 3, 3], "rent": 100, "period": "daily" });
    let stall = owner.zone(zone).create_sub_zone(&serde_json::from_value(offer).unwrap()).await.unwrap();
    let tenant = Account::guest(&cluster.api, None).await.unwrap();
    cluster.admin.grant_credits(tenant.player_id(), 1000).await;
    tenant.sub_zone(stall.id).lease(&LeaseRequest::default()).await.unwrap();
    tenant
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn five_hundred_joins_through_two_processes_get_exactly_the_hundred_seats() {
    let (cluster, _second, url) = two_controls(&["a"]).await;
    let (_, zone) = owned_zone(&cluster, json!({ "max_players": 100 })).await;
    let apis = [cluster.api.clone(), Api::new(&url).unwrap()];
    let guests = stream::iter(0..500).map(|n| Account::guest(&apis[n % 2], None)).buffered(8);
    let guests: Vec<_> = guests.map(Result::unwrap).collect().await;

    let joins = join_all(guests.iter().map(|guest| guest.join(zone))).await;
    let (seated, refused): (Vec<_>, Vec<_>) = joins.into_iter().partition(Result::is_ok);
    assert_eq!(refused.into_iter().map(refusal).collect::<Vec<_>>(), [Code::ZoneFull; 400]);

    let admissions = seated.into_iter().flatten().map(async |join| {
        let mut wire = Wire::open(&join.url).await;
        wire.hello(&join.visit_token).await.unwrap();
        wire
    });
    let _sockets = stream::iter(admissions).buffered(8).collect::<Vec<_>>().await;
    cluster.admin.online(100).await;
    assert_eq!(cluster.admin.servers().await.len(), 1);
    cluster.clean_audit().await;
}

#[tokio::test]
async fn rent_that_is_started_on_both_processes_bills_once() {
    let (cluster, _second, url) = two_controls(&[]).await;
    let (owner, zone) = owned_zone(&cluster, json!({})).await;
    let tenants = join_all((0..20).map(|x| tenant(&cluster, &owner, zone, x))).await;
    // The two minutes more make it a day even for a run at 06:00 sharp.
    let earlier = DAY_MS + 120_000;
    let a_day_passes = format!(
        "LOCK TABLE write_turn; UPDATE leases SET signed_at = signed_at - {earlier}, due_at = due_at - {earlier},
        last_run = 0; DELETE FROM rent_runs"
    );
    cluster.setup.stores(cluster.data, |stores| stores.database.run(&a_day_passes)).unwrap();

    let admins = [Admin::new(&cluster.url), Admin::new(&url)];
    for run in join_all((0..6).map(|n| admins[n % 2].post::<Value>("/api/admin/rent/run", json!({})))).await {
        assert_eq!((&run["billed"], &run["collected"]), (&json!(20), &json!(2000)), "{run}");
    }
    for tenant in tenants {
        assert_eq!(tenant.me().await.unwrap().credits, 800);
    }
    assert_eq!(owner.me().await.unwrap().credits, 2 * 20 * 95);
    cluster.clean_audit().await;
}

/// All that a player or an operator can read of the world, bar what only a running server has.
async fn survey(cluster: &Cluster, reader: &Account, zones: [ZoneId; 2]) -> (Vec<Value>, Vec<ServedChunk>) {
    let mut pages = Vec::new();
    for path in ["/.well-known/jwks.json", "/api/worlds", "/api/admin/ledger?limit=50", "/api/admin/log"] {
        pages.push(cluster.admin.get(path).await);
    }
    for player in cluster.admin.player_ids().await {
        pages.push(cluster.admin.get(&format!("/api/admin/players/{player}")).await);
    }
    let around: Vec<_> = (0..50).map(|n| ChunkPos::new(n % 5 - 2, n / 25, n / 5 % 5 - 2)).collect();
    let mut chunks = reader.chunks(zones[0], &around).await.unwrap();
    chunks.extend(reader.chunks(zones[1], &[ChunkPos::new(0, 0, 0)]).await.unwrap());
    (pages, chunks)
}

#[tokio::test]
async fn a_world_played_on_sqlite_moves_to_postgres_and_s3_unchanged() {
    let (mut old, world) = one_process(setup().embedded()).await;
    let builders = old.bots("build", world, 10);
    builders.gathered().await;
    old.admin.sees_building(&old.admin.player_ids().await).await;
    let (owner, zone) = owned_zone(&old, json!({})).await;
    let tenant = tenant(&old, &owner, zone, 0).await;
    old.admin.paste(ZoneId::Owned(zone), &[BlockPos::new(5, 5, 5)], Block::GOLD).await;
    let poster = owner.zone(zone).upload_asset(None, "a poster").await.unwrap();
    let ann = Player::join(&Account::register(&old.api, "Ann", PASSWORD).await.unwrap(), world).await;
    let tower = ann.cell(0, 4, 0);
    accepted(ann.place(tower, Block::GOLD)).await;
    assert!(builders.stop().await.edits_acked > 0);
    // Stopping saves everyone, so that nothing changes between the survey and the backup.
    old.control.terminate();
    old.control.succeeds().await;
    drop(ann);
    old.restart_control().await;
    let zones = [home(world), ZoneId::Owned(zone)];
    let (before, audit) = (survey(&old, &owner, zones).await, old.clean_audit().await);
    let file = old.setup.path("world.backup").display().to_string();
    old.setup.spawn(&["backup", &file, "--data", old.data]).succeeds().await;

    let shared = setup().shared();
    shared.spawn(&["restore", &file, "--data", "data"]).succeeds().await;
    let new = Cluster::with_nodes(shared, &["a"]).await;
    assert!(!new.setup.path("data/hexshard.db").exists() && !new.setup.path("data/assets").exists());
    // Only the login token is carried over, so it must be good as it is.
    let moved = async |account: &Account| {
        let mut login = account.tokens().await;
        login.refresh_token.clear();
        Account::resume(&new.api, login)
    };
    let (owner, tenant) = (moved(&owner).await, moved(&tenant).await);
    let after = survey(&new, &owner, zones).await;
    assert_eq!(before.0, after.0);
    assert!(before.1 == after.1, "the chunks differ");
    assert_eq!(new.clean_audit().await.items, audit.items);
    assert_eq!((owner.me().await.unwrap().credits, tenant.me().await.unwrap().credits), (95, 900));
    assert_eq!(owner.zone(zone).download_asset(&poster.id).await.unwrap(), "a poster");

    let ann = Player::join(&Account::log_in(&new.api, "Ann", PASSWORD).await.unwrap(), world).await;
    assert_eq!(
        (ann.view(|it, _| it.block(tower)), ann.carries(Block::GOLD)),
        (Some(Block::GOLD), STARTER - 1)
    );
    new.admin.grant_credits(tenant.player_id(), 1).await;
    new.clean_audit().await;
}
