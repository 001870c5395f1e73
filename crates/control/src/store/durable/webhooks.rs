//! Webhooks, and the events on their way to each.

use async_trait::async_trait;
use hexshard_protocol::api::{DeliveryStatus, WebhookFormat};
use hexshard_protocol::{PlayerId, WebhookId};

use super::Span;
use crate::store::Stored;
use crate::system::clock::Time;

/// It has no `Debug`, as `url` and `secret` must stay out of logs.
#[derive(Clone)]
pub(crate) struct WebhookRow {
    pub(crate) id: WebhookId,
    pub(crate) url: String,
    pub(crate) secret: Vec<u8>,
    pub(crate) topics: Vec<String>,
    pub(crate) format: WebhookFormat,
    pub(crate) created_at: Time,
    pub(crate) progress: Progress,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Progress {
    pub(crate) dropped: u64,
    pub(crate) last_success_at: Option<Time>,
    pub(crate) last_error: Option<String>,
    pub(crate) next_attempt_at: Time,
    /// The process that alone delivers until `lease_until`.
    pub(crate) sender: String,
    pub(crate) lease_until: Time,
}

#[derive(Debug, Clone)]
pub(crate) struct DeliveryRow {
    /// Of two events, one that was committed before the other began has the lower.
    pub(crate) number: u64,
    pub(crate) topic: String,
    pub(crate) at: Time,
    /// Whom it is about. It goes when their account does.
    pub(crate) player: Option<PlayerId>,
    pub(crate) status: DeliveryStatus,
    pub(crate) attempts: u32,
    pub(crate) last_error: Option<String>,
    pub(crate) body: String,
}

#[async_trait]
pub(crate) trait Webhooks: Send {
    /// In order of id.
    async fn webhooks(&mut self) -> Stored<Vec<WebhookRow>>;
    async fn webhook(&mut self, id: WebhookId) -> Stored<Option<WebhookRow>>;
    /// The oldest that is pending.
    async fn next_delivery(&mut self, id: WebhookId) -> Stored<Option<DeliveryRow>>;
    /// Newest first, with the number of all.
    async fn deliveries(&mut self, id: WebhookId, span: Span) -> Stored<(Vec<DeliveryRow>, u64)>;
    async fn pending_count(&mut self, id: WebhookId) -> Stored<u64>;
    /// The number and time of each, oldest first.
    async fn oldest_deliveries(
        &mut self,
        id: WebhookId,
        status: DeliveryStatus,
        limit: u64,
    ) -> Stored<Vec<(u64, Time)>>;
    /// The number of the newest that is not among the `kept` newest.
    async fn delivery_beyond(
        &mut self,
        id: WebhookId,
        status: DeliveryStatus,
        kept: u64,
    ) -> Stored<Option<u64>>;
}

#[async_trait]
pub(crate) trait WebhooksMut: Send {
    async fn add_webhook(&mut self, webhook: &WebhookRow) -> Stored<()>;
    /// With its deliveries.
    async fn remove_webhook(&mut self, id: WebhookId) -> Stored<()>;
    /// Reads it, and keeps others from changing it or its deliveries until the transaction ends.
    async fn lock_webhook(&mut self, id: WebhookId) -> Stored<Option<WebhookRow>>;
    async fn put_progress(&mut self, id: WebhookId, progress: &Progress) -> Stored<()>;
    async fn end_leases(&mut self, sender: &str) -> Stored<()>;
    /// They are pending, and have had no attempt.
    async fn add_deliveries(&mut self, id: WebhookId, deliveries: &[DeliveryRow]) -> Stored<()>;
    /// Counts an attempt at one that is pending, which is then delivered unless there is an error.
    async fn note_attempt(&mut self, id: WebhookId, number: u64, error: Option<&str>) -> Stored<()>;
    /// Marks those that are pending as dropped, and gives how many that was.
    async fn drop_deliveries(&mut self, id: WebhookId, numbers: &[u64]) -> Stored<u64>;
    /// Marks it as delivered if it is dropped, and gives 1 if so.
    async fn undo_drop(&mut self, id: WebhookId, number: u64) -> Stored<u64>;
    async fn remove_deliveries(&mut self, id: WebhookId, numbers: &[u64]) -> Stored<()>;
}
