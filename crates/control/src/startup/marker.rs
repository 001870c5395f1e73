//! `store.json`: a data folder's note of the store that it is served with. With it, a database that has been lost
//! or swapped is told from a first start.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::settings::StoreSettings;
use crate::startup::error::OpenError;
use crate::startup::folder::{self, file_error};
use crate::store::Stored;
use crate::store::durable::{Counter, Durable, ReadTx, Tx};
use crate::system::random;

const FILE: &str = "store.json";
/// The secret that names a store in Redis. Every store that has been served has one, and a restore changes it.
const LIVE_NAME: &str = "live_store";
/// The secret that keeps a restored store's first live name.
const FIRST_LIVE_NAME: &str = "store_id";

/// By default that of a new folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Marker {
    store_id: Option<String>,
    /// A sum of counters that only grow, through a restore too. It stays 0 for a database outside the folder,
    /// which may have a failover and backups of its own.
    progress: u64,
    /// Of `admin` and `server`, those that have a file.
    key_files: Vec<String>,
}

impl Marker {
    fn read(folder: &Path) -> Result<Option<Self>, OpenError> {
        let path = folder.join(FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(file_error(&path))?,
        };
        let damaged = |_| OpenError::Damaged(format!("{} is damaged: delete it", path.display()));
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a marker holds only text and numbers")
    }

    async fn write(&self, folder: &Path) -> Result<(), OpenError> {
        let (path, json) = (folder.join(FILE), self.to_json());
        let write = move || folder::replace_file(&path, &json).map_err(file_error(&path));
        tokio::task::spawn_blocking(write).await.map_err(|error| OpenError::Store(error.to_string()))?
    }
}

/// Nothing for a database that has never been served or restored into.
pub(crate) async fn store_id(tx: &mut dyn ReadTx) -> Stored<Option<String>> {
    let first = match tx.find_secret(FIRST_LIVE_NAME).await? {
        None => tx.find_secret(LIVE_NAME).await?,
        kept => kept,
    };
    Ok(first.map(|name| random::hex(&name)))
}

/// Gives a restored store a new name in Redis, where the old store may still be served. Its id stays.
pub(crate) async fn renew_live_name(tx: &mut dyn Tx) -> Stored<()> {
    if let Some(name) = tx.find_secret(LIVE_NAME).await? {
        tx.secret(FIRST_LIVE_NAME, &name).await?;
    }
    tx.put_secret(LIVE_NAME, &random::bytes()).await
}

async fn progress(stores: &StoreSettings, tx: &mut dyn ReadTx) -> Stored<u64> {
    if stores.database.is_some() {
        return Ok(0);
    }
    Ok(tx.counter(Counter::Epoch).await?.saturating_add(tx.counter(Counter::Player).await?))
}

/// Marks a folder as new unless it shows signs of use. Call it before anything is put there.
pub(crate) fn mark_if_new(folder: &Path) -> Result<(), OpenError> {
    let assets = folder.join("assets");
    // A key file alone may have been put there for the first start.
    let is_used = folder.join(folder::LOCK_FILE).exists()
        || fs::read_dir(&assets).is_ok_and(|mut files| files.next().is_some())
        || (assets.is_dir() && folder::key_file(folder, "admin").exists());
    let path = folder.join(FILE);
    if is_used || path.exists() {
        return Ok(());
    }
    folder::create_file(&path, &Marker::default().to_json()).map_err(file_error(&path))
}

/// Whether a key was kept in a file when the folder was last served.
pub(crate) fn had_key_file(folder: &Path, name: &str) -> Result<bool, OpenError> {
    Ok(Marker::read(folder)?.is_some_and(|marker| marker.key_files.iter().any(|it| it == name)))
}

pub(crate) fn path(folder: &Path) -> PathBuf {
    folder.join(FILE)
}

/// What a data folder expects of its database. Read it before the database, which a running control keeps ahead.
pub(crate) struct Expectation<'a> {
    stores: &'a StoreSettings,
    /// Names the database in messages.
    database: String,
    /// A used folder may have none, and then takes any database that holds data.
    marker: Option<Marker>,
}

impl<'a> Expectation<'a> {
    pub(crate) fn read(stores: &'a StoreSettings, database: String) -> Result<Self, OpenError> {
        Ok(Self { stores, database, marker: Marker::read(&stores.data_dir)? })
    }

    pub(crate) fn allow_empty(&self) -> Result<(), OpenError> {
        if self.marker.as_ref().is_some_and(|marker| marker.store_id.is_none()) {
            return Ok(());
        }
        Err(OpenError::LostData { folder: self.stores.data_dir.clone(), database: self.database.clone() })
    }

    pub(crate) async fn check(&self, durable: &dyn Durable) -> Result<(), OpenError> {
        let mut tx = durable.snapshot().await?;
        let Some(found) = store_id(&mut *tx).await? else { return self.allow_empty() };
        let Some(Marker { store_id: Some(expected), progress: reached, .. }) = &self.marker else {
            return Ok(());
        };
        let (database, marker) = (self.database.clone(), path(&self.stores.data_dir));
        if found != *expected {
            return Err(OpenError::OtherStore { database, marker });
        }
        if self.stores.database.is_none() && progress(self.stores, &mut *tx).await? < *reached {
            return Err(OpenError::StaleStore { database, marker });
        }
        Ok(())
    }
}

/// Records in the folder which store and which key files it is served with.
pub(crate) async fn record(stores: &StoreSettings, durable: &dyn Durable) -> Result<(), OpenError> {
    let (folder, mut tx) = (&stores.data_dir, durable.snapshot().await?);
    let filed = ["admin", "server"].into_iter().filter(|name| folder::key_file(folder, name).exists());
    let key_files = filed.map(String::from).collect();
    let marker = Marker {
        store_id: store_id(&mut *tx).await?,
        progress: progress(stores, &mut *tx).await?,
        key_files,
    };
    drop(tx);
    // A damaged marker is replaced, as after a restore.
    if Marker::read(folder).is_ok_and(|stored| stored.as_ref() == Some(&marker)) {
        return Ok(());
    }
    marker.write(folder).await
}

/// Notes how far a database in the folder has come. A failure is only logged: the note then stays behind.
pub(crate) async fn advance(stores: &StoreSettings, durable: &dyn Durable) {
    if stores.database.is_some() {
        return;
    }
    let note = async {
        let Some(marker) = Marker::read(&stores.data_dir)? else { return Ok(()) };
        let progress = progress(stores, &mut *durable.peek().await?).await?;
        if progress > marker.progress {
            Marker { progress, ..marker }.write(&stores.data_dir).await?;
        }
        Ok::<_, OpenError>(())
    };
    if let Err(error) = note.await {
        tracing::warn!(%error, "cannot bring {FILE} up to date");
    }
}
