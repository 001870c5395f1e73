//! How a server ends: by going idle, by draining, or by being fenced off.

use std::time::Duration;

use hexshard_protocol::{Code, Refusal};

use crate::io::{CallError, Reply, StopReason};
use crate::retry::{Attempt, RETRY_AFTER};

/// The wait after control has said that someone is on their way in.
const BUSY_RETRY: Duration = Duration::from_secs(2);

pub(crate) fn hex_moved() -> Refusal {
    Refusal::new(Code::Moved, "this hex is moving to another server: join again")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunState {
    Running,
    /// Bodies stand still and nothing new is begun, so that what is saved is what clients last saw.
    Draining,
    Stopped,
}

pub(crate) struct Lifecycle {
    state: RunState,
    has_lease: bool,
    /// From the game's `wake` hook to its `sleep`.
    is_awake: bool,
    has_woken: bool,
    needed_at: Duration,
    deregistration: Attempt,
}

impl Lifecycle {
    pub(crate) fn new(now: Duration) -> Self {
        Self {
            state: RunState::Running,
            has_lease: true,
            is_awake: false,
            has_woken: false,
            needed_at: now,
            deregistration: Attempt::DueAt(now),
        }
    }

    pub(crate) fn state(&self) -> RunState {
        self.state
    }

    pub(crate) fn drain(&mut self) {
        self.state = RunState::Draining;
    }

    pub(crate) fn stop(&mut self) {
        self.state = RunState::Stopped;
    }

    pub(crate) fn has_lease(&self) -> bool {
        self.has_lease
    }

    pub(crate) fn set_lease(&mut self, is_held: bool) {
        self.has_lease = is_held;
    }

    pub(crate) fn is_awake(&self) -> bool {
        self.is_awake
    }

    pub(crate) fn set_awake(&mut self, is_awake: bool) {
        self.is_awake = is_awake;
        self.has_woken |= is_awake;
    }

    /// Whether it has been awake since this was last asked.
    pub(crate) fn take_has_woken(&mut self) -> bool {
        std::mem::take(&mut self.has_woken)
    }

    /// Restarts the wait before the zone goes idle.
    pub(crate) fn keep_running(&mut self, now: Duration) {
        self.needed_at = now;
    }

    pub(crate) fn unneeded_for(&self, now: Duration) -> Duration {
        now - self.needed_at
    }

    pub(crate) fn is_deregistering(&self) -> bool {
        self.deregistration == Attempt::UnderWay
    }

    /// Whether the call is to be made now.
    pub(crate) fn begin_deregistration(&mut self, now: Duration) -> bool {
        self.deregistration.begin_if_due(now)
    }

    /// Gives the reason to stop, if control has let the server go.
    pub(crate) fn deregistered(
        &mut self,
        now: Duration,
        reply: &Result<Reply, CallError>,
    ) -> Option<StopReason> {
        let wait = match reply {
            Ok(_) if self.state == RunState::Draining => return Some(StopReason::Drained),
            Ok(_) => return Some(StopReason::Idle),
            Err(CallError::Refused(_)) => BUSY_RETRY,
            Err(CallError::Unknown) => RETRY_AFTER,
        };
        self.deregistration = Attempt::DueAt(now + wait);
        None
    }
}
