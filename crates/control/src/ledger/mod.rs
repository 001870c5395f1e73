//! Posting to the ledger, within a caller's transaction. Credits move nowhere else.

pub(crate) use hexshard_commit::{LedgerBatch, Payment};
use hexshard_protocol::api::{Account, Credits, TransactionKind};
use hexshard_protocol::{OwnedZoneId, PlayerId, TransactionId};

use crate::refusals::ServiceResult;
use crate::store::Stored;
use crate::store::durable::ledger::{PaymentPurpose, TransactionRow};
use crate::store::durable::{Counter, ReadTx, Tx};
use crate::system::clock::Time;

pub(crate) async fn open(tx: &mut dyn ReadTx, accounts: &[Account]) -> Stored<LedgerBatch> {
    Ok(LedgerBatch::open(accounts, tx.balances(accounts).await?))
}

pub(crate) async fn save(tx: &mut dyn Tx, batch: LedgerBatch, at: Time) -> Stored<Vec<TransactionRow>> {
    let posted = batch.into_posted();
    if posted.is_empty() {
        return Ok(Vec::new());
    }
    let first = tx.take_numbers(Counter::Transaction, posted.len() as u64).await?;
    let row = |((purpose, entries), id)| TransactionRow { id: TransactionId(id), at, purpose, entries };
    let rows: Vec<_> = posted.into_iter().zip(first..).map(row).collect();
    tx.add_transactions(&rows).await?;
    Ok(rows)
}

/// Gives the transaction, unless the payment was of nothing.
pub(crate) async fn post(
    tx: &mut dyn Tx,
    payment: Payment,
    at: Time,
) -> ServiceResult<Option<TransactionRow>> {
    let accounts: Vec<_> = payment.to.iter().map(|&(account, _)| account).chain([payment.from]).collect();
    let mut ledger = open(tx, &accounts).await?;
    ledger.post(payment)?;
    Ok(save(tx, ledger, at).await?.pop())
}

/// Pays for a zone, or refuses with `insufficient_credits`.
pub(crate) async fn purchase(
    tx: &mut dyn Tx,
    buyer: PlayerId,
    zone: OwnedZoneId,
    price: Credits,
    at: Time,
) -> ServiceResult<()> {
    let purpose = PaymentPurpose { subject: Some(zone.to_string()), ..TransactionKind::Purchase.into() };
    post(tx, Payment::new(purpose, Account::Player(buyer), Account::Platform, price), at).await.map(drop)
}

pub(crate) async fn balance(tx: &mut dyn ReadTx, player: PlayerId) -> Stored<Credits> {
    Ok(open(tx, &[Account::Player(player)]).await?.balance(player))
}
