//! The audit's checks of the ledger and of leases.

use std::collections::{BTreeMap, HashMap, HashSet};

use hexshard_protocol::api::{Account, Credits, TransactionKind};
use hexshard_protocol::{LeaseId, TransactionId};

use crate::store::Stored;
use crate::store::durable::ReadTx;
use crate::store::durable::land::LeaseRow;
use crate::store::durable::ledger::TransactionRow;

const PAGE: u64 = 1000;

/// What the transactions so far add up to.
#[derive(Default)]
struct Sums {
    balances: BTreeMap<Account, i128>,
    /// What is left to refund.
    top_ups: HashMap<TransactionId, i128>,
    /// Each period that was paid for, with the amount.
    rent: BTreeMap<LeaseId, Vec<(u32, i128)>>,
}

/// Gives the numbers of transactions and of leases.
pub(super) async fn check(
    tx: &mut dyn ReadTx,
    breach: &mut (dyn FnMut(String) + Send),
) -> Stored<(u64, u64)> {
    let (mut sums, mut after, mut transactions) = (Sums::default(), TransactionId(0), 0);
    loop {
        let rows = tx.transactions_after(after, PAGE).await?;
        let Some(last) = rows.last() else { break };
        (after, transactions) = (last.id, transactions + rows.len() as u64);
        rows.iter().for_each(|row| sums.add(row, breach));
    }
    check_balances(tx, sums.balances, breach).await?;
    Ok((transactions, check_leases(tx, sums.rent, breach).await?))
}

impl Sums {
    fn add(
        &mut self,
        TransactionRow { id, purpose, entries, .. }: &TransactionRow,
        breach: &mut dyn FnMut(String),
    ) {
        let amounts = entries.iter().map(|entry| i128::from(entry.amount));
        let (sum, moved) = (amounts.clone().sum::<i128>(), amounts.filter(|&it| it > 0).sum::<i128>());
        if sum != 0 || entries.is_empty() {
            breach(format!("transaction {id} has {} entries that sum to {sum}", entries.len()));
        }
        for entry in entries {
            let (account, balance) = (entry.account, self.balances.entry(entry.account).or_default());
            *balance += i128::from(entry.amount);
            let is_in_range = (0..=i128::from(Credits::MAX.0)).contains(balance);
            if *balance != i128::from(entry.balance)
                || (matches!(account, Account::Player(_)) && !is_in_range)
            {
                breach(format!(
                    "transaction {id} leaves {account} with {balance}, and says {}",
                    entry.balance
                ));
            }
        }
        match (purpose.kind, purpose.bill) {
            (TransactionKind::TopUp, _) => drop(self.top_ups.insert(*id, moved)),
            (TransactionKind::Refund, _) => match purpose.top_up.and_then(|it| self.top_ups.get_mut(&it)) {
                Some(left) if *left >= moved => *left -= moved,
                _ => breach(format!("refund {id} takes back more than was topped up")),
            },
            (TransactionKind::Rent, Some((lease, period))) => {
                self.rent.entry(lease).or_default().push((period, moved))
            }
            (TransactionKind::Rent, None) => breach(format!("rent {id} pays for no lease and period")),
            _ => {}
        }
    }
}

async fn check_balances(
    tx: &mut dyn ReadTx,
    mut summed: BTreeMap<Account, i128>,
    breach: &mut (dyn FnMut(String) + Send),
) -> Stored<()> {
    let mut total = 0;
    for (account, balance) in tx.all_balances().await? {
        let sum = summed.remove(&account).unwrap_or(0);
        if sum != i128::from(balance) {
            breach(format!("account {account} holds {balance} credits, and its entries sum to {sum}"));
        }
        total += i128::from(balance);
    }
    summed.keys().for_each(|account| breach(format!("account {account} has entries and no balance")));
    if total != 0 {
        breach(format!("all credits sum to {total}, not to zero"));
    }
    Ok(())
}

async fn check_leases(
    tx: &mut dyn ReadTx,
    mut rent: BTreeMap<LeaseId, Vec<(u32, i128)>>,
    breach: &mut (dyn FnMut(String) + Send),
) -> Stored<u64> {
    let (mut after, mut leases, mut taken) = (LeaseId(0), 0, HashSet::new());
    loop {
        let rows = tx.leases_after(after, PAGE).await?;
        let Some(last) = rows.last() else { break };
        (after, leases) = (last.id, leases + rows.len() as u64);
        for lease in rows {
            check_bills(&lease, &rent.remove(&lease.id).unwrap_or_default(), breach);
            // A sub-zone's name is never empty while it exists.
            if lease.ended_at.is_none() && (lease.name.is_empty() || !taken.insert(lease.sub_zone)) {
                breach(format!(
                    "lease {} runs on sub-zone {}, which is gone or leased twice",
                    lease.id, lease.sub_zone
                ));
            }
        }
    }
    rent.keys().for_each(|lease| breach(format!("rent was paid for lease {lease}, which does not exist")));
    Ok(leases)
}

fn check_bills(lease: &LeaseRow, paid: &[(u32, i128)], breach: &mut dyn FnMut(String)) {
    let id = lease.id;
    let billed: Vec<u32> =
        paid.iter().map(|&(period, _)| period).chain(lease.unpaid.iter().copied()).collect();
    if !billed.is_sorted_by(|earlier, later| earlier < later) {
        breach(format!("lease {id} was billed twice for a period, or out of order"));
    }
    let last_paid = paid.last().map(|&(period, _)| period);
    if (billed.first(), last_paid, billed.last())
        != (Some(&0), Some(lease.last_paid), Some(&lease.last_billed))
    {
        breach(format!("the ledger does not show the bills that lease {id} records"));
    }
    if let Some((period, amount)) = paid.iter().find(|&&(_, amount)| amount != i128::from(lease.rent.0)) {
        breach(format!("lease {id} paid {amount} for period {period}, and its rent is {}", lease.rent));
    }
}
