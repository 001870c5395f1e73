//! The durable store and the asset store that the settings name. The messages leave the URLs out, since they may
//! hold passwords.

use std::fs;
use std::path::{Path, PathBuf};

use url::Url;

use crate::error::OpenError;
use crate::folder::{DataFolder, file_error, private_file};
use crate::settings::StoreSettings;
use crate::store::StoreError;
use crate::store::assets::{AssetStore, Bucket};
use crate::store::durable::Durable;
use crate::store::durable::sql::postgres::{Address, PostgresStore, Use};
use crate::store::durable::sql::sqlite::SqliteStore;

enum Database {
    File(PathBuf),
    Postgres(Box<Address>),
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

    pub(crate) fn open_folder(&self) -> Result<DataFolder, OpenError> {
        let folder = DataFolder::open(&self.settings.data_dir)?;
        if self.are_shared() { Ok(folder) } else { folder.lock() }
    }

    pub(crate) async fn durable_to_serve(&self) -> Result<Box<dyn Durable>, OpenError> {
        self.durable(if self.settings.redis.is_some() { Use::ServeWithOthers } else { Use::ServeAlone }).await
    }

    pub(crate) async fn durable_to_restore(&self) -> Result<Box<dyn Durable>, OpenError> {
        self.durable(Use::Restore).await
    }

    /// For reading, whether or not another process is serving from it.
    pub(crate) async fn durable_to_inspect(&self) -> Result<Box<dyn Durable>, OpenError> {
        self.durable(Use::Inspect).await
    }

    async fn durable(&self, usage: Use) -> Result<Box<dyn Durable>, OpenError> {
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

async fn sqlite(file: &Path, usage: Use) -> Result<SqliteStore, OpenError> {
    if usage == Use::Inspect {
        if !file.is_file() {
            return Err(OpenError::NoData(file.into()));
        }
        return Ok(SqliteStore::inspect(file).await?);
    }
    // It holds the signing keys, and SQLite gives its side files the same mode.
    if !file.exists() {
        private_file().open(file).map_err(file_error(file))?;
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
