//! Control: the HTTP API for accounts, discovery, joining, the server registry and storage.

mod settings;

use std::collections::BTreeMap;
use std::path::Path;

use hexshard_protocol::ItemId;
use serde::{Deserialize, Serialize};
pub use settings::{ControlSettings, Limits, NewWorld, Secret, StoreSettings, Timings};
use tokio_util::sync::CancellationToken;

/// Why control could not start, or a command on its stores failed. It displays as one plain line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    #[error("{0} is not supported by this version")]
    Unsupported(&'static str),
}

/// A running control. Clones share it, and the data folder stays locked until the last one is dropped.
#[derive(Clone)]
pub struct Control(Secret);

impl Control {
    /// Locks the data folder and opens the stores. A first start makes the folder, the keys and a world.
    pub async fn open(_settings: ControlSettings) -> Result<Self, OpenError> {
        Err(OpenError::Unsupported("control"))
    }

    /// Every route, with no fallback. Each request needs the `ConnectInfo<SocketAddr>` extension.
    pub fn router(&self) -> axum::Router {
        axum::Router::new()
    }

    /// Does the background duties until `stop` is cancelled, then ends the event streams.
    pub async fn run(&self, stop: CancellationToken) {
        stop.cancelled().await;
    }

    /// Closes the stores. Call it once the listener has stopped.
    pub async fn close(&self) {}

    pub fn admin_key(&self) -> &str {
        self.0.expose()
    }

    pub fn server_key(&self) -> &str {
        self.0.expose()
    }
}

/// Displays as a few lines for people.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditReport {
    /// One line for each broken invariant.
    pub breaches: Vec<String>,
    pub items: BTreeMap<ItemId, ItemTotals>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemTotals {
    /// Bags, plus placed blocks, less dug terrain, plus grants not yet taken.
    pub total: i64,
    pub issued: i64,
}

impl AuditReport {
    pub fn is_clean(&self) -> bool {
        self.breaches.is_empty()
    }
}

impl std::fmt::Display for AuditReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.breaches.join("\n"))
    }
}

/// What a backup holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct BackupSummary {
    pub worlds: u64,
    pub players: u64,
    pub chunks: u64,
}

/// Checks the invariants on stored data. It works beside a running control.
pub async fn audit(_stores: &StoreSettings) -> Result<AuditReport, OpenError> {
    Err(OpenError::Unsupported("audit"))
}

/// Writes a consistent copy of the durable store. It works beside a running control.
pub async fn backup(_stores: &StoreSettings, _file: &Path) -> Result<BackupSummary, OpenError> {
    Err(OpenError::Unsupported("backup"))
}

/// Fills an empty store from a backup.
pub async fn restore(_stores: &StoreSettings, _file: &Path) -> Result<BackupSummary, OpenError> {
    Err(OpenError::Unsupported("restore"))
}
