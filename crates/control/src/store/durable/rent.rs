//! Rent runs, and the leases that they could not settle.

use async_trait::async_trait;
use hexshard_protocol::LeaseId;
use hexshard_protocol::api::Credits;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Span;
use crate::store::Stored;
use crate::system::clock::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RunRow {
    /// The 06:00 that it belongs to.
    pub(crate) slot: Time,
    pub(crate) started_at: Time,
    pub(crate) finished_at: Option<Time>,
    pub(crate) tally: RentTally,
}

/// What a run has done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub(crate) struct RentTally {
    /// New bills.
    pub(crate) billed: u64,
    /// Bills paid, earlier ones among them.
    pub(crate) paid: u64,
    /// The sum of those.
    pub(crate) collected: Credits,
    /// Leases whose grace began.
    pub(crate) overdue: u64,
    pub(crate) evicted: u64,
    /// Leases that were not renewed, up to the next run.
    pub(crate) ended: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub(crate) struct RentFailure {
    pub(crate) lease_id: LeaseId,
    pub(crate) cause: String,
    pub(crate) attempts: u64,
    /// Whether a retry has since succeeded.
    pub(crate) settled: bool,
}

/// The times that decide what there is to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RunTimes {
    pub(crate) slot: Time,
    /// The run bills the periods that were running then. It is the same however often the run starts.
    pub(crate) as_of: Time,
    pub(crate) now: Time,
}

#[async_trait]
pub(crate) trait Rent: Send {
    async fn rent_run(&mut self, slot: Time) -> Stored<Option<RunRow>>;
    /// Newest first, with the number of all.
    async fn rent_runs(&mut self, span: Span) -> Stored<(Vec<RunRow>, u64)>;
    /// In order of id: those due by `as_of` whose last run is before `slot`, and those that end by `now`.
    async fn due_leases(&mut self, times: RunTimes, after: LeaseId, limit: u64) -> Stored<Vec<LeaseId>>;
    /// The unsettled first, with the number of those.
    async fn failures(&mut self, slot: Time, limit: u64) -> Stored<(Vec<RentFailure>, u64)>;
}

#[async_trait]
pub(crate) trait RentMut: Send {
    async fn put_rent_run(&mut self, run: &RunRow) -> Stored<()>;
    /// Counts one more attempt.
    async fn add_failure(&mut self, slot: Time, lease: LeaseId, cause: &str) -> Stored<()>;
    async fn settle_failures(&mut self, leases: &[LeaseId]) -> Stored<()>;
}
