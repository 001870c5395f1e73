//! A player's own account.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::{Login, PasswordChange, Upgrade};
use utoipa_axum::routes;

use crate::accounts::credentials;
use crate::context::Context;
use crate::http::callers::{AsLogin, AsPlayer, RetryKey};
use crate::http::input::Body;
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::privacy::{self, AccountExport};
use crate::system::clock::Time;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(upgrade_account))
        .routes(routes!(change_password))
        .routes(routes!(log_out))
        .routes(routes!(export_account))
        .routes(routes!(delete_account))
}

/// Give a guest a password
///
/// The account keeps its id and all that it has.
#[utoipa::path(post, path = "/api/me/upgrade", request_body = Upgrade, responses((status = 200, body = Login)))]
async fn upgrade_account(
    cx: State<Arc<Context>>,
    by: AsLogin,
    retry: RetryKey,
    body: Body<Upgrade>,
) -> Reply<Login> {
    Ok(Json(credentials::upgrade(&cx, by.0, body.0, retry.0).await?))
}

/// Change the password
///
/// Every earlier token stops working, so use those in the reply. Any other login is put out of the game.
/// Refused with `wrong_password`.
#[utoipa::path(
    post,
    path = "/api/me/password",
    request_body = PasswordChange,
    responses((status = 200, body = Login))
)]
async fn change_password(cx: State<Arc<Context>>, by: AsLogin, body: Body<PasswordChange>) -> Reply<Login> {
    Ok(Json(credentials::change_password(&cx, by.0, body.0).await?))
}

/// Log out everywhere
///
/// Every token stops working, and the player is put out of the game. A guest could never come back, and is
/// refused with `guest_account`.
#[utoipa::path(post, path = "/api/me/logout", responses((status = 200, body = Done)))]
async fn log_out(cx: State<Arc<Context>>, player: AsPlayer) -> Reply<Done> {
    done(credentials::log_out_everywhere(&cx, player.id).await?)
}

/// All that is stored about the caller
#[utoipa::path(get, path = "/api/me/export", responses((status = 200, body = AccountExport)))]
async fn export_account(cx: State<Arc<Context>>, player: AsPlayer) -> Reply<AccountExport> {
    Ok(Json(privacy::export(&cx, player.id).await?))
}

/// Delete the account
///
/// Its credits are forfeited. Refused with `banned`, `owns_zones` or `holds_leases`.
#[utoipa::path(delete, path = "/api/me", responses((status = 200, body = Done)))]
async fn delete_account(cx: State<Arc<Context>>, player: AsPlayer) -> Reply<Done> {
    done(privacy::delete(&cx, player.id, Time::now()).await?)
}
