//! Payments that are checked in memory and saved together.

use std::collections::HashMap;

use hexshard_protocol::api::{Account, Credits};
use hexshard_protocol::{Code, PlayerId, Refusal, TransactionId};

use crate::refusals::{ServiceResult, internal, refuse};
use crate::store::Stored;
use crate::store::durable::ledger::{EntryRow, PaymentPurpose, TransactionRow};
use crate::store::durable::{Counter, ReadTx, Tx};
use crate::system::clock::Time;

/// One account pays one or more others, so it cannot fail to sum to zero.
#[derive(Debug, Clone)]
pub(crate) struct Payment {
    pub(crate) purpose: PaymentPurpose,
    pub(crate) from: Account,
    pub(crate) to: Vec<(Account, Credits)>,
}

impl Payment {
    pub(crate) fn new(
        purpose: impl Into<PaymentPurpose>,
        from: Account,
        to: Account,
        amount: Credits,
    ) -> Self {
        Self { purpose: purpose.into(), from, to: vec![(to, amount)] }
    }
}

/// The balances of some accounts, and payments between them that are yet to be saved.
pub(crate) struct LedgerBatch {
    balances: HashMap<Account, i64>,
    posted: Vec<(PaymentPurpose, Vec<EntryRow>)>,
}

impl LedgerBatch {
    pub(crate) async fn open(tx: &mut dyn ReadTx, accounts: &[Account]) -> Stored<Self> {
        let mut balances: HashMap<_, _> = accounts.iter().map(|&account| (account, 0)).collect();
        balances.extend(tx.balances(accounts).await?);
        Ok(Self { balances, posted: Vec::new() })
    }

    pub(crate) fn balance(&self, player: PlayerId) -> Credits {
        Credits(self.balances.get(&Account::Player(player)).map_or(0, |&balance| balance.unsigned_abs()))
    }

    /// For an account of the house, which may be below zero.
    pub(crate) fn standing(&self, account: Account) -> i64 {
        self.balances.get(&account).copied().unwrap_or(0)
    }

    /// Changes nothing if it is refused. A payment of nothing leaves no trace.
    pub(crate) fn post(&mut self, Payment { purpose, from, to }: Payment) -> ServiceResult<()> {
        let shares = to.into_iter().map(|(account, share)| (account, i128::from(share.0)));
        let total: i128 = shares.clone().map(|(_, share)| share).sum();
        let mut entries: Vec<EntryRow> = Vec::new();
        for (account, amount) in [(from, -total)].into_iter().chain(shares).filter(|line| line.1 != 0) {
            let earlier = entries.iter().rfind(|entry| entry.account == account).map(|entry| entry.balance);
            let before = earlier.or_else(|| self.balances.get(&account).copied());
            let before = before.ok_or_else(|| internal(format_args!("account {account} was not opened")))?;
            entries.push(entry(account, before, amount)?);
        }
        if !entries.is_empty() {
            self.balances.extend(entries.iter().map(|entry| (entry.account, entry.balance)));
            self.posted.push((purpose, entries));
        }
        Ok(())
    }

    /// A point that [`Self::undo_to`] can return to.
    pub(crate) fn mark(&self) -> usize {
        self.posted.len()
    }

    pub(crate) fn undo_to(&mut self, mark: usize) {
        for entry in self.posted.drain(mark..).flat_map(|(_, entries)| entries).rev() {
            self.balances.insert(entry.account, entry.balance - entry.amount);
        }
    }

    pub(crate) async fn save(self, tx: &mut dyn Tx, at: Time) -> Stored<Vec<TransactionRow>> {
        if self.posted.is_empty() {
            return Ok(Vec::new());
        }
        let first = tx.take_numbers(Counter::Transaction, self.posted.len() as u64).await?;
        let row = |((purpose, entries), id)| TransactionRow { id: TransactionId(id), at, purpose, entries };
        let rows: Vec<_> = self.posted.into_iter().zip(first..).map(row).collect();
        tx.add_transactions(&rows).await?;
        Ok(rows)
    }
}

fn entry(account: Account, before: i64, amount: i128) -> ServiceResult<EntryRow> {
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
