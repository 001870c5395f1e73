//! Sub-zones, their leases, and what a lease leaves behind.

use chrono::{DateTime, Utc};
use hexshard_world::BlockPos;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Amount, Credits};
use crate::{ArchiveId, LeaseId, OwnedZoneId, PlayerId, SubZoneId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Daily,
    Weekly,
    /// A calendar month, clamped to its last day.
    Monthly,
}

/// Both corners are inside the box.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSubZone {
    pub name: String,
    #[schema(value_type = [i32; 3])]
    pub min: BlockPos,
    #[schema(value_type = [i32; 3])]
    pub max: BlockPos,
    /// For each period.
    pub rent: Amount,
    pub period: Period,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SubZone {
    pub id: SubZoneId,
    pub zone_id: OwnedZoneId,
    pub name: String,
    #[schema(value_type = [i32; 3])]
    pub min: BlockPos,
    #[schema(value_type = [i32; 3])]
    pub max: BlockPos,
    /// What a new lease costs for each period.
    pub rent: Credits,
    pub period: Period,
    pub lease: Option<Lease>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LeaseRequest {
    /// True by default.
    pub auto_renew: Option<bool>,
    /// The rent that the tenant was shown. If it has changed since, the refusal is `offer_changed`.
    pub rent: Option<Amount>,
    /// Likewise.
    pub period: Option<Period>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LeaseStatus {
    Active,
    /// A bill is unpaid.
    Grace,
    Ended,
    Evicted,
    /// From a later version. It is never sent.
    #[serde(other, skip_serializing)]
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Lease {
    pub id: LeaseId,
    pub sub_zone_id: SubZoneId,
    pub sub_zone_name: String,
    pub zone_id: OwnedZoneId,
    pub tenant_id: PlayerId,
    pub status: LeaseStatus,
    /// Fixed for the lease.
    pub rent: Credits,
    pub period: Period,
    pub signed_at: DateTime<Utc>,
    pub paid_until: DateTime<Utc>,
    /// In grace: from when a run may evict.
    pub grace_until: Option<DateTime<Utc>>,
    /// The sum of the unpaid bills.
    pub owed: Credits,
    /// Whether both sides want it to go on.
    pub auto_renew: bool,
    pub tenant_renews: bool,
    pub owner_renews: bool,
    /// Those whom the tenant lets build.
    pub builders: Vec<PlayerId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    RentOverdue,
    ArrearsPaid,
    RenewalStopped,
    LeaseEnded,
    Evicted,
    /// From a later version. It is never sent.
    #[serde(other, skip_serializing)]
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    pub at: DateTime<Utc>,
    pub kind: NoticeKind,
    /// For people.
    pub text: String,
    pub lease_id: LeaseId,
    pub sub_zone_id: SubZoneId,
    pub zone_id: OwnedZoneId,
    /// For a tenant whose lease has ended with blocks in it.
    pub archive_id: Option<ArchiveId>,
}

/// What a tenant had built when a lease ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Archive {
    pub id: ArchiveId,
    pub at: DateTime<Utc>,
    pub zone_id: OwnedZoneId,
    pub sub_zone_id: SubZoneId,
    pub sub_zone_name: String,
    pub block_count: u64,
    pub evicted: bool,
}

/// A running lease keeps its own rent and period, and its box cannot change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SubZoneChange {
    pub name: Option<String>,
    #[schema(value_type = Option<[i32; 3]>)]
    pub min: Option<BlockPos>,
    #[schema(value_type = Option<[i32; 3]>)]
    pub max: Option<BlockPos>,
    pub rent: Option<Amount>,
    pub period: Option<Period>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LeaseChange {
    /// The wish of the caller's own side. The lease renews only while both sides want it to.
    pub auto_renew: Option<bool>,
    /// From the tenant: all those who may build there too, up to 32.
    pub builders: Option<Vec<PlayerId>>,
}
