//! Work that is tried until it succeeds.

use std::time::Duration;

use hexshard_protocol::{Code, Refusal};

/// The usual wait before another attempt.
pub(crate) const RETRY_AFTER: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Attempt {
    UnderWay,
    DueAt(Duration),
}

impl Attempt {
    pub(crate) fn is_due(self, now: Duration) -> bool {
        matches!(self, Self::DueAt(at) if at <= now)
    }

    /// Marks it as under way if it is due, and says whether it was.
    pub(crate) fn begin_if_due(&mut self, now: Duration) -> bool {
        let is_due = self.is_due(now);
        if is_due {
            *self = Self::UnderWay;
        }
        is_due
    }

    /// Does nothing to an attempt that is under way.
    pub(crate) fn reschedule(&mut self, at: Duration) {
        if let Self::DueAt(due) = self {
            *due = at;
        }
    }
}

/// Whether a transaction was undone through no fault of its own: it read what another failed to commit, or what
/// another instance has changed.
pub(crate) fn is_aborted(refusal: &Refusal) -> bool {
    matches!(refusal.code, Code::Undone | Code::Changed)
}

/// Whether a hook failed only because of what happened just before it.
pub(crate) fn has_lost_a_race(refusal: &Refusal) -> bool {
    is_aborted(refusal) || refusal.code == Code::NotHeld
}

/// Whether the rules asked for what the store will not allow however often it is asked.
pub(crate) fn is_disallowed(refusal: &Refusal) -> bool {
    use Code::{BadRequest, Forbidden, LimitReached, NotFound, TooLarge, TooManyPending};
    matches!(refusal.code, BadRequest | Forbidden | LimitReached | NotFound | TooLarge | TooManyPending)
}

/// How long to leave a timer or a letter whose hook did not go through.
pub(crate) fn backoff(refusal: &Refusal) -> Duration {
    match refusal.code {
        // Control keeps the records free for this instance until its next commit.
        Code::Changed => Duration::ZERO,
        _ if has_lost_a_race(refusal) => RETRY_AFTER,
        _ => Duration::from_secs(5),
    }
}
