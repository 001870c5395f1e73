//! The admin log.

use chrono::{DateTime, Utc};
use hexshard_protocol::api::Pagination;
use serde::Serialize;
use utoipa::ToSchema;

use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::requests::paging::Page;
use crate::store::durable::AdminRow;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct AdminLog {
    /// Newest first.
    entries: Vec<AdminLogEntry>,
    pagination: Pagination,
}

#[derive(Debug, Serialize, ToSchema)]
struct AdminLogEntry {
    id: u64,
    at: DateTime<Utc>,
    #[schema(example = "kick")]
    action: String,
    /// An id, or a node's name.
    target: String,
    /// For people. It may be empty.
    detail: String,
    /// Where the request came from.
    address: String,
}

pub(crate) async fn read(cx: &Context, page: Page) -> ServiceResult<AdminLog> {
    let (rows, total) = cx.durable.snapshot().await?.admin_log(page.span()).await?;
    let entries = rows.into_iter().map(|(id, AdminRow { at, action, target, detail, address })| {
        AdminLogEntry { id, at: at.into(), action, target, detail, address }
    });
    Ok(AdminLog { entries: entries.collect(), pagination: page.of(total) })
}
