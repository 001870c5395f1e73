//! Stored data that is missing, replaced or damaged never passes as sound.

use std::fs;
use std::path::{Path, PathBuf};

use hexshard_control::{Control, ControlSettings, StoreSettings, audit, backup, restore};
use hexshard_protocol::Code;
use hexshard_world::Block;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;
use crate::land::give;
use crate::storage::refusal;

const PAGE_BYTES: usize = 4096;

/// Gives a player a zone that holds a block and an asset, and returns the player with the asset's route.
async fn furnish(cluster: &Cluster) -> (Player, String) {
    let ann = cluster.named("Ann").await;
    give(cluster, &ann, 100).await;
    let order = json!({"name": "Market", "size_tier": "plot", "coord_x": 0, "coord_y": 0});
    ann.api.send("/api/zones", order).await.unwrap();
    let send = |route, file| ann.api.request(Method::POST, &format!("/api/zones/z1/{route}")).body(file);
    answer::<Value>(send("import", vox([([0, 0, 0], Block::BRICK)]))).await.unwrap();
    let asset: Value = answer(send("assets", b"a sign".to_vec())).await.unwrap();
    let route = format!("/api/zones/z1/assets/{}", asset["id"].as_str().unwrap());
    (ann, route)
}

/// A data folder on SQLite that has been played on, backed up and stopped.
struct Used {
    folder: TempDir,
    settings: ControlSettings,
    backup: PathBuf,
}

impl Used {
    async fn new() -> Self {
        let cluster = Cluster::on(embedded_settings).await;
        furnish(&cluster).await;
        let (folder, settings) = cluster.stop().await;
        let file = folder.path().join("world.backup");
        backup(&settings.stores, &file).await.unwrap();
        Self { folder, settings, backup: file }
    }

    fn stores(&self) -> &StoreSettings {
        &self.settings.stores
    }

    fn file(&self, name: &str) -> PathBuf {
        self.stores().data_dir.join(name)
    }

    /// Twice, as a start that is refused must leave nothing that lets the next one through.
    async fn start_is_refused(&self, words: &[&str]) {
        for _ in 0..2 {
            let line = refusal(self.settings.clone()).await;
            assert!(words.iter().all(|word| line.contains(word)), "{words:?}: {line}");
        }
    }

    async fn audit_and_backup_fail(&self) {
        let kept = fs::read(&self.backup).unwrap();
        assert!(!passes_audit(self.stores()).await, "the audit is clean");
        backup(self.stores(), &self.backup).await.unwrap_err();
        assert!(fs::read(&self.backup).unwrap() == kept, "the good backup is gone");
    }

    async fn serves_its_world(self) {
        let cluster = Cluster::open(self.folder, self.settings).await;
        assert_eq!(cluster.anyone.read("/api/zones/z1").await["block_count"], 1);
    }
}

async fn passes_audit(stores: &StoreSettings) -> bool {
    audit(stores).await.is_ok_and(|report| report.is_clean())
}

fn cut(file: &Path, length: impl FnOnce(usize) -> usize) {
    let bytes = fs::read(file).unwrap();
    fs::write(file, &bytes[..length(bytes.len())]).unwrap();
}

#[tokio::test]
async fn a_used_folder_whose_database_is_deleted_or_emptied_starts_only_after_a_restore() {
    let losses: [fn(&Path); 2] = [|file| fs::remove_file(file).unwrap(), |file| cut(file, |_| 0)];
    for lose in losses {
        let used = Used::new().await;
        lose(&used.file("hexshard.db"));
        used.start_is_refused(&["hexshard.db", "missing or empty", "restore"]).await;
        used.audit_and_backup_fail().await;
        restore(used.stores(), &used.backup).await.unwrap();
        used.serves_its_world().await;
    }
}

#[tokio::test]
async fn a_folder_that_only_the_first_release_has_used_is_protected_too() {
    // What that release leaves beside the database: with keys that are set, with assets, and with its own keys.
    for files in [&["hexshard.lock"][..], &["assets/content"], &["admin.key", "server.key"]] {
        let folder = TempDir::new().unwrap();
        let settings = embedded_settings(&folder);
        fs::create_dir_all(settings.stores.data_dir.join("assets")).unwrap();
        for name in files {
            fs::write(settings.stores.data_dir.join(name), name).unwrap();
        }
        for _ in 0..2 {
            assert!(refusal(settings.clone()).await.contains("missing or empty"), "{files:?}");
        }
    }
}

