//! The transactions that wait for the store, and the one batch of them that is under way.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::{Action, Commit, Operation, Peer, Read};

use super::World;
use super::effect::Effect;
use super::journal::{Key, TransactionId};
use crate::origin::Origin;
use crate::retry::{Attempt, RETRY_AFTER};

/// These keep a commit far below control's limit on its size.
const MAX_BATCH: usize = 4096;
const MAX_BATCH_BYTES: usize = 4 << 20;

/// What is kept of a transaction until its outcome is known.
pub(super) struct Submitted {
    pub(super) id: TransactionId,
    pub(super) origin: Origin,
    /// The last hook that wrote anything in it.
    pub(super) hook: Option<&'static str>,
    /// The key of each of its entries in the journal, in order.
    pub(super) writes: Vec<Key>,
    pub(super) saved_entities: Vec<EntityId>,
    pub(super) effects: Vec<Effect>,
    /// The earlier transactions that it falls with.
    pub(super) after: Vec<TransactionId>,
    /// In an owned zone: all that it read or wrote that another instance can change.
    pub(super) shared: BTreeSet<Read>,
}

pub(super) struct Batch {
    pub(super) commit: Commit,
    pub(super) transactions: Vec<Submitted>,
    first_sent_at: Duration,
    attempt: Attempt,
}

#[derive(Default)]
pub(super) struct Commits {
    queue: VecDeque<(Action, Submitted)>,
    batch: Option<Batch>,
    sequence: u64,
    last_wait: Duration,
    /// Whether the next commit is sent even if it is empty.
    owes_commit: bool,
}

impl Commits {
    pub(super) fn push(&mut self, action: Action, transaction: Submitted) {
        self.queue.push_back((action, transaction));
    }

    pub(super) fn batch(&self) -> Option<&Batch> {
        self.batch.as_ref()
    }

    pub(super) fn is_backed_up(&self) -> bool {
        self.queue.len() > 4 * MAX_BATCH
    }

    fn fill_batch(&mut self) -> (Vec<Action>, Vec<Submitted>) {
        let (mut actions, mut transactions, mut json) = (Vec::new(), Vec::<Submitted>::new(), Vec::new());
        let mut chunks = BTreeSet::new();
        while transactions.len() < MAX_BATCH
            && json.len() < MAX_BATCH_BYTES
            && let Some((mut action, transaction)) = self.queue.pop_front()
        {
            chunks.extend(action.cells().map(|cell| cell.chunk()));
            if chunks.len() > Commit::MAX_CHUNKS && !actions.is_empty() {
                self.queue.push_front((action, transaction));
                break;
            }
            // Those of earlier batches have applied, or this one would have fallen with them.
            let index = |id| transactions.binary_search_by_key(id, |earlier| earlier.id).ok();
            action.after = transaction.after.iter().filter_map(index).map(|index| index as u32).collect();
            let is_edit =
                |it: &Operation| matches!(it, Operation::SetCell { .. } | Operation::ChangeItems { .. });
            if !action.reads.is_empty() || !action.operations.iter().all(is_edit) {
                // Edits are small and many, so they are not measured, and writing to a Vec cannot fail.
                serde_json::to_writer(&mut json, &action).ok();
            }
            actions.push(action);
            transactions.push(transaction);
        }
        (actions, transactions)
    }

    /// Ends the batch, whose outcome is now known.
    pub(super) fn end_batch(&mut self, now: Duration) -> Option<Batch> {
        let batch = self.batch.take()?;
        (self.last_wait, self.owes_commit) = (now.saturating_sub(batch.first_sent_at), false);
        Some(batch)
    }

    /// After a conflict, control keeps other instances from the records until this one's next commit.
    pub(super) fn owe_commit(&mut self) {
        self.owes_commit = true;
    }

    /// Takes out of the queue those that `is_doomed` picks, which is asked of each in order.
    pub(super) fn abandon(&mut self, mut is_doomed: impl FnMut(&Submitted) -> bool) -> Vec<Submitted> {
        let (doomed, kept): (VecDeque<_>, _) =
            self.queue.drain(..).partition(|(_, queued)| is_doomed(queued));
        self.queue = kept;
        doomed.into_iter().map(|(_, transaction)| transaction).collect()
    }
}

impl World {
    pub(crate) fn has_committed_everything(&self) -> bool {
        self.commits.queue.is_empty() && self.commits.batch.is_none()
    }

    /// How long the batch under way has waited.
    pub(crate) fn commit_wait(&self) -> Option<Duration> {
        self.commits.batch().map(|batch| self.now.saturating_sub(batch.first_sent_at))
    }

    /// How long the batch under way has waited by `now`, or else how long the last one did.
    pub(crate) fn commit_lag(&self, now: Duration) -> Duration {
        self.commits.batch().map_or(self.commits.last_wait, |batch| now.saturating_sub(batch.first_sent_at))
    }

    /// The commit to send now: the last one again until its outcome is known, and only then a new one.
    pub(crate) fn poll_commit(&mut self, server: &Peer, log_after: u64) -> Option<Commit> {
        let commits = &mut self.commits;
        if commits.batch.is_none() && (!commits.queue.is_empty() || commits.owes_commit) {
            commits.sequence += 1;
            let (actions, transactions) = commits.fill_batch();
            let commit = Commit {
                server_id: server.server_id,
                epoch: server.epoch,
                sequence: commits.sequence,
                actions,
                log_after: Some(log_after),
                records_after: self.revision,
            };
            commits.batch = Some(Batch {
                commit,
                transactions,
                first_sent_at: self.now,
                attempt: Attempt::DueAt(self.now),
            });
        }
        let batch = commits.batch.as_mut()?;
        batch.attempt.begin_if_due(self.now).then(|| batch.commit.clone())
    }

    /// For a commit whose outcome is unknown.
    pub(crate) fn retry_commit(&mut self) {
        if let Some(batch) = &mut self.commits.batch {
            batch.attempt = Attempt::DueAt(self.now + RETRY_AFTER);
        }
    }
}
