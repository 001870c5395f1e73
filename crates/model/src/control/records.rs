//! The model's tables of a game's records, and the owned zone's change table.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_commit::{
    Change, ChangeHead, ChangeTable, ChangeTableUpdate, News, RecordNeeds, RecordSort, RecordWrites,
    StoredRecords,
};
use hexshard_protocol::api::{Mark, Read, RecordChanges, Records, Saved, Thing, Timer, WorldValue};
use hexshard_protocol::{EntityId, ServerId, ZoneId};
use hexshard_world::Hex;

#[derive(Default)]
pub struct RecordTables {
    values: BTreeMap<(ZoneId, String), Saved>,
    timers: BTreeMap<(ZoneId, String), Timer>,
    /// Nothing for one that is in the mail.
    things: BTreeMap<EntityId, Option<(ZoneId, Thing)>>,
    world: BTreeMap<String, WorldValue>,
    marks: BTreeMap<Hex, Mark>,
    head: ChangeHead,
    changes: BTreeMap<Read, Change>,
}

/// Sets a row, or removes it.
fn put<K: Ord, V>(table: &mut BTreeMap<K, V>, key: K, row: Option<V>) {
    match row {
        Some(row) => table.insert(key, row),
        None => table.remove(&key),
    };
}

fn of_zone<T: Clone>(
    table: &BTreeMap<(ZoneId, String), T>,
    zone: ZoneId,
) -> impl Iterator<Item = (String, T)> {
    table
        .iter()
        .filter(move |((keeper, _), _)| *keeper == zone)
        .map(|((_, name), row)| (name.clone(), row.clone()))
}

impl RecordTables {
    /// Each zone's value of that name.
    pub fn values(&self, name: &str) -> impl Iterator<Item = (ZoneId, &Saved)> {
        self.values.iter().filter(move |(key, _)| key.1 == name).map(|(key, saved)| (key.0, saved))
    }

    /// Each zone's timer of that name.
    pub fn timers(&self, name: &str) -> impl Iterator<Item = (ZoneId, &Timer)> {
        self.timers.iter().filter(move |(key, _)| key.1 == name).map(|(key, timer)| (key.0, timer))
    }

    pub fn world_value(&self, name: &str) -> Option<&Saved> {
        self.world.get(name).map(|value| &value.saved)
    }

    pub fn mark(&self, hex: Hex) -> Option<&Mark> {
        self.marks.get(&hex)
    }

    /// Those that are not in the mail, in order of id.
    pub fn things(&self) -> impl Iterator<Item = &(ZoneId, Thing)> {
        self.things.values().flatten()
    }

    pub(super) fn zones_with_timers_due(&self, now: Duration) -> impl Iterator<Item = ZoneId> {
        self.wakings().filter(move |&(_, at)| at <= now).map(|(zone, _)| zone)
    }

    /// When each timer would start its zone, by the wall clock.
    pub fn wakings(&self) -> impl Iterator<Item = (ZoneId, Duration)> {
        let waking = |timer: &Timer| Duration::from_millis(timer.wake_ms.unwrap_or(timer.due_ms));
        self.timers.iter().map(move |(&(zone, _), timer)| (zone, waking(timer)))
    }

    pub(super) fn world_after(&self, revision: u64) -> Vec<WorldValue> {
        let mut later: Vec<_> = self.world.values().filter(|it| it.revision > revision).cloned().collect();
        later.sort_by_key(|value| value.revision);
        later
    }

    /// Without the time and the numbers.
    pub(super) fn load_all(&self, zone: ZoneId) -> Records {
        Records {
            values: of_zone(&self.values, zone).collect(),
            timers: of_zone(&self.timers, zone).collect(),
            things: self
                .things()
                .filter(|(keeper, _)| *keeper == zone)
                .map(|(_, thing)| thing.clone())
                .collect(),
            world: self.world_after(0),
            revision: self.head.revision(),
            ..Records::default()
        }
    }

