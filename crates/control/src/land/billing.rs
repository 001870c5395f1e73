//! The rules of a lease: its bills, its grace and its end. No IO and no clock.

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::{Account, Credits, Lease, LeaseStatus, NoticeKind, TransactionKind};

use super::calendar;
use crate::ledger::{LedgerBatch, Payment};
use crate::refusals::ServiceResult;
use crate::store::durable::land::{LeaseRow, LeaseSchedule};
use crate::store::durable::ledger::PaymentPurpose;
use crate::store::durable::rent::{RentTally, RunTimes};
use crate::system::clock::Time;

const PLATFORM_PERCENT: u64 = 5;
/// So that downtime cannot use up the grace.
const RUNS_OF_GRACE: u32 = 2;

impl LeaseRow {
    pub(super) fn renews(&self) -> bool {
        self.tenant_renews && self.owner_renews
    }

    pub(super) fn end_of(&self, number: u32) -> Time {
        calendar::start_of(self.period, self.signed_at, number.saturating_add(1))
    }

    pub(super) fn owed(&self) -> Credits {
        Credits(self.rent.0.saturating_mul(self.unpaid.len() as u64))
    }

    /// The row as it is saved.
    pub(super) fn with_schedule(self) -> (Self, LeaseSchedule) {
        let schedule = self.schedule();
        (self, schedule)
    }

    fn schedule(&self) -> LeaseSchedule {
        let billed_until = Some(self.end_of(self.last_billed));
        match self.status() {
            LeaseStatus::Ended | LeaseStatus::Evicted | LeaseStatus::Unknown => LeaseSchedule::default(),
            LeaseStatus::Grace => LeaseSchedule { due_at: Some(Time(0)), ends_at: None },
            LeaseStatus::Active if self.renews() => LeaseSchedule { due_at: billed_until, ends_at: None },
            LeaseStatus::Active => LeaseSchedule { due_at: None, ends_at: billed_until },
        }
    }

    pub(super) fn status(&self) -> LeaseStatus {
        match (self.ended_at, self.unpaid.is_empty()) {
            (None, true) => LeaseStatus::Active,
            (None, false) => LeaseStatus::Grace,
            (Some(_), true) => LeaseStatus::Ended,
            (Some(_), false) => LeaseStatus::Evicted,
        }
    }

    /// The accounts that its payments touch.
    pub(super) fn accounts(&self, owner: PlayerId) -> [Account; 3] {
        [Account::Player(self.tenant), Account::Player(owner), Account::Platform]
    }

    /// Pays the bill for one period.
    pub(super) fn pay(
        &mut self,
        number: u32,
        owner: PlayerId,
        ledger: &mut LedgerBatch,
    ) -> ServiceResult<()> {
        let fee = self.rent.0 * PLATFORM_PERCENT / 100;
        let (subject, bill) = (Some(self.sub_zone.to_string()), Some((self.id, number)));
        ledger.post(Payment {
            purpose: PaymentPurpose { subject, bill, ..TransactionKind::Rent.into() },
            from: Account::Player(self.tenant),
            to: vec![(Account::Player(owner), Credits(self.rent.0 - fee)), (Account::Platform, Credits(fee))],
        })?;
        self.last_paid = number;
        self.unpaid.retain(|&unpaid| unpaid != number);
        if self.unpaid.is_empty() {
            (self.notice_at, self.runs_since_notice) = (None, 0);
        }
        Ok(())
    }

    /// Does all that is due at these times, and gives the notices to send. Doing it again changes nothing.
    pub(super) fn settle(
        &mut self,
        times: RunTimes,
        owner: PlayerId,
        ledger: &mut LedgerBatch,
        tally: &mut RentTally,
    ) -> ServiceResult<Vec<NoticeKind>> {
        let mut news = Vec::new();
        if self.last_run < times.slot && self.schedule().due_at.is_some_and(|due| due <= times.as_of) {
            self.last_run = times.slot;
            // Old bills come first, so having the credits is as good as having paid them by hand.
            if let Some(notice_at) = self.notice_at {
                self.runs_since_notice += 1;
                self.collect(owner, ledger, tally)?;
                if self.unpaid.is_empty() {
                    news.push(NoticeKind::ArrearsPaid);
                } else if self.runs_since_notice >= RUNS_OF_GRACE
                    && times.now >= calendar::grace_until(notice_at)
                {
                    (self.ended_at, self.notice_at) = (Some(times.now), None);
                    tally.evicted += 1;
                    return Ok(vec![NoticeKind::Evicted]);
                }
            }
            let running = calendar::number_at(self.period, self.signed_at, times.as_of);
            if self.renews() && running > self.last_billed {
                self.last_billed = running;
                self.unpaid.push(running);
                tally.billed += 1;
                self.collect(owner, ledger, tally)?;
            }
            if !self.unpaid.is_empty() && self.notice_at.is_none() {
                self.notice_at = Some(times.now.max(times.as_of));
                tally.overdue += 1;
                news.push(NoticeKind::RentOverdue);
            }
        }
        if self.schedule().ends_at.is_some_and(|end| end <= times.now) {
            self.ended_at = Some(times.now);
            tally.ended += 1;
            news.push(NoticeKind::LeaseEnded);
        }
        Ok(news)
    }

    /// Pays as many bills as the tenant can, oldest first.
    fn collect(
        &mut self,
        owner: PlayerId,
        ledger: &mut LedgerBatch,
        tally: &mut RentTally,
    ) -> ServiceResult<()> {
        while let Some(&oldest) = self.unpaid.first()
            && ledger.balance(self.tenant) >= self.rent
        {
            self.pay(oldest, owner, ledger)?;
            tally.paid += 1;
            tally.collected.0 = tally.collected.0.saturating_add(self.rent.0);
        }
        Ok(())
    }
}

impl From<LeaseRow> for Lease {
    fn from(row: LeaseRow) -> Self {
        Self {
            id: row.id,
            sub_zone_id: row.sub_zone,
            zone_id: row.zone,
            tenant_id: row.tenant,
            status: row.status(),
            rent: row.rent,
            period: row.period,
            signed_at: row.signed_at.into(),
            paid_until: row.end_of(row.last_paid).into(),
            grace_until: row.notice_at.map(|notice_at| calendar::grace_until(notice_at).into()),
            owed: if row.ended_at.is_none() { row.owed() } else { Credits(0) },
            auto_renew: row.renews(),
            tenant_renews: row.tenant_renews,
            owner_renews: row.owner_renews,
            builders: row.builders,
            sub_zone_name: row.name,
        }
    }
}
