//! Credit accounts, transactions and their entries.

use std::collections::BTreeMap;

use async_trait::async_trait;
use hexshard_protocol::api::{Account, Credits, TransactionKind};
use hexshard_protocol::{LeaseId, PlayerId, TransactionId};

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::durable::ledger::{EntryRow, Ledger, LedgerMut, PaymentPurpose, TransactionRow};
use crate::system::clock::Time;

macro_rules! select_transactions {
    ($rest:literal) => {
        concat!(
            "SELECT id, at, kind, subject, reference, top_up_id, lease_id, period,
                (SELECT '[' || coalesce(string_agg('[' || account_id || ',' || amount || ',' || balance || ']',
                    ',' ORDER BY line), '') || ']' FROM credit_entries WHERE transaction_id = id)
            FROM credit_transactions ",
            $rest
        )
    };
}

fn number(account: Account) -> i64 {
    match account {
        Account::Mint => -1,
        Account::Shop => -2,
        Account::Platform => -3,
        Account::Game => -4,
        Account::Player(player) => int(player.0),
    }
}

fn account(number: i64) -> Account {
    match number {
        -1 => Account::Mint,
        -2 => Account::Shop,
        -3 => Account::Platform,
        -4 => Account::Game,
        player => Account::Player(PlayerId(player as u64)),
    }
}

fn balance(row: Columns) -> Stored<(Account, i64)> {
    Ok((account(row.get(0)?), row.get(1)?))
}

fn transaction(row: Columns) -> Stored<TransactionRow> {
    let purpose = PaymentPurpose {
        kind: row.word(2)?,
        subject: row.get(3)?,
        reference: row.get(4)?,
        top_up: row.get::<Option<u64>>(5)?.map(TransactionId),
        bill: row.get::<Option<u64>>(6)?.map(LeaseId).zip(row.get(7)?),
    };
    let entry = |(number, amount, balance)| EntryRow { account: account(number), amount, balance };
    let entries = row.json::<Vec<_>>(8)?.into_iter().map(entry).collect();
    Ok(TransactionRow { id: TransactionId(row.get(0)?), at: Time(row.get(1)?), purpose, entries })
}

#[async_trait]
impl Ledger for SqlTx {
    async fn balances(&mut self, accounts: &[Account]) -> Stored<Vec<(Account, i64)>> {
        let sql = "SELECT id, balance FROM credit_accounts WHERE id IN each(?, INTEGER)";
        self.all_of(sql, accounts.iter().copied().map(number).collect(), balance).await
    }

    async fn all_balances(&mut self) -> Stored<Vec<(Account, i64)>> {
        self.all(query("SELECT id, balance FROM credit_accounts"), balance).await
    }

    async fn referenced(&mut self, kind: TransactionKind, reference: &str) -> Stored<Option<TransactionRow>> {
        let find = query(select_transactions!("WHERE reference = ? AND kind = ?"));
        self.first(find.bind(reference).bind(serde_json::to_value(kind)?.as_str()), transaction).await
    }

    async fn refunded(&mut self, top_up: TransactionId) -> Stored<Credits> {
        let sql = "SELECT CAST(coalesce(sum(amount), 0) AS BIGINT) FROM credit_transactions
            JOIN credit_entries ON transaction_id = id WHERE top_up_id = ? AND amount > 0";
        self.number(query(sql).bind(int(top_up.0))).await.map(Credits)
    }

    async fn transactions(
        &mut self,
        account: Option<Account>,
        span: Span,
    ) -> Stored<(Vec<TransactionRow>, u64)> {
        let (page, count) = match account.map(number) {
            Some(account) => (
                query(select_transactions!(
                    "WHERE id IN (SELECT DISTINCT transaction_id FROM credit_entries WHERE account_id = ?
                        ORDER BY transaction_id DESC LIMIT ? OFFSET ?) ORDER BY id DESC"
                ))
                .bind(account),
                query("SELECT count(DISTINCT transaction_id) FROM credit_entries WHERE account_id = ?")
                    .bind(account),
            ),
            None => (
                query(select_transactions!("ORDER BY id DESC LIMIT ? OFFSET ?")),
                query("SELECT count(*) FROM credit_transactions"),
            ),
        };
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), transaction).await?;
        Ok((rows, self.number(count).await?))
    }

    async fn transactions_after(&mut self, after: TransactionId, limit: u64) -> Stored<Vec<TransactionRow>> {
        let page = query(select_transactions!("WHERE id > ? ORDER BY id LIMIT ?"));
        self.all(page.bind(int(after.0)).bind(int(limit)), transaction).await
    }
}

#[async_trait]
impl LedgerMut for SqlTx {
    async fn add_transactions(&mut self, transactions: &[TransactionRow]) -> Stored<()> {
        let (mut heads, mut entries, mut balances) = (Vec::new(), Vec::new(), BTreeMap::new());
        for TransactionRow { id, at, purpose, entries: lines } in transactions {
            let PaymentPurpose { kind, subject, reference, top_up, bill } = purpose;
            let (lease, period) = bill.map(|(lease, period)| (lease.0, period)).unzip();
            heads.push((id.0, at.0, kind, subject, reference, top_up.map(|id| id.0), lease, period));
            for (line, entry) in lines.iter().enumerate() {
                entries.push((id.0, line, number(entry.account), entry.amount, entry.balance));
                balances.insert(number(entry.account), entry.balance);
            }
        }
        let sql = "INSERT INTO credit_transactions
            SELECT * FROM each(?, INTEGER, INTEGER, TEXT, TEXT, TEXT, INTEGER, INTEGER, INTEGER) AS given";
        self.run_each(sql, heads).await?;
        let sql = "INSERT INTO credit_entries
            SELECT * FROM each(?, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER) AS given";
        self.run_each(sql, entries).await?;
        let sql = "INSERT INTO credit_accounts SELECT * FROM each(?, INTEGER, INTEGER) AS given WHERE true
            ON CONFLICT (id) DO UPDATE SET balance = excluded.balance";
        self.run_each(sql, balances.into_iter().collect()).await
    }
}
