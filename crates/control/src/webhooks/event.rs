//! Events, and their way into the queue of each webhook that wants them.

use chrono::{DateTime, Utc};
use hexshard_commit::GameEvent;
use hexshard_protocol::api::{DeliveryStatus, PLATFORM_TOPICS, WebhookFormat};
use hexshard_protocol::{PlayerId, ZoneId};
use serde::Serialize;
use serde_json::Value;

use super::discord;
use crate::store::Stored;
use crate::store::durable::webhooks::{DeliveryRow, WebhookRow};
use crate::store::durable::{Counter, Tx};
use crate::system::clock::Time;

pub(crate) struct Event {
    topic: String,
    data: Value,
    /// Whose script or server published it.
    zone: Option<ZoneId>,
    player: Option<PlayerId>,
}

#[derive(Serialize)]
struct JsonBody<'a> {
    r#type: &'a str,
    timestamp: DateTime<Utc>,
    data: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    zone_id: Option<ZoneId>,
}

impl Event {
    pub(crate) fn platform(topic: &'static str, data: Value) -> Self {
        debug_assert!(PLATFORM_TOPICS.contains(&topic), "a game could publish {topic} too");
        Self { topic: topic.into(), data, zone: None, player: None }
    }

    pub(crate) fn of_game(zone: ZoneId, GameEvent { topic, data }: GameEvent) -> Self {
        Self { topic, data: data.0, zone: Some(zone), player: None }
    }

    /// For an event that has the player's name in it. What is stored of it goes when their account does.
    pub(crate) fn naming(self, player: PlayerId) -> Self {
        Self { player: Some(player), ..self }
    }

    fn is_wanted_by(&self, webhook: &WebhookRow) -> bool {
        webhook.topics.iter().any(|wanted| match wanted.strip_suffix('*') {
            Some(prefix) => self.topic.starts_with(prefix),
            None => *wanted == self.topic,
        })
    }

    pub(super) fn delivery(&self, format: WebhookFormat, number: u64, at: Time) -> Stored<DeliveryRow> {
        let Self { topic, data, zone, player } = self;
        let body = match format {
            WebhookFormat::Json => serde_json::to_string(&JsonBody {
                r#type: topic,
                timestamp: at.into(),
                data,
                zone_id: *zone,
            })?,
            WebhookFormat::Discord => discord::message(topic, data).to_string(),
        };
        let (topic, status) = (topic.clone(), DeliveryStatus::Pending);
        Ok(DeliveryRow { number, topic, at, player: *player, status, attempts: 0, last_error: None, body })
    }
}

/// Gives whether any webhook wants one. Those that none wants leave no trace.
pub(crate) async fn publish(tx: &mut dyn Tx, events: &[Event]) -> Stored<bool> {
    if events.is_empty() {
        return Ok(false);
    }
    let mut webhooks = tx.webhooks().await?;
    webhooks.retain(|webhook| events.iter().any(|event| event.is_wanted_by(webhook)));
    if webhooks.is_empty() {
        return Ok(false);
    }
    let (first, now) = (tx.take_numbers(Counter::Epoch, events.len() as u64).await?, Time::now());
    for webhook in webhooks {
        let mut rows = Vec::new();
        for (event, number) in events.iter().zip(first..) {
            if event.is_wanted_by(&webhook) {
                rows.push(event.delivery(webhook.format, number, now)?);
            }
        }
        tx.add_deliveries(webhook.id, &rows).await?;
    }
    Ok(true)
}
