//! One process's connections, in a pool for each kind of work so that none can starve another.

use std::io;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, PgPool};

const ACQUIRE_PATIENCE: Duration = Duration::from_secs(20);
const PING_PATIENCE: Duration = Duration::from_secs(3);
/// A connection that has been idle for longer is tried before it is used, as the server may have restarted.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);

/// Acknowledged means durable, whatever the server's default. Stronger settings, for replicas, stay.
const FLUSH: &str = "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';";
/// A process that freezes while it holds the write lock would stop every writer.
const YIELD: &str = "SET idle_in_transaction_session_timeout = '10s';";
/// Reading a whole table, however small, would conflict with every write to it.
const NARROW: &str = "SET enable_seqscan = off;";
/// The log is written in order, so the commit that uses the change flushes it too.
const NO_FLUSH: &str = "SET synchronous_commit = off; SET default_transaction_isolation = 'read committed';";
const READ_ONLY: &str = "SET default_transaction_read_only = on;";

pub(super) struct Pools {
    pub(super) exclusive: PgPool,
    pub(super) optimistic: PgPool,
    /// For the statements that an optimistic transaction runs outside itself.
    pub(super) aside: PgPool,
    pub(super) readers: PgPool,
}

impl Pools {
    /// `connections` counts one more that the store holds itself. They are opened as they are needed.
    pub(super) fn new(options: &PgConnectOptions, connections: u32, is_serving: bool) -> Self {
        let spare = connections.saturating_sub(3).max(3);
        let (pool, while_serving) = (|size, settings: &[&str]| pool(options, size, settings), [FLUSH, YIELD]);
        Self {
            exclusive: pool(1, if is_serving { &while_serving } else { &[FLUSH] }),
            optimistic: pool(spare / 2, &[FLUSH, YIELD, NARROW]),
            aside: pool(1, &[NO_FLUSH]),
            readers: pool(spare - spare / 2, &[READ_ONLY]),
        }
    }

    pub(super) async fn close(&self) {
        tokio::join!(
            self.exclusive.close(),
            self.optimistic.close(),
            self.aside.close(),
            self.readers.close()
        );
    }
}

fn pool(options: &PgConnectOptions, size: u32, settings: &[&str]) -> PgPool {
    // Compiling a statement takes longer than running any of these.
    let settings = format!("{} SET jit = off", settings.concat());
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(ACQUIRE_PATIENCE)
        .acquire_slow_threshold(ACQUIRE_PATIENCE)
        .test_before_acquire(false)
        .after_connect(move |connection, _| {
            let settings = AssertSqlSafe(settings.clone());
            Box::pin(async move { connection.execute(settings).await.map(drop) })
        })
        .before_acquire(|connection, state| {
            Box::pin(
                async move { if state.idle_for < TRUSTED_IDLE { Ok(true) } else { ping(connection).await } },
            )
        })
        // The pool's own ping has no time limit, so a connection that went silent would never be replaced.
        .after_release(|connection, _| Box::pin(ping(connection)))
        .connect_lazy_with(options.clone())
}

async fn ping(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let answer = tokio::time::timeout(PING_PATIENCE, connection.ping()).await;
    answer.map_err(io::Error::from)?.map(|()| true)
}