    /// It gives no counts, so the bound on records is left to the zone's own check.
    pub(super) fn load_named(&self, mut needs: RecordNeeds) -> StoredRecords {
        let world_names = needs.names.remove(&RecordSort::WorldValue).unwrap_or_default();
        let keeper = |id| Some((id, self.things.get(&id)?.as_ref().map(|&(keeper, _)| keeper)));
        StoredRecords {
            world_values: world_names.iter().filter_map(|name| self.world.get(name).cloned()).collect(),
            world_revision: self.world.values().map(|value| value.revision).max().unwrap_or(0),
            things: needs.things.into_iter().filter_map(keeper).collect(),
            ..StoredRecords::default()
        }
    }

    pub(super) fn change_table(
        &self,
        after: Option<u64>,
        may_write: bool,
        is_live: impl Fn(ServerId) -> bool,
    ) -> ChangeTable {
        let mut head = self.head.clone();
        for waiter in head.waiters().into_iter().filter(|&waiter| !is_live(waiter)) {
            head.forget_waiter(waiter);
        }
        let first = head.first_needed(after, may_write).unwrap_or(u64::MAX);
        let rows = self.changes.iter().filter(|(_, change)| change.revision() >= first);
        ChangeTable::new(head, rows.map(|(record, change)| (record.clone(), *change)))
    }

    pub(crate) fn trim_change_table(&mut self) {
        self.head = self.head.emptied();
        self.changes.clear();
    }

    pub(super) fn save(&mut self, zone: ZoneId, writes: RecordWrites, update: Option<ChangeTableUpdate>) {
        for (name, saved) in writes.edits.values {
            put(&mut self.values, (zone, name), saved);
        }
        for (name, timer) in writes.edits.timers {
            put(&mut self.timers, (zone, name), timer);
        }
        for (id, thing) in writes.edits.things {
            put(&mut self.things, id, thing.map(|thing| Some((zone, thing))));
        }
        for (hex, mark) in writes.marks {
            put(&mut self.marks, hex, mark);
        }
        self.things.extend(writes.things_in_mail.into_iter().map(|id| (id, None)));
        self.world.extend(writes.world_values.into_iter().map(|value| (value.name.clone(), value)));
        if let Some(ChangeTableUpdate { head, put, removed }) = update {
            self.head = head;
            self.changes.extend(put);
            self.changes.retain(|record, _| !removed.contains(record));
        }
    }

    /// Nothing for a hex, or without a revision.
    pub(super) fn news(&self, zone: ZoneId, server: ServerId, after: Option<u64>) -> Option<News> {
        let after = after.filter(|_| zone.world().is_none())?;
        Some(self.change_table(Some(after), false, |_| true).news(server, after))
    }

    pub(super) fn describe(&self, zone: ZoneId, news: News) -> RecordChanges {
        let mut changes = RecordChanges { revision: news.revision, ..RecordChanges::default() };
        let Some(records) = news.records else {
            let Records { values, timers, things, .. } = self.load_all(zone);
            changes.values.extend(values.into_iter().map(|(name, saved)| (name, Some(saved))));
            changes.timers.extend(timers.into_iter().map(|(name, timer)| (name, Some(timer))));
            return RecordChanges { is_complete: true, things, ..changes };
        };
        for record in records {
            match record {
                Read::Value(name) => {
                    changes.values.extend([(name.clone(), self.values.get(&(zone, name)).cloned())])
                }
                Read::Timer(name) => {
                    changes.timers.extend([(name.clone(), self.timers.get(&(zone, name)).cloned())])
                }
                Read::Thing(id) => match self.things.get(&id) {
                    Some(Some((_, thing))) => changes.things.push(thing.clone()),
                    _ => changes.removed_things.push(id),
                },
                other => panic!("{other:?} is no record"),
            }
        }
        changes
    }
}
