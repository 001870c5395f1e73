//! Grants, a shop's top-ups and refunds, and the whole ledger.

use chrono::{DateTime, Utc};
use hexshard_protocol::api::{Account, Amount, Credits, Pagination, TransactionKind};
use hexshard_protocol::{Code, LeaseId, PlayerId, TransactionId};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};

use crate::context::Context;
use crate::ledger::{self, Payment};
use crate::refusals::{ServiceResult, internal, not_found, refuse, require};
use crate::requests::operator::{AdminAction, Operator};
use crate::requests::paging::Page;
use crate::store::durable::Tx;
use crate::store::durable::ledger::{EntryRow, PaymentPurpose, TransactionRow};
use crate::system::clock::Time;
use crate::webhooks::{self, Event};

const REFERENCE_BYTES: usize = 200;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CreditGrant {
    pub(crate) player_id: PlayerId,
    pub(crate) amount: Amount,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TopUp {
    player_id: PlayerId,
    amount: Amount,
    /// The shop's name for this sale. It counts once, however often it is sent.
    reference: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Refund {
    /// The reference of the top-up to take back.
    top_up: String,
    /// By default all that has not been refunded yet.
    amount: Option<Amount>,
    /// The shop's name for this refund. It counts once, however often it is sent.
    reference: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Transaction {
    id: TransactionId,
    at: DateTime<Utc>,
    kind: TransactionKind,
    /// The id of the zone or sub-zone that was paid for, or a game's own word.
    subject: Option<String>,
    reference: Option<String>,
    /// What a refund takes back.
    top_up_id: Option<TransactionId>,
    lease_id: Option<LeaseId>,
    /// The number of the lease's period, from 0.
    period: Option<u32>,
    /// The payer's first. They sum to zero.
    entries: Vec<LedgerEntry>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
struct LedgerEntry {
    /// A player's id, `mint`, `shop` or `platform`.
    #[schema(value_type = String)]
    account: Account,
    amount: i64,
    /// The account's, afterwards.
    balance: i64,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct LedgerSearch {
    /// A player's id, `mint`, `shop` or `platform`.
    #[param(value_type = Option<String>)]
    account: Option<Account>,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct LedgerPage {
    /// Newest first.
    transactions: Vec<Transaction>,
    house: HouseBalances,
    pagination: Pagination,
}

/// Players hold the opposite of their sum.
#[derive(Debug, Serialize, ToSchema)]
struct HouseBalances {
    mint: i64,
    shop: i64,
    platform: i64,
    game: i64,
}

impl From<TransactionRow> for Transaction {
    fn from(TransactionRow { id, at, purpose, entries }: TransactionRow) -> Self {
        let PaymentPurpose { kind, subject, reference, top_up, bill } = purpose;
        let entry = |EntryRow { account, amount, balance }| LedgerEntry { account, amount, balance };
        let ((lease_id, period), entries) = (bill.unzip(), entries.into_iter().map(entry).collect());
        Self { id, at: at.into(), kind, subject, reference, top_up_id: top_up, lease_id, period, entries }
    }
}

pub(crate) async fn read(cx: &Context, search: LedgerSearch, page: Page) -> ServiceResult<LedgerPage> {
    let mut tx = cx.durable.snapshot().await?;
    let (rows, total) = tx.transactions(search.account, page.span()).await?;
    let house = [Account::Mint, Account::Shop, Account::Platform, Account::Game];
    let balances = tx.balances(&house).await?;
    let [mint, shop, platform, game] =
        house.map(|account| balances.iter().find(|it| it.0 == account).map_or(0, |it| it.1));
    let transactions = rows.into_iter().map(Transaction::from).collect();
    Ok(LedgerPage {
        transactions,
        house: HouseBalances { mint, shop, platform, game },
        pagination: page.of(total),
    })
}

pub(crate) async fn grant(
    cx: &Context,
    mut by: Operator,
    request: CreditGrant,
    now: Time,
) -> ServiceResult<Transaction> {
    let (player, amount) = (request.player_id, request.amount.checked()?);
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &request).await? {
        return Ok(reply);
    }
    let payment = Payment::new(TransactionKind::Grant, Account::Mint, Account::Player(player), amount);
    finish(tx, by, "grant_credits", player, payment, now).await
}

pub(crate) async fn top_up(
    cx: &Context,
    mut by: Operator,
    request: TopUp,
    now: Time,
) -> ServiceResult<Transaction> {
    let (player, amount) = (request.player_id, request.amount.checked()?);
    let purpose = referenced(TransactionKind::TopUp, &request.reference)?;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &request).await? {
        return Ok(reply);
    }
    if let Some(earlier) = tx.referenced(purpose.kind, &request.reference).await? {
        let is_same = sale(&earlier)? == (player, amount);
        return repeat(earlier, is_same);
    }
    let payment = Payment::new(purpose, Account::Shop, Account::Player(player), amount);
    let event = json!({"player_id": player, "amount": amount, "reference": request.reference});
    webhooks::publish(&mut *tx, &[Event::platform("credits.purchased", event)]).await?;
    finish(tx, by, "top_up", player, payment, now).await
}

pub(crate) async fn refund(
    cx: &Context,
    mut by: Operator,
    request: Refund,
    now: Time,
) -> ServiceResult<Transaction> {
    let amount = request.amount.as_ref().map(Amount::checked).transpose()?;
    let purpose = referenced(TransactionKind::Refund, &request.reference)?;
    let named = referenced(TransactionKind::TopUp, &request.top_up)?;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &request).await? {
        return Ok(reply);
    }
    let top_up = tx.referenced(named.kind, &request.top_up).await?;
    let top_up = top_up.ok_or_else(|| not_found("top-up with the reference", &request.top_up))?;
    if let Some(earlier) = tx.referenced(purpose.kind, &request.reference).await? {
        let (_, refunded) = sale(&earlier)?;
        let is_same = earlier.purpose.top_up == Some(top_up.id) && amount.is_none_or(|it| it == refunded);
        return repeat(earlier, is_same);
    }
    let (player, sold) = sale(&top_up)?;
    let left = Credits(sold.0.saturating_sub(tx.refunded(top_up.id).await?.0));
    let amount = amount.unwrap_or(left);
    if amount > left || left == Credits(0) {
        return refuse(
            Code::RefundTooLarge,
            format!("{left} of that top-up's {sold} credits are left to refund"),
        );
    }
    let purpose = PaymentPurpose { top_up: Some(top_up.id), ..purpose };
    let payment = Payment::new(purpose, Account::Player(player), Account::Shop, amount);
    finish(tx, by, "refund", player, payment, now).await
}

fn referenced(kind: TransactionKind, reference: &str) -> ServiceResult<PaymentPurpose> {
    let fits = (1..=REFERENCE_BYTES).contains(&reference.len()) && !reference.chars().any(char::is_control);
    require(fits, format_args!("a reference has 1 to {REFERENCE_BYTES} bytes and no control characters"))?;
    Ok(PaymentPurpose { reference: Some(reference.into()), ..kind.into() })
}

/// The player and the amount of a top-up or a refund.
fn sale(row: &TransactionRow) -> ServiceResult<(PlayerId, Credits)> {
    let found = row.entries.iter().find_map(|entry| match entry.account {
        Account::Player(player) => Some((player, Credits(entry.amount.unsigned_abs()))),
        _ => None,
    });
    found.ok_or_else(|| internal(format_args!("transaction {} names no player", row.id)))
}

fn repeat(earlier: TransactionRow, is_same: bool) -> ServiceResult<Transaction> {
    if is_same {
        return Ok(earlier.into());
    }
    refuse(
        Code::ReferenceReused,
        format!("that reference belongs to transaction {}, which differs", earlier.id),
    )
}

async fn finish(
    mut tx: Box<dyn Tx>,
    by: Operator,
    action: &'static str,
    player: PlayerId,
    payment: Payment,
    now: Time,
) -> ServiceResult<Transaction> {
    let name = tx.player(player).await?.ok_or_else(|| not_found("player", player))?.name;
    let posted =
        ledger::post(&mut *tx, payment, now).await?.ok_or_else(|| internal("a payment moved nothing"))?;
    let detail = format!("{name}: {} credits", sale(&posted)?.1);
    let reply = Transaction::from(posted);
    by.finish(tx, AdminAction { action, target: player.to_string(), detail }, &reply).await?;
    Ok(reply)
}
