//! How a route of the server API lets in the keys that were issued for one zone or world.
//!
//! It takes its body as a [`ServerBody`], which cannot be had without the check. A route that takes `AsServer`
//! lets them in only if it lies under `/api/zones/{id}` and that zone is in scope.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use serde::de::DeserializeOwned;

use super::callers::AsAnyServer;
use super::input::lenient_json;
use super::reply::Failure;
use crate::context::Context;
use crate::keys::scope::{Bounds, Scoped};

/// From the server key, the admin key, or an issued key whose scope allows it.
pub(super) struct ServerBody<T>(pub(super) T);
/// The same, with a commit's limit.
pub(super) struct LargeServerBody<T>(pub(super) T);

async fn checked<T: DeserializeOwned + Scoped>(
    request: Request,
    cx: &Arc<Context>,
    limit: usize,
) -> Result<T, Failure> {
    let (mut parts, body) = request.into_parts();
    let AsAnyServer(key) = AsAnyServer::from_request_parts(&mut parts, cx).await?;
    let body: T = lenient_json(Request::from_parts(parts, body), limit).await?;
    if let Some(key) = key {
        body.check(Bounds { cx, scope: key.scope }).await?;
    }
    Ok(body)
}

impl<T: DeserializeOwned + Scoped + Send> FromRequest<Arc<Context>> for ServerBody<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, cx: &Arc<Context>) -> Result<Self, Failure> {
        checked(request, cx, cx.limits().body_bytes).await.map(Self)
    }
}

impl<T: DeserializeOwned + Scoped + Send> FromRequest<Arc<Context>> for LargeServerBody<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, cx: &Arc<Context>) -> Result<Self, Failure> {
        checked(request, cx, cx.limits().commit_bytes).await.map(Self)
    }
}
