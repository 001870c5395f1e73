//! The bounds on what is kept for a webhook: the events that wait, and the record of those that no longer do.

use std::time::Duration;

use hexshard_protocol::WebhookId;
use hexshard_protocol::api::DeliveryStatus::{self, Delivered, Dropped, Pending};

use crate::context::Context;
use crate::store::Stored;
use crate::system::clock::Time;

/// Few enough that commits waiting behind one batch do not notice.
const BATCH: u64 = 1000;
/// Of those that were delivered, and of those that were dropped.
const HISTORY: Kept = Kept { count: 1000, age: Duration::from_secs(7 * 86_400) };

#[derive(Clone, Copy)]
struct Kept {
    count: u64,
    age: Duration,
}

pub(crate) async fn trim_all(cx: &Context) -> Stored<()> {
    let webhooks = cx.durable.peek().await?.webhooks().await?;
    for webhook in webhooks {
        // Counting a long backlog is costly, and one that is failing is trimmed after each attempt.
        if webhook.progress.last_error.is_none() {
            trim(cx, webhook.id).await?;
        }
    }
    Ok(())
}

pub(super) async fn trim(cx: &Context, id: WebhookId) -> Stored<()> {
    let waiting = Kept { count: cx.limits().webhook_backlog, age: cx.timings().webhook_patience };
    for (status, kept) in [(Pending, waiting), (Delivered, HISTORY), (Dropped, HISTORY)] {
        shorten(cx, id, status, kept).await?;
    }
    Ok(())
}

/// For a webhook that is being deleted.
pub(super) async fn clear(cx: &Context, id: WebhookId) -> Stored<()> {
    for status in [Pending, Delivered, Dropped] {
        shorten(cx, id, status, Kept { count: 0, ..HISTORY }).await?;
    }
    Ok(())
}

/// Drops those that are pending, and removes any others, oldest first.
async fn shorten(cx: &Context, id: WebhookId, status: DeliveryStatus, kept: Kept) -> Stored<()> {
    let beyond = cx.durable.peek().await?.delivery_beyond(id, status, kept.count).await?;
    let now = Time::now();
    let is_excess = |&(number, at): &(u64, Time)| Some(number) <= beyond || at + kept.age < now;
    // The first look is at one row, as there is seldom anything to do.
    let mut limit = 1;
    loop {
        let oldest = cx.durable.peek().await?.oldest_deliveries(id, status, limit).await?;
        let numbers = Vec::from_iter(oldest.into_iter().take_while(is_excess).map(|(number, _)| number));
        if numbers.is_empty() {
            return Ok(());
        }
        let mut tx = cx.durable.write_apart().await?;
        let Some(mut webhook) = tx.lock_webhook(id).await? else { return Ok(()) };
        if status == Pending {
            webhook.progress.dropped += tx.drop_deliveries(id, &numbers).await?;
            tx.put_progress(id, &webhook.progress).await?;
        } else {
            tx.remove_deliveries(id, &numbers).await?;
        }
        tx.commit().await?;
        limit = BATCH;
    }
}
