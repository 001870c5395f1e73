//! The data folder: starting on it, auditing it, backing it up and restoring it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use hexshard_control::{Control, ControlSettings, OpenError, audit, backup, restore};
use hexshard_protocol::api::Me;
use hexshard_protocol::{Code, Epoch};
use hexshard_world::Block;
use tempfile::TempDir;

use crate::harness::*;

pub(crate) async fn refusal(settings: ControlSettings) -> String {
    let line = Control::open(settings).await.map(drop).unwrap_err().to_string();
    assert!(!line.contains('\n'), "{line}");
    line
}

pub(crate) async fn restored(file: &Path) -> Cluster {
    let folder = TempDir::new().unwrap();
    let settings = settings(&folder);
    restore(&settings.stores, file).await.unwrap();
    Cluster::open(folder, settings).await
}

#[tokio::test]
async fn a_first_start_makes_private_keys_and_one_world() {
    let cluster = Cluster::on(embedded_settings).await;
    let file = |name| cluster.stores().data_dir.join(name);
    for name in ["admin.key", "server.key", "hexshard.db"] {
        assert_eq!(fs::metadata(file(name)).unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
    let key = fs::read_to_string(file("admin.key")).unwrap();
    let cluster = cluster.restart().await;
    cluster.anyone.with(key.trim()).read("/api/admin/log").await;
    assert_eq!(cluster.anyone.read("/api/worlds").await["pagination"]["total"], 1);
}

#[tokio::test]
async fn a_start_that_cannot_work_stops_with_one_plain_line() {
    let cluster = Cluster::on(embedded_settings).await;
    assert!(refusal(cluster.settings.clone()).await.contains("in use by another hexshard"));
    let (folder, good) = cluster.stop().await;
    let with = |adjust: &dyn Fn(&mut ControlSettings)| {
        let mut settings = good.clone();
        adjust(&mut settings);
        refusal(settings)
    };
    let under_a_file = good.stores.data_dir.join("admin.key/data");
    assert!(
        with(&|it| it.stores.data_dir = under_a_file.clone())
            .await
            .contains("cannot write to the data folder")
    );
    let line =
        with(&|it| it.stores.database = Some("mysql://me:hunter2@127.0.0.1/x".to_owned().into())).await;
    assert!(line.contains("--database") && !line.contains("hunter2"), "{line}");
    assert!(with(&|it| it.admin_key = Some(String::new().into())).await.contains("admin key"));
    assert!(with(&|it| it.cors_origins = vec!["game.example".into()]).await.contains("CORS"));
    let fresh = folder.path().join("fresh");
    assert!(
        with(&|it| (it.stores.data_dir, it.first_world.hex_radius) = (fresh.clone(), 5))
            .await
            .contains("hex_radius")
    );

    execute(&good.stores, "UPDATE _sqlx_migrations SET version = 999 WHERE version = 1").await.unwrap();
    assert!(refusal(good.clone()).await.contains("newer version"));
    assert!(matches!(audit(&good.stores).await, Err(OpenError::NewerData { .. })));
    assert!(matches!(
        audit(&embedded_settings(&TempDir::new().unwrap()).stores).await,
        Err(OpenError::NoData(_))
    ));
}

#[tokio::test]
async fn the_audit_names_each_kind_of_damage() {
    for (damage, breach) in [
        ("UPDATE zone_blocks SET checksum = checksum / 2", "checksum"),
        ("UPDATE zones SET block_count = 9", "counts 9 edits and holds 2"),
        ("UPDATE players SET server_id = 77", "held by server s77, which has ended"),
        ("UPDATE zone_servers SET held = 0", "holds 1 players, counts 0"),
        ("UPDATE zone_log SET epoch = 0 WHERE last_number = 2", "had two writers"),
        ("DELETE FROM zone_log WHERE last_number = 2", "ends at entry 1"),
        ("DELETE FROM zone_blocks", "is not what its log says"),
        (
            "DROP INDEX one_server_per_hex; CREATE TEMP TABLE twin AS SELECT * FROM zone_servers;
            UPDATE twin SET id = 99, held = 0; INSERT INTO zone_servers SELECT * FROM twin",
            "has two writers",
        ),
    ] {
        let cluster = Cluster::start().await;
        let mut server = cluster.server(HOME).await;
        let [ann] = cluster.fill(&server).await;
        server.act(place(ann, above_ground(1))).await.unwrap();
        server.act(place(ann, above_ground(2))).await.unwrap();
        cluster.assert_sound().await;
        execute(cluster.stores(), damage).await.unwrap();
        let report = audit(cluster.stores()).await.unwrap();
        assert!(report.breaches.iter().any(|line| line.contains(breach)), "{damage}:\n{report}");
    }
}

#[tokio::test]
async fn the_audit_shows_an_item_that_came_from_nowhere() {
    let cluster = Cluster::start().await;
    let mut server = cluster.server(HOME).await;
    let [ann] = cluster.fill(&server).await;
    let mut unpaid = place(ann, above_ground(1));
    unpaid.operations.remove(0);
    server.act(unpaid).await.unwrap();
    let report = audit(cluster.stores()).await.unwrap();
    let bricks = report.items[&Block::BRICK.into()];
    assert_eq!((bricks.total, bricks.issued, report.items_are_conserved()), (201, 200, false));
}

#[tokio::test]
async fn a_restore_keeps_the_world_and_fences_everything_that_ran_before_it() {
    let cluster = Cluster::start().await;
    let (node, ann) = (cluster.node("alpha").await, cluster.guest().await);
    let mut old = node.host(HOME).await;
    let held = old.admit(&ann).await;
    old.commit(&[place(held, above_ground(1)), action(held, [save(held, HOME, 9)])]).await.unwrap();
    let file = cluster.folder.path().join("backup");
    let summary = backup(cluster.stores(), &file).await.unwrap();
    assert_eq!((summary.worlds, summary.players, summary.chunks), (1, 1, 1));
    let (late_player, late_server) = (cluster.guest().await, cluster.server(EAST).await);

    let copy = restored(&file).await;
    let (mut old, ann) = (old.at(&copy), ann.at(&copy));
    let new = copy.server(HOME).await;
    assert_eq!(old.act(place(held, above_ground(2))).await, Err(Code::ServerGone));
    assert_eq!(code(node.at(&copy).report(&[], false).await), Code::NodeGone);
    assert!(late_server.epoch < new.epoch && new.epoch < Epoch(1 << 53));
    copy.guest().await;
    assert_eq!(code(late_player.at(&copy).api.get::<Me>("/api/me").await), Code::Unauthorized);
    let back = new.receive(&ann).await;
    assert_eq!((back.state, new.load().await.block_count), (Some(state(HOME, 9)), 1));
    copy.assert_sound().await;

    assert!(restored(&file).await.server(HOME).await.epoch > back.epoch, "a second restore reuses no epoch");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_backup_taken_amid_building_and_crossing_passes_the_audit() {
    let cluster = Cluster::start().await;
    let mut servers = [cluster.server(HOME).await, cluster.server(EAST).await];
    let [mut ann] = cluster.fill(&servers[0]).await;
    let files = [0, 1, 2].map(|n| cluster.folder.path().join(format!("backup-{n}")));
    let (stores, to_write) = (cluster.stores().clone(), files.clone());
    let backups = tokio::spawn(async move {
        for file in to_write {
            backup(&stores, &file).await.unwrap();
        }
    });
    while !backups.is_finished() {
        let [here, there] = &mut servers;
        let cell = above_ground(if here.zone == HOME { 0 } else { 400 });
        here.act(place(ann, cell)).await.unwrap();
        here.act(dig(ann, cell, Block::BRICK)).await.unwrap();
        ann = here.act(cross(ann, there)).await.unwrap()[0];
        servers.swap(0, 1);
    }
    backups.await.unwrap();
    for file in &files {
        restored(file).await.assert_sound().await;
    }
}

#[tokio::test]
async fn a_bad_backup_or_a_store_in_use_is_refused_and_nothing_changes() {
    let cluster = Cluster::start().await;
    cluster.guests(3).await;
    let (file, bad) = (cluster.folder.path().join("backup"), cluster.folder.path().join("bad"));
    backup(cluster.stores(), &file).await.unwrap();
    backup(cluster.stores(), &file).await.unwrap();
    let key = cluster.stores().data_dir.join("admin.key");
    assert!(backup(cluster.stores(), &key).await.unwrap_err().to_string().contains("not a backup"));
    match (restore(cluster.stores(), &file).await, &cluster.stores().database) {
        (Err(OpenError::Locked(_)), None) | (Err(OpenError::NotEmpty), Some(_)) => {}
        (other, _) => panic!("{other:?}"),
    }
    let (_folder, used) = cluster.stop().await;
    assert!(matches!(restore(&used.stores, &file).await, Err(OpenError::NotEmpty)));

    let (good, target) = (fs::read(&file).unwrap(), TempDir::new().unwrap());
    let changed = |at: usize, bits: u8| {
        let mut bytes = good.clone();
        bytes[at] ^= bits;
        bytes
    };
    let stores = settings(&target).stores;
    for (bytes, cause) in [
        (Vec::new(), "not a Hexshard backup"),
        (changed(16, 2), "newer Hexshard"),
        (good[..good.len() - 1].to_vec(), "damaged or cut short"),
        (changed(good.len() - 1, 1), "damaged or cut short"),
        (changed(good.len() / 2, 1), "cannot restore"),
    ] {
        fs::write(&bad, bytes).unwrap();
        let line = restore(&stores, &bad).await.unwrap_err().to_string();
        assert!(line.contains(cause), "{line}");
    }
    assert_eq!(restore(&stores, &file).await.unwrap().players, 3);
}

#[tokio::test]
async fn a_process_serves_on_after_a_later_version_has_added_columns() {
    let cluster = Cluster::on(shared_settings).await;
    let mut server = cluster.node("alpha").await.host(HOME).await;
    let [ann] = cluster.fill(&server).await;
    for (x, column) in [(1, "first"), (2, "second")] {
        server.act(place(ann, above_ground(x))).await.unwrap();
        server.sync(&[ann], 0).await;
        server.load().await;
        for path in ["/api/zones", "/api/zones?sort=popular", "/api/admin/log", "/api/admin/rent/runs"] {
            cluster.admin.read(path).await;
        }
        for table in
            ["nodes", "zone_servers", "zone_blocks", "outbox", "owned_zones", "admin_log", "rent_runs"]
        {
            let sql = format!("ALTER TABLE {table} ADD COLUMN added_{column} BIGINT");
            execute(cluster.stores(), &sql).await.unwrap();
        }
    }
}
