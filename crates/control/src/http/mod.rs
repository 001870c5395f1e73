//! The HTTP side. A route parses, calls one service and replies.

mod callers;
mod content;
mod files;
mod guard;
mod input;
mod openapi;
mod reply;
mod routes;
mod server_calls;
mod strict;

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderName, HeaderValue, Method, Uri, header};
use axum::routing::any;
use axum::{Extension, Router, middleware};
use hexshard_protocol::{Code, Refusal};
use reply::Failure;
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::context::Context;
use crate::startup::error::OpenError;

pub(crate) fn router(cx: Arc<Context>) -> Result<Router, OpenError> {
    let (router, description, strict_routes) = openapi::describe(routes::groups());
    let router = router
        .route("/api", any(no_route))
        .route("/api/", any(no_route))
        .route("/api/{*unknown}", any(no_route))
        .method_not_allowed_fallback(wrong_method)
        .route_layer(Extension(description))
        .route_layer(middleware::from_fn_with_state(
            (cx.clone(), Arc::new(strict_routes)),
            strict::refuse_unknown_fields,
        ))
        .route_layer(middleware::from_fn_with_state(cx.clone(), guard::guard));
    Ok(match cors(&cx.settings.cors_origins)? {
        Some(cors) => router.route_layer(cors).with_state(cx),
        None => router.with_state(cx),
    })
}

async fn no_route() -> Failure {
    Refusal::new(Code::NotFound, "there is no such route: /openapi.json lists them").into()
}

async fn wrong_method(method: Method) -> Failure {
    Refusal::new(Code::MethodNotAllowed, format!("this route does not take {method}")).into()
}

fn cors(origins: &[String]) -> Result<Option<CorsLayer>, OpenError> {
    if origins.is_empty() {
        return Ok(None);
    }
    let allowed = if origins.iter().any(|origin| origin == "*") {
        AllowOrigin::any()
    } else {
        AllowOrigin::list(origins.iter().map(|text| origin(text)).collect::<Result<Vec<_>, _>>()?)
    };
    let retry_key = HeaderName::from_static(callers::RETRY_KEY);
    let layer = CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
        .allow_headers([
            header::AUTHORIZATION,
            header::CONTENT_TYPE,
            header::IF_NONE_MATCH,
            header::IF_RANGE,
            header::RANGE,
            retry_key,
        ])
        .expose_headers([
            header::CONTENT_DISPOSITION,
            header::CONTENT_RANGE,
            header::ETAG,
            header::RETRY_AFTER,
        ])
        .max_age(Duration::from_secs(7200));
    Ok(Some(layer))
}

/// As a browser sends it.
fn origin(text: &str) -> Result<HeaderValue, OpenError> {
    let origin = text.trim_end_matches('/').to_ascii_lowercase();
    let is_origin = origin
        .parse::<Uri>()
        .is_ok_and(|uri| uri.scheme().is_some() && uri.path_and_query().is_none_or(|it| it == "/"));
    let value = HeaderValue::from_str(&origin).ok().filter(|_| is_origin);
    value.ok_or_else(|| {
        OpenError::BadSetting(format!("the CORS origin {text:?} is not like https://game.example"))
    })
}
