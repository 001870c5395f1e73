//! The three stores. Services see only their interfaces, so a back end holds no rule of the game.

pub(crate) mod assets;
pub(crate) mod durable;
pub(crate) mod expiring;
pub(crate) mod live;

use std::error::Error;
use std::io;

use hexshard_protocol::{Code, Refusal};

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("{0}")]
    Backend(Box<dyn Error + Send + Sync>),
    #[error("another write got in the way: try again")]
    Conflict,
    #[error("control is stopping: try again")]
    Closed,
    #[error("stored data is damaged: {0}")]
    Damaged(String),
    #[error("its layout is version {found}, and this Hexshard reads version {known}")]
    Layout { found: i64, known: i64 },
}

pub(crate) type Stored<T> = Result<T, StoreError>;

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// The cause goes to the log, and the caller learns only whether to try again.
impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Conflict => return Self::new(Code::Conflict, error.to_string()),
            StoreError::Closed => return Self::new(Code::Unavailable, error.to_string()),
            _ => {}
        }
        tracing::error!(%error, "a store failed");
        match error {
            StoreError::Backend(cause) if is_out_of_space(&*cause) => {
                Self::new(Code::Unavailable, "the store's disk is full: the operator must make room")
            }
            StoreError::Backend(_) => Self::new(Code::Unavailable, "the store is not answering: try again"),
            _ => {
                Self::new(Code::Internal, "stored data is damaged: the operator should run `hexshard audit`")
            }
        }
    }
}

fn is_out_of_space(error: &(dyn Error + 'static)) -> bool {
    const POSTGRES_DISK_FULL: &str = "53100";
    let postgres = error.downcast_ref().and_then(sqlx::Error::as_database_error).and_then(|it| it.code());
    let sqlite = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    postgres.as_deref() == Some(POSTGRES_DISK_FULL)
        || sqlite == Some(rusqlite::ErrorCode::DiskFull)
        || error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::StorageFull)
        || error.source().is_some_and(is_out_of_space)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_told_apart_from_a_store_that_is_away() {
        let db = rusqlite::Connection::open_in_memory().unwrap();
        db.query_row("PRAGMA max_page_count = 2", [], |_| Ok(())).unwrap();
        let full =
            db.execute_batch("CREATE TABLE t (b); INSERT INTO t VALUES (zeroblob(1000000))").unwrap_err();
        let says_full = |error: StoreError| Refusal::from(error).message.contains("disk is full");
        assert!(says_full(full.into()) && says_full(io::Error::from(io::ErrorKind::StorageFull).into()));
        assert!(!says_full(io::Error::from(io::ErrorKind::TimedOut).into()));
    }
}
