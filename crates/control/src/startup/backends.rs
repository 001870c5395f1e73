//! The durable store and the asset store that the settings name. The messages leave the URLs out, since they may
//! hold passwords.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use url::Url;

use crate::settings::StoreSettings;
use crate::startup::error::OpenError;
use crate::startup::folder::{DataFolder, file_error, private_file};
use crate::startup::marker::{self, Expectation};
use crate::store::StoreError;
use crate::store::assets::{AssetStore, Bucket};
use crate::store::durable::Durable;
use crate::store::durable::sql::postgres::{Address, OpenMode, PostgresStore};
use crate::store::durable::sql::sqlite::SqliteStore;

enum Database {
    File(PathBuf),
    Postgres(Box<Address>),
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(file) => write!(f, "{}", file.display()),
            Self::Postgres(address) => write!(f, "in {address}"),
        }
    }
}

enum Assets {
    Folder(PathBuf),
    Bucket(Bucket),
}

pub(crate) struct Backends<'a> {
    settings: &'a StoreSettings,
    database: Database,
    assets: Assets,
}

impl<'a> Backends<'a> {
    /// Opens nothing yet.
    pub(crate) fn named_by(settings: &'a StoreSettings) -> Result<Self, OpenError> {
        let database = database(settings).map_err(OpenError::BadSetting)?;
        Ok(Self { settings, database, assets: assets(settings).map_err(OpenError::BadSetting)? })
    }

    /// Whether other processes may write to the durable store.
    pub(crate) fn are_shared(&self) -> bool {
        matches!(self.database, Database::Postgres(_))
    }

    pub(crate) fn database_file(&self) -> Option<PathBuf> {
        match &self.database {
            Database::File(file) => Some(file.clone()),
            Database::Postgres(_) => None,
        }
    }

    /// For serving.
    pub(crate) fn open_folder(&self) -> Result<DataFolder, OpenError> {
        let folder = DataFolder::open(&self.settings.data_dir)?;
        marker::mark_if_new(folder.path())?;
        self.lock(folder)
    }

    /// It is not marked as new, so a start after a restore that failed makes no new world in it.
    pub(crate) fn open_folder_to_restore(&self) -> Result<DataFolder, OpenError> {
        self.lock(DataFolder::open(&self.settings.data_dir)?)
    }

    fn lock(&self, folder: DataFolder) -> Result<DataFolder, OpenError> {
        if self.are_shared() { Ok(folder) } else { folder.lock() }
    }

    /// Refuses a database other than the one that the data folder has been served with.
    pub(crate) async fn durable_to_serve(&self) -> Result<Box<dyn Durable>, OpenError> {
        let expected = Expectation::read(self.settings, self.database.to_string())?;
        // Before SQLite sees it, which would delete the write-ahead log of an empty file.
        if matches!(&self.database, Database::File(file) if is_missing_or_empty(file)) {
            expected.allow_empty()?;
        }
        let usage =
            if self.settings.redis.is_some() { OpenMode::ServeWithOthers } else { OpenMode::ServeAlone };
        let durable = self.durable(usage).await?;
        let outcome = expected.check(&*durable).await;
        keep_if(outcome, durable).await
    }

    pub(crate) async fn durable_to_restore(&self) -> Result<Box<dyn Durable>, OpenError> {
        self.durable(OpenMode::Restore).await
    }

    /// For reading, whether or not another process is serving from it. Refuses one that holds no data.
    pub(crate) async fn durable_to_inspect(&self) -> Result<Box<dyn Durable>, OpenError> {
        // A database elsewhere may be inspected from any folder.
        let is_in_folder = self.settings.database.is_none() && self.settings.data_dir.is_dir();
        let name = self.database.to_string();
        let expected = is_in_folder.then(|| Expectation::read(self.settings, name.clone())).transpose()?;
        let durable = self.durable(OpenMode::Inspect).await?;
        let check = async {
            if marker::store_id(&mut *durable.peek().await?).await?.is_none() {
                return Err(OpenError::EmptyDatabase(name));
            }
            match &expected {
                Some(expected) => expected.check(&*durable).await,
                None => Ok(()),
            }
        };
        let outcome = check.await;
        keep_if(outcome, durable).await
    }

    async fn durable(&self, usage: OpenMode) -> Result<Box<dyn Durable>, OpenError> {
        match &self.database {
            Database::File(file) => Ok(Box::new(sqlite(file, usage).await?)),
            Database::Postgres(address) => {
                let unusable =
                    |cause| OpenError::Unusable { flag: "--database", place: address.to_string(), cause };
                match PostgresStore::open(address, self.settings.database_connections, usage).await {
                    Ok(store) => Ok(Box::new(store)),
                    Err(StoreError::Layout { found: 0, .. }) => {
                        Err(unusable("it holds no Hexshard data".into()))
                    }
                    Err(StoreError::Backend(cause)) => Err(unusable(Address::explain(&*cause))),
                    Err(other) => Err(other.into()),
                }
            }
        }
    }

