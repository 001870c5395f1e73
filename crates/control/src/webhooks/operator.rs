//! What an operator does with webhooks.

use base64::prelude::{BASE64_STANDARD, Engine};
use hexshard_protocol::api::{
    CreatedWebhook, Delivery, NewWebhook, Pagination, Webhook, WebhookFormat, check_topic_name,
};
use hexshard_protocol::{Code, Refusal, WebhookId};
use reqwest::Url;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Event, attempt, backlog, discord};
use crate::context::Context;
use crate::outbound::http;
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::requests::operator::{AdminAction, Operator};
use crate::requests::paging::Page;
use crate::store::Stored;
use crate::store::durable::webhooks::{DeliveryRow, Progress, WebhookRow};
use crate::store::durable::{Counter, ReadTx};
use crate::system::clock::Time;
use crate::system::random;

const MAX_WEBHOOKS: usize = 64;
const MAX_TOPICS: usize = 64;
const URL_BYTES: usize = 2048;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct WebhookList {
    /// Oldest first.
    webhooks: Vec<Webhook>,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct DeliveryList {
    /// Newest first.
    deliveries: Vec<Delivery>,
    pagination: Pagination,
}

impl From<DeliveryRow> for Delivery {
    fn from(row: DeliveryRow) -> Self {
        let id = attempt::message_id(&row);
        let DeliveryRow { topic, at, status, attempts, last_error, body, .. } = row;
        Self { id, topic, at: at.into(), status, attempts, last_error, body }
    }
}

/// The scheme, host and port alone.
fn masked(url: &str) -> String {
    let Ok(url) = Url::parse(url) else { return "…".into() };
    let has_more = url.path() != "/" || url.query().is_some();
    format!("{}/{}", url.origin().ascii_serialization(), if has_more { "…" } else { "" })
}

async fn describe(tx: &mut dyn ReadTx, row: WebhookRow) -> Stored<Webhook> {
    let WebhookRow { id, url, topics, format, created_at, progress, .. } = row;
    let pending = tx.pending_count(id).await?;
    let is_waiting = pending > 0 && progress.next_attempt_at > Time::now();
    Ok(Webhook {
        id,
        url: masked(&url),
        topics,
        format,
        created_at: created_at.into(),
        pending,
        dropped: progress.dropped,
        last_success_at: progress.last_success_at.map(Into::into),
        last_error: progress.last_error,
        next_attempt_at: is_waiting.then(|| progress.next_attempt_at.into()),
    })
}

async fn find(tx: &mut dyn ReadTx, id: WebhookId) -> ServiceResult<WebhookRow> {
    tx.webhook(id).await?.ok_or_else(|| not_found("webhook", id))
}

fn act(action: &'static str, webhook: &WebhookRow) -> AdminAction {
    AdminAction { action, target: webhook.id.to_string(), detail: masked(&webhook.url) }
}

fn check_topics(topics: &[String]) -> ServiceResult<()> {
    let count = topics.len();
    let rule = format!("a webhook has 1 to {MAX_TOPICS} topics, not {count}: * stands for all");
    require((1..=MAX_TOPICS).contains(&count), rule)?;
    let mut named = topics.iter().filter(|topic| *topic != "*");
    named.try_for_each(|topic| check_topic_name(topic.strip_suffix('*').unwrap_or(topic)))
}

pub(crate) async fn create(cx: &Context, mut by: Operator, new: NewWebhook) -> ServiceResult<CreatedWebhook> {
    let NewWebhook { url, topics, format } = new;
    require(url.len() <= URL_BYTES, format!("url has at most {URL_BYTES} bytes"))?;
    let url = http::parse("url", &url).map_err(|rule| Refusal::new(Code::BadRequest, rule))?;
    check_topics(&topics)?;
    let usual = if discord::is_discord(&url) { WebhookFormat::Discord } else { WebhookFormat::Json };
    let (url, format) = (String::from(url), format.unwrap_or(usual));

    let mut tx = cx.durable.write().await?;
    // The store has the URL anyway, so its hash there gives nothing away.
    if let Some(id) = by.retry.stored_reply(&mut *tx, &(&url, &topics, format)).await? {
        let earlier = find(&mut *tx, id).await?;
        return Ok(with_secret(&mut *tx, earlier).await?);
    }
    if tx.webhooks().await?.len() >= MAX_WEBHOOKS {
        return refuse(Code::LimitReached, format!("a cluster has at most {MAX_WEBHOOKS} webhooks"));
    }
    let id = WebhookId(tx.take_numbers(Counter::Webhook, 1).await?);
    let (secret, progress) = (random::bytes().to_vec(), Progress::default());
    let webhook = WebhookRow { id, url, secret, topics, format, created_at: Time::now(), progress };
    tx.add_webhook(&webhook).await?;
    let act = act("create_webhook", &webhook);
    let reply = with_secret(&mut *tx, webhook).await?;
    by.finish(tx, act, &id).await?;
    Ok(reply)
}

async fn with_secret(tx: &mut dyn ReadTx, row: WebhookRow) -> Stored<CreatedWebhook> {
    let secret = format!("whsec_{}", BASE64_STANDARD.encode(&row.secret));
    Ok(CreatedWebhook { webhook: describe(tx, row).await?, secret })
}

pub(crate) async fn list(cx: &Context) -> ServiceResult<WebhookList> {
    let (mut tx, mut webhooks) = (cx.durable.snapshot().await?, Vec::new());
    for row in tx.webhooks().await? {
        webhooks.push(describe(&mut *tx, row).await?);
    }
    Ok(WebhookList { webhooks })
}

pub(crate) async fn deliveries(cx: &Context, id: WebhookId, page: Page) -> ServiceResult<DeliveryList> {
    let mut tx = cx.durable.snapshot().await?;
    find(&mut *tx, id).await?;
    let (rows, total) = tx.deliveries(id, page.span()).await?;
    Ok(DeliveryList { deliveries: rows.into_iter().map(Into::into).collect(), pagination: page.of(total) })
}

pub(crate) async fn delete(cx: &Context, mut by: Operator, id: WebhookId) -> ServiceResult<()> {
    // A long backlog goes first, in short transactions.
    backlog::clear(cx, id).await?;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &"delete").await? {
        return Ok(reply);
    }
    let webhook = find(&mut *tx, id).await?;
    tx.remove_webhook(id).await?;
    by.finish(tx, act("delete_webhook", &webhook), &()).await
}

