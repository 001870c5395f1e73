//! A request that changes an owned zone, and how every such request ends.

use std::net::IpAddr;

use hexshard_protocol::{OwnedZoneId, ZoneId};
use serde::Serialize;

use crate::access::Actor;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::requests::operator::{AdminAction, Operator};
use crate::requests::retry::Retry;
use crate::store::durable::Tx;

pub(crate) struct Request {
    pub(crate) actor: Actor,
    pub(crate) address: IpAddr,
    pub(crate) retry: Retry,
}

impl Request {
    /// Raises the version of the zone's terms, commits, and tells its servers. What the admin key does is
    /// logged as `action`.
    pub(crate) async fn finish<T: Serialize + Sync>(
        self,
        cx: &Context,
        mut tx: Box<dyn Tx>,
        zone: OwnedZoneId,
        (action, detail): (&'static str, String),
        reply: T,
    ) -> ServiceResult<T> {
        let Self { actor, address, retry } = self;
        tx.amend_terms(zone).await?;
        if actor == Actor::Admin {
            Operator { address, retry }
                .finish(tx, AdminAction { action, target: zone.to_string(), detail }, &reply)
                .await?;
        } else {
            retry.remember(&mut *tx, &reply).await?;
            tx.commit().await?;
        }
        cx.nudge_zone(ZoneId::Owned(zone)).await?;
        Ok(reply)
    }
}
