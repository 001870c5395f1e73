//! The actions that wait to be committed, and the one batch that is under way.

use std::collections::VecDeque;
use std::time::Duration;

use hexshard_protocol::Refusal;
use hexshard_protocol::api::{Action, Commit, Hold, Letter, Peer};
use hexshard_world::{BlockPos, Direction};

use super::calls::RETRY_AFTER;
use crate::io::border::Ask;

/// Keeps a commit far below control's limit on its size.
const MAX_BATCH: usize = 4096;

/// What an action is for, and so who hears its outcome.
pub(crate) enum Purpose {
    /// A player's request, with the cell that it has claimed. `via` is the edge that it came over.
    Request {
        ask: Ask,
        via: Option<Direction>,
        cell: Option<BlockPos>,
    },
    /// Asks whether an earlier copy of a request was applied. If not, the refusal stands.
    Probe {
        ask: Ask,
        via: Option<Direction>,
        refusal: Refusal,
    },
    /// Nobody waits for it.
    Announcement,
    Checkpoint(Hold),
    Release(Hold),
    HandOff(Vec<Hold>),
    Take(Hold, Letter),
}

struct Batch {
    commit: Commit,
    purposes: Vec<Purpose>,
    first_sent_at: Duration,
    /// `None` while a call is under way.
    retry_at: Option<Duration>,
}

#[derive(Default)]
pub(crate) struct Commits {
    queue: VecDeque<(Action, Purpose)>,
    batch: Option<Batch>,
    sequence: u64,
    last_wait: Duration,
}

impl Commits {
    pub(crate) fn push(&mut self, action: Action, purpose: Purpose) {
        self.queue.push_back((action, purpose));
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.batch.is_none()
    }

    /// How long the batch under way has waited.
    pub(crate) fn waited(&self, now: Duration) -> Option<Duration> {
        self.batch.as_ref().map(|batch| now.saturating_sub(batch.first_sent_at))
    }

    pub(crate) fn last_wait(&self) -> Duration {
        self.last_wait
    }

    /// The commit to send now: the last one again until its outcome is known, and only then a new one.
    pub(crate) fn poll(&mut self, server: &Peer, log_after: u64, now: Duration) -> Option<Commit> {
        if self.batch.is_none() && !self.queue.is_empty() {
            self.sequence += 1;
            let (actions, purposes) = self.queue.drain(..self.queue.len().min(MAX_BATCH)).unzip();
            let (server_id, epoch) = (server.server_id, server.epoch);
            let commit =
                Commit { server_id, epoch, sequence: self.sequence, actions, log_after: Some(log_after) };
            self.batch = Some(Batch { commit, purposes, first_sent_at: now, retry_at: Some(now) });
        }
        let batch = self.batch.as_mut()?;
        batch.retry_at.take_if(|at| *at <= now).map(|_| batch.commit.clone())
    }

    pub(crate) fn retry_later(&mut self, now: Duration) {
        if let Some(batch) = &mut self.batch {
            batch.retry_at = Some(now + RETRY_AFTER);
        }
    }

    /// Ends the batch, whose outcome is now known.
    pub(crate) fn finish(&mut self, now: Duration) -> Vec<Purpose> {
        self.last_wait = self.waited(now).unwrap_or_default();
        self.batch.take().map(|batch| batch.purposes).unwrap_or_default()
    }
}
