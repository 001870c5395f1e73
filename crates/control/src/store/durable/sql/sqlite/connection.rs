//! One connection. Every call here blocks.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, Row, ToSql, params_from_iter};

use crate::store::durable::Cell;
use crate::store::durable::sql::dialect::Dialect;
use crate::store::durable::sql::statement::{Parameter, Query};
use crate::store::{StoreError, Stored};

/// More than the statements that this crate has.
const PREPARED: usize = 512;
const QUICK: Duration = Duration::from_millis(2);
const QUICK_BYTES: usize = 32 << 10;
/// A statement that was slow once is taken for slow this many more times.
const SLOW_RUNS: u8 = 8;

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Backend(error.into()),
        }
    }
}

struct Known {
    in_dialect: String,
    slow_runs: u8,
}

pub(super) struct Connection {
    pub(super) db: rusqlite::Connection,
    known: HashMap<Cow<'static, str>, Known>,
}

impl Connection {
    pub(super) fn open(file: &Path, settings: &str) -> Stored<Self> {
        let db = rusqlite::Connection::open_with_flags(
            file,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        db.execute_batch(settings)?;
        // Without this, SQLite recompiles on each run any statement whose plan might depend on its parameters.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        db.set_prepared_statement_cache_capacity(PREPARED);
        Ok(Self { db, known: HashMap::new() })
    }

    /// Judging by its size, and by how it has run before.
    pub(super) fn is_quick(&self, query: &Query) -> bool {
        let bytes =
            query.parameters.iter().map(|parameter| parameter.as_value().as_bytes().map_or(0, <[u8]>::len));
        bytes.sum::<usize>() <= QUICK_BYTES
            && self.known.get(&query.sql).is_some_and(|known| known.slow_runs == 0)
    }

    /// Hands over each row until `take` returns false, and gives the number of rows changed.
    pub(super) fn run(
        &mut self,
        Query { sql, parameters }: Query,
        mut take: impl FnMut(Vec<Cell>) -> bool,
    ) -> Stored<u64> {
        let began = Instant::now();
        let learn = |sql: &Cow<'_, str>| Known { in_dialect: Dialect::Sqlite.statement(sql), slow_runs: 0 };
        let known = self.known.entry(sql).or_insert_with_key(learn);
        let mut statement = self.db.prepare_cached(&known.in_dialect)?;
        let (columns, used) = (statement.column_count(), statement.parameter_count());
        let mut rows = statement.query(params_from_iter(parameters.iter().take(used)))?;
        while let Some(row) = rows.next()?
            && take(cells(row, columns)?)
        {}
        known.slow_runs = if began.elapsed() > QUICK { SLOW_RUNS } else { known.slow_runs.saturating_sub(1) };
        Ok(self.db.changes())
    }
}

impl Parameter {
    fn as_value(&self) -> ValueRef<'_> {
        match self {
            Self::Number(Some(number)) => ValueRef::Integer(*number),
            Self::Text(Some(text)) | Self::Set(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(Some(bytes)) => ValueRef::Blob(bytes),
            Self::Number(None) | Self::Text(None) | Self::Bytes(None) => ValueRef::Null,
        }
    }
}

impl ToSql for Parameter {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(self.as_value()))
    }
}

fn cells(row: &Row<'_>, columns: usize) -> Stored<Vec<Cell>> {
    let cell = |at| {
        Ok(match row.get_ref(at)? {
            ValueRef::Null => Cell::Null,
            ValueRef::Integer(number) => Cell::Number(number),
            ValueRef::Text(_) => Cell::Text(row.get(at)?),
            ValueRef::Blob(bytes) => Cell::Bytes { base64: bytes.into() },
            ValueRef::Real(_) => return Err(StoreError::Damaged(format!("column {at} holds a fraction"))),
        })
    };
    (0..columns).map(cell).collect()
}
