//! The data folder: its lock, `backup`, `restore` and `audit`.

use std::cell::Cell;
use std::convert::Infallible;
use std::path::Path;

use hexshard_client::{Account, Api};
use hexshard_testbed::{Cluster, Player, until};
use hexshard_world::Block;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::scene::*;

async fn tamper(folder: &Path, statement: &'static str) {
    let mut database =
        SqliteConnectOptions::new().filename(folder.join("hexshard.db")).connect().await.unwrap();
    assert!(sqlx::query(statement).execute(&mut database).await.unwrap().rows_affected() > 0, "{statement}");
    database.close().await.unwrap();
}

/// Two players who can pay each other, with 1,000 credits each.
async fn traders(cluster: &Cluster) -> [Account; 2] {
    let trader = async |name| {
        let account = Account::register(&cluster.api, name, PASSWORD).await.unwrap();
        cluster.admin.grant_credits(account.player_id(), 1000).await;
        account
    };
    [trader("Ann").await, trader("Bob").await]
}

/// Passes credits to and fro for ever, and counts the payments that are confirmed.
async fn trade([ann, bob]: &[Account; 2], paid: &Cell<u64>) -> Infallible {
    loop {
        for (from, to) in [(ann, bob), (bob, ann)] {
            from.pay(to.player_id(), 7).await.unwrap();
            paid.set(paid.get() + 1);
        }
    }
}

#[tokio::test]
async fn a_start_that_cannot_work_says_why_in_one_line() {
    let (mut cluster, _) = one_process(setup().embedded()).await;
    let (taken, any) = (cluster.url.trim_start_matches("http://"), "127.0.0.1:0");
    let setup = &cluster.setup;
    fails_with_one_line(setup, &["serve", "--listen", taken, "--data", "other"], "port is in use").await;
    fails_with_one_line(setup, &["serve", "--listen", any, "--data", "data"], "another").await;
    std::fs::write(setup.path("file"), "").unwrap();
    fails_with_one_line(setup, &["serve", "--listen", any, "--data", "file/data"], "file/data").await;

    cluster.control.kill();
    let from_the_future = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) \
        VALUES (9999, 'later', 1, x'00', 0)";
    tamper(&setup.path("data"), from_the_future).await;
    fails_with_one_line(setup, &["serve", "--listen", any, "--data", "data"], "newer").await;
}

#[tokio::test]
async fn a_backup_taken_while_bots_build_and_cross_and_players_pay_restores_to_a_clean_audit() {
    let (cluster, world) = with_world(Cluster::with_nodes(setup(), &["a", "b"]).await).await;
    let (builders, crossers) = (cluster.bots("build", world, 25), cluster.bots("cross", world, 25));
    tokio::join!(builders.gathered(), crossers.gathered());
    let (traders, paid) = (traders(&cluster).await, Cell::new(0));
    let (players, items) = (cluster.admin.player_ids().await, cluster.clean_audit().await.items);
    for copy in ["first", "second"] {
        let (file, earlier) = (format!("{copy}.backup"), paid.get());
        let back_up = async {
            let payments = until("payments", async || paid.get() > earlier + 2);
            tokio::join!(cluster.admin.sees_building(&players), cluster.admin.sees_crossing(), payments);
            let paid_before = paid.get();
            cluster.setup.spawn(&["backup", &file, "--data", "data"]).succeeds().await;
            paid_before
        };
        let paid_before = tokio::select! {
            never = trade(&traders, &paid) => match never {},
            paid_before = back_up => paid_before,
        };
        cluster.setup.spawn(&["restore", &file, "--data", copy]).succeeds().await;
        let audit = cluster.setup.audit(copy).await;
        assert_eq!((audit.breaches, &audit.items), (vec![], &items));

        let restored = cluster.setup.spawn(&["api", "--listen", "127.0.0.1:0", "--data", copy]);
        let api = Api::new(&restored.url().await).unwrap();
        let statement =
            async |name| Account::log_in(&api, name, PASSWORD).await.unwrap().statement(1).await.unwrap();
        let (ann, bob) = (statement("Ann").await, statement("Bob").await);
        assert_eq!((ann.credits.0 + bob.credits.0, ann.pagination.total), (2000, bob.pagination.total));
        assert!(ann.pagination.total > paid_before, "a confirmed payment is not in the {copy} copy");
    }
    fails_with_one_line(&cluster.setup, &["restore", "first.backup", "--data", "second"], "empty").await;
    for report in <[_; 2]>::from(tokio::join!(builders.stop(), crossers.stop())) {
        assert_eq!((report.joined, report.disconnects), (25, 0), "{report:?}");
    }
}

#[tokio::test]
async fn after_a_restore_the_nodes_that_still_run_cannot_write() {
    let (mut cluster, world) = with_world(Cluster::with_nodes(setup(), &["a"]).await).await;
    let ann = cluster.player("Ann", world).await;
    let [saved, unsaved, in_flight] = [1, 2, 3].map(|dz| ann.cell(2, 0, dz));
    accepted(ann.place(saved, Block::GOLD)).await;
    cluster.setup.spawn(&["backup", "copy", "--data", "data"]).succeeds().await;
    accepted(ann.place(unsaved, Block::GOLD)).await;

    // The node is left retrying a commit, under the very server and epoch that the backup knows.
    cluster.control.kill();
    drop(ann.place(in_flight, Block::GOLD));
    ann.is_playing().await;
    let (account, old_server) = (ann.account.clone(), ann.welcome().server_id);
    drop(ann);
    cluster.setup.spawn(&["restore", "copy", "--data", "restored"]).succeeds().await;
    cluster.data = "restored";
    cluster.restart_control().await;
    until("the node to register again", async || cluster.admin.node_id("a").await.is_some()).await;

    let ann = Player::join(&account, world).await;
    assert_ne!(ann.welcome().server_id, old_server);
    let blocks = [saved, unsaved, in_flight].map(|cell| ann.view(|session, _| session.block(cell).unwrap()));
    assert_eq!((blocks, ann.carries(Block::GOLD)), ([Block::GOLD, Block::AIR, Block::AIR], STARTER - 1));
    accepted(ann.place(unsaved, Block::BRICK)).await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn audit_exits_with_1_on_each_kind_of_damage() {
    let (cluster, world) = one_process(setup().embedded()).await;
    let ann = cluster.player("Ann", world).await;
    accepted(ann.place(ann.cell(2, 0, 0), Block::GOLD)).await;
    cluster.clean_audit().await;
    cluster.setup.spawn(&["backup", "copy", "--data", "data"]).succeeds().await;
    let damages = [
        ("checksum", "UPDATE zone_blocks SET checksum = checksum + 1"),
        ("bytes", "UPDATE zone_blocks SET edits = x'01ff'"),
        ("count", "UPDATE zones SET block_count = 2"),
        ("log", "DELETE FROM zone_log"),
        ("holder", "UPDATE players SET server_id = 999"),
    ];
    for (folder, statement) in damages {
        cluster.setup.spawn(&["restore", "copy", "--data", folder]).succeeds().await;
        tamper(&cluster.setup.path(folder), statement).await;
        assert!(!cluster.setup.audit(folder).await.breaches.is_empty(), "{statement}");
    }
}
