//! The daily rent run.
//!
//! Each lease records the last run that dealt with it, in the transaction that bills it. So a run needs no
//! lock: starting it again, twice at once or after a crash only does what is left.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use hexshard_protocol::api::{Mail, NoticeKind};
use hexshard_protocol::{Code, LeaseId, OwnedZoneId, ServerId, ZoneId};
use serde_json::json;

use super::leases::zone_of;
use super::runs::{self, RentRun};
use super::{calendar, notices, vacating};
use crate::context::Context;
use crate::ledger;
use crate::mail;
use crate::refusals::{ServiceResult, internal};
use crate::requests::operator::{AdminAction, Operator};
use crate::store::durable::rent::{RentTally, RunRow, RunTimes};
use crate::store::durable::{Party, ReadTx, Tx};
use crate::system::clock::Time;
use crate::webhooks::{self, Event};

/// Leases in one transaction: few enough that a commit which waits behind it does not notice.
const BATCH: u64 = 250;
/// Ending a lease costs statements of its own, and may move many blocks.
const ENDINGS_PER_BATCH: usize = 16;
/// How soon a lease that failed is tried again, and one that does not renew is ended.
const RECHECK: Duration = Duration::from_secs(30);

/// Catches up at once, and then keeps the schedule. A round that fails has been logged, and is tried again.
pub(crate) async fn keep_schedule(cx: &Context) {
    loop {
        run(cx, Time::now()).await.ok();
        let now = Time::now();
        tokio::time::sleep(calendar::next_slot(now).since(now).min(RECHECK)).await;
    }
}

/// A repeat is harmless, so the operator's retry key is not needed.
pub(crate) async fn run_for(cx: &Context, operator: Operator, now: Time) -> ServiceResult<RentRun> {
    run(cx, now).await?;
    let mut tx = cx.durable.write().await?;
    let row = stored(&mut *tx, calendar::slot(now)).await?;
    let reply = runs::describe(&mut *tx, row).await?;
    let act = AdminAction { action: "run_rent", target: "rent".into(), detail: String::new() };
    Operator { retry: Default::default(), ..operator }.finish(tx, act, &()).await?;
    Ok(reply)
}

/// Does what is left of the run that `now` belongs to, and ends the leases whose time is up.
pub(super) async fn run(cx: &Context, now: Time) -> ServiceResult<()> {
    let began = Instant::now();
    let RunRow { slot, started_at, finished_at, .. } = open(cx, now).await?;
    let (times, mut after) = (RunTimes { slot, as_of: calendar::as_of(started_at), now }, LeaseId(0));
    loop {
        let due = cx.durable.peek().await?.due_leases(times, after, BATCH).await?;
        let Some(&last) = due.last() else { break };
        settle_all(cx, times, due).await?;
        after = last;
    }
    if finished_at.is_none() {
        let mut tx = cx.durable.write().await?;
        let mut row = stored(&mut *tx, slot).await?;
        row.finished_at.get_or_insert(now + began.elapsed());
        tx.put_rent_run(&row).await?;
        tx.commit().await?;
        if row.tally != RentTally::default() {
            tracing::info!(tally = ?row.tally, "rent has run");
        }
    }
    Ok(())
}

async fn open(cx: &Context, now: Time) -> ServiceResult<RunRow> {
    let slot = calendar::slot(now);
    if let Some(row) = cx.durable.peek().await?.rent_run(slot).await? {
        return Ok(row);
    }
    let mut tx = cx.durable.write().await?;
    let fresh = RunRow { slot, started_at: now, finished_at: None, tally: RentTally::default() };
    let row = tx.rent_run(slot).await?.unwrap_or(fresh);
    tx.put_rent_run(&row).await?;
    tx.commit().await?;
    Ok(row)
}

async fn stored(tx: &mut dyn ReadTx, slot: Time) -> ServiceResult<RunRow> {
    tx.rent_run(slot).await?.ok_or_else(|| internal("a rent run lost its row"))
}

