//! Moving values into statements and out of rows.

use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{Row, Sqlite};

use super::SqliteTx;
use crate::store::{StoreError, Stored};

type Query<'q> = sqlx::query::Query<'q, Sqlite, SqliteArguments>;

/// A set as the one parameter of `json_each`.
pub(super) fn set<T: Serialize>(members: impl IntoIterator<Item = T>) -> Stored<String> {
    Ok(serde_json::to_string(&members.into_iter().collect::<Vec<_>>())?)
}

/// SQLite's integers are signed. Only an offset or a position in a log can be too large, and it then
/// lies past the end either way.
pub(super) fn int(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

pub(super) struct Columns(pub(super) SqliteRow);

impl Columns {
    pub(super) fn get<'r, T: sqlx::Decode<'r, Sqlite> + sqlx::Type<Sqlite>>(
        &'r self,
        at: usize,
    ) -> Stored<T> {
        self.0.try_get(at).map_err(|error| StoreError::Damaged(error.to_string()))
    }

    pub(super) fn parse<T: FromStr>(&self, at: usize) -> Stored<T> {
        let text: &str = self.get(at)?;
        text.parse().map_err(|_| StoreError::Damaged(format!("{text:?} is not an id")))
    }

    pub(super) fn json<T: DeserializeOwned>(&self, at: usize) -> Stored<T> {
        Ok(serde_json::from_str(self.get(at)?)?)
    }
}

impl SqliteTx {
    /// Gives the number of rows changed.
    pub(super) async fn run(&mut self, query: Query<'_>) -> Stored<u64> {
        Ok(query.execute(self.db()).await?.rows_affected())
    }

    pub(super) async fn all<T>(
        &mut self,
        query: Query<'_>,
        read: fn(Columns) -> Stored<T>,
    ) -> Stored<Vec<T>> {
        query.fetch_all(self.db()).await?.into_iter().map(Columns).map(read).collect()
    }

    pub(super) async fn first<T>(
        &mut self,
        query: Query<'_>,
        read: fn(Columns) -> Stored<T>,
    ) -> Stored<Option<T>> {
        query.fetch_optional(self.db()).await?.map(Columns).map(read).transpose()
    }

    pub(super) async fn number(&mut self, query: Query<'_>) -> Stored<u64> {
        Ok(self.all(query, |row| row.get(0)).await?.pop().unwrap_or(0))
    }

    /// Runs a statement over a set, unless the set is empty.
    pub(super) async fn run_each<T: Serialize>(&mut self, sql: &'static str, members: Vec<T>) -> Stored<()> {
        if !members.is_empty() {
            self.run(sqlx::query(sql).bind(set(members)?)).await?;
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
        self.all(sqlx::query(sql).bind(set(keys)?), read).await
    }
}
