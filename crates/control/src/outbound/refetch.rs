//! Refreshing a cached value with a bounded rate, however many unauthenticated callers ask for it.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

/// Runs one fetch at a time, and all who wait share the next.
pub(crate) struct Refetch {
    /// The least time between the starts of two.
    gap: Duration,
    /// When the last began, and whether it succeeded.
    last: Mutex<Option<(Instant, bool)>>,
}

impl Refetch {
    pub(crate) fn new(gap: Duration) -> Self {
        Self { gap, last: Mutex::default() }
    }

    /// Waits for a fetch that began after this call, and says whether it succeeded.
    pub(crate) async fn run(&self, fetch: impl Future<Output = bool>) -> bool {
        let asked = Instant::now();
        let mut last = self.last.lock().await;
        match *last {
            Some((began, succeeded)) if began > asked => return succeeded,
            Some((began, _)) if began + self.gap > asked => sleep_until(began + self.gap).await,
            _ => {}
        }
        let began = Instant::now();
        last.insert((began, fetch.await)).1
    }
}
