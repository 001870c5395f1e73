//! What is done with the admin key goes into the admin log, in the transaction that does it.

use std::net::IpAddr;

use serde::Serialize;

use crate::refusals::ServiceResult;
use crate::requests::retry::Retry;
use crate::store::durable::{AdminRow, Tx};
use crate::system::clock::Time;

/// A request made with the admin key.
pub(crate) struct Operator {
    pub(crate) address: IpAddr,
    pub(crate) retry: Retry,
}

pub(crate) struct AdminAction {
    pub(crate) action: &'static str,
    pub(crate) target: String,
    pub(crate) detail: String,
}

impl Operator {
    /// Logs the action, remembers its reply for a retry, and commits.
    pub(crate) async fn finish(
        self,
        mut tx: Box<dyn Tx>,
        act: AdminAction,
        reply: &(impl Serialize + Sync),
    ) -> ServiceResult<()> {
        let AdminAction { action, target, detail } = act;
        let address = self.address.to_string();
        let entry = AdminRow { at: Time::now(), action: action.into(), target, detail, address };
        tx.log_admin(&entry).await?;
        self.retry.remember(&mut *tx, reply).await?;
        tx.commit().await?;
        tracing::info!(action, on = ?entry.target, "an operator acted");
        Ok(())
    }
}
