//! The rules of rent, written plainly. It shares no code with the services: it walks periods one by one, and
//! keeps dates where they keep numbers.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta, Timelike, Utc};
use hexshard_protocol::api::Period;
use hexshard_protocol::{Code, PlayerId};

pub(super) type Date = DateTime<Utc>;

pub(super) struct Stall {
    pub(super) owner: PlayerId,
    pub(super) rent: u64,
    pub(super) period: Period,
    pub(super) lease: Option<Tenancy>,
}

pub(super) struct Tenancy {
    pub(super) tenant: PlayerId,
    pub(super) rent: u64,
    signed: Date,
    /// The tenant's wish and the owner's.
    pub(super) renews: [bool; 2],
    pub(super) paid_until: Date,
    billed_until: Date,
    /// When each unpaid period ends.
    pub(super) debts: Vec<Date>,
    /// The notice's minute, and the runs since.
    pub(super) grace: Option<(Date, u32)>,
}

#[derive(Default)]
pub(super) struct Purses {
    pub(super) players: BTreeMap<PlayerId, u64>,
    pub(super) platform: u64,
}

#[derive(Default)]
pub(super) struct Model {
    pub(super) purses: Purses,
    pub(super) stalls: Vec<Stall>,
    /// Stalls in the order of their latest signing, in which a run takes them.
    order: Vec<usize>,
    days_run: BTreeSet<NaiveDate>,
    /// How often each thing has happened, to show that a year tries them all.
    pub(super) seen: BTreeMap<&'static str, u32>,
}

fn end_of_period(signed: Date, period: Period, during: Date) -> Date {
    let after = |count: u32| match period {
        Period::Daily => signed + TimeDelta::days(count.into()),
        Period::Weekly => signed + TimeDelta::weeks(count.into()),
        Period::Monthly => {
            let months = signed.month0() + count;
            let on = |day| NaiveDate::from_ymd_opt(signed.year() + months as i32 / 12, months % 12 + 1, day);
            (1..=signed.day()).rev().find_map(on).unwrap().and_time(signed.time()).and_utc()
        }
    };
    (1..).map(after).find(|&end| end > during).unwrap()
}

fn minute(date: Date) -> Date {
    date.with_second(0).unwrap()
}

impl Purses {
    fn pay(&mut self, tenant: PlayerId, owner: PlayerId, rent: u64) -> bool {
        let Some(left) = self.players[&tenant].checked_sub(rent) else { return false };
        self.players.insert(tenant, left);
        self.platform += rent / 20;
        *self.players.get_mut(&owner).unwrap() += rent - rent / 20;
        true
    }

    fn pay_debts(&mut self, lease: &mut Tenancy, owner: PlayerId) {
        while !lease.debts.is_empty() && self.pay(lease.tenant, owner, lease.rent) {
            lease.paid_until = lease.debts.remove(0);
        }
        lease.grace = lease.grace.filter(|_| !lease.debts.is_empty());
    }
}

impl Model {
    pub(super) fn sign(
        &mut self,
        stall: usize,
        tenant: PlayerId,
        renews: bool,
        now: Date,
    ) -> Result<(), Code> {
        let Stall { owner, rent, period, ref mut lease } = self.stalls[stall];
        if lease.is_some() {
            return Err(Code::Leased);
        }
        if !self.purses.pay(tenant, owner, rent) {
            return Err(Code::InsufficientCredits);
        }
        self.order.retain(|&other| other != stall);
        self.order.push(stall);
        let (end, renews, debts) = (end_of_period(now, period, now), [renews, true], Vec::new());
        *lease = Some(Tenancy {
            tenant,
            rent,
            signed: now,
            renews,
            paid_until: end,
            billed_until: end,
            debts,
            grace: None,
        });
        Ok(())
    }

    pub(super) fn pay(&mut self, stall: usize) -> Result<(), Code> {
        let Stall { owner, ref mut lease, .. } = self.stalls[stall];
        let lease = lease.as_mut().unwrap();
        if self.purses.players[&lease.tenant] < lease.rent * lease.debts.len() as u64 {
            return Err(Code::InsufficientCredits);
        }
        if !lease.debts.is_empty() {
            *self.seen.entry("arrears paid").or_default() += 1;
        }
        self.purses.pay_debts(lease, owner);
        Ok(())
    }

    pub(super) fn run(&mut self, now: Date) {
        let is_first = self.days_run.insert((now - TimeDelta::hours(6)).date_naive());
        let billing_time = if (now.hour(), now.minute()) == (6, 0) { minute(now) } else { now };
        let mut note = |what| *self.seen.entry(what).or_default() += 1;
        for &place in &self.order {
            let stall = &mut self.stalls[place];
            let Some(lease) = &mut stall.lease else { continue };
            let renews = lease.renews == [true, true];
            if is_first {
                self.purses.pay_debts(lease, stall.owner);
                if let Some((notice, runs)) = &mut lease.grace {
                    *runs += 1;
                    let is_over = minute(now) - *notice >= TimeDelta::hours(48);
                    if is_over && *runs >= 2 {
                        note("eviction");
                        stall.lease = None;
                        continue;
                    }
                    note(if is_over { "grace kept through downtime" } else { "grace" });
                }
                if renews && billing_time >= lease.billed_until {
                    note(if stall.period == Period::Monthly { "monthly bill" } else { "bill" });
                    lease.billed_until = end_of_period(lease.signed, stall.period, billing_time);
                    lease.debts.push(lease.billed_until);
                    self.purses.pay_debts(lease, stall.owner);
                }
                if !lease.debts.is_empty() {
                    lease.grace.get_or_insert((minute(now), 0));
                }
            }
            if !renews && lease.debts.is_empty() && lease.paid_until <= now {
                note("end");
                stall.lease = None;
            }
        }
    }
}