/// A batch that fails is halved until the leases at fault stand alone.
async fn settle_all(cx: &Context, times: RunTimes, due: Vec<LeaseId>) -> ServiceResult<()> {
    let mut batches = vec![due];
    while let Some(mut batch) = batches.pop() {
        // A store that is away is no fault of any lease, and ends the round.
        let tx = cx.durable.write().await?;
        match settle(cx, tx, times, &batch).await {
            Ok(Settled { amended, holders, deferred }) => {
                for zone in amended {
                    cx.nudge_zone(ZoneId::Owned(zone)).await?;
                }
                for server in holders {
                    cx.nudge(server).await?;
                }
                batches.extend((!deferred.is_empty()).then_some(deferred));
            }
            Err(refusal) if batch.len() == 1 => {
                tracing::warn!(lease = %batch[0], %refusal, "a lease could not be settled");
                let cause = match refusal.code {
                    Code::Unavailable => "the store refused the change: the log has the cause",
                    _ => &refusal.message,
                };
                let mut tx = cx.durable.write().await?;
                tx.add_failure(times.slot, batch[0], cause).await?;
                tx.commit().await?;
            }
            Err(_) => {
                let later = batch.split_off(batch.len() / 2);
                batches.extend([later, batch]);
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Settled {
    /// The zones in which a lease ended.
    amended: BTreeSet<OwnedZoneId>,
    /// The servers whose players have been sent cargo or a notice.
    holders: BTreeSet<ServerId>,
    /// Left for another transaction.
    deferred: Vec<LeaseId>,
}

async fn settle(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    times: RunTimes,
    batch: &[LeaseId],
) -> ServiceResult<Settled> {
    let (mut run, leases) = (stored(&mut *tx, times.slot).await?, tx.leases(batch).await?);
    let mut zones = HashMap::new();
    for lease in &leases {
        if let Entry::Vacant(unknown) = zones.entry(lease.zone) {
            unknown.insert(zone_of(&mut *tx, lease.zone).await?);
        }
    }
    let accounts: BTreeSet<_> =
        leases.iter().flat_map(|lease| lease.accounts(zones[&lease.zone].owner)).collect();
    let mut ledger = ledger::open(&mut *tx, &Vec::from_iter(accounts)).await?;

    let (mut settled, mut rows, mut told, mut endings) = (Settled::default(), Vec::new(), Vec::new(), 0);
    for mut lease in leases {
        if endings == ENDINGS_PER_BATCH {
            settled.deferred.push(lease.id);
            continue;
        }
        let zone = &zones[&lease.zone];
        for kind in lease.settle(times, zone.owner, &mut ledger, &mut run.tally)? {
            let mut archive = None;
            if matches!(kind, NoticeKind::Evicted | NoticeKind::LeaseEnded) {
                let vacated = vacating::vacate(cx, &mut *tx, zone, &lease, times.now).await?;
                archive = vacated.archive;
                settled.holders.extend(vacated.holders);
                tx.amend_terms(zone.id).await?;
                settled.amended.insert(zone.id);
                endings += 1;
            }
            if kind == NoticeKind::Evicted {
                let mail = Mail::Eviction { sub_zone_id: lease.sub_zone, tenant_id: lease.tenant };
                mail::post(&mut *tx, Party::Zone(zone.zone_id()), mail).await?;
                let event = json!({
                    "lease_id": lease.id,
                    "zone_id": zone.id,
                    "sub_zone_id": lease.sub_zone,
                    "name": lease.name,
                    "player_id": lease.tenant,
                });
                webhooks::publish(&mut *tx, &[Event::platform("lease.evicted", event)]).await?;
            }
            told.extend(notices::for_both(&lease, zone.owner, kind, archive, times.now));
        }
        rows.push(lease.with_schedule());
    }

    ledger::save(&mut *tx, ledger, times.now).await?;
    tx.put_leases(&rows).await?;
    tx.add_notices(&told).await?;
    let lines = told.into_iter().map(|(player, notice)| (player, notice.text)).collect();
    settled.holders.extend(mail::notices::post(&mut *tx, mail::notices::Subject::Rent, lines).await?);
    tx.settle_failures(&rows.iter().map(|(lease, _)| lease.id).collect::<Vec<_>>()).await?;
    tx.put_rent_run(&run).await?;
    tx.commit().await?;
    Ok(settled)
}