#[tokio::test]
async fn a_folder_that_was_prepared_or_whose_first_start_failed_is_still_new() {
    let folder = TempDir::new().unwrap();
    let good = embedded_settings(&folder);
    fs::create_dir(&good.stores.data_dir).unwrap();
    fs::write(good.stores.data_dir.join("admin.key"), "a-key-that-was-handed-out").unwrap();
    let mut bad = good.clone();
    bad.stores.assets = Some(good.stores.data_dir.join("admin.key/assets").display().to_string().into());
    assert!(refusal(bad).await.contains("admin.key/assets"));
    assert_eq!(Control::open(good).await.unwrap().admin_key(), "a-key-that-was-handed-out");
}

#[tokio::test]
async fn a_database_that_is_cut_short_or_overwritten_stops_the_start() {
    let used = Used::new().await;
    let (file, good) = (used.file("hexshard.db"), fs::read(used.file("hexshard.db")).unwrap());
    let mut holed = good.clone();
    holed[2 * PAGE_BYTES..3 * PAGE_BYTES].fill(0);
    for bytes in [&good[..good.len() / 2], &good[..good.len() - 100], b"something else", &holed] {
        fs::write(&file, bytes).unwrap();
        used.start_is_refused(&["hexshard.db", "damaged", "restore"]).await;
        used.audit_and_backup_fail().await;
    }
}

#[tokio::test]
async fn another_worlds_database_is_served_only_once_the_operator_says_so() {
    let (used, other) = tokio::join!(Used::new(), Used::new());
    fs::copy(other.file("hexshard.db"), used.file("hexshard.db")).unwrap();
    used.start_is_refused(&["hexshard.db", "not the one", "store.json"]).await;
    used.audit_and_backup_fail().await;
    fs::remove_file(used.file("store.json")).unwrap();
    used.serves_its_world().await;
}

#[tokio::test]
async fn an_earlier_copy_of_the_database_is_refused_and_an_earlier_backup_is_not() {
    let Used { folder, settings, backup } = Used::new().await;
    let earlier = fs::read(settings.stores.data_dir.join("hexshard.db")).unwrap();
    let cluster = Cluster::open(folder, settings).await;
    cluster.guest().await;
    let (folder, settings) = cluster.stop().await;
    let used = Used { folder, settings, backup };

    fs::write(used.file("hexshard.db"), earlier).unwrap();
    used.start_is_refused(&["older", "hexshard.db-wal", "store.json"]).await;
    fs::remove_file(used.file("hexshard.db")).unwrap();
    restore(used.stores(), &used.backup).await.unwrap();
    used.serves_its_world().await;
}

