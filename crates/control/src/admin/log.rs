//! The admin log.

use std::net::IpAddr;

use chrono::{DateTime, Utc};
use hexshard_protocol::api::Pagination;
use serde::Serialize;
use utoipa::ToSchema;

use crate::clock::Time;
use crate::context::Context;
use crate::paging::Page;
use crate::refusals::Answer;
use crate::retry::Retry;
use crate::store::durable::{AdminRow, Tx};

/// The request behind an act.
pub(crate) struct Operator {
    pub(crate) address: IpAddr,
    pub(crate) retry: Retry,
}

pub(crate) struct Act {
    pub(crate) action: &'static str,
    pub(crate) target: String,
    pub(crate) detail: String,
}

impl Operator {
    /// Logs the act, remembers its reply for a retry, and commits.
    pub(crate) async fn finish(
        self,
        mut tx: Box<dyn Tx>,
        act: Act,
        reply: &(impl Serialize + Sync),
    ) -> Answer<()> {
        let Act { action, target, detail } = act;
        let address = self.address.to_string();
        let entry = AdminRow { at: Time::now(), action: action.into(), target, detail, address };
        tx.log_admin(&entry).await?;
        self.retry.remember(&mut *tx, reply).await?;
        tx.commit().await?;
        tracing::info!(action, on = ?entry.target, "an operator acted");
        Ok(())
    }
}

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

pub(crate) async fn read(cx: &Context, page: Page) -> Answer<AdminLog> {
    let (rows, total) = cx.durable.snapshot().await?.admin_log(page.span()).await?;
    let entries = rows.into_iter().map(|(id, AdminRow { at, action, target, detail, address })| {
        AdminLogEntry { id, at: at.into(), action, target, detail, address }
    });
    Ok(AdminLog { entries: entries.collect(), pagination: page.of(total) })
}
