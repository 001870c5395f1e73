//! Who last wrote each of an owned zone's recently changed records, and at which revision.
//!
//! It is apart from the zone's log so that a busy value cannot push block edits out of a rollback's reach.

use std::collections::BTreeMap;

use hexshard_protocol::api::Read;
use hexshard_protocol::{EntityId, ServerId};
use serde::{Deserialize, Serialize};

use super::wait_queue::WaitQueue;

/// A trim leaves at most this many rows, and is due once as many have been written since the last.
const KEPT_ROWS: usize = 4096;

/// The one row that each owned zone has beside its changes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeHead {
    revision: u64,
    /// Every change after this revision has its row.
    trimmed_through: u64,
    written_since_trim: usize,
    queue: WaitQueue,
}

impl ChangeHead {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// For a table that has lost all its rows. Every instance is then behind, and is sent all the records.
    pub fn emptied(&self) -> Self {
        let revision = self.revision + 1;
        Self { revision, trimmed_through: revision, ..Self::default() }
    }

    /// The store must say which of these are still live.
    pub fn waiters(&self) -> Vec<ServerId> {
        self.queue.servers().collect()
    }

    pub fn forget_waiter(&mut self, server: ServerId) {
        self.queue.leave(server);
    }

    /// The lowest revision of the rows to load, if any are needed.
    pub fn first_needed(&self, records_after: Option<u64>, may_write: bool) -> Option<u64> {
        if may_write && self.is_trim_due() {
            return Some(0);
        }
        records_after.filter(|&after| self.reaches(after) && after < self.revision).map(|after| after + 1)
    }

    fn reaches(&self, revision: u64) -> bool {
        (self.trimmed_through..=self.revision).contains(&revision)
    }

    fn is_trim_due(&self) -> bool {
        self.written_since_trim >= KEPT_ROWS
    }
}

/// The last write of one record.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Change {
    revision: u64,
    /// None for control itself.
    writer: Option<ServerId>,
    /// Of another's write that this one covered before its writer had seen it. Adding a thing does that to the list.
    covers: u64,
}

impl Change {
    pub fn revision(self) -> u64 {
        self.revision
    }

    fn latest_not_by(self, writer: Option<ServerId>) -> u64 {
        if self.writer == writer { self.covers } else { self.revision }
    }
}

/// What a server has yet to hear of.
#[derive(Debug, Clone, PartialEq)]
pub struct News {
    pub revision: u64,
    /// The values, timers and things that others wrote last. None if that is no longer known: it needs them all.
    pub records: Option<Vec<Read>>,
}

pub struct ChangeTableUpdate {
    pub head: ChangeHead,
    pub put: Vec<(Read, Change)>,
    pub removed: Vec<Read>,
}

pub struct ChangeTable {
    head: ChangeHead,
    rows: BTreeMap<Read, Change>,
}

impl ChangeTable {
    /// `rows` are those from [`ChangeHead::first_needed`] on.
    pub fn new(head: ChangeHead, rows: impl IntoIterator<Item = (Read, Change)>) -> Self {
        Self { head, rows: rows.into_iter().collect() }
    }

    pub fn news(&self, server: ServerId, after: u64) -> News {
        let is_news = |(record, change): &(&Read, &Change)| {
            change.revision > after && change.writer != Some(server) && **record != Read::ThingList
        };
        let records = self.rows.iter().filter(is_news).map(|(record, _)| record.clone());
        News { revision: self.head.revision, records: self.head.reaches(after).then(|| records.collect()) }
    }

    /// For things that control itself removes.
    pub fn note_removals(self, things: &[EntityId]) -> ChangeTableUpdate {
        self.write(None, things.iter().copied().map(Read::Thing).chain([Read::ThingList]).collect())
    }

    pub(super) fn queue(&mut self) -> &mut WaitQueue {
        &mut self.head.queue
    }

    /// All that others have written since the revision, unless that is no longer known.
    pub(super) fn written_by_others(
        &self,
        server: ServerId,
        after: u64,
    ) -> Option<impl Iterator<Item = &Read>> {
        let written = self.rows.iter().filter(move |(_, change)| change.latest_not_by(Some(server)) > after);
        self.head.reaches(after).then(|| written.map(|(record, _)| record))
    }

    /// Raises the revision, unless there are no records.
    pub(super) fn write(self, writer: Option<ServerId>, records: Vec<Read>) -> ChangeTableUpdate {
        let Self { mut head, mut rows } = self;
        let (mut put, mut removed) = (Vec::new(), Vec::new());
        if records.is_empty() {
            return ChangeTableUpdate { head, put, removed };
        }
        head.revision += 1;
        for record in records {
            let covers = rows.remove(&record).map_or(0, |change| change.latest_not_by(writer));
            put.push((record, Change { revision: head.revision, writer, covers }));
        }
        if head.is_trim_due() {
            let mut newest_first: Vec<_> = rows.into_iter().collect();
            newest_first.sort_by_key(|(_, change)| std::cmp::Reverse(change.revision));
            for (record, change) in newest_first.into_iter().skip(KEPT_ROWS) {
                head.trimmed_through = head.trimmed_through.max(change.revision);
                removed.push(record);
            }
            head.written_since_trim = 0;
        }
        head.written_since_trim += put.len();
        ChangeTableUpdate { head, put, removed }
    }
}
