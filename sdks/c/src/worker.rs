//! The thread that does a handle's IO, and the queue in which its results wait for the game's thread.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use hexshard_client::Failure;
use hexshard_protocol::{Code, Refusal};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

/// Only a name lookup can keep the thread this long.
const STOP_WAIT: Duration = Duration::from_millis(200);

/// No task may hold one, as a runtime cannot be dropped on its own thread.
pub(crate) struct Worker(Option<Runtime>);

impl Worker {
    pub(crate) fn start() -> Result<Arc<Self>, Refusal> {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(1).thread_name("hexshard").on_thread_start(block_signals).enable_all();
        let runtime = builder.build().map_err(|error| {
            Refusal::new(Code::Unavailable, format!("cannot start the SDK's thread: {error}"))
        })?;
        Ok(Arc::new(Self(Some(runtime))))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|runtime| runtime.shutdown_timeout(STOP_WAIT));
    }
}

/// A Rust program ignores SIGPIPE and a C program dies of it, so a broken connection would end the game.
/// The signals that ask a process to stop are left to the game's own threads.
fn block_signals() {
    #[cfg(unix)]
    // SAFETY: `sigemptyset` initialises the set, and the mask that changes is this thread's own.
    unsafe {
        let mut set = std::mem::MaybeUninit::uninit();
        libc::sigemptyset(set.as_mut_ptr());
        for signal in [libc::SIGPIPE, libc::SIGINT, libc::SIGTERM] {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, set.as_ptr(), std::ptr::null_mut());
    }
}

/// Work under way. Dropping it cancels the work.
pub(crate) struct Tasks<T> {
    running: JoinSet<()>,
    sender: Sender<T>,
    results: Receiver<T>,
    /// Last, so that it outlives the tasks.
    pub(crate) worker: Arc<Worker>,
}

impl<T: Send + 'static> Tasks<T> {
    pub(crate) fn new(worker: Arc<Worker>) -> Self {
        let (sender, results) = channel();
        Self { running: JoinSet::new(), sender, results, worker }
    }

    pub(crate) fn spawn(&mut self, work: impl Future<Output = T> + Send + 'static) {
        let (Some(runtime), sender) = (&self.worker.0, self.sender.clone()) else { return };
        self.running.spawn_on(async move { drop(sender.send(work.await)) }, runtime.handle());
    }

    /// A task's panic goes on from here, to break the handle rather than leave it waiting for ever.
    pub(crate) fn poll(&mut self) -> Option<T> {
        while let Some(ended) = self.running.try_join_next() {
            if let Err(Ok(cause)) = ended.map_err(|error| error.try_into_panic()) {
                std::panic::resume_unwind(cause);
            }
        }
        self.results.try_recv().ok()
    }

    pub(crate) fn len(&self) -> usize {
        self.running.len()
    }
}

pub(crate) fn as_refusal(failure: Failure) -> Refusal {
    match failure {
        Failure::Refused(refusal) => refusal,
        other => Refusal::new(Code::Unavailable, other.to_string()),
    }
}
