//! Double-entry payments between accounts. Credits move in no other way.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Account, Credits, TransactionKind};
use hexshard_protocol::{Code, LeaseId, PlayerId, Refusal, TransactionId};

use crate::refusals::{Checked, refuse};

/// Why credits moved. It names people only by id, as it outlives their accounts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PaymentPurpose {
    pub kind: TransactionKind,
    /// What was paid for: the id of a zone or a sub-zone, or a game's own word.
    pub subject: Option<String>,
    /// A shop's. Unique within the kind.
    pub reference: Option<String>,
    /// What a refund takes back.
    pub top_up: Option<TransactionId>,
    /// The lease and the number of the period that rent pays for. Unique.
    pub bill: Option<(LeaseId, u32)>,
}

impl From<TransactionKind> for PaymentPurpose {
    fn from(kind: TransactionKind) -> Self {
        Self { kind, subject: None, reference: None, top_up: None, bill: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EntryRow {
    pub account: Account,
    pub amount: i64,
    /// The account's, after this entry.
    pub balance: i64,
}

/// One account pays one or more others, so it cannot fail to sum to zero.
#[derive(Debug, Clone)]
pub struct Payment {
    pub purpose: PaymentPurpose,
    pub from: Account,
    pub to: Vec<(Account, Credits)>,
}

impl Payment {
    pub fn new(purpose: impl Into<PaymentPurpose>, from: Account, to: Account, amount: Credits) -> Self {
        Self { purpose: purpose.into(), from, to: vec![(to, amount)] }
    }
}

/// The balances of some accounts, and payments between them that are yet to be saved.
#[derive(Default)]
pub struct LedgerBatch {
    balances: BTreeMap<Account, i64>,
    posted: Vec<(PaymentPurpose, Vec<EntryRow>)>,
    /// How many of `posted` were made before the action in hand.
    settled: usize,
}

impl LedgerBatch {
    /// `stored` leaves out the accounts that have no entry yet.
    pub fn open(accounts: &[Account], stored: impl IntoIterator<Item = (Account, i64)>) -> Self {
        Self {
            balances: accounts.iter().map(|&account| (account, 0)).chain(stored).collect(),
            ..Self::default()
        }
    }

    pub fn balance(&self, player: PlayerId) -> Credits {
        Credits(self.signed_balance(Account::Player(player)).unsigned_abs())
    }

    /// An account of the house may be below zero.
    pub(crate) fn signed_balance(&self, account: Account) -> i64 {
        self.balances.get(&account).copied().unwrap_or(0)
    }

    /// Changes nothing if it is refused. A payment of nothing leaves no trace.
    pub fn post(&mut self, Payment { purpose, from, to }: Payment) -> Checked {
        let shares = to.into_iter().map(|(account, share)| (account, i128::from(share.0)));
        let total: i128 = shares.clone().map(|(_, share)| share).sum();
        let mut entries: Vec<EntryRow> = Vec::new();
        for (account, amount) in [(from, -total)].into_iter().chain(shares).filter(|line| line.1 != 0) {
            let earlier = entries.iter().rfind(|entry| entry.account == account).map(|entry| entry.balance);
            let Some(before) = earlier.or_else(|| self.balances.get(&account).copied()) else {
                return refuse(Code::Internal, format!("control did not load account {account}"));
            };
            entries.push(entry(account, before, amount)?);
        }
        if !entries.is_empty() {
            self.balances.extend(entries.iter().map(|entry| (entry.account, entry.balance)));
            self.posted.push((purpose, entries));
        }
        Ok(())
    }

    pub(crate) fn settle(&mut self, keep: bool) {
        if !keep {
            for entry in self.posted.drain(self.settled..).flat_map(|(_, entries)| entries).rev() {
                self.balances.insert(entry.account, entry.balance - entry.amount);
            }
        }
        self.settled = self.posted.len();
    }

    /// Each is one transaction of the ledger.
    pub fn into_posted(self) -> Vec<(PaymentPurpose, Vec<EntryRow>)> {
        self.posted
    }
}

fn entry(account: Account, before: i64, amount: i128) -> Checked<EntryRow> {
    let after = i128::from(before) + amount;
    let is_player = matches!(account, Account::Player(_));
    if is_player && after < 0 {
        let needed = -amount;
        return refuse(
            Code::InsufficientCredits,
            format!("that takes {needed} credits, and {account} has {before}"),
        );
    }
    let most = if is_player { Credits::MAX.0 } else { i64::MAX.unsigned_abs() };
    let too_much =
        || Refusal::new(Code::BalanceLimit, format!("{account} would pass the limit of {most} credits"));
    let balance = i64::try_from(after).ok().filter(|it| it.unsigned_abs() <= most).ok_or_else(too_much)?;
    Ok(EntryRow { account, amount: i64::try_from(amount).map_err(|_| too_much())?, balance })
}
