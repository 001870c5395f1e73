//! Webhooks: `/api/admin/webhooks`, and the topics that they listen to.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Code, Refusal, WebhookId};

/// Those that control itself publishes.
pub const PLATFORM_TOPICS: [&str; 7] = [
    "player.signed_up",
    "player.banned",
    "zone.purchased",
    "credits.purchased",
    "lease.evicted",
    "world.reset",
    "webhook.test",
];
pub const TOPIC_BYTES: usize = 64;
/// The most JSON in the data of a game's event.
pub const EVENT_BYTES: usize = 16 << 10;

/// Whether any event may have this topic.
pub fn check_topic_name(topic: &str) -> Result<(), Refusal> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-.:".contains(it);
    if (1..=TOPIC_BYTES).contains(&topic.len()) && topic.chars().all(is_plain) {
        return Ok(());
    }
    let shown = String::from_iter(topic.chars().take(80));
    let rule = format!("a topic is 1 to {TOPIC_BYTES} of A-Z, a-z, 0-9, _, -, . and :, not {shown:?}");
    Err(Refusal::new(Code::BadRequest, rule))
}

/// Whether a game may publish under this topic.
pub fn check_topic(topic: &str) -> Result<(), Refusal> {
    check_topic_name(topic)?;
    if PLATFORM_TOPICS.iter().any(|it| it.eq_ignore_ascii_case(topic)) {
        let rule = format!("{topic} is one of the platform's topics, which a game cannot publish");
        return Err(Refusal::new(Code::Forbidden, rule));
    }
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WebhookFormat {
    /// `{type, timestamp, data}`.
    Json,
    /// A message for a Discord channel.
    Discord,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    /// `http` or `https`.
    pub url: String,
    /// Each is a topic, a prefix such as `player.*`, or `*` for all.
    pub topics: Vec<String>,
    /// By default `discord` for Discord's own webhook URLs, and else `json`.
    #[serde(default)]
    pub format: Option<WebhookFormat>,
}

impl fmt::Debug for NewWebhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewWebhook").field("topics", &self.topics).finish_non_exhaustive()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub id: WebhookId,
    /// With its path and query masked, as they often hold a secret.
    pub url: String,
    pub topics: Vec<String>,
    pub format: WebhookFormat,
    pub created_at: DateTime<Utc>,
    /// Events that wait to be delivered.
    pub pending: u64,
    /// Events that were given up, ever.
    pub dropped: u64,
    #[schema(required)]
    pub last_success_at: Option<DateTime<Utc>>,
    /// Null once a delivery has succeeded since.
    #[schema(required)]
    pub last_error: Option<String>,
    /// Null unless it is waiting to try again.
    #[schema(required)]
    pub next_attempt_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct CreatedWebhook {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// `whsec_` and the signing key in base64. It is shown only here.
    pub secret: String,
}

impl fmt::Debug for CreatedWebhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CreatedWebhook").field("webhook", &self.webhook).finish_non_exhaustive()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    /// It waited too long, or an operator skipped it.
    Dropped,
}

/// One event, on its way to one webhook.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// Its `webhook-id` header.
    pub id: String,
    pub topic: String,
    /// When the event happened.
    pub at: DateTime<Utc>,
    pub status: DeliveryStatus,
    pub attempts: u32,
    #[schema(required)]
    pub last_error: Option<String>,
    /// The request's, exactly as it is signed.
    pub body: String,
}
