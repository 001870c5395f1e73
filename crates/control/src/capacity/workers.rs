//! Heavy work, kept off the async threads and within bounds.

use std::sync::Arc;

use hexshard_protocol::Code;
use tokio::sync::Semaphore;

use crate::refusals::{ServiceResult, internal, refuse};

pub(crate) struct Workers {
    running: Arc<Semaphore>,
    admitted: Semaphore,
}

impl Workers {
    /// Runs a job for each core at most, and lets `waiting` more queue.
    pub(crate) fn new(waiting: usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        Self::at_most(cores, waiting)
    }

    pub(crate) fn at_most(running: usize, waiting: usize) -> Self {
        Self { running: Arc::new(Semaphore::new(running)), admitted: Semaphore::new(running + waiting) }
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> ServiceResult<T> {
        let Ok(_admitted) = self.admitted.try_acquire() else {
            return refuse(Code::Unavailable, "control is too busy: try again shortly");
        };
        // The job keeps the permit, since it runs on even if its caller hangs up.
        let running = self.running.clone().acquire_owned().await.map_err(internal)?;
        tokio::task::spawn_blocking(move || (job(), running).0).await.map_err(internal)
    }
}
