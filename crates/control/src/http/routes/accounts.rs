//! Logging in.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::{
    Credentials, GuestRequest, Login, Me, OidcLogin, PasswordLogin, RefreshRequest,
};
use utoipa_axum::routes;

use crate::accounts;
use crate::context::Context;
use crate::http::callers::{AsPlayer, Network, RetryKey};
use crate::http::input::Body;
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};

pub(super) fn open_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_guest))
        .routes(routes!(register))
        .routes(routes!(login))
        .routes(routes!(login_with_oidc))
        .routes(routes!(refresh))
        .routes(routes!(revoke_login))
}

pub(super) fn player_routes() -> Routes {
    Routes::new().routes(routes!(get_me))
}

/// Make a guest account
///
/// A name that is in use gets a number after it.
#[utoipa::path(
    post,
    path = "/api/auth/guest",
    request_body = GuestRequest,
    responses((status = 200, body = Login))
)]
async fn create_guest(cx: State<Arc<Context>>, retry: RetryKey, body: Body<GuestRequest>) -> Reply<Login> {
    Ok(Json(accounts::guest(&cx, body.0, retry.0).await?))
}

/// Make an account with a password
///
/// Refused with `name_taken` if the name is in use, in any case or Unicode form, or looks like one that is.
#[utoipa::path(
    post,
    path = "/api/auth/register",
    request_body = Credentials,
    responses((status = 200, body = Login))
)]
async fn register(
    cx: State<Arc<Context>>,
    network: Network,
    retry: RetryKey,
    body: Body<Credentials>,
) -> Reply<Login> {
    Ok(Json(accounts::register(&cx, body.0, network.0, retry.0).await?))
}

/// Log in with a password
#[utoipa::path(
    post,
    path = "/api/auth/login",
    request_body = PasswordLogin,
    responses((status = 200, body = Login))
)]
async fn login(cx: State<Arc<Context>>, network: Network, body: Body<PasswordLogin>) -> Reply<Login> {
    Ok(Json(accounts::login(&cx, body.0, network.0).await?))
}

/// Log in with a JWT from the configured OIDC issuer
///
/// The first login of a subject makes their account.
#[utoipa::path(
    post,
    path = "/api/auth/oidc",
    request_body = OidcLogin,
    responses((status = 200, body = Login))
)]
async fn login_with_oidc(cx: State<Arc<Context>>, body: Body<OidcLogin>) -> Reply<Login> {
    Ok(Json(accounts::vouched::login(&cx, body.0).await?))
}

/// Get a new login token
#[utoipa::path(
    post,
    path = "/api/auth/refresh",
    request_body = RefreshRequest,
    responses((status = 200, body = Login))
)]
async fn refresh(cx: State<Arc<Context>>, body: Body<RefreshRequest>) -> Reply<Login> {
    Ok(Json(accounts::refresh(&cx, body.0.refresh_token).await?))
}

/// Log out
///
/// The refresh token stops working, with its login tokens. The account's other logins go on. A guest could never come
/// back, and is refused with `guest_account`.
#[utoipa::path(
    post,
    path = "/api/auth/logout",
    request_body = RefreshRequest,
    responses((status = 200, body = Done))
)]
async fn revoke_login(cx: State<Arc<Context>>, body: Body<RefreshRequest>) -> Reply<Done> {
    done(accounts::credentials::log_out(&cx, &body.0.refresh_token).await?)
}

/// The caller's account
#[utoipa::path(get, path = "/api/me", responses((status = 200, body = Me)))]
async fn get_me(cx: State<Arc<Context>>, player: AsPlayer) -> Reply<Me> {
    Ok(Json(accounts::me(&cx, player.id).await?))
}