    pub(crate) async fn assets_to_change(&self) -> Result<AssetStore, OpenError> {
        let path = match &self.assets {
            Assets::Bucket(bucket) => return in_bucket(bucket, true).await,
            Assets::Folder(path) => path,
        };
        let mut folder = fs::DirBuilder::new();
        // Not every zone is public.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(path).map_err(file_error(path))?;
        tempfile::tempfile_in(path).map_err(file_error(path))?;
        Ok(AssetStore::in_folder(path)?)
    }

    /// Nothing if its folder was never made.
    pub(crate) async fn assets_to_inspect(&self) -> Result<Option<AssetStore>, OpenError> {
        match &self.assets {
            Assets::Bucket(bucket) => in_bucket(bucket, false).await.map(Some),
            Assets::Folder(path) => Ok(path.is_dir().then(|| AssetStore::in_folder(path)).transpose()?),
        }
    }
}

async fn keep_if(
    outcome: Result<(), OpenError>,
    durable: Box<dyn Durable>,
) -> Result<Box<dyn Durable>, OpenError> {
    if outcome.is_err() {
        durable.close().await;
    }
    outcome.map(|()| durable)
}

fn is_missing_or_empty(file: &Path) -> bool {
    fs::metadata(file).map_or_else(|error| error.kind() == ErrorKind::NotFound, |found| found.len() == 0)
}

async fn sqlite(file: &Path, usage: OpenMode) -> Result<SqliteStore, OpenError> {
    let damaged = |cause| OpenError::DamagedFile { path: file.into(), cause };
    if usage == OpenMode::Inspect {
        if !file.is_file() || is_missing_or_empty(file) {
            return Err(OpenError::NoData(file.into()));
        }
        return SqliteStore::inspect(file).await.map_err(|error| match error {
            StoreError::Layout { found: 0, .. } => OpenError::EmptyDatabase(file.display().to_string()),
            StoreError::Damaged(cause) => damaged(cause),
            other => other.into(),
        });
    }
    if is_missing_or_empty(file) {
        // It holds the signing keys, and SQLite gives its side files the same mode.
        private_file().open(file).map_err(file_error(file))?;
    } else if let Some(cause) = SqliteStore::damaged_pages(file).await?.into_iter().next() {
        // Writing to a damaged file spreads the damage.
        return Err(damaged(cause));
    }
    Ok(SqliteStore::open(file).await?)
}

async fn in_bucket(bucket: &Bucket, needs_writing: bool) -> Result<AssetStore, OpenError> {
    let unusable = |cause| OpenError::Unusable { flag: "--assets", place: bucket.to_string(), cause };
    bucket.try_out(needs_writing).await.map_err(unusable)?;
    Ok(AssetStore::in_bucket(bucket))
}

fn database(settings: &StoreSettings) -> Result<Database, String> {
    let Some(url) = &settings.database else {
        return Ok(Database::File(settings.data_dir.join("hexshard.db")));
    };
    match url.expose().trim().split_once("://") {
        Some(("sqlite", path)) if !path.is_empty() && !path.contains('?') && path != ":memory:" => {
            Ok(Database::File(path.into()))
        }
        Some(("postgres" | "postgresql", _)) => {
            let address = Address::parse(url.expose()).map_err(|rule| format!("--database {rule}"))?;
            Ok(Database::Postgres(address.into()))
        }
        _ => Err("--database takes postgres://USER:PASSWORD@HOST/DATABASE or sqlite://PATH".into()),
    }
}

fn assets(settings: &StoreSettings) -> Result<Assets, String> {
    let Some(place) = &settings.assets else { return Ok(Assets::Folder(settings.data_dir.join("assets"))) };
    let place = place.expose();
    if place.starts_with("s3://") {
        return Bucket::new(place, &settings.s3).map(Assets::Bucket);
    }
    // On Windows a path parses as a URL whose scheme is its drive.
    let folder = match Url::parse(place).ok().filter(|url| url.scheme().len() > 1) {
        Some(url) => url.to_file_path().ok().filter(|_| url.scheme() == "file"),
        None => (!place.contains("://")).then(|| place.into()),
    };
    folder
        .map(Assets::Folder)
        .ok_or_else(|| "--assets takes s3://BUCKET/PREFIX, a folder or file:///PATH".into())
}
