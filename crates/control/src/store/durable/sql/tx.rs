//! A transaction, whichever back end it is on.

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use serde::Serialize;

use super::columns::Columns;
use super::statement::{Query, query, set};
use crate::store::durable::{Cell, ReadTx, Tx};
use crate::store::{StoreError, Stored};

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Backend(error.into())
    }
}

/// All that a back end adds to the SQL.
#[async_trait]
pub(super) trait Session: Send {
    /// Gives the number of rows changed.
    async fn run(&mut self, query: Query) -> Stored<u64>;
    async fn rows(&mut self, query: Query) -> Stored<Vec<Vec<Cell>>>;
    /// For a change that need not be undone with the transaction, and that others must not queue behind.
    async fn rows_aside(&mut self, query: Query) -> Stored<Vec<Vec<Cell>>>;
    fn stream(&mut self, query: Query) -> BoxStream<'_, Stored<Vec<Cell>>>;
    async fn commit(self: Box<Self>) -> Stored<()>;
}

pub(super) struct SqlTx(pub(super) Box<dyn Session>);

impl ReadTx for SqlTx {}

#[async_trait]
impl Tx for SqlTx {
    async fn commit(self: Box<Self>) -> Stored<()> {
        self.0.commit().await
    }
}

impl SqlTx {
    pub(super) fn on(session: impl Session + 'static) -> Box<dyn Tx> {
        Box::new(Self(Box::new(session)))
    }

    /// Gives the number of rows changed.
    pub(super) async fn run(&mut self, query: Query) -> Stored<u64> {
        self.0.run(query).await
    }

    pub(super) async fn all<T>(&mut self, query: Query, read: fn(Columns) -> Stored<T>) -> Stored<Vec<T>> {
        self.0.rows(query).await?.into_iter().map(Columns).map(read).collect()
    }

    /// For a statement that gives one row at most.
    pub(super) async fn first<T>(
        &mut self,
        query: Query,
        read: fn(Columns) -> Stored<T>,
    ) -> Stored<Option<T>> {
        self.0.rows(query).await?.into_iter().next().map(Columns).map(read).transpose()
    }

    pub(super) async fn number(&mut self, query: Query) -> Stored<u64> {
        Ok(self.first(query, |row| row.get(0)).await?.unwrap_or(0))
    }

    /// Runs a statement over a set, unless the set is empty. No two members may change the same row.
    pub(super) async fn run_each<T: Serialize>(&mut self, sql: &'static str, members: Vec<T>) -> Stored<()> {
        if !members.is_empty() {
            self.run(query(sql).bind(set(members)?)).await?;
        }
        Ok(())
    }

    /// Looks up a set, unless it is empty.
    pub(super) async fn all_of<K: Serialize, T>(
        &mut self,
        sql: &'static str,
        keys: Vec<K>,
        read: fn(Columns) -> Stored<T>,
    ) -> Stored<Vec<T>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        self.all(query(sql).bind(set(keys)?), read).await
    }
}
