//! Runs that are late, repeated, cut short or out of order.

use std::pin::pin;

use hexshard_protocol::api::LeaseStatus;

use super::*;

const SIGNED: &str = "2027-01-10T12:00:00Z";

/// A daily lease of 100 credits, whose tenant holds `credits` after signing.
async fn let_out(town: &Town, credits: u64) -> (PlayerId, SubZoneId) {
    let stall = town.offer(town.landlord().await, 0, 100, Period::Daily).await;
    let tenant = town.player().await;
    town.grant(tenant, 100 + credits).await;
    town.sign(tenant, stall, true, at(SIGNED)).await.unwrap();
    (tenant, stall)
}

#[tokio::test]
async fn a_run_that_is_killed_midway_bills_the_rest_and_only_the_rest_after_a_restart() {
    // Three batches, as the second may be on its way to the disk when the first is seen.
    const LEASES: u64 = 510;
    let town = Town::new().await;
    let (landlord, tenant) = (town.landlord().await, town.player().await);
    town.grant(tenant, LEASES * 3).await;
    for place in 0..LEASES as i32 {
        let stall = town.offer(landlord, place, 1, Period::Daily).await;
        town.sign(tenant, stall, true, at(SIGNED)).await.unwrap();
    }
    {
        // The run advances only when polled here, and stops at each commit.
        let mut run = pin!(town.run("2027-01-12T06:00:00Z"));
        while town.credits(tenant).await == LEASES * 2 {
            assert!(futures_util::FutureExt::now_or_never(&mut run).is_none());
        }
    }
    let town = town.restart().await;
    assert!((LEASES + 1..LEASES * 2).contains(&town.credits(tenant).await));
    // By now another period has begun, which is the next run's to bill.
    town.run("2027-01-12T18:00:00Z").await;
    assert_eq!(town.credits(tenant).await, LEASES);
    town.assert_sound().await;
}

#[tokio::test]
async fn a_clock_that_is_set_back_bills_nothing_twice() {
    let town = Town::new().await;
    let (tenant, _) = let_out(&town, 1000).await;
    for day in [12, 14, 12, 13, 9, 14] {
        town.run(&format!("2027-01-{day:02}T06:00:00Z")).await;
    }
    assert_eq!(town.credits(tenant).await, 800);
    town.run("2027-01-15T06:00:00Z").await;
    assert_eq!(town.credits(tenant).await, 700);
    town.assert_sound().await;
}

#[tokio::test]
async fn periods_that_pass_wholly_during_downtime_are_not_charged() {
    let town = Town::new().await;
    let (tenant, stall) = let_out(&town, 1000).await;
    town.run("2027-01-20T13:00:00Z").await;
    town.run("2027-01-21T06:00:00Z").await;
    assert_eq!(town.credits(tenant).await, 900);
    assert_eq!(town.lease(stall).await.unwrap().paid_until, DateTime::from(at("2027-01-21T12:00:00Z")));
}

#[tokio::test]
async fn downtime_cannot_use_up_the_grace() {
    let town = Town::new().await;
    let (_, stall) = let_out(&town, 0).await;
    town.run("2027-01-12T06:00:00Z").await;
    for now in ["2027-01-20T09:00:00Z", "2027-01-20T10:00:00Z"] {
        town.run(now).await;
        assert_eq!(town.lease(stall).await.unwrap().status, LeaseStatus::Grace);
    }
    town.run("2027-01-21T06:00:00Z").await;
    assert_eq!(town.lease(stall).await, None);
}

#[tokio::test]
async fn grace_lasts_48_hours_in_whole_minutes_however_many_runs_there_are() {
    for (notice, last_in_grace, evicting) in [
        ("2027-01-12T06:00:09Z", "2027-01-13T06:00:00Z", "2027-01-14T06:00:01Z"),
        ("2027-01-12T06:01:00Z", "2027-01-14T06:00:59Z", "2027-01-15T06:00:00Z"),
    ] {
        let town = Town::new().await;
        let (_, stall) = let_out(&town, 0).await;
        for now in [notice, "2027-01-13T06:00:00Z", last_in_grace] {
            town.run(now).await;
            assert_eq!(town.lease(stall).await.unwrap().status, LeaseStatus::Grace);
        }
        town.run(evicting).await;
        assert_eq!(town.lease(stall).await, None);
        town.assert_sound().await;
    }
}

#[tokio::test]
async fn more_evictions_than_one_transaction_takes_all_happen_in_one_run() {
    let town = Town::new().await;
    let (landlord, tenant, mut stalls) = (town.landlord().await, town.player().await, Vec::new());
    town.grant(tenant, 40).await;
    for place in 0..40 {
        stalls.push(town.offer(landlord, place, 1, Period::Daily).await);
        town.sign(tenant, stalls[place as usize], true, at(SIGNED)).await.unwrap();
    }
    for day in 12..=14 {
        town.run(&format!("2027-01-{day}T06:00:00Z")).await;
    }
    assert_eq!(town.cx.durable.peek().await.unwrap().running_leases(&stalls).await.unwrap(), []);
    town.assert_sound().await;
}
