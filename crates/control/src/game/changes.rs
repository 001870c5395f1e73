//! An owned zone's change table in the store, and the feed of changed records that its instances follow.

use std::collections::BTreeMap;

use hexshard_commit::{ChangeHead, ChangeTable, ChangeTableUpdate, News};
use hexshard_protocol::api::{Read, RecordChanges};
use hexshard_protocol::{ServerId, ZoneId};
use serde::de::DeserializeOwned;

use crate::store::Stored;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::store::durable::{ReadTx, Span, Tx};

const HEAD: &str = "head";

pub(crate) async fn head(tx: &mut dyn ReadTx, zone: ZoneId) -> Stored<ChangeHead> {
    let row = tx.records(RecordTable::ChangeHead(zone), &[HEAD.into()]).await?.pop();
    row.map_or(Ok(ChangeHead::default()), |row| row.read())
}

async fn load(
    tx: &mut dyn ReadTx,
    zone: ZoneId,
    head: ChangeHead,
    first: Option<u64>,
) -> Stored<ChangeTable> {
    let mut changes = Vec::new();
    if let Some(first) = first {
        for row in tx.scan_records(RecordTable::Changes(zone), first, Span::ALL).await? {
            changes.push((serde_json::from_str(&row.name)?, row.read()?));
        }
    }
    Ok(ChangeTable::new(head, changes))
}

pub(crate) async fn load_to_commit(
    tx: &mut dyn ReadTx,
    zone: ZoneId,
    records_after: Option<u64>,
    may_write: bool,
) -> Stored<ChangeTable> {
    let mut head = head(tx, zone).await?;
    for waiter in head.waiters() {
        if tx.server(waiter).await?.is_none() {
            head.forget_waiter(waiter);
        }
    }
    let first = head.first_needed(records_after, may_write);
    load(tx, zone, head, first).await
}

pub(crate) async fn save(tx: &mut dyn Tx, zone: ZoneId, update: ChangeTableUpdate) -> Stored<()> {
    let ChangeTableUpdate { head, put, removed } = update;
    tx.put_records(RecordTable::ChangeHead(zone), &[RecordRow::new(HEAD, head.revision(), &head)?]).await?;
    let put =
        put.iter().map(|(record, it)| RecordRow::new(serde_json::to_string(record)?, it.revision(), it));
    tx.put_records(RecordTable::Changes(zone), &put.collect::<Stored<Vec<_>>>()?).await?;
    let removed = removed.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    tx.remove_records(RecordTable::Changes(zone), &removed).await
}

/// What others than `server` have changed since that revision. Nothing for a hex, or without a revision.
pub(crate) async fn since(
    tx: &mut dyn ReadTx,
    zone: ZoneId,
    server: ServerId,
    records_after: Option<u64>,
) -> Stored<Option<RecordChanges>> {
    let (ZoneId::Owned(_), Some(after)) = (zone, records_after) else { return Ok(None) };
    let head = head(tx, zone).await?;
    let first = head.first_needed(records_after, false);
    let news = load(tx, zone, head, first).await?.news(server, after);
    describe(tx, zone, news).await.map(Some)
}

/// Reads the records as they now stand.
pub(crate) async fn describe(tx: &mut dyn ReadTx, zone: ZoneId, news: News) -> Stored<RecordChanges> {
    let (values, timers) = (RecordTable::Values(zone), RecordTable::Timers(zone));
    let mut changes = RecordChanges { revision: news.revision, ..RecordChanges::default() };
    let Some(records) = news.records else {
        changes.is_complete = true;
        changes.values = by_name(Vec::new(), tx.scan_records(values, 0, Span::ALL).await?)?;
        changes.timers = by_name(Vec::new(), tx.scan_records(timers, 0, Span::ALL).await?)?;
        changes.things = tx.zone_things(zone).await?;
        return Ok(changes);
    };
    let (mut value_names, mut timer_names, mut ids) = (Vec::new(), Vec::new(), Vec::new());
    for record in records {
        match record {
            Read::Value(name) => value_names.push(name),
            Read::Timer(name) => timer_names.push(name),
            Read::Thing(id) => ids.push(id),
            Read::ThingList | Read::AllRecords | Read::Terms(_) | Read::Cell { .. } => {}
        }
    }
    let found = tx.records(values, &value_names).await?;
    changes.values = by_name(value_names, found)?;
    let found = tx.records(timers, &timer_names).await?;
    changes.timers = by_name(timer_names, found)?;
    let kept = tx.things(&ids).await?.into_iter().filter_map(|row| row.kept);
    changes.things = kept.filter(|(keeper, _)| *keeper == zone).map(|(_, thing)| thing).collect();
    ids.retain(|id| changes.things.binary_search_by_key(id, |thing| thing.id).is_err());
    changes.removed_things = ids;
    Ok(changes)
}

/// A name that was not found has been removed.
fn by_name<T: DeserializeOwned>(
    names: Vec<String>,
    found: Vec<RecordRow>,
) -> Stored<BTreeMap<String, Option<T>>> {
    let mut records: BTreeMap<_, _> = names.into_iter().map(|name| (name, None)).collect();
    for row in found {
        records.insert(row.name.clone(), Some(row.read()?));
    }
    Ok(records)
}