/// Queues an event for this webhook alone, whatever its topics, and ends any back-off.
pub(crate) async fn test(cx: &Context, mut by: Operator, id: WebhookId) -> ServiceResult<Delivery> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &"test").await? {
        return Ok(reply);
    }
    let mut webhook = find(&mut *tx, id).await?;
    let (event, now) = (Event::platform("webhook.test", json!({"webhook_id": id})), Time::now());
    let delivery = event.delivery(webhook.format, tx.take_numbers(Counter::Epoch, 1).await?, now)?;
    tx.add_deliveries(id, std::slice::from_ref(&delivery)).await?;
    webhook.progress.next_attempt_at = Time::now();
    tx.put_progress(id, &webhook.progress).await?;
    let reply = Delivery::from(delivery);
    by.finish(tx, act("test_webhook", &webhook), &reply).await?;
    cx.webhook_events_added.notify_one();
    Ok(reply)
}

/// What to do with the oldest event that waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum Resumption {
    Retry,
    Skip,
}

/// Ends the webhook's back-off.
pub(crate) async fn resume(
    cx: &Context,
    mut by: Operator,
    id: WebhookId,
    how: Resumption,
) -> ServiceResult<Webhook> {
    let mut tx = cx.durable.write().await?;
    let mut webhook = find(&mut *tx, id).await?;
    if by.retry.stored_reply::<()>(&mut *tx, &how).await?.is_none() {
        if how == Resumption::Skip
            && let Some(oldest) = tx.next_delivery(id).await?
        {
            webhook.progress.dropped += tx.drop_deliveries(id, &[oldest.number]).await?;
        }
        webhook.progress.next_attempt_at = Time::now();
        tx.put_progress(id, &webhook.progress).await?;
        let action = if how == Resumption::Skip { "skip_webhook_event" } else { "retry_webhook" };
        by.finish(tx, act(action, &webhook), &()).await?;
        cx.webhook_events_added.notify_one();
    } else {
        drop(tx);
    }
    // Counting a long backlog must not hold the write lock.
    Ok(describe(&mut *cx.durable.peek().await?, webhook).await?)
}
