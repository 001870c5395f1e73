//! Rent runs and their failures.

use async_trait::async_trait;
use hexshard_protocol::LeaseId;

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::durable::rent::{Rent, RentFailure, RentMut, RunRow, RunTimes};
use crate::system::clock::Time;

macro_rules! select_runs {
    ($rest:literal) => {
        concat!("SELECT slot, started_at, finished_at, tally FROM rent_runs ", $rest)
    };
}

fn run(row: Columns) -> Stored<RunRow> {
    let finished_at = row.get::<Option<u64>>(2)?.map(Time);
    Ok(RunRow { slot: Time(row.get(0)?), started_at: Time(row.get(1)?), finished_at, tally: row.json(3)? })
}

fn failure(row: Columns) -> Stored<RentFailure> {
    let lease_id = LeaseId(row.get(1)?);
    Ok(RentFailure { lease_id, cause: row.get(2)?, attempts: row.get(3)?, settled: row.get(4)? })
}

#[async_trait]
impl Rent for SqlTx {
    async fn rent_run(&mut self, slot: Time) -> Stored<Option<RunRow>> {
        self.first(query(select_runs!("WHERE slot = ?")).bind(int(slot.0)), run).await
    }

    async fn rent_runs(&mut self, span: Span) -> Stored<(Vec<RunRow>, u64)> {
        let page = query(select_runs!("ORDER BY slot DESC LIMIT ? OFFSET ?"));
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), run).await?;
        Ok((rows, self.number(query("SELECT count(*) FROM rent_runs")).await?))
    }

    async fn due_leases(&mut self, times: RunTimes, after: LeaseId, limit: u64) -> Stored<Vec<LeaseId>> {
        let sql = "SELECT id FROM leases WHERE id > ? AND (due_at <= ? AND last_run < ? OR ends_at <= ?)
            ORDER BY id LIMIT ?";
        let due = query(sql).bind(int(after.0)).bind(int(times.as_of.0)).bind(int(times.slot.0));
        self.all(due.bind(int(times.now.0)).bind(int(limit)), |row| row.get(0).map(LeaseId)).await
    }

    async fn failures(&mut self, slot: Time, limit: u64) -> Stored<(Vec<RentFailure>, u64)> {
        let of = |sql| query(sql).bind(int(slot.0));
        let first = of("SELECT slot, lease_id, cause, attempts, settled FROM rent_failures
            WHERE slot = ? ORDER BY settled, lease_id LIMIT ?");
        let rows = self.all(first.bind(int(limit)), failure).await?;
        Ok((
            rows,
            self.number(of("SELECT count(*) FROM rent_failures WHERE slot = ? AND settled = 0")).await?,
        ))
    }
}

#[async_trait]
impl RentMut for SqlTx {
    async fn put_rent_run(&mut self, run: &RunRow) -> Stored<()> {
        let sql = "INSERT INTO rent_runs VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (slot) DO UPDATE SET started_at = ?2, finished_at = ?3, tally = ?4";
        let put = query(sql).bind(int(run.slot.0));
        let put = put.bind(int(run.started_at.0)).bind(run.finished_at.map(|time| int(time.0)));
        self.run(put.bind(serde_json::to_string(&run.tally)?)).await.map(drop)
    }

    async fn add_failure(&mut self, slot: Time, lease: LeaseId, cause: &str) -> Stored<()> {
        let sql = "INSERT INTO rent_failures VALUES (?, ?, ?, 1, 0) ON CONFLICT (slot, lease_id) DO UPDATE
            SET cause = excluded.cause, attempts = rent_failures.attempts + 1, settled = 0";
        self.run(query(sql).bind(int(slot.0)).bind(int(lease.0)).bind(cause)).await.map(drop)
    }

    async fn settle_failures(&mut self, leases: &[LeaseId]) -> Stored<()> {
        let sql = "UPDATE rent_failures SET settled = 1
            WHERE settled = 0 AND lease_id IN each(?, INTEGER)";
        self.run_each(sql, leases.iter().map(|id| id.0).collect()).await
    }
}
