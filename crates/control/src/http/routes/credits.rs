//! Wallets and the ledger.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::{CreditTransfer, Statement, StatementLine};
use utoipa_axum::routes;

use crate::context::Context;
use crate::credits::operator::{self, CreditGrant, LedgerPage, LedgerSearch, Refund, TopUp, Transaction};
use crate::credits::wallet;
use crate::http::callers::{AsAdmin, AsOperator, AsPlayer, RetryKey};
use crate::http::input::{Body, Query};
use crate::http::openapi::Routes;
use crate::http::reply::Reply;
use crate::requests::paging::PageQuery;
use crate::system::clock::Time;

pub(super) fn player_routes() -> Routes {
    Routes::new().routes(routes!(get_statement)).routes(routes!(transfer_credits))
}

pub(super) fn admin_routes() -> Routes {
    Routes::new()
        .routes(routes!(grant_credits))
        .routes(routes!(top_up_credits))
        .routes(routes!(refund_credits))
        .routes(routes!(get_ledger))
}

/// The caller's balance and transactions
#[utoipa::path(get, path = "/api/me/statement", params(PageQuery), responses((status = 200, body = Statement)))]
async fn get_statement(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    page: Query<PageQuery>,
) -> Reply<Statement> {
    Ok(Json(wallet::statement(&cx, player.id, page.0.short(cx.limits())?).await?))
}

/// Send credits to another player
///
/// Refused with `guest_account`, `insufficient_credits` or `balance_limit`.
#[utoipa::path(
    post,
    path = "/api/credits/transfer",
    request_body = CreditTransfer,
    responses((status = 200, body = StatementLine))
)]
async fn transfer_credits(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    retry: RetryKey,
    body: Body<CreditTransfer>,
) -> Reply<StatementLine> {
    Ok(Json(wallet::transfer(&cx, player.id, body.0, retry.0, Time::now()).await?))
}

/// Give a player credits
#[utoipa::path(
    post,
    path = "/api/admin/credits/grant",
    request_body = CreditGrant,
    responses((status = 200, body = Transaction))
)]
async fn grant_credits(
    cx: State<Arc<Context>>,
    by: AsOperator,
    body: Body<CreditGrant>,
) -> Reply<Transaction> {
    Ok(Json(operator::grant(&cx, by.0, body.0, Time::now()).await?))
}

/// Credit a shop's sale
///
/// A repeat of the reference gets the first transaction, or `reference_reused` if it differs.
#[utoipa::path(
    post,
    path = "/api/admin/credits/top-up",
    request_body = TopUp,
    responses((status = 200, body = Transaction))
)]
async fn top_up_credits(cx: State<Arc<Context>>, by: AsOperator, body: Body<TopUp>) -> Reply<Transaction> {
    Ok(Json(operator::top_up(&cx, by.0, body.0, Time::now()).await?))
}

/// Take back a top-up, or part of one
///
/// Refused with `refund_too_large`, or with `insufficient_credits` if the player has spent them.
#[utoipa::path(
    post,
    path = "/api/admin/credits/refund",
    request_body = Refund,
    responses((status = 200, body = Transaction))
)]
async fn refund_credits(cx: State<Arc<Context>>, by: AsOperator, body: Body<Refund>) -> Reply<Transaction> {
    Ok(Json(operator::refund(&cx, by.0, body.0, Time::now()).await?))
}

/// Read the ledger
#[utoipa::path(
    get,
    path = "/api/admin/ledger",
    params(LedgerSearch, PageQuery),
    responses((status = 200, body = LedgerPage))
)]
async fn get_ledger(
    cx: State<Arc<Context>>,
    _: AsAdmin,
    search: Query<LedgerSearch>,
    page: Query<PageQuery>,
) -> Reply<LedgerPage> {
    Ok(Json(operator::read(&cx, search.0, page.0.short(cx.limits())?).await?))
}
