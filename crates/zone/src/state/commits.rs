//! The actions that wait to be committed, and the one batch that is under way.

use std::collections::{BTreeSet, VecDeque};
use std::ops::RangeInclusive;
use std::time::Duration;

use hexshard_protocol::api::{Action, Commit, Hold, Letter, Peer};
use hexshard_protocol::{EntityId, MailId, Refusal};
use hexshard_world::Direction;

use super::calls::RETRY_AFTER;
use super::changes::{Changes, Record};
use super::tasks::GameEvent;
use crate::io::border::Ask;

/// These keep a commit far below control's limit on its size.
const MAX_BATCH: usize = 4096;
const MAX_BATCH_BYTES: usize = 4 << 20;

/// What an action is for, and so who hears its outcome.
pub(crate) enum Purpose {
    /// A player's request. `via` is the edge that it came over.
    Request {
        ask: Ask,
        via: Option<Direction>,
    },
    /// A request whose hook changed nothing, but read what was not yet durable.
    ReadOnlyRequest(Ask),
    Event(GameEvent),
    /// Asks whether an earlier copy of a request was applied. If not, the refusal stands.
    Probe {
        ask: Ask,
        via: Option<Direction>,
        refusal: Refusal,
    },
    /// Nobody waits for it.
    Unawaited,
    Checkpoint(Hold),
    ThingCheckpoint(EntityId),
    Release(Hold),
    /// Players, a thing, or a vehicle with its riders.
    HandOff(Vec<Hold>, Option<EntityId>),
    Take(Hold, Letter),
    /// Takes a letter for the game.
    Deliver(MailId),
    Timer(String),
}

/// Numbers actions in the order in which they commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

/// What is kept of an action until its outcome is known.
pub(crate) struct Job {
    pub(crate) ticket: Ticket,
    pub(crate) purpose: Purpose,
    pub(crate) changes: Changes,
    after: Vec<Ticket>,
}

impl Job {
    /// The earlier jobs that this one falls with.
    pub(crate) fn builds_on(&self) -> &[Ticket] {
        &self.after
    }
}

struct Batch {
    commit: Commit,
    jobs: Vec<Job>,
    first_sent_at: Duration,
    /// `None` while a call is under way.
    retry_at: Option<Duration>,
}

#[derive(Default)]
pub(crate) struct Commits {
    queue: VecDeque<(Action, Job)>,
    batch: Option<Batch>,
    /// Each record that an unfinished job has written, with that job.
    writers: BTreeSet<(Record, Ticket)>,
    tickets: u64,
    sequence: u64,
    last_wait: Duration,
}

impl Commits {
    /// The action waits on the uncommitted writers of each record that `changes` has read or saves whole.
    pub(crate) fn push(&mut self, action: Action, purpose: Purpose, changes: Changes) {
        self.tickets += 1;
        let (ticket, mut after) = (Ticket(self.tickets), Vec::new());
        for record in changes.read.union(&changes.written) {
            let writers = self.writers_in(record.clone()..=record.clone()).map(|&(_, writer)| writer);
            after.extend(writers.rev().take(if record.is_saved_whole() { 1 } else { usize::MAX }));
        }
        after.sort_unstable();
        after.dedup();
        self.writers.extend(changes.writes().map(|record| (record, ticket)));
        self.queue.push_back((action, Job { ticket, purpose, changes, after }));
    }

    fn writers_in(
        &self,
        records: RangeInclusive<Record>,
    ) -> impl DoubleEndedIterator<Item = &(Record, Ticket)> {
        let (first, last) = records.into_inner();
        self.writers.range((first, Ticket(0))..=(last, Ticket(u64::MAX)))
    }

    /// Those of the records that an unfinished job has written, some perhaps more than once.
    pub(crate) fn uncommitted(&self, records: RangeInclusive<Record>) -> impl Iterator<Item = &Record> {
        self.writers_in(records).map(|(record, _)| record)
    }

    pub(crate) fn is_uncommitted(&self, record: &Record) -> bool {
        self.uncommitted(record.clone()..=record.clone()).next().is_some()
    }

    /// Whether the batch under way changes the player's bag.
    pub(crate) fn is_changing_bag_of(&self, hold: Hold) -> bool {
        let jobs = self.batch.iter().flat_map(|batch| &batch.jobs);
        jobs.flat_map(|job| &job.changes.items).any(|&(player, ..)| player == hold)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.batch.is_none()
    }

    pub(crate) fn is_backed_up(&self) -> bool {
        self.queue.len() > 4 * MAX_BATCH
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
            let (actions, jobs) = self.take_batch();
            let (server_id, epoch) = (server.server_id, server.epoch);
            let commit = Commit {
                server_id,
                epoch,
                sequence: self.sequence,
                actions,
                log_after: Some(log_after),
                records_after: None,
            };
            self.batch = Some(Batch { commit, jobs, first_sent_at: now, retry_at: Some(now) });
        }
        let batch = self.batch.as_mut()?;
        batch.retry_at.take_if(|at| *at <= now).map(|_| batch.commit.clone())
    }

    fn take_batch(&mut self) -> (Vec<Action>, Vec<Job>) {
        let (mut actions, mut jobs, mut json) = (Vec::new(), Vec::<Job>::new(), Vec::new());
        while jobs.len() < MAX_BATCH
            && json.len() < MAX_BATCH_BYTES
            && let Some((mut action, job)) = self.queue.pop_front()
        {
            // Those of earlier batches have applied, or this job would have fallen with them.
            let place = |ticket| jobs.binary_search_by_key(ticket, |job| job.ticket).ok();
            action.after = job.after.iter().filter_map(place).map(|place| place as u32).collect();
            if !job.changes.read.is_empty() || job.changes.has_operations {
                // Only a game's data can be large, and writing to a Vec cannot fail.
                serde_json::to_writer(&mut json, &action).ok();
            }
            actions.push(action);
            jobs.push(job);
        }
        (actions, jobs)
    }

    pub(crate) fn retry_later(&mut self, now: Duration) {
        if let Some(batch) = &mut self.batch {
            batch.retry_at = Some(now + RETRY_AFTER);
        }
    }

    /// Ends the batch, whose outcome is now known.
    pub(crate) fn finish(&mut self, now: Duration) -> Vec<Job> {
        self.last_wait = self.waited(now).unwrap_or_default();
        let jobs = self.batch.take().map(|batch| batch.jobs).unwrap_or_default();
        self.forget_writes(&jobs);
        jobs
    }

    /// Takes out of the queue every job that builds on a failed one, directly or not.
    pub(crate) fn abandon_after(&mut self, mut failed: BTreeSet<Ticket>) -> Vec<Job> {
        let mut fallen = Vec::new();
        if !failed.is_empty() {
            for (action, job) in std::mem::take(&mut self.queue) {
                if job.after.iter().any(|ticket| failed.contains(ticket)) {
                    failed.insert(job.ticket);
                    fallen.push(job);
                } else {
                    self.queue.push_back((action, job));
                }
            }
        }
        self.forget_writes(&fallen);
        fallen
    }

    fn forget_writes(&mut self, jobs: &[Job]) {
        for job in jobs {
            for record in job.changes.writes() {
                self.writers.remove(&(record, job.ticket));
            }
        }
    }
}
