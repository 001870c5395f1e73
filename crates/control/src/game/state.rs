//! Reading what a game has stored: a zone's records for its server, and a world's values and marks.

use std::collections::BTreeMap;

use hexshard_protocol::api::{HexMark, MarkList, Pagination, Records, WorldValue};
use hexshard_protocol::{WorldId, ZoneId};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::changes;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::requests::paging::Page;
use crate::store::Stored;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::store::durable::{ReadTx, Span};
use crate::system::clock::Time;
use crate::worlds;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct WorldValueList {
    /// In the order in which they last changed.
    values: Vec<WorldValue>,
    pagination: Pagination,
}

pub(crate) async fn records(tx: &mut dyn ReadTx, zone: ZoneId, first_number: u64) -> Stored<Records> {
    let mut records = Records { first_number, ..Records::default() };
    records.values = by_name(tx, RecordTable::Values(zone)).await?;
    records.timers = by_name(tx, RecordTable::Timers(zone)).await?;
    records.things = tx.zone_things(zone).await?;
    if let Some(world) = zone.world() {
        records.world = world_values_after(tx, world, 0).await?;
    }
    if let ZoneId::Owned(_) = zone {
        records.revision = changes::head(tx, zone).await?.revision();
    }
    Ok(Records { time_ms: Time::now().0, ..records })
}

async fn by_name<T: DeserializeOwned>(
    tx: &mut dyn ReadTx,
    table: RecordTable,
) -> Stored<BTreeMap<String, T>> {
    tx.scan_records(table, 0, Span::ALL)
        .await?
        .iter()
        .map(|row| Ok((row.name.clone(), row.read()?)))
        .collect()
}

pub(crate) fn world_value(row: &RecordRow) -> Stored<WorldValue> {
    Ok(WorldValue { name: row.name.clone(), revision: row.number, saved: row.read()? })
}

pub(crate) async fn world_values_after(
    tx: &mut dyn ReadTx,
    world: WorldId,
    after: u64,
) -> Stored<Vec<WorldValue>> {
    tx.scan_records(RecordTable::World(world), after.saturating_add(1), Span::ALL)
        .await?
        .iter()
        .map(world_value)
        .collect()
}

pub(crate) async fn world_values(cx: &Context, world: WorldId, page: Page) -> ServiceResult<WorldValueList> {
    let (rows, pagination) = page_of(cx, world, RecordTable::World(world), page).await?;
    Ok(WorldValueList { values: rows.iter().map(world_value).collect::<Stored<_>>()?, pagination })
}

pub(crate) async fn marks(cx: &Context, world: WorldId, page: Page) -> ServiceResult<MarkList> {
    let (rows, pagination) = page_of(cx, world, RecordTable::Marks(world), page).await?;
    Ok(MarkList { marks: rows.iter().map(RecordRow::read::<HexMark>).collect::<Stored<_>>()?, pagination })
}

async fn page_of(
    cx: &Context,
    world: WorldId,
    table: RecordTable,
    page: Page,
) -> ServiceResult<(Vec<RecordRow>, Pagination)> {
    worlds::find(cx, world).await?;
    let mut tx = cx.durable.snapshot().await?;
    Ok((tx.scan_records(table, 0, page.span()).await?, page.of(tx.record_count(table).await?)))
}
