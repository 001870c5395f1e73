//! The ledger's rows. They are only ever added.

use async_trait::async_trait;
pub(crate) use hexshard_commit::{EntryRow, PaymentPurpose};
use hexshard_protocol::TransactionId;
use hexshard_protocol::api::{Account, Credits, TransactionKind};

use super::Span;
use crate::store::Stored;
use crate::system::clock::Time;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TransactionRow {
    pub(crate) id: TransactionId,
    pub(crate) at: Time,
    pub(crate) purpose: PaymentPurpose,
    /// They sum to zero.
    pub(crate) entries: Vec<EntryRow>,
}

#[async_trait]
pub(crate) trait Ledger: Send {
    /// An account has no row until its first entry.
    async fn balances(&mut self, accounts: &[Account]) -> Stored<Vec<(Account, i64)>>;
    async fn all_balances(&mut self) -> Stored<Vec<(Account, i64)>>;
    async fn referenced(&mut self, kind: TransactionKind, reference: &str) -> Stored<Option<TransactionRow>>;
    async fn refunded(&mut self, top_up: TransactionId) -> Stored<Credits>;
    /// Newest first, with the number of all: those that touch the account, if one is given.
    async fn transactions(
        &mut self,
        account: Option<Account>,
        span: Span,
    ) -> Stored<(Vec<TransactionRow>, u64)>;
    /// Oldest first.
    async fn transactions_after(&mut self, after: TransactionId, limit: u64) -> Stored<Vec<TransactionRow>>;
}

#[async_trait]
pub(crate) trait LedgerMut: Send {
    /// Also gives each account the balance of its last entry.
    async fn add_transactions(&mut self, transactions: &[TransactionRow]) -> Stored<()>;
}
