//! SQLite: one connection that writes, and a few that read.

mod connection;
mod pool;
mod session;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use async_trait::async_trait;
use pool::Pool;
use session::SqliteSession;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection};

use super::dialect::Dialect;
use super::layout;
use super::statement::query;
use super::tx::{Session, SqlTx};
use crate::store::durable::{Durable, ReadTx, Tx};
use crate::store::{StoreError, Stored};

/// The smallest that SQLite has.
const PAGE_BYTES: u64 = 512;
const READERS: usize = 8;
const PATIENCE: Duration = Duration::from_secs(20);
const READ: &str = "PRAGMA query_only = on; PRAGMA busy_timeout = 20000";
/// The writer must not wait on its caller's thread, so it does its own waiting.
const WRITE: &str = "PRAGMA synchronous = full; PRAGMA foreign_keys = on; PRAGMA busy_timeout = 0;
    PRAGMA cache_size = -16384";

pub(crate) struct SqliteStore {
    file: PathBuf,
    writer: Arc<Pool>,
    readers: Arc<Pool>,
    writes: Arc<AtomicU64>,
}

impl SqliteStore {
    /// Makes the file if need be, and brings its layout up to date.
    pub(crate) async fn open(file: &Path) -> Stored<Self> {
        let options =
            SqliteConnectOptions::new().filename(file).create_if_missing(true).busy_timeout(PATIENCE);
        let options = options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
        let mut migrating = options.disable_statement_logging().connect().await?;
        let store = Self::check(file, WRITE, i64::le).await?;
        layout::migrator(Dialect::Sqlite).run_direct(None, &mut migrating, false).await?;
        migrating.close().await?;
        Ok(store)
    }

    /// Changes nothing, since another process may be serving from the file.
    pub(crate) async fn inspect(file: &Path) -> Stored<Self> {
        Self::check(file, READ, i64::eq).await
    }

    /// A line for each fault in the file's pages. It is quicker than the audit's check, as it compares no index.
    pub(crate) async fn damaged_pages(file: &Path) -> Stored<Vec<String>> {
        findings(file, "PRAGMA quick_check(20)").await
    }

    async fn check(file: &Path, writing: &'static str, is_usable: fn(&i64, &i64) -> bool) -> Stored<Self> {
        let store = Self {
            file: file.into(),
            writer: Pool::new(file, writing, 1),
            readers: Pool::new(file, READ, READERS),
            writes: Arc::default(),
        };
        layout::check(SqlTx(Box::new(store.session(&store.readers).await?)), Dialect::Sqlite, is_usable)
            .await?;
        Ok(store)
    }

    async fn begin_writing(&self, count: Option<Arc<AtomicU64>>) -> Stored<Box<dyn Tx>> {
        let mut session = self.session(&self.writer).await?;
        session.begin_writing(PATIENCE, count).await?;
        Ok(SqlTx::on(session))
    }

    async fn session(&self, pool: &Arc<Pool>) -> Stored<SqliteSession> {
        Ok(SqliteSession::new(pool.lend(PATIENCE).await?))
    }
}

/// Runs one of SQLite's own checks, on a connection of its own.
async fn findings(file: &Path, pragma: &'static str) -> Stored<Vec<String>> {
    // SQLite would fill up a last page that is cut short with zeros.
    if !tokio::fs::metadata(file).await?.len().is_multiple_of(PAGE_BYTES) {
        return Ok(vec!["the file ends in the middle of a page".into()]);
    }
    let pool = Pool::new(file, READ, 1);
    let check = async {
        let mut tx = SqlTx(Box::new(SqliteSession::new(pool.lend(PATIENCE).await?)));
        tx.all(query(pragma), |row| row.get::<String>(0)).await
    };
    let rows = match check.await {
        Err(StoreError::Damaged(cause)) => vec![cause],
        rows => rows?,
    };
    let lines = rows.iter().flat_map(|row| row.lines());
    Ok(lines.filter(|line| *line != "ok" && !line.starts_with("***")).map(String::from).collect())
}

#[async_trait]
impl Durable for SqliteStore {
    async fn write(&self) -> Stored<Box<dyn Tx>> {
        self.begin_writing(Some(self.writes.clone())).await
    }

    async fn write_optimistic(&self) -> Stored<Box<dyn Tx>> {
        self.begin_writing(None).await
    }

    async fn write_apart(&self) -> Stored<Box<dyn Tx>> {
        self.begin_writing(None).await
    }

    async fn snapshot(&self) -> Stored<Box<dyn ReadTx>> {
        let mut session = self.session(&self.readers).await?;
        session.run(query("BEGIN")).await?;
        Ok(SqlTx::on(session))
    }

    async fn peek(&self) -> Stored<Box<dyn ReadTx>> {
        Ok(SqlTx::on(self.session(&self.readers).await?))
    }

    fn writes(&self) -> Option<u64> {
        Some(self.writes.load(SeqCst))
    }

    async fn structural_damage(&self) -> Stored<Vec<String>> {
        findings(&self.file, "PRAGMA integrity_check(20)").await
    }

    async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::store::durable::TABLES;

    #[tokio::test]
    async fn a_backup_carries_every_column_that_outlives_a_restore() -> Stored<()> {
        let folder = tempfile::TempDir::new().unwrap();
        let store = SqliteStore::open(&folder.path().join("test.db")).await?;
        let sql = "SELECT t.name || '.' || c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
            WHERE t.name NOT IN ('_sqlx_migrations', 'nodes', 'zone_servers', 'commit_receipts')";
        let stored: Vec<String> =
            SqlTx(Box::new(store.session(&store.readers).await?)).all(query(sql), |row| row.get(0)).await?;
        let carried =
            TABLES.iter().flat_map(|table| table.columns.iter().map(|it| format!("{}.{it}", table.name)));
        assert_eq!(carried.collect::<BTreeSet<_>>(), stored.into_iter().collect());
        Ok(())
    }
}
