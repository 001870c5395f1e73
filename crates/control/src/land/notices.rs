//! What tenants and owners are told about their leases.

use chrono::{DateTime, SecondsFormat, Utc};
use hexshard_protocol::api::{Notice, NoticeKind, Pagination};
use hexshard_protocol::{ArchiveId, PlayerId};
use serde::Serialize;
use utoipa::ToSchema;

use super::calendar;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::requests::paging::Page;
use crate::store::durable::land::LeaseRow;
use crate::system::clock::Time;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct NoticeList {
    /// Newest first.
    notices: Vec<Notice>,
    pagination: Pagination,
}

pub(crate) async fn list(cx: &Context, player: PlayerId, page: Page) -> ServiceResult<NoticeList> {
    let (notices, total) = cx.durable.snapshot().await?.notices(player, page.span()).await?;
    Ok(NoticeList { notices, pagination: page.of(total) })
}

/// One for the owner and one for the tenant. They name nobody, as an account can be deleted.
pub(super) fn for_both(
    lease: &LeaseRow,
    owner: PlayerId,
    kind: NoticeKind,
    archive_id: Option<ArchiveId>,
    now: Time,
) -> [(PlayerId, Notice); 2] {
    let name = &lease.name;
    let text = match kind {
        NoticeKind::RentOverdue => format!(
            "The rent of {} credits for {name} could not be paid. Unless every bill is paid, the tenant can be \
            evicted from {}.",
            lease.rent,
            show(calendar::grace_until(lease.notice_at.unwrap_or(now)))
        ),
        NoticeKind::ArrearsPaid => format!("The overdue rent for {name} has been paid."),
        NoticeKind::RenewalStopped => format!(
            "The lease of {name} will not renew. Its last period runs until {}.",
            show(lease.end_of(lease.last_billed))
        ),
        NoticeKind::Unknown => format!("The lease of {name} has changed."),
        NoticeKind::LeaseEnded => format!("The lease of {name} has ended."),
        NoticeKind::Evicted => {
            format!(
                "The tenant of {name} was evicted, and {} credits of rent were written off.",
                lease.owed()
            )
        }
    };
    let (lease_id, sub_zone_id, zone_id) = (lease.id, lease.sub_zone, lease.zone);
    let owners = Notice { at: now.into(), kind, text, lease_id, sub_zone_id, zone_id, archive_id: None };
    let mut tenants = Notice { archive_id, ..owners.clone() };
    if archive_id.is_some() {
        tenants.text.push_str(" The blocks are in your archive.");
    }
    [(owner, owners), (lease.tenant, tenants)]
}

fn show(time: Time) -> String {
    DateTime::<Utc>::from(time).to_rfc3339_opts(SecondsFormat::Secs, true)
}
