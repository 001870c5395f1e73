//! The latest faults of the games' scripts, for the console.

use chrono::{DateTime, Utc};
use hexshard_protocol::GameId;
use hexshard_protocol::api::{FaultReport, Pagination, ScriptFault};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::context::{Context, current_game};
use crate::refusals::{ServiceResult, internal};
use crate::requests::paging::Page;
use crate::requests::retry::Retry;
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

const KEPT: u64 = 200;
const NAME_CHARS: usize = 256;
const MESSAGE_CHARS: usize = 2000;

/// One fault of one revision, however often and wherever it has happened.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
struct CountedFault {
    /// Of the latest time, as is the zone.
    at: DateTime<Utc>,
    /// Null for a revision that another had replaced before any zone ran it.
    #[serde(default)]
    #[schema(required)]
    game_id: Option<GameId>,
    #[serde(flatten)]
    report: FaultReport,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct FaultList {
    /// Newest first.
    faults: Vec<CountedFault>,
    pagination: Pagination,
}

pub(crate) async fn report(cx: &Context, mut report: FaultReport, mut retry: Retry) -> ServiceResult<()> {
    let ScriptFault { hook, file, message, .. } = &mut report.fault;
    for (text, most) in [(hook, NAME_CHARS), (file, NAME_CHARS), (message, MESSAGE_CHARS)] {
        *text = text.chars().take(most).collect();
    }
    let identity = serde_json::to_vec(&(report.revision, &report.fault)).map_err(internal)?;
    let name = format!("{:x}", Sha256::digest(identity));
    let mut tx = cx.durable.write().await?;
    if retry.stored_reply::<()>(&mut *tx, &report).await?.is_some() {
        return Ok(());
    }
    let times = report.count.max(1);
    let earlier = tx.records(RecordTable::Faults, std::slice::from_ref(&name)).await?.pop();
    let earlier = earlier.map(|row| row.read::<CountedFault>()).transpose()?;
    report.count = times.saturating_add(earlier.map_or(0, |it| it.report.count));
    // Ordered by a counter, as two faults may have the same time.
    let number = tx.latest(RecordTable::Faults).await? + 1;
    let game_id = match report.zone_id {
        Some(zone) => ZoneInfo::lookup_without_map(cx, &mut *tx, zone).await?.map(|zone| zone.game()),
        None => {
            let games = current_game::all(cx, &mut *tx).await?;
            games.values().find(|game| game.revision == report.revision).map(|game| game.id)
        }
    };
    let row = RecordRow::new(name, number, &CountedFault { at: Time::now().into(), game_id, report })?;
    tx.put_records(RecordTable::Faults, &[row]).await?;
    let surplus = Span { offset: 0, limit: tx.record_count(RecordTable::Faults).await?.saturating_sub(KEPT) };
    let oldest: Vec<_> =
        tx.scan_records(RecordTable::Faults, 0, surplus).await?.into_iter().map(|row| row.name).collect();
    tx.remove_records(RecordTable::Faults, &oldest).await?;
    retry.remember(&mut *tx, &()).await?;
    tx.commit().await?;
    cx.metrics.script_faults.inc_by(times.into());
    Ok(())
}

pub(crate) async fn list(cx: &Context, page: Page) -> ServiceResult<FaultList> {
    let rows = cx.durable.peek().await?.scan_records(RecordTable::Faults, 0, Span::ALL).await?;
    let faults = page.cut(rows.iter().rev()).map(RecordRow::read).collect::<Stored<_>>()?;
    Ok(FaultList { faults, pagination: page.of(rows.len() as u64) })
}
