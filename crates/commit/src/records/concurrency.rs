//! Optimistic concurrency between the instances of an owned zone: an action that was made from a record which
//! another has since written is refused, and its instance queues for a turn at that record or cell.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Action, Operation, Read};
use hexshard_protocol::{Code, EntityId, ServerId};
use hexshard_world::{Block, BlockPos};

use super::change_table::{ChangeTable, ChangeTableUpdate, News};
use super::tables::RecordWrites;
use crate::checks::is_name;
use crate::refusals::{Checked, refuse, require};
use crate::safeguards::{Safeguard, Safeguards};

pub(crate) struct Concurrency {
    table: ChangeTable,
    server: ServerId,
    records_after: u64,
    terms_version: u64,
    now_ms: u64,
    /// Written by others since `records_after`.
    stale: BTreeSet<Read>,
    /// Wanted by instances that are ahead in the queue.
    reserved: BTreeSet<Read>,
    /// What this instance has been waiting for.
    awaited: BTreeSet<Read>,
    /// The places of the actions that it will run again, and the records that they touch.
    losers: BTreeSet<usize>,
    wants: BTreeSet<Read>,
    /// Whether one of those was refused for a record in `reserved`.
    has_yielded: bool,
}

impl Concurrency {
    pub(crate) fn new(
        mut table: ChangeTable,
        server: ServerId,
        records_after: u64,
        terms_version: u64,
        now_ms: u64,
        safeguards: Safeguards,
    ) -> Self {
        let mut stale = BTreeSet::new();
        if safeguards.has(Safeguard::Revisions) {
            stale = table
                .written_by_others(server, records_after)
                .map_or([Read::AllRecords].into(), |it| it.cloned().collect());
        }
        let queue = table.queue();
        queue.expire(now_ms);
        let reserved = if safeguards.has(Safeguard::WaitQueue) {
            queue.wanted_ahead_of(server)
        } else {
            BTreeSet::new()
        };
        let awaited = queue.wanted_by(server);
        let (losers, wants, has_yielded) = Default::default();
        Self {
            table,
            server,
            records_after,
            terms_version,
            now_ms,
            stale,
            reserved,
            awaited,
            losers,
            wants,
            has_yielded,
        }
    }

    /// `place` is the action's within its commit.
    pub(crate) fn check(
        &mut self,
        place: usize,
        action: &Action,
        has_thing: impl Fn(EntityId) -> bool,
    ) -> Checked {
        if let Some(record) = touched(action).find(|record| overlaps(&self.stale, record)) {
            self.has_yielded |= written(action).any(|record| overlaps(&self.reserved, &record));
            self.note_loser(place, action);
            return refuse(
                Code::Changed,
                format!("{} may have changed since revision {}", describe(&record), self.records_after),
            );
        }
        let changes_list = action.operations.iter().any(|operation| match operation {
            Operation::PutThing { thing } => !has_thing(thing.id),
            other => matches!(other, Operation::RemoveThing { .. }),
        });
        let cells = action.operations.iter().filter_map(Operation::cell).map(turn_at);
        let mut writes = written(action).chain(changes_list.then_some(Read::ThingList)).chain(cells);
        if let Some(record) = writes.find(|record| overlaps(&self.reserved, record)) {
            self.has_yielded = true;
            self.note_loser(place, action);
            self.wants.insert(record.clone());
            return refuse(
                Code::Changed,
                format!("another instance has the next turn at {}", describe(&record)),
            );
        }
        let version = self.terms_version;
        match action.reads.iter().find(|read| matches!(read, Read::Terms(read) if *read != version)) {
            Some(Read::Terms(read)) => {
                refuse(Code::Changed, format!("the terms are at version {version}, not {read}"))
            }
            _ => Ok(()),
        }
    }

    /// An action that falls with a loser will be run again with it.
    pub(crate) fn note_undone(&mut self, place: usize, action: &Action) {
        if action.after.iter().any(|&earlier| self.losers.contains(&(earlier as usize))) {
            self.note_loser(place, action);
        }
    }

    pub(crate) fn note_loser(&mut self, place: usize, action: &Action) {
        self.losers.insert(place);
        self.wants.extend(touched(action));
        self.wants.extend(action.reads.iter().filter_map(Read::as_cell).map(|(cell, _)| turn_at(cell)));
    }

    /// Gives the reply's news, and the table's changes if it has any.
    pub(crate) fn finish(mut self, writes: &RecordWrites) -> (News, Option<ChangeTableUpdate>) {
        let list = writes.is_thing_list_changed.then_some(Read::ThingList);
        let written: Vec<_> = writes.edits.records().chain(list).collect();
        let is_changed = !(written.is_empty() && self.awaited.is_empty() && self.wants.is_empty());
        // One that has had its turn goes to the back, or a steady trickle of refusals would keep it in front.
        let has_had_turn = !self.has_yielded && written.iter().any(|record| overlaps(&self.awaited, record));
        if self.wants.is_empty() || has_had_turn {
            self.table.queue().leave(self.server);
        }
        if !self.wants.is_empty() {
            self.table.queue().wait(self.server, self.wants, self.now_ms);
        }
        let news = self.table.news(self.server, self.records_after);
        let update = self.table.write(Some(self.server), written);
        (News { revision: update.head.revision(), ..news }, is_changed.then_some(update))
    }
}

/// For an owned zone's commit that names no revision. It could overwrite another instance's work, or bring back a
/// thing whose cargo has been returned to an evicted tenant.
pub(crate) fn require_no_records(action: &Action) -> Checked {
    require(
        action.reads.is_empty() && written(action).next().is_none(),
        "to read or write an owned zone's records, send the revision that you have as records_after",
    )
}

fn written(action: &Action) -> impl Iterator<Item = Read> {
    action.operations.iter().filter_map(|operation| match operation {
        Operation::PutValue { name, .. } => Some(Read::Value(name.clone())),
        Operation::PutTimer { name, .. } => Some(Read::Timer(name.clone())),
        Operation::PutThing { thing } => Some(Read::Thing(thing.id)),
        Operation::RemoveThing { id } => Some(Read::Thing(*id)),
        _ => None,
    })
}

/// The records that the action reads or writes. A name that no record can have is left out.
fn touched(action: &Action) -> impl Iterator<Item = Read> {
    action.reads.iter().cloned().chain(written(action)).filter(|record| match record {
        Read::Value(name) | Read::Timer(name) => is_name(name),
        Read::Thing(_) | Read::ThingList | Read::AllRecords => true,
        Read::Terms(_) | Read::Cell { .. } => false,
    })
}

/// A cell's name in the queue, whatever it holds.
fn turn_at(cell: BlockPos) -> Read {
    Read::Cell { cell, block: Block::AIR }
}

fn overlaps(records: &BTreeSet<Read>, record: &Read) -> bool {
    !records.is_empty()
        && (*record == Read::AllRecords || records.contains(record) || records.contains(&Read::AllRecords))
}

fn describe(record: &Read) -> String {
    match record {
        Read::Value(name) => format!("the value {name:.96}"),
        Read::Timer(name) => format!("the timer {name:.96}"),
        Read::Thing(id) => format!("thing {}", id.0),
        Read::ThingList => "the list of things".into(),
        Read::Cell { cell: BlockPos { x, y, z }, .. } => format!("cell {x},{y},{z}"),
        Read::AllRecords | Read::Terms(_) => "one of the zone's records".into(),
    }
}