#[tokio::test]
async fn an_emptied_postgresql_database_beside_a_used_folder_starts_only_after_a_restore() {
    let cluster = Cluster::on(shared_settings).await;
    furnish(&cluster).await;
    let (folder, settings) = cluster.stop().await;
    let used = Used { backup: folder.path().join("world.backup"), folder, settings };
    backup(used.stores(), &used.backup).await.unwrap();

    let mut forgetful = used.settings.clone();
    (forgetful.stores.database, forgetful.stores.redis) = (None, None);
    assert!(refusal(forgetful).await.contains("--database"));

    with_stores(used.folder.path(), |it| it.database.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public"));
    used.start_is_refused(&["PostgreSQL", "missing or empty", "restore"]).await;
    used.audit_and_backup_fail().await;
    restore(used.stores(), &used.backup).await.unwrap();
    used.serves_its_world().await;
}

#[tokio::test]
async fn a_lost_key_file_is_not_replaced_unasked() {
    let mut used = Used::new().await;
    fs::remove_file(used.file("server.key")).unwrap();
    used.start_is_refused(&["server.key is missing", "HEXSHARD_SERVER_KEY"]).await;
    used.settings.server_key = Some("the-key-that-the-nodes-have".to_owned().into());
    used.serves_its_world().await;
}

#[tokio::test]
async fn a_lost_asset_store_stops_the_start_until_the_operator_gives_it_up() {
    let cluster = Cluster::start().await;
    let (ann, route) = furnish(&cluster).await;
    let (folder, settings) = cluster.stop().await;
    plant_asset(&settings.stores, &stored_assets(&settings.stores)[0], None);
    let line = refusal(settings.clone()).await;
    assert!(line.contains("asset store") && line.contains("assets-lost"), "{line}");

    plant_asset(&settings.stores, "assets-lost", Some(b""));
    let cluster = Cluster::open(folder, settings).await;
    assert_eq!(code(ann.at(&cluster).api.get::<Value>(&route).await), Code::Internal);
}

#[tokio::test]
async fn the_audit_fails_whichever_page_of_the_file_is_zeroed() {
    let cluster = Cluster::on(embedded_settings).await;
    furnish(&cluster).await;
    // A row that runs on over several pages. SQLite's own check cannot see into the last of them.
    let mut game = crate::game::bundle();
    game.scripts.insert("scripts/long.luau".into(), "-- a line\n".repeat(1500));
    crate::game::publish(&cluster, &game).await.unwrap();
    let (_folder, ControlSettings { stores, .. }) = cluster.stop().await;
    let file = stores.data_dir.join("hexshard.db");
    // This leaves no page unused.
    rusqlite::Connection::open(&file).unwrap().execute_batch("VACUUM").unwrap();
    assert!(passes_audit(&stores).await);

    let (good, mut unnoticed) = (fs::read(&file).unwrap(), Vec::new());
    for page in 0..good.len() / PAGE_BYTES {
        let mut bytes = good.clone();
        bytes[page * PAGE_BYTES..][..PAGE_BYTES].fill(0);
        fs::write(&file, bytes).unwrap();
        if passes_audit(&stores).await {
            unnoticed.push(page);
        }
    }
    assert!(unnoticed.is_empty(), "{} of {} pages: {unnoticed:?}", unnoticed.len(), good.len() / PAGE_BYTES);
}

#[tokio::test]
async fn the_audit_reads_the_rows_that_no_invariant_needs() {
    for (damage, breach) in [
        ("UPDATE game_records SET record = substr(record, 1, 99)", "game_records"),
        ("UPDATE worlds SET world = substr(world, 1, 9)", "worlds"),
        (
            "INSERT INTO archive_blocks SELECT 1, 0, 0, 0, substr(edits, 1, 3) FROM zone_blocks",
            "archive_blocks",
        ),
        ("DROP TABLE friend_requests", "friend_requests"),
    ] {
        let cluster = Cluster::start().await;
        furnish(&cluster).await;
        execute(cluster.stores(), damage).await.unwrap();
        let report = audit(cluster.stores()).await.unwrap();
        assert!(report.breaches.iter().any(|line| line.contains(breach)), "{damage}:\n{report}");
    }
}

#[tokio::test]
async fn a_damaged_stores_backup_fails_beside_the_good_one_and_restores_with_an_error() {
    let cluster = Cluster::start().await;
    furnish(&cluster).await;
    let (file, salvage) = (cluster.folder.path().join("copy"), cluster.folder.path().join("copy.damaged"));
    backup(cluster.stores(), &file).await.unwrap();
    let good = fs::read(&file).unwrap();
    execute(cluster.stores(), "UPDATE zone_blocks SET checksum = checksum / 2").await.unwrap();
    let line = backup(cluster.stores(), &file).await.unwrap_err().to_string();
    assert!(line.contains("checksum") && line.contains("copy.damaged"), "{line}");
    assert!(fs::read(&file).unwrap() == good);

    let folder = TempDir::new().unwrap();
    let settings = settings(&folder);
    let line = restore(&settings.stores, &salvage).await.unwrap_err().to_string();
    assert!(line.contains("is restored") && line.contains("checksum"), "{line}");
    assert_eq!(Cluster::open(folder, settings).await.anyone.read("/api/zones/z1").await["name"], "Market");
}

#[tokio::test]
async fn a_file_whose_only_damage_is_in_an_index_is_salvaged_by_a_backup() {
    let mut used = Used::new().await;
    let file = used.file("hexshard.db");
    let find = "SELECT rootpage FROM sqlite_schema WHERE name = 'owned_zones_by_owner'";
    let page: u32 = rusqlite::Connection::open(&file).unwrap().query_row(find, [], |row| row.get(0)).unwrap();
    let mut bytes = fs::read(&file).unwrap();
    bytes[(page as usize - 1) * PAGE_BYTES..][..PAGE_BYTES].fill(0);
    fs::write(&file, bytes).unwrap();
    used.audit_and_backup_fail().await;

    used.settings.stores.data_dir = used.folder.path().join("restored");
    restore(used.stores(), &used.folder.path().join("world.backup.damaged")).await.unwrap();
    assert!(passes_audit(used.stores()).await);
    used.serves_its_world().await;
}

#[tokio::test]
async fn what_a_failed_restore_leaves_is_not_taken_for_a_world() {
    let mut used = Used::new().await;
    let broken = used.folder.path().join("broken.backup");
    fs::copy(&used.backup, &broken).unwrap();
    cut(&broken, |length| length - 9);
    used.settings.stores.data_dir = used.folder.path().join("restored");
    restore(used.stores(), &broken).await.unwrap_err();
    used.audit_and_backup_fail().await;
    used.start_is_refused(&["missing or empty"]).await;
    restore(used.stores(), &used.backup).await.unwrap();
    used.serves_its_world().await;
}

#[tokio::test]
async fn audit_and_backup_make_nothing_where_there_is_no_store() {
    let folder = TempDir::new().unwrap();
    let stores = embedded_settings(&folder).stores;
    audit(&stores).await.unwrap_err();
    backup(&stores, &folder.path().join("copy")).await.unwrap_err();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
