//! What control says about itself.

use std::sync::Arc;

use axum::Extension;
use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use hexshard_protocol::{Code, Refusal};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::auth::tokens::Jwks;
use crate::context::Context;
use crate::http::callers::AsAdmin;
use crate::http::openapi::Description;
use crate::http::openapi::Routes;
use crate::http::reply::{Failure, Reply};
use crate::store::durable::Span;
use crate::system::clock::Time;
use crate::upkeep::gauges;

pub(super) fn open_routes() -> Routes {
    Routes::new()
        .routes(routes!(get_health))
        .routes(routes!(get_readiness))
        .routes(routes!(get_openapi))
        .routes(routes!(get_jwks))
}

pub(super) fn admin_routes() -> Routes {
    Routes::new().routes(routes!(get_metrics))
}

#[derive(Serialize, ToSchema)]
struct Health {
    #[schema(example = "ok")]
    status: &'static str,
}

/// Whether the process answers
#[utoipa::path(get, path = "/healthz", responses((status = 200, body = Health)))]
async fn get_health() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Whether the three stores answer
#[utoipa::path(get, path = "/readyz", responses((status = 200, body = Health)))]
async fn get_readiness(cx: State<Arc<Context>>) -> Reply<Health> {
    if cx.stopping.is_cancelled() {
        return Err(Refusal::new(Code::Unavailable, "control is stopping").into());
    }
    if cx.is_database_disk_full() {
        return Err(Refusal::new(Code::Unavailable, "the database's disk is full").into());
    }
    cx.durable.peek().await?.worlds(Span { offset: 0, limit: 1 }).await?;
    cx.live.starts(Time::now()).await?;
    cx.assets.probe().await?;
    Ok(Json(Health { status: "ok" }))
}

/// This description
#[utoipa::path(get, path = "/openapi.json", responses((status = 200, body = Object)))]
async fn get_openapi(Extension(description): Extension<Description>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], description.0)
}

/// The keys that sign visit tokens
#[utoipa::path(get, path = "/.well-known/jwks.json", responses((status = 200, body = Jwks)))]
async fn get_jwks(cx: State<Arc<Context>>) -> Json<Jwks> {
    Json(cx.visit_tokens.jwks(&*cx.durable).await)
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", responses((status = 200, body = String, content_type = "text/plain")))]
async fn get_metrics(cx: State<Arc<Context>>, _: AsAdmin) -> Result<impl IntoResponse, Failure> {
    let text = gauges::report(&cx).await?;
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}
