//! Loads and saves the values, timers, things and marks that a commit names.

use hexshard_commit::{RecordNeeds, RecordSort, RecordWrites, StoredRecords};
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::HexMark;
use hexshard_world::Hex;
use serde::Serialize;

use crate::game::state::world_value;
use crate::store::Stored;
use crate::store::durable::game::{RecordRow, RecordTable, ThingRow};
use crate::store::durable::{ReadTx, Tx};

pub(super) async fn load(tx: &mut dyn ReadTx, zone: ZoneId, needs: RecordNeeds) -> Stored<StoredRecords> {
    let mut stored = StoredRecords::default();
    for (sort, names) in needs.names {
        let table = match (sort, zone.world()) {
            (RecordSort::Value, _) => RecordTable::Values(zone),
            (RecordSort::Timer, _) => RecordTable::Timers(zone),
            (RecordSort::WorldValue, Some(world)) => RecordTable::World(world),
            (RecordSort::WorldValue | RecordSort::Thing, _) => continue,
        };
        let names = Vec::from_iter(names);
        let found = tx.records(table, &names).await?;
        if found.len() < names.len() {
            stored.counts.push((sort, tx.record_count(table).await?));
        }
        if sort == RecordSort::WorldValue {
            stored.world_revision = tx.latest(table).await?;
            stored.world_values = found.iter().map(world_value).collect::<Stored<_>>()?;
        }
        stored.names.extend(found.into_iter().map(|row| (sort, row.name)));
    }
    let ids = Vec::from_iter(needs.things);
    stored.things = tx.thing_places(&ids).await?;
    if stored.things.iter().filter(|&&(_, keeper)| keeper == Some(zone)).count() < ids.len() {
        stored.counts.push((RecordSort::Thing, tx.thing_count(zone).await?));
    }
    Ok(stored)
}

pub(super) async fn save(tx: &mut dyn Tx, zone: ZoneId, writes: RecordWrites) -> Stored<()> {
    let values = writes.edits.values.into_iter().map(|(name, saved)| (name, saved.map(|saved| (0, saved))));
    save_table(tx, RecordTable::Values(zone), values.collect()).await?;
    let timers = writes.edits.timers.into_iter();
    let timers = timers.map(|(name, timer)| (name, timer.map(|it| (it.wake_ms.unwrap_or(it.due_ms), it))));
    save_table(tx, RecordTable::Timers(zone), timers.collect()).await?;
    let mut put: Vec<_> = writes.things_in_mail.into_iter().map(|id| ThingRow { id, kept: None }).collect();
    let mut removed = Vec::new();
    for (id, thing) in writes.edits.things {
        match thing {
            Some(thing) => put.push(ThingRow { id, kept: Some((zone, thing)) }),
            None => removed.push(id),
        }
    }
    tx.put_things(&put).await?;
    tx.remove_things(&removed).await?;

    let Some(world) = zone.world() else { return Ok(()) };
    let values = writes.world_values.into_iter().map(|it| (it.name, Some((it.revision, it.saved))));
    save_table(tx, RecordTable::World(world), values.collect()).await?;
    let marks = writes.marks.into_iter().map(|(hex @ Hex { q, r }, mark)| {
        (format!("{q}_{r}"), mark.map(|mark| (hex.ring(), HexMark { q, r, mark })))
    });
    save_table(tx, RecordTable::Marks(world), marks.collect()).await
}

/// Sets each record with its number, or removes it.
async fn save_table<T: Serialize>(
    tx: &mut dyn Tx,
    table: RecordTable,
    records: Vec<(String, Option<(u64, T)>)>,
) -> Stored<()> {
    let (mut put, mut removed) = (Vec::new(), Vec::new());
    for (name, record) in records {
        match record {
            Some((number, record)) => put.push(RecordRow::new(name, number, &record)?),
            None => removed.push(name),
        }
    }
    tx.put_records(table, &put).await?;
    tx.remove_records(table, &removed).await
}
