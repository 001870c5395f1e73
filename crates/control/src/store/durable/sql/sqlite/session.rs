//! One connection, for as long as a transaction or a peek lasts.
//!
//! Most statements take a few microseconds, and a trip to another thread would cost several times that. So those
//! that are known to be quick run on the caller's thread. The rest, and every commit, run on a blocking one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures_util::StreamExt;
use futures_util::stream::{BoxStream, once, poll_fn};
use rusqlite::ErrorCode;
use tokio::sync::mpsc;

use super::connection::Connection;
use super::pool::PooledConnection;
use crate::store::durable::Cell;
use crate::store::durable::sql::statement::Query;
use crate::store::durable::sql::tx::Session;
use crate::store::{StoreError, Stored};

const STREAMED_ROWS: usize = 256;

pub(super) struct SqliteSession {
    /// Nothing while a blocking thread has it, and for good if that wait was cancelled.
    loan: Option<PooledConnection>,
    is_writing: bool,
    /// Counts this transaction, if it commits.
    count: Option<Arc<AtomicU64>>,
}

fn broken_off() -> StoreError {
    StoreError::Backend("the transaction has been broken off".into())
}

impl SqliteSession {
    pub(super) fn new(loan: PooledConnection) -> Self {
        Self { loan: Some(loan), is_writing: false, count: None }
    }

    /// Waits for any other program that is writing to the file.
    pub(super) async fn begin_writing(
        &mut self,
        patience: Duration,
        count: Option<Arc<AtomicU64>>,
    ) -> Stored<()> {
        let began = Instant::now();
        loop {
            let begun =
                self.connection()?.db.prepare_cached("BEGIN IMMEDIATE").and_then(|mut it| it.execute([]));
            let is_busy =
                matches!(&begun, Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy));
            if !is_busy || began.elapsed() > patience {
                (self.is_writing, self.count) = (true, count);
                return Ok(begun.map(drop)?);
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    fn connection(&mut self) -> Stored<&mut Connection> {
        // After some failures, a full disk among them, SQLite ends the transaction by itself.
        let is_whole = |connection: &&mut Connection| !(self.is_writing && connection.db.is_autocommit());
        self.loan.as_deref_mut().filter(is_whole).ok_or_else(broken_off)
    }

    async fn aside<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Connection) -> Stored<T> + Send + 'static,
    ) -> Stored<T> {
        let mut loan = self.loan.take().ok_or_else(broken_off)?;
        let (outcome, loan) =
            tokio::task::spawn_blocking(move || (work(&mut loan), loan)).await.map_err(|_| broken_off())?;
        self.loan = Some(loan);
        outcome
    }

    async fn perform(&mut self, query: Query) -> Stored<(u64, Vec<Vec<Cell>>)> {
        tokio::task::coop::consume_budget().await;
        let is_quick = self.connection()?.is_quick(&query);
        let work = |connection: &mut Connection| {
            let mut rows = Vec::new();
            let changed = connection.run(query, |row| {
                rows.push(row);
                true
            })?;
            Ok((changed, rows))
        };
        if is_quick { work(self.connection()?) } else { self.aside(work).await }
    }
}

#[async_trait]
impl Session for SqliteSession {
    async fn run(&mut self, query: Query) -> Stored<u64> {
        Ok(self.perform(query).await?.0)
    }

    async fn rows(&mut self, query: Query) -> Stored<Vec<Vec<Cell>>> {
        Ok(self.perform(query).await?.1)
    }

    async fn rows_aside(&mut self, query: Query) -> Stored<Vec<Vec<Cell>>> {
        self.rows(query).await
    }

    fn stream(&mut self, query: Query) -> BoxStream<'_, Stored<Vec<Cell>>> {
        let (sender, mut rows) = mpsc::channel(STREAMED_ROWS);
        let reading =
            self.aside(move |connection| connection.run(query, |row| sender.blocking_send(row).is_ok()));
        let failure = once(reading).filter_map(async |outcome| outcome.err().map(Err));
        futures_util::stream::select(poll_fn(move |cx| rows.poll_recv(cx)).map(Ok), failure).boxed()
    }

    async fn commit(mut self: Box<Self>) -> Stored<()> {
        if !self.is_writing {
            return Ok(());
        }
        self.connection()?;
        let count = self.count.take();
        self.aside(move |connection| {
            let committed = connection.db.execute_batch("COMMIT");
            if let Some(count) = count {
                count.fetch_add(1, SeqCst);
            }
            Ok(committed?)
        })
        .await
    }
}
