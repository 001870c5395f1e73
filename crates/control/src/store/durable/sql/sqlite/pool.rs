//! Connections, lent in order of asking and opened as they are needed.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::connection::Connection;
use crate::store::{StoreError, Stored};

pub(super) struct Pool {
    file: PathBuf,
    settings: &'static str,
    size: usize,
    idle: Mutex<Vec<Connection>>,
    places: Arc<Semaphore>,
}

/// Dropping it undoes an open transaction, and gives the connection back.
pub(super) struct PooledConnection {
    connection: Option<Connection>,
    pool: Arc<Pool>,
    _place: OwnedSemaphorePermit,
}

impl Pool {
    pub(super) fn new(file: &Path, settings: &'static str, size: usize) -> Arc<Self> {
        Arc::new(Self {
            file: file.into(),
            settings,
            size,
            idle: Mutex::default(),
            places: Semaphore::new(size).into(),
        })
    }

    pub(super) async fn lend(self: &Arc<Self>, patience: Duration) -> Stored<PooledConnection> {
        let place = match self.places.clone().try_acquire_owned() {
            Ok(place) => place,
            Err(_) => tokio::time::timeout(patience, self.places.clone().acquire_owned())
                .await
                .map_err(|_| StoreError::Backend("no connection to SQLite came free".into()))?
                .map_err(|_| StoreError::Closed)?,
        };
        let idle = self.idle.lock().pop();
        let connection = idle.map_or_else(|| Connection::open(&self.file, self.settings), Ok)?;
        Ok(PooledConnection { connection: Some(connection), pool: self.clone(), _place: place })
    }

    /// Waits for every connection to be given back.
    pub(super) async fn close(&self) {
        let _all = self.places.acquire_many(self.size as u32).await;
        self.places.close();
        self.idle.lock().clear();
    }
}

impl Deref for PooledConnection {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is taken only when the loan is dropped")
    }
}

impl DerefMut for PooledConnection {
    fn deref_mut(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("it is taken only when the loan is dropped")
    }
}

impl Drop for PooledConnection {
    fn drop(&mut self) {
        let is_clean = |connection: &Connection| {
            connection.db.is_autocommit() || connection.db.execute_batch("ROLLBACK").is_ok()
        };
        let clean = self.connection.take().filter(is_clean);
        self.pool.idle.lock().extend(clean);
    }
}
