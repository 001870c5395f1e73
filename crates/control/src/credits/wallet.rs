//! A player's statement, and transfers to other players.

use hexshard_protocol::api::{Account, CreditTransfer, Credits, Statement, StatementLine, TransactionKind};
use hexshard_protocol::{Code, PlayerId};

use crate::accounts;
use crate::context::Context;
use crate::ledger::{self, Payment};
use crate::refusals::{ServiceResult, internal, not_found, refuse, require};
use crate::requests::paging::Page;
use crate::requests::retry::Retry;
use crate::store::Stored;
use crate::store::durable::ledger::TransactionRow;
use crate::store::durable::{ReadTx, Span};
use crate::system::clock::Time;

pub(crate) async fn statement(cx: &Context, player: PlayerId, page: Page) -> ServiceResult<Statement> {
    let mut tx = cx.durable.snapshot().await?;
    let (lines, total) = lines(&mut *tx, player, page.span()).await?;
    Ok(Statement { credits: ledger::balance(&mut *tx, player).await?, lines, pagination: page.of(total) })
}

/// Newest first, with the number of all.
pub(crate) async fn lines(
    tx: &mut dyn ReadTx,
    player: PlayerId,
    span: Span,
) -> Stored<(Vec<StatementLine>, u64)> {
    let (rows, total) = tx.transactions(Some(Account::Player(player)), span).await?;
    Ok((rows.into_iter().map(|row| line(player, row)).collect(), total))
}

fn line(player: PlayerId, TransactionRow { id, at, purpose, entries }: TransactionRow) -> StatementLine {
    let me = Account::Player(player);
    let (own, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.account == me);
    StatementLine {
        id,
        at: at.into(),
        kind: purpose.kind,
        amount: own.iter().map(|entry| entry.amount).sum(),
        balance: Credits(own.last().map_or(0, |entry| entry.balance.unsigned_abs())),
        counterparty: others.first().map_or(me, |entry| entry.account),
        subject: purpose.subject,
        reference: purpose.reference,
    }
}

pub(crate) async fn transfer(
    cx: &Context,
    from: PlayerId,
    request: CreditTransfer,
    mut retry: Retry,
    now: Time,
) -> ServiceResult<StatementLine> {
    let (to, amount) = (request.to, request.amount.checked()?);
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &request).await? {
        return Ok(reply);
    }
    if accounts::in_good_standing(&mut *tx, from).await?.guest {
        return refuse(Code::GuestAccount, "a guest cannot send credits: give the account a password first");
    }
    require(to != from, "credits cannot be sent to the account that they come from")?;
    tx.player(to).await?.ok_or_else(|| not_found("player", to))?;
    let payment = Payment::new(TransactionKind::Transfer, Account::Player(from), Account::Player(to), amount);
    let posted = ledger::post(&mut *tx, payment, now).await?;
    let reply = line(from, posted.ok_or_else(|| internal("a transfer moved nothing"))?);
    retry.remember(&mut *tx, &reply).await?;
    tx.commit().await?;
    Ok(reply)
}
