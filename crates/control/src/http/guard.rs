//! What every request passes through: who is calling, how often, and the headers and metrics of the reply.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::callers::{Caller, Role};
use super::reply::Failure;
use crate::context::Context;
use crate::refusals::{ServiceResult, internal};
use crate::requests::rates::{self, Meter};

const LOGIN_ROUTES: [&str; 6] = [
    "/api/auth/guest",
    "/api/auth/register",
    "/api/auth/login",
    "/api/auth/oidc",
    "/api/me/upgrade",
    "/api/me/password",
];

pub(super) async fn guard(
    State(cx): State<Arc<Context>>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Response {
    let began = Instant::now();
    let answer = answer(&cx, route.as_str(), request, next).await;
    let mut response = answer.unwrap_or_else(|refusal| Failure::from(refusal).into_response());
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    let (route, status, took) = (route.as_str(), response.status().as_u16(), began.elapsed());
    cx.metrics.answered(route, status, took);
    tracing::trace!(route, status, ?took, "answered");
    response
}

async fn answer(cx: &Context, route: &str, request: Request, next: Next) -> ServiceResult<Response> {
    let (mut parts, body) = request.into_parts();
    let caller = Caller::of(cx, &parts).await?;
    parts.extensions.insert(caller);
    let request = Request::from_parts(parts, body);
    let is_limited = cx.settings.rate_limits
        && !matches!(caller.role, Role::Server | Role::Issued(_) | Role::Admin)
        && route.starts_with("/api");
    let (is_read, mut flight) = (request.method() == Method::GET, None);
    if is_limited {
        flight = Some(cx.in_flight.begin(caller.network(), cx.limits().requests_in_flight_per_address)?);
        rates::spend(cx, Meter::Requests, caller.network()).await?;
        if !is_read {
            limit_write(cx, caller, route).await?;
        }
    }
    if is_read {
        return Ok(next.run(request).await);
    }
    // A write runs to its end even if the caller hangs up, so that what follows a commit is never skipped.
    tokio::spawn(async move { (next.run(request).await, flight).0 }).await.map_err(internal)
}

/// Each takes the durable store's write lock, which commits wait for too.
async fn limit_write(cx: &Context, caller: Caller, route: &str) -> ServiceResult<()> {
    match caller.role {
        _ if LOGIN_ROUTES.contains(&route) => rates::spend(cx, Meter::Logins, caller.network()).await,
        _ if matches!(route, "/api/auth/refresh" | "/api/auth/logout") => {
            rates::spend(cx, Meter::Refreshes, caller.network()).await
        }
        // A list of chunks is posted, but only read.
        Role::Player(player) if !route.ends_with("/chunks") => rates::spend(cx, Meter::Writes, player).await,
        _ => Ok(()),
    }
}
