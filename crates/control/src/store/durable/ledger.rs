//! The ledger's rows. They are only ever added.

use async_trait::async_trait;
use hexshard_protocol::api::{Account, Credits, TransactionKind};
use hexshard_protocol::{LeaseId, TransactionId};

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

/// Why credits moved. It names people only by id, as it outlives their accounts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PaymentPurpose {
    pub(crate) kind: TransactionKind,
    /// What was paid for: the id of a zone or a sub-zone, or a game's own word.
    pub(crate) subject: Option<String>,
    /// A shop's. Unique within the kind.
    pub(crate) reference: Option<String>,
    /// What a refund takes back.
    pub(crate) top_up: Option<TransactionId>,
    /// The lease and the number of the period that rent pays for. Unique.
    pub(crate) bill: Option<(LeaseId, u32)>,
}

impl From<TransactionKind> for PaymentPurpose {
    fn from(kind: TransactionKind) -> Self {
        Self { kind, subject: None, reference: None, top_up: None, bill: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct EntryRow {
    pub(crate) account: Account,
    pub(crate) amount: i64,
    /// The account's, after this entry.
    pub(crate) balance: i64,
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
