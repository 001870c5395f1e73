//! PostgreSQL, which any number of processes may share.
//!
//! The write lock is a lock on the empty table `write_turn`. `write` holds it alone. `write_optimistic`
//! shares it, and is `SERIALIZABLE`, so PostgreSQL undoes any such transaction that could not have come wholly
//! before or after the others. Neither depends on what the statements are.

mod address;
mod health_check;
mod pools;
mod session;
mod values;

use std::time::Duration;

pub(crate) use address::Address;
use async_trait::async_trait;
use health_check::HealthCheck;
use pools::Pools;
use session::{Held, PostgresSession};
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection, PgPool};
use tokio::sync::Mutex;

use super::dialect::Dialect;
use super::layout;
use super::tx::SqlTx;
use crate::store::durable::{Durable, ReadTx, Tx};
use crate::store::{StoreError, Stored};

const EXCLUSIVE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; LOCK TABLE write_turn IN EXCLUSIVE MODE";
/// `LOCK` takes no snapshot, so the transaction sees all that the writers before it did. One that waits for a
/// row will most likely be undone, and gives up before the second that it takes to find a deadlock.
const OPTIMISTIC: &str = "BEGIN ISOLATION LEVEL SERIALIZABLE; LOCK TABLE write_turn IN ROW SHARE MODE; SET LOCAL lock_timeout = 200";
/// PostgreSQL tracks conflicts only among transactions that are `SERIALIZABLE`.
const APART: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; LOCK TABLE write_turn IN ROW SHARE MODE";
const SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OpenMode {
    /// With a live store of its own, which no other process would see.
    ServeAlone,
    ServeWithOthers,
    Restore,
    /// Changes nothing, not even the layout.
    Inspect,
}

pub(crate) struct PostgresStore {
    pools: Pools,
    health_check: HealthCheck,
    /// While it is open, it keeps out the processes that cannot share the database with this one.
    presence: Mutex<Option<PgConnection>>,
}

impl PostgresStore {
    pub(crate) async fn open(address: &Address, connections: u32, usage: OpenMode) -> Stored<Self> {
        let mut first = connect(&address.0).await?;
        let is_serving = matches!(usage, OpenMode::ServeAlone | OpenMode::ServeWithOthers);
        let pools = Pools::new(&address.0, connections, is_serving);
        let mut store = Self { pools, health_check: HealthCheck::patient(), presence: Mutex::default() };
        let tx = SqlTx(Box::new(store.session(Held::Bare(store.pools.readers.acquire().await?))));
        layout::check(tx, Dialect::Postgres, if usage == OpenMode::Inspect { i64::eq } else { i64::le })
            .await?;
        if usage != OpenMode::Inspect {
            layout::migrator(Dialect::Postgres).run_direct(None, &mut first, false).await?;
        }
        if is_serving {
            be_present(&mut first, usage).await?;
            (store.health_check, store.presence) = (HealthCheck::watchful(), Mutex::new(Some(first)));
        } else {
            first.close().await?;
        }
        Ok(store)
    }

    fn session(&self, held: Held) -> PostgresSession {
        PostgresSession::new(held, self.health_check.clone())
    }

    async fn begin(&self, pool: &PgPool, statement: &'static str) -> Stored<PostgresSession> {
        Ok(self.session(Held::Transaction(self.health_check.wait_for(pool.begin_with(statement)).await?)))
    }
}

/// Unlike a pool, this tells why it failed.
async fn connect(options: &PgConnectOptions) -> Stored<PgConnection> {
    let silent = |_| StoreError::Backend("it does not answer".into());
    let mut connection =
        tokio::time::timeout(CONNECT_PATIENCE, options.connect()).await.map_err(silent)??;
    let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut connection).await?;
    if encoding != "UTF8" {
        return Err(StoreError::Backend(format!("its encoding is {encoding}: create it with UTF8").into()));
    }
    Ok(connection)
}

/// Processes with separate live stores would each take the other's nodes for dead.
async fn be_present(connection: &mut PgConnection, usage: OpenMode) -> Stored<()> {
    // A process that was just killed may take a moment to go, and one whose machine died half a minute.
    let settings = "SET lock_timeout = '3s'; SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5;
        SET tcp_keepalives_count = 3";
    sqlx::raw_sql(settings).execute(&mut *connection).await?;
    let lock = match usage {
        OpenMode::ServeAlone => "SELECT pg_advisory_lock('write_turn'::regclass::bigint)",
        _ => "SELECT pg_advisory_lock_shared('write_turn'::regclass::bigint)",
    };
    let in_use = "another hexshard is serving from it: to run several, give them all the same --redis";
    match sqlx::query(lock).execute(connection).await.map_err(StoreError::from) {
        Err(error) if session::is_conflict(&error) => Err(StoreError::Backend(in_use.into())),
        result => result.map(drop),
    }
}

#[async_trait]
impl Durable for PostgresStore {
    async fn write(&self) -> Stored<Box<dyn Tx>> {
        Ok(SqlTx::on(self.begin(&self.pools.exclusive, EXCLUSIVE).await?))
    }

    async fn write_optimistic(&self) -> Stored<Box<dyn Tx>> {
        Ok(SqlTx::on(
            self.begin(&self.pools.optimistic, OPTIMISTIC).await?.optimistically(self.pools.aside.clone()),
        ))
    }

    async fn write_apart(&self) -> Stored<Box<dyn Tx>> {
        Ok(SqlTx::on(self.begin(&self.pools.optimistic, APART).await?))
    }

    async fn snapshot(&self) -> Stored<Box<dyn ReadTx>> {
        Ok(SqlTx::on(self.begin(&self.pools.readers, SNAPSHOT).await?))
    }

    async fn peek(&self) -> Stored<Box<dyn ReadTx>> {
        let connection = self.health_check.wait_quietly(self.pools.readers.acquire()).await?;
        Ok(SqlTx::on(self.session(Held::Bare(connection))))
    }

    fn writes(&self) -> Option<u64> {
        None
    }

    /// PostgreSQL checks each page as it reads it, and has no built-in check of the whole.
    async fn structural_damage(&self) -> Stored<Vec<String>> {
        Ok(Vec::new())
    }

    async fn close(&self) {
        // What cannot be closed in time ends with the process.
        tokio::time::timeout(CONNECT_PATIENCE, self.pools.close()).await.ok();
        if let Some(presence) = self.presence.lock().await.take() {
            presence.close().await.ok();
        }
    }
}
