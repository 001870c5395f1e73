//! The operator's routes for server keys and signing keys.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::KeyId;
use hexshard_protocol::api::{
    IssuedServerKey, NewServerKey, Rotation, ServerKey, ServerKeyList, SigningKeyList,
};
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::{AsAdmin, AsOperator};
use crate::http::input::{Body, Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::Reply;
use crate::keys::{issued, signing};
use crate::requests::paging::PageQuery;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(issue_server_key, list_server_keys))
        .routes(routes!(revoke_server_key))
        .routes(routes!(list_signing_keys))
        .routes(routes!(rotate_signing_key))
}

/// Issue a server key for one zone or world
#[utoipa::path(
    post,
    path = "/api/admin/server-keys",
    request_body = NewServerKey,
    responses((status = 200, body = IssuedServerKey))
)]
async fn issue_server_key(
    cx: State<Arc<Context>>,
    by: AsOperator,
    body: Body<NewServerKey>,
) -> Reply<IssuedServerKey> {
    Ok(Json(issued::issue(&cx, by.0, body.0).await?))
}

/// The issued server keys, without their secrets
#[utoipa::path(
    get,
    path = "/api/admin/server-keys",
    params(PageQuery),
    responses((status = 200, body = ServerKeyList))
)]
async fn list_server_keys(
    cx: State<Arc<Context>>,
    _: AsAdmin,
    page: Query<PageQuery>,
) -> Reply<ServerKeyList> {
    Ok(Json(issued::list(&cx, page.0.short(cx.limits())?).await?))
}

/// Revoke a server key
#[utoipa::path(
    delete,
    path = "/api/admin/server-keys/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = ServerKey))
)]
async fn revoke_server_key(cx: State<Arc<Context>>, by: AsOperator, id: Id<KeyId>) -> Reply<ServerKey> {
    Ok(Json(issued::revoke(&cx, by.0, id.0).await?))
}

/// The signing keys that are in force
#[utoipa::path(get, path = "/api/admin/signing-keys", responses((status = 200, body = SigningKeyList)))]
async fn list_signing_keys(cx: State<Arc<Context>>, _: AsAdmin) -> Reply<SigningKeyList> {
    Ok(Json(signing::list(&cx).await?))
}

/// Make a new key to sign visit and login tokens
///
/// It is published at once and signs after a notice. Tokens that are out stay good, unless `revoke_old` is set.
#[utoipa::path(
    post,
    path = "/api/admin/signing-keys/rotate",
    request_body = Rotation,
    responses((status = 200, body = SigningKeyList))
)]
async fn rotate_signing_key(
    cx: State<Arc<Context>>,
    by: AsOperator,
    body: Body<Rotation>,
) -> Reply<SigningKeyList> {
    Ok(Json(signing::rotate(&cx, by.0, body.0).await?))
}
