//! Delivers each webhook's events one at a time, oldest first. Webhooks do not wait for each other, and no request to a
//! receiver is made within a transaction.
//!
//! A lease in the webhook's row keeps other processes out. It outlasts any request, and each attempt renews it.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use hexshard_protocol::WebhookId;
use hexshard_protocol::api::WebhookFormat;
use parking_lot::Mutex;
use reqwest::StatusCode;
use tokio::time::timeout;

use super::attempt::{Clients, FailedAttempt};
use super::backlog;
use crate::context::Context;
use crate::store::Stored;
use crate::store::durable::ReadTx;
use crate::store::durable::webhooks::{DeliveryRow, Progress, WebhookRow};
use crate::system::clock::Time;

/// For retries that have come due, and for events that nothing in this process has announced.
const LOOK_EVERY: Duration = Duration::from_millis(500);
/// How much longer than a request's timeout a lease lasts. Half of it must be left for a request to begin.
const LEASE_MARGIN: Duration = Duration::from_secs(10);
const FIRST_BACK_OFF: Duration = Duration::from_secs(1);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(60);
/// Discord answers 400 to a message that it will never take, such as one that a channel's filter blocks.
const ATTEMPTS_AT_BAD_MESSAGE: u32 = 3;
const HAND_OVER_PATIENCE: Duration = Duration::from_secs(2);

pub(crate) async fn run(cx: &Context) {
    let sender = &Sender { cx, clients: Clients::default(), busy: Mutex::default() };
    let looks = stream::repeat(()).then(|()| async {
        timeout(LOOK_EVERY, cx.webhook_events_added.notified()).await.ok();
        stream::iter(sender.due().await.unwrap_or_default())
    });
    let deliver = |id| async move {
        if sender.busy.lock().insert(id) {
            if let Err(error) = sender.deliver(id).await {
                tracing::warn!(webhook = %id, %error, "a webhook's deliveries were interrupted");
            }
            sender.busy.lock().remove(&id);
        }
    };
    looks.flatten().for_each_concurrent(None, deliver).boxed().await;
}

/// Lets another process carry on at once. Call it when [`run`] has stopped.
pub(crate) async fn hand_over(cx: &Context) {
    let end = async {
        let webhooks = cx.durable.peek().await?.webhooks().await?;
        if !webhooks.iter().any(|webhook| webhook.progress.sender == cx.process_name) {
            return Ok(());
        }
        let mut tx = cx.durable.write_apart().await?;
        tx.end_leases(&cx.process_name).await?;
        tx.commit().await
    };
    // If the store is away, the leases run out by themselves.
    timeout(HAND_OVER_PATIENCE, end).await.ok();
}

struct Sender<'a> {
    cx: &'a Context,
    clients: Clients,
    /// Those that this process is delivering.
    busy: Mutex<BTreeSet<WebhookId>>,
}

impl Sender<'_> {
    fn may_take(&self, progress: &Progress, now: Time) -> bool {
        progress.sender == self.cx.process_name || progress.lease_until <= now
    }

    fn renew(&self, progress: &mut Progress, now: Time) {
        progress.sender.clone_from(&self.cx.process_name);
        progress.lease_until = now + self.cx.timings().webhook_timeout + LEASE_MARGIN;
    }

    /// What this process may send now.
    async fn next(&self, tx: &mut dyn ReadTx, webhook: &WebhookRow) -> Stored<Option<DeliveryRow>> {
        let now = Time::now();
        if webhook.progress.next_attempt_at > now || !self.may_take(&webhook.progress, now) {
            return Ok(None);
        }
        tx.next_delivery(webhook.id).await
    }

    async fn due(&self) -> Stored<Vec<WebhookId>> {
        let (mut tx, mut due) = (self.cx.durable.peek().await?, Vec::new());
        for webhook in tx.webhooks().await? {
            let is_busy = self.busy.lock().contains(&webhook.id);
            if !is_busy && self.next(&mut *tx, &webhook).await?.is_some() {
                due.push(webhook.id);
            }
        }
        Ok(due)
    }

    async fn deliver(&self, id: WebhookId) -> Stored<()> {
        let patience = self.cx.timings().webhook_timeout;
        loop {
            let mut tx = self.cx.durable.peek().await?;
            let Some(webhook) = tx.webhook(id).await? else { return Ok(()) };
            let Some(delivery) = self.next(&mut *tx, &webhook).await? else { return Ok(()) };
            drop(tx);
            if webhook.progress.lease_until < Time::now() + patience + LEASE_MARGIN / 2 {
                // Another process may have got there first, so all is read again.
                self.take_lease(id).await?;
                continue;
            }
            let failure = self.clients.attempt(&webhook, &delivery, patience).await.err();
            self.record(&webhook, &delivery, failure.as_ref()).await?;
            if failure.is_some() {
                backlog::trim(self.cx, id).await?;
            }
        }
    }

    async fn take_lease(&self, id: WebhookId) -> Stored<()> {
        let mut tx = self.cx.durable.write_apart().await?;
        let Some(WebhookRow { mut progress, .. }) = tx.lock_webhook(id).await? else { return Ok(()) };
        let now = Time::now();
        if self.may_take(&progress, now) {
            self.renew(&mut progress, now);
            tx.put_progress(id, &progress).await?;
        }
        tx.commit().await
    }

    async fn record(
        &self,
        before: &WebhookRow,
        delivery: &DeliveryRow,
        failure: Option<&FailedAttempt>,
    ) -> Stored<()> {
        let id = before.id;
        let mut tx = self.cx.durable.write_apart().await?;
        let webhook = tx.lock_webhook(id).await?.filter(|it| it.progress.sender == self.cx.process_name);
        let Some(WebhookRow { mut progress, format, .. }) = webhook else { return Ok(()) };
        let (now, attempts) = (Time::now(), delivery.attempts.saturating_add(1));
        tx.note_attempt(id, delivery.number, failure.map(|it| it.cause.as_str())).await?;
        match failure {
            None => {
                progress.last_success_at = Some(now);
                // It may have been skipped while it was on its way.
                progress.dropped = progress.dropped.saturating_sub(tx.undo_drop(id, delivery.number).await?);
            }
            Some(failure) => {
                if progress.last_error.is_none() {
                    tracing::warn!(webhook = %id, status = ?failure.status, "a webhook's deliveries are failing");
                }
                // If it differs, an operator has meanwhile asked for another attempt at once.
                if progress.next_attempt_at == before.progress.next_attempt_at {
                    progress.next_attempt_at = now + wait_after(failure, attempts);
                }
                let is_bad =
                    format == WebhookFormat::Discord && failure.status == Some(StatusCode::BAD_REQUEST);
                if is_bad && attempts >= ATTEMPTS_AT_BAD_MESSAGE {
                    progress.dropped += tx.drop_deliveries(id, &[delivery.number]).await?;
                    progress.next_attempt_at = now;
                }
            }
        }
        progress.last_error = failure.map(|it| it.cause.clone());
        self.renew(&mut progress, now);
        tx.put_progress(id, &progress).await?;
        tx.commit().await
    }
}

/// It doubles with each attempt, and is never less than the receiver asks.
fn wait_after(failure: &FailedAttempt, attempts: u32) -> Duration {
    let back_off = FIRST_BACK_OFF.saturating_mul(2u32.saturating_pow(attempts - 1)).min(LONGEST_BACK_OFF);
    back_off.max(failure.retry_after.unwrap_or_default())
}
