//! A year of random leases, payments and outages, held to the model at every step.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use fastrand::Rng;
use hexshard_protocol::api::{Account, LeaseChange, SubZoneChange};

use super::model::{Date, Model, Stall};
use super::*;

const SEED: u64 = 1;

struct Year {
    town: Town,
    model: Model,
    ids: Vec<SubZoneId>,
    rng: Rng,
    now: Date,
}

impl Year {
    async fn begin(seed: u64) -> Self {
        let (town, mut model, mut ids, mut rng) =
            (Town::new().await, Model::default(), Vec::new(), Rng::with_seed(seed));
        for _ in 0..2 {
            let landlord @ (owner, _) = town.landlord().await;
            model.purses.platform += 100;
            model.purses.players.extend([(owner, 0), (town.player().await, 0), (town.player().await, 0)]);
            for (place, period) in (0..).zip([Period::Daily, Period::Daily, Period::Weekly, Period::Monthly])
            {
                let rent = rng.u64(1..90);
                ids.push(town.offer(landlord, place, rent, period).await);
                model.stalls.push(Stall { owner, rent, period, lease: None });
            }
        }
        Self { town, model, ids, rng, now: at("2027-12-28T06:00:00Z").into() }
    }

    fn time(&self) -> Time {
        Time(self.now.timestamp_millis() as u64)
    }

    async fn run(&mut self) {
        let run = || rent::run(&self.town.cx, self.time());
        if self.now.timestamp() % 5 == 0 {
            tokio::try_join!(run(), run()).unwrap();
        } else {
            run().await.unwrap();
        }
        self.model.run(self.now);
    }

    /// Grace is short, so it needs more than its share of events and outages.
    fn in_grace(&self) -> Option<usize> {
        self.model.stalls.iter().position(|stall| stall.lease.as_ref().is_some_and(|it| it.grace.is_some()))
    }

    async fn act(&mut self) {
        let stall = self.in_grace().filter(|_| self.rng.bool()).unwrap_or(self.rng.usize(..self.ids.len()));
        let (cx, time) = (&self.town.cx, self.time());
        let (id, owner) = (self.ids[stall], self.model.stalls[stall].owner);
        let anyone = *self.rng.choice(self.model.purses.players.keys()).unwrap();
        match (self.rng.u8(..10), &mut self.model.stalls[stall].lease) {
            (0..3, lease) => {
                let (player, credits) = (lease.as_ref().map_or(anyone, |it| it.tenant), self.rng.u64(1..200));
                self.town.grant(player, credits).await;
                *self.model.purses.players.get_mut(&player).unwrap() += credits;
            }
            (3, _) => {
                let rent = self.rng.u64(1..90);
                let change = SubZoneChange { rent: Some(rent.into()), ..SubZoneChange::default() };
                sub_zones::change(cx, by(owner), id, change).await.unwrap();
                self.model.stalls[stall].rent = rent;
            }
            (4..6, Some(lease)) => {
                let (side, wish) = (usize::from(lease.tenant != owner && self.rng.bool()), self.rng.bool());
                let change = LeaseChange { auto_renew: Some(wish), builders: None };
                leases::change(cx, by([lease.tenant, owner][side]), id, change, time).await.unwrap();
                lease.renews[side] = wish;
            }
            (6..9, Some(lease)) => {
                let paid = leases::pay(cx, lease.tenant, id, Retry::default(), time).await;
                assert_eq!(paid.map(drop).map_err(|refusal| refusal.code), self.model.pay(stall));
            }
            _ => {
                let renews = self.rng.u8(..5) > 0;
                let signed = self.town.sign(anyone, id, renews, time).await.map_err(|refusal| refusal.code);
                assert_eq!(signed, self.model.sign(stall, anyone, renews, self.now));
            }
        }
    }

    async fn compare(&self) {
        let mut tx = self.town.cx.durable.snapshot().await.unwrap();
        let balances: BTreeMap<_, _> = tx.all_balances().await.unwrap().into_iter().collect();
        assert_eq!(balances.values().sum::<i64>(), 0, "at {}", self.now);
        let players =
            self.model.purses.players.iter().map(|(&player, &held)| (Account::Player(player), held));
        for (account, expected) in players.chain([(Account::Platform, self.model.purses.platform)]) {
            assert_eq!(
                balances.get(&account).map_or(0, |&it| it),
                expected as i64,
                "{account} at {}",
                self.now
            );
        }
        let leases: Vec<_> =
            tx.running_leases(&self.ids).await.unwrap().into_iter().map(Lease::from).collect();
        for (id, stall) in self.ids.iter().zip(&self.model.stalls) {
            let real = leases.iter().find(|lease| lease.sub_zone_id == *id);
            let expected = stall.lease.as_ref().map(|it| {
                let grace_until = it.grace.map(|(notice, _)| notice + TimeDelta::hours(48));
                (it.tenant, it.paid_until, grace_until, it.rent * it.debts.len() as u64)
            });
            let real = real.map(|it| (it.tenant_id, it.paid_until, it.grace_until, it.owed.0));
            assert_eq!(real, expected, "{id} at {}", self.now);
        }
    }
}

#[tokio::test]
async fn a_year_of_leases_payments_and_outages_agrees_with_the_model() {
    let mut year = Year::begin(SEED).await;
    let mut six = year.now;
    let end = six + TimeDelta::days(366);
    while six < end {
        year.now = six + TimeDelta::seconds(year.rng.i64(0..5));
        let odds = if year.in_grace().is_some() { 4 } else { 20 };
        if year.rng.u8(..odds) == 0 {
            // Down over 06:00 or for days, and catching up at start.
            six += TimeDelta::days(year.rng.i64(0..6));
            year.now = six + TimeDelta::seconds(year.rng.i64(0..86_000));
            year.town = year.town.restart().await;
        }
        six += TimeDelta::days(1);
        year.run().await;
        year.compare().await;
        for _ in 0..year.rng.u8(..6) {
            year.now += TimeDelta::seconds(year.rng.i64(0..=(six - year.now).num_seconds() / 2));
            if year.rng.u8(..6) == 0 {
                year.run().await
            } else {
                year.act().await
            }
            year.compare().await;
        }
    }
    year.town.assert_sound().await;
    assert_eq!(year.model.seen.len(), 7, "the year left something untried: {:?}", year.model.seen);
}
