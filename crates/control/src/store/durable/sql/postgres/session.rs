//! One connection, for as long as a transaction or a peek lasts.

use async_trait::async_trait;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, PgPool, Postgres, Transaction};

use super::health_check::HealthCheck;
use super::values::{cells, prepare};
use crate::store::durable::Cell;
use crate::store::durable::sql::statement::Query;
use crate::store::durable::sql::tx::Session;
use crate::store::{StoreError, Stored};

/// Serialization failure, deadlock, lock timeout, a key that another has just added, and no room to track reads.
const CONFLICTS: [&str; 5] = ["40001", "40P01", "55P03", "23505", "53200"];

pub(super) enum Held {
    Transaction(Transaction<'static, Postgres>),
    Bare(PoolConnection<Postgres>),
}

impl Held {
    fn db(&mut self) -> &mut PgConnection {
        match self {
            Self::Transaction(transaction) => transaction,
            Self::Bare(connection) => connection,
        }
    }
}

pub(super) struct PostgresSession {
    held: Held,
    health_check: HealthCheck,
    /// Only for an optimistic transaction.
    aside: Option<PgPool>,
    /// PostgreSQL would then answer a commit with a rollback, and no error.
    has_failed: bool,
}

impl PostgresSession {
    pub(super) fn new(held: Held, health_check: HealthCheck) -> Self {
        Self { held, health_check, aside: None, has_failed: false }
    }

    pub(super) fn optimistically(self, aside: PgPool) -> Self {
        Self { aside: Some(aside), ..self }
    }

    fn note<T>(&mut self, result: Stored<T>) -> Stored<T> {
        self.has_failed |= result.is_err();
        result.map_err(|error| judge(error, self.aside.is_some()))
    }
}

pub(super) fn is_conflict(error: &StoreError) -> bool {
    let StoreError::Backend(cause) = error else { return false };
    let refusal = cause.downcast_ref().and_then(sqlx::Error::as_database_error);
    refusal.and_then(|refusal| refusal.code()).is_some_and(|code| CONFLICTS.contains(&&*code))
}

fn judge(error: StoreError, is_optimistic: bool) -> StoreError {
    if is_optimistic && is_conflict(&error) { StoreError::Conflict } else { error }
}

#[async_trait]
impl Session for PostgresSession {
    async fn run(&mut self, query: Query) -> Stored<u64> {
        let done = self.health_check.wait_for(prepare(query).execute(self.held.db())).await;
        Ok(self.note(done)?.rows_affected())
    }

    async fn rows(&mut self, query: Query) -> Stored<Vec<Vec<Cell>>> {
        let rows = self.health_check.wait_for(prepare(query).fetch_all(self.held.db())).await;
        self.note(rows)?.into_iter().map(cells).collect()
    }

    async fn rows_aside(&mut self, query: Query) -> Stored<Vec<Vec<Cell>>> {
        let Some(pool) = &self.aside else { return self.rows(query).await };
        self.health_check.wait_for(prepare(query).fetch_all(pool)).await?.into_iter().map(cells).collect()
    }

    fn stream(&mut self, query: Query) -> BoxStream<'_, Stored<Vec<Cell>>> {
        prepare(query).fetch(self.held.db()).map(|row| cells(row?)).boxed()
    }

    async fn commit(self: Box<Self>) -> Stored<()> {
        let Self { held, health_check, aside, has_failed } = *self;
        match held {
            _ if has_failed => Err(StoreError::Backend("a statement of the transaction has failed".into())),
            Held::Transaction(transaction) => health_check
                .wait_for(transaction.commit())
                .await
                .map_err(|error| judge(error, aside.is_some())),
            Held::Bare(_) => Ok(()),
        }
    }
}
