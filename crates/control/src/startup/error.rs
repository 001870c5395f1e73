//! What stops a start, or a command on the stores.

use std::io;
use std::path::PathBuf;

use crate::store::StoreError;

/// Why control could not start, or a command on its stores failed. It displays as one plain line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    #[error("{0}")]
    BadSetting(String),
    #[error("cannot write to the data folder {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("the data folder {} is in use by another hexshard: stop that one, or choose another with --data", .0.display())]
    Locked(PathBuf),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("there is no database at {}: name the data folder with --data", .0.display())]
    NoData(PathBuf),
    #[error("the database {0} holds no data: name the right one with --data or --database")]
    EmptyDatabase(String),
    #[error(
        "the data folder {} has been used, but the database {database} is missing or empty: put it back, name the \
         right one with --database, or run `hexshard restore`. A new world needs another --data",
        folder.display()
    )]
    LostData { folder: PathBuf, database: String },
    #[error(
        "the database {database} is not the one that this data folder was served with: put that one back, or \
         delete {} to use this one",
        marker.display()
    )]
    OtherStore { database: String, marker: PathBuf },
    #[error(
        "the database {database} is older than when it was last served, as if it were an earlier copy or had lost \
         hexshard.db-wal: put back the newer files, or delete {} to use it as it is",
        marker.display()
    )]
    StaleStore { database: String, marker: PathBuf },
    #[error(
        "the database {} is damaged ({cause}): move it away and run `hexshard restore`",
        path.display()
    )]
    DamagedFile { path: PathBuf, cause: String },
    #[error("the data is from a newer version of Hexshard (layout {found}; this one reads {known}): upgrade")]
    NewerData { found: i64, known: i64 },
    #[error("the data is from an older version of Hexshard (layout {found}): serve it once to upgrade it")]
    OlderData { found: i64 },
    #[error("cannot use {place}, which {flag} names: {cause}")]
    Unusable { flag: &'static str, place: String, cause: String },
    #[error("cannot use the store: {0}")]
    Store(String),
    #[error("{0}")]
    Damaged(String),
    #[error("the store already holds data: restore into an empty data folder or database")]
    NotEmpty,
    #[error("cannot restore {}: {cause}", path.display())]
    BadBackup { path: PathBuf, cause: String },
}

impl From<StoreError> for OpenError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Layout { found, known } if found > known => Self::NewerData { found, known },
            StoreError::Layout { found, .. } => Self::OlderData { found },
            StoreError::Damaged(_) => Self::Damaged(error.to_string()),
            other => Self::Store(other.to_string()),
        }
    }
}
