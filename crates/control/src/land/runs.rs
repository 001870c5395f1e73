//! Rent runs as an operator sees them.

use chrono::{DateTime, Utc};
use hexshard_protocol::api::Pagination;
use serde::Serialize;
use utoipa::ToSchema;

use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::requests::paging::Page;
use crate::store::durable::ReadTx;
use crate::store::durable::rent::{RentFailure, RentTally, RunRow};

const FAILURES_SHOWN: u64 = 100;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct RentRun {
    /// The 06:00 UTC that it belongs to.
    scheduled_for: DateTime<Utc>,
    started_at: DateTime<Utc>,
    /// When it had first been through every lease.
    finished_at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    tally: RentTally,
    /// Leases that could not be processed, and are still retried.
    failed: u64,
    /// Up to 100, the unsettled first.
    failures: Vec<RentFailure>,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct RentRunList {
    /// Newest first.
    runs: Vec<RentRun>,
    pagination: Pagination,
}

pub(super) async fn describe(tx: &mut dyn ReadTx, run: RunRow) -> ServiceResult<RentRun> {
    let RunRow { slot, started_at, finished_at, tally } = run;
    let (failures, failed) = tx.failures(slot, FAILURES_SHOWN).await?;
    let (started_at, finished_at) = (started_at.into(), finished_at.map(Into::into));
    Ok(RentRun { scheduled_for: slot.into(), started_at, finished_at, tally, failed, failures })
}

pub(crate) async fn list(cx: &Context, page: Page) -> ServiceResult<RentRunList> {
    let mut tx = cx.durable.snapshot().await?;
    let (rows, total) = tx.rent_runs(page.span()).await?;
    let mut runs = Vec::new();
    for row in rows {
        runs.push(describe(&mut *tx, row).await?);
    }
    Ok(RentRunList { runs, pagination: page.of(total) })
}
