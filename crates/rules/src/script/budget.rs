//! How much time and memory scripts get, and the watch that holds them to their time.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use parking_lot::Mutex;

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

/// What a counted run is charged for each of Luau's interrupts, and for each call to the host.
const STEP: Duration = Duration::from_nanos(50);
const HOST_CALL: Duration = Duration::from_micros(1);
/// One step can take long, so a counted run also ends at this many times its allowance in CPU time.
const COUNTED_CPU_TIMES: u32 = 250;

#[derive(Default)]
pub(super) struct Watch {
    /// Whether a run's time is counted in steps, which come to the same on any machine.
    is_counted: bool,
    /// The coarse clock when the run was last found to be within its time, or 0.
    checked_at: AtomicU64,
    run: Mutex<Option<Run>>,
    /// Of the runs that have stopped.
    counted: Mutex<Duration>,
}

struct Run {
    allowed: Duration,
    cpu_allowed: Duration,
    counted: Duration,
    /// The thread's CPU time at the start.
    began: Duration,
    /// It cannot have overrun before this, and the wall clock is the cheaper one.
    safe_until: Instant,
    has_overrun: bool,
}

impl Run {
    fn check(&mut self) -> bool {
        if !self.has_overrun && Instant::now() >= self.safe_until {
            match self.cpu_allowed.checked_sub(ThreadTime::now().as_duration().saturating_sub(self.began)) {
                Some(left) => self.safe_until = Instant::now() + left,
                None => self.has_overrun = true,
            }
        }
        self.has_overrun
    }
}

impl Watch {
    pub(super) fn new(is_counted: bool) -> Self {
        Self { is_counted, ..Self::default() }
    }

    pub(super) fn start(&self, allowed: Duration) {
        let cpu_allowed = if self.is_counted { allowed * COUNTED_CPU_TIMES } else { allowed };
        let (began, safe_until) = (ThreadTime::now().as_duration(), Instant::now() + cpu_allowed);
        *self.run.lock() = Some(Run {
            allowed,
            cpu_allowed,
            counted: Duration::ZERO,
            began,
            safe_until,
            has_overrun: false,
        });
    }

    pub(super) fn count_host_call(&self) {
        if self.is_counted {
            self.count(HOST_CALL);
        }
    }

    /// Says whether the run is over its time.
    fn count(&self, cost: Duration) -> bool {
        self.run.lock().as_mut().is_some_and(|run| {
            run.counted += cost;
            run.has_overrun |= run.counted > run.allowed;
            run.has_overrun
        })
    }

    /// The time that runs have been charged since this was last called, if they are counted.
    pub(super) fn take_counted(&self) -> Option<Duration> {
        self.is_counted.then(|| std::mem::take(&mut *self.counted.lock()))
    }

    /// Gives the time that was allowed, if the run went over it.
    pub(super) fn stop(&self) -> Option<Duration> {
        let mut run = self.run.lock().take()?;
        *self.counted.lock() += run.counted;
        run.check().then_some(run.allowed)
    }

    /// Once true it stays so, and a script that catches the error is stopped again at once.
    ///
    /// Luau's interrupt calls this at every function call and loop iteration, too often to read an exact clock. So
    /// it reads one only when the coarse clock has moved, which it does every few milliseconds.
    pub(super) fn has_overrun(&self) -> bool {
        if self.is_counted && self.count(STEP) {
            return true;
        }
        let now = coarsetime::Instant::now_without_cache_update().as_ticks();
        if self.checked_at.load(Relaxed) == now {
            return false;
        }
        let has_overrun = self.run.lock().as_mut().is_some_and(Run::check);
        self.checked_at.store(if has_overrun { 0 } else { now }, Relaxed);
        has_overrun
    }

    /// Whether the whole of the run's time would be enough for `work`.
    pub(super) fn allows(&self, work: Duration) -> bool {
        self.run.lock().as_ref().is_none_or(|run| work <= run.allowed)
    }

    /// Stops the run at its next interrupt.
    pub(super) fn declare_overrun(&self) {
        if let Some(run) = self.run.lock().as_mut() {
            run.has_overrun = true;
            self.checked_at.store(0, Relaxed);
        }
    }
}
