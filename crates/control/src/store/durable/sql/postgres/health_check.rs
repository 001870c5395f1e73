//! Tells a database that is down from one that is busy: a busy one still answers on some connection.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::store::{StoreError, Stored};

/// Waits are counted in beats, so the time that this process spends frozen is not held against the server.
const BEAT: Duration = Duration::from_millis(500);
/// A serving process asks something at least once a beat.
const SILENT_BEATS: u32 = 8;
const MOST_BEATS: u32 = 60;

/// Counts the server's answers to this process.
#[derive(Clone)]
pub(super) struct HealthCheck(Option<Arc<AtomicU64>>);

impl HealthCheck {
    pub(super) fn watchful() -> Self {
        Self(Some(Arc::default()))
    }

    /// Never gives up, for a command whose one statement may take long.
    pub(super) fn patient() -> Self {
        Self(None)
    }

    pub(super) async fn wait_for<T>(&self, answer: impl Future<Output = sqlx::Result<T>>) -> Stored<T> {
        let answer = self.wait_quietly(answer).await?;
        if let Some(answers) = &self.0 {
            answers.fetch_add(1, Ordering::Relaxed);
        }
        Ok(answer)
    }

    /// For what may succeed without a word from the server.
    pub(super) async fn wait_quietly<T>(&self, work: impl Future<Output = sqlx::Result<T>>) -> Stored<T> {
        let Some(answers) = &self.0 else { return Ok(work.await?) };
        tokio::select! {
            biased;
            result = work => Ok(result?),
            cause = run_out_of_patience(answers) => Err(StoreError::Backend(cause.into())),
        }
    }
}

async fn run_out_of_patience(answers: &AtomicU64) -> &'static str {
    let (mut heard, mut silent) = (answers.load(Ordering::Relaxed), 0);
    for _ in 0..MOST_BEATS {
        tokio::time::sleep(BEAT).await;
        let now = answers.load(Ordering::Relaxed);
        (heard, silent) = (now, if now == heard { silent + 1 } else { 0 });
        if silent == SILENT_BEATS {
            return "PostgreSQL does not answer";
        }
    }
    "PostgreSQL took too long over a statement or a lock"
}
