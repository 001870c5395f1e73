//! The migrations, and the check that a store's layout is one that this version can use.

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

use super::dialect::Dialect;
use super::statement::query;
use super::tx::SqlTx;
use crate::store::{StoreError, Stored};

/// A released migration never changes: add another.
const MIGRATIONS: &[(&str, &str)] = &[
    ("start", include_str!("../../../../migrations/0001_start.sql")),
    ("zones", include_str!("../../../../migrations/0002_zones.sql")),
    ("land", include_str!("../../../../migrations/0003_land.sql")),
    ("assets", include_str!("../../../../migrations/0004_assets.sql")),
    ("game", include_str!("../../../../migrations/0005_game.sql")),
    ("keys", include_str!("../../../../migrations/0006_keys.sql")),
    ("accounts", include_str!("../../../../migrations/0007_accounts.sql")),
    ("builders", include_str!("../../../../migrations/0008_builders.sql")),
    ("playing_login", include_str!("../../../../migrations/0009_playing_login.sql")),
    ("games", include_str!("../../../../migrations/0010_games.sql")),
    ("beyond_hexes", include_str!("../../../../migrations/0011_beyond_hexes.sql")),
];

/// The number of the latest migration.
pub(crate) const LAYOUT: usize = MIGRATIONS.len();

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> Self {
        Self::Backend(error.into())
    }
}

/// On PostgreSQL it runs under a lock, so any number of processes may start at once.
pub(super) fn migrator(dialect: Dialect) -> Migrator {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        let sql = AssertSqlSafe(dialect.migration(sql)).into_sql_str();
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    });
    Migrator::with_migrations(migrations.collect())
}

/// `is_usable` is given the store's version and the latest one.
pub(super) async fn check(mut tx: SqlTx, dialect: Dialect, is_usable: fn(&i64, &i64) -> bool) -> Stored<()> {
    let has_any = match dialect {
        Dialect::Sqlite => "SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'",
        Dialect::Postgres => "SELECT to_regclass('_sqlx_migrations') IS NOT NULL",
    };
    let found = match tx.number(query(has_any)).await? {
        0 => 0,
        _ => tx.number(query("SELECT coalesce(max(version), 0) FROM _sqlx_migrations")).await? as i64,
    };
    let known = MIGRATIONS.len() as i64;
    if is_usable(&found, &known) { Ok(()) } else { Err(StoreError::Layout { found, known }) }
}
