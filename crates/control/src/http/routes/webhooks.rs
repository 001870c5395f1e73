//! The operator's routes for webhooks.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::WebhookId;
use hexshard_protocol::api::{CreatedWebhook, Delivery, NewWebhook, Webhook};
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::{AsAdmin, AsOperator};
use crate::http::input::{Body, Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::requests::paging::PageQuery;
use crate::webhooks::operator::{self, DeliveryList, Resumption, WebhookList};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_webhook, list_webhooks))
        .routes(routes!(delete_webhook))
        .routes(routes!(list_deliveries))
        .routes(routes!(test_webhook))
        .routes(routes!(retry_webhook))
        .routes(routes!(skip_webhook_event))
}

/// Add a webhook
#[utoipa::path(
    post,
    path = "/api/admin/webhooks",
    request_body = NewWebhook,
    responses((status = 200, body = CreatedWebhook))
)]
async fn create_webhook(
    cx: State<Arc<Context>>,
    by: AsOperator,
    body: Body<NewWebhook>,
) -> Reply<CreatedWebhook> {
    Ok(Json(operator::create(&cx, by.0, body.0).await?))
}

/// The webhooks, without their secrets
#[utoipa::path(get, path = "/api/admin/webhooks", responses((status = 200, body = WebhookList)))]
async fn list_webhooks(cx: State<Arc<Context>>, _: AsAdmin) -> Reply<WebhookList> {
    Ok(Json(operator::list(&cx).await?))
}

/// Delete a webhook, with the events that wait for it
#[utoipa::path(
    delete,
    path = "/api/admin/webhooks/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn delete_webhook(cx: State<Arc<Context>>, by: AsOperator, id: Id<WebhookId>) -> Reply<Done> {
    done(operator::delete(&cx, by.0, id.0).await?)
}

/// A webhook's waiting and recent events
#[utoipa::path(
    get,
    path = "/api/admin/webhooks/{id}/deliveries",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = DeliveryList))
)]
async fn list_deliveries(
    cx: State<Arc<Context>>,
    _: AsAdmin,
    id: Id<WebhookId>,
    page: Query<PageQuery>,
) -> Reply<DeliveryList> {
    Ok(Json(operator::deliveries(&cx, id.0, page.0.short(cx.limits())?).await?))
}

/// Send a webhook a test event
///
/// Its topic is `webhook.test`, and it queues behind any that wait.
#[utoipa::path(
    post,
    path = "/api/admin/webhooks/{id}/test",
    params(("id" = String, Path)),
    responses((status = 200, body = Delivery))
)]
async fn test_webhook(cx: State<Arc<Context>>, by: AsOperator, id: Id<WebhookId>) -> Reply<Delivery> {
    Ok(Json(operator::test(&cx, by.0, id.0).await?))
}

/// Try a failing webhook again now
#[utoipa::path(
    post,
    path = "/api/admin/webhooks/{id}/retry",
    params(("id" = String, Path)),
    responses((status = 200, body = Webhook))
)]
async fn retry_webhook(cx: State<Arc<Context>>, by: AsOperator, id: Id<WebhookId>) -> Reply<Webhook> {
    Ok(Json(operator::resume(&cx, by.0, id.0, Resumption::Retry).await?))
}

/// Drop the oldest event that waits for a webhook
///
/// For one that the receiver will never take, and that holds up the rest.
#[utoipa::path(
    post,
    path = "/api/admin/webhooks/{id}/skip",
    params(("id" = String, Path)),
    responses((status = 200, body = Webhook))
)]
async fn skip_webhook_event(cx: State<Arc<Context>>, by: AsOperator, id: Id<WebhookId>) -> Reply<Webhook> {
    Ok(Json(operator::resume(&cx, by.0, id.0, Resumption::Skip).await?))
}
