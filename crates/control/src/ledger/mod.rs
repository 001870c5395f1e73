//! Posting to the ledger, within a caller's transaction. Credits move nowhere else.

mod batch;

pub(crate) use batch::{LedgerBatch, Payment};
use hexshard_protocol::api::{Account, Credits, TransactionKind};
use hexshard_protocol::{OwnedZoneId, PlayerId};

use crate::refusals::ServiceResult;
use crate::store::Stored;
use crate::store::durable::ledger::{PaymentPurpose, TransactionRow};
use crate::store::durable::{ReadTx, Tx};
use crate::system::clock::Time;

/// Gives the transaction, unless the payment was of nothing.
pub(crate) async fn post(
    tx: &mut dyn Tx,
    payment: Payment,
    at: Time,
) -> ServiceResult<Option<TransactionRow>> {
    let accounts: Vec<_> = payment.to.iter().map(|&(account, _)| account).chain([payment.from]).collect();
    let mut ledger = LedgerBatch::open(tx, &accounts).await?;
    ledger.post(payment)?;
    Ok(ledger.save(tx, at).await?.pop())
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
    Ok(LedgerBatch::open(tx, &[Account::Player(player)]).await?.balance(player))
}
