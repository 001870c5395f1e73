//! How much time and memory scripts get, and the watch that holds them to their time.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use parking_lot::Mutex;

/// Luau offers a look at every call and every turn of a loop, and a clock costs more than either.
const LOOK_EVERY: u32 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// For one hook, in CPU time, so that a busy machine fails none. Loading the scripts gets ten times this.
    pub time: Duration,
    /// For one zone's scripts.
    pub memory_bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration::from_millis(20), memory_bytes: 32 << 20 }
    }
}

#[derive(Default)]
pub(super) struct Watch {
    chances: AtomicU32,
    run: Mutex<Option<Run>>,
}

struct Run {
    allowed: Duration,
    /// The thread's CPU time at the start.
    began: Duration,
    /// It cannot have overrun before this, and the wall clock is the cheaper one.
    safe_until: Instant,
    has_overrun: bool,
}

impl Watch {
    pub(super) fn start(&self, allowed: Duration) {
        let (began, safe_until) = (ThreadTime::now().as_duration(), Instant::now() + allowed);
        *self.run.lock() = Some(Run { allowed, began, safe_until, has_overrun: false });
    }

    /// Gives the time that was allowed, if the run went over it.
    pub(super) fn stop(&self) -> Option<Duration> {
        self.run.lock().take().filter(|run| run.has_overrun).map(|run| run.allowed)
    }

    /// Once true it stays so, and a script that catches the error is stopped again at once.
    pub(super) fn has_overrun(&self) -> bool {
        if !self.chances.fetch_add(1, Relaxed).is_multiple_of(LOOK_EVERY) {
            return false;
        }
        let mut run = self.run.lock();
        let Some(run) = run.as_mut() else { return false };
        if !run.has_overrun && Instant::now() >= run.safe_until {
            match run.allowed.checked_sub(ThreadTime::now().as_duration().saturating_sub(run.began)) {
                Some(left) => run.safe_until = Instant::now() + left,
                None => run.has_overrun = true,
            }
        }
        if run.has_overrun {
            self.chances.store(0, Relaxed);
        }
        run.has_overrun
    }
}
