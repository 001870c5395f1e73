//! Which stores a test runs on, and ways into them behind control's back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use hexshard_control::StoreSettings;
use hexshard_protocol::PlayerId;
use hexshard_testbed::services::{S3, Stores};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection};

use super::PATIENCE;

/// Points the settings at the shared stores that go with the folder, and last as long as it does.
pub(crate) fn share(stores: &mut StoreSettings, folder: &Path) {
    let settings = with_stores(folder, Stores::settings);
    let setting = |name| settings.get(name).map(|value| value.clone().into());
    (stores.database, stores.redis, stores.assets) =
        (setting("database"), setting("redis"), setting("assets"));
    let s3 = &mut stores.s3;
    (s3.endpoint, s3.access_key, s3.secret_key) =
        (setting("s3_endpoint"), setting("s3_access_key"), setting("s3_secret_key"));
}

pub(crate) fn with_stores<T>(folder: &Path, visit: impl FnOnce(&Stores) -> T) -> T {
    static BY_FOLDER: Mutex<BTreeMap<PathBuf, Arc<OnceLock<Stores>>>> = Mutex::new(BTreeMap::new());
    let mut by_folder = BY_FOLDER.lock().unwrap();
    let ended: Vec<_> = by_folder.extract_if(.., |folder, _| !folder.exists()).collect();
    let stores = by_folder.entry(folder.into()).or_default().clone();
    // Making and dropping a database takes a while, which other tests need not wait for.
    drop((by_folder, ended));
    visit(stores.get_or_init(Stores::fresh))
}

/// In one transaction, which takes the write lock as control's do.
pub(crate) async fn execute(stores: &StoreSettings, sql: &str) -> sqlx::Result<()> {
    let whole = |begin| sqlx::raw_sql(AssertSqlSafe(format!("{begin}; {sql}; COMMIT")));
    if let Some(url) = stores.database.as_ref().filter(|url| url.expose().starts_with("postgres")) {
        let mut connection = PgConnection::connect(url.expose()).await?;
        whole("BEGIN; LOCK TABLE write_turn IN EXCLUSIVE MODE").execute(&mut connection).await?;
        return connection.close().await;
    }
    let options = SqliteConnectOptions::new().filename(stores.data_dir.join("hexshard.db"));
    let mut connection = options.busy_timeout(PATIENCE).connect().await?;
    whole("BEGIN IMMEDIATE").execute(&mut connection).await?;
    connection.close().await
}

/// The names of all that the asset store holds, in order.
pub(crate) fn stored_assets(stores: &StoreSettings) -> Vec<String> {
    if let Some(url) = &stores.assets {
        return S3::shared().names(url.expose());
    }
    let files = fs::read_dir(stores.data_dir.join("assets")).unwrap();
    let mut names: Vec<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// With no content, it is removed.
pub(crate) fn plant_asset(stores: &StoreSettings, name: &str, content: Option<&[u8]>) {
    let file = stores.data_dir.join("assets").join(name);
    match (&stores.assets, content) {
        (Some(url), Some(content)) => S3::shared().write(url.expose(), name, content),
        (Some(url), None) => S3::shared().remove(url.expose(), name),
        (None, Some(content)) => fs::write(file, content).unwrap(),
        (None, None) => fs::remove_file(file).unwrap(),
    }
}

impl super::Cluster {
    /// Bare accounts, far more quickly than they could sign up. Call it once.
    pub(crate) async fn plant_players(&self, count: usize) -> Vec<PlayerId> {
        let (first, last) = (1_000_000, 999_999 + count as u64);
        let sql = format!(
            "WITH RECURSIVE ids (id) AS (SELECT {first} UNION ALL SELECT id + 1 FROM ids WHERE id < {last})
            INSERT INTO players (id, name, name_key, created_at) SELECT id, 'N' || id, 'n' || id, 0 FROM ids"
        );
        execute(self.stores(), &sql).await.unwrap();
        (first..=last).map(PlayerId).collect()
    }
}
