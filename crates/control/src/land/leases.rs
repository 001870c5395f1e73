//! Signing a lease, and what its two sides can do while it runs.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Lease, LeaseChange, LeaseRequest, NoticeKind, Pagination, SubZone};
use hexshard_protocol::{Code, LeaseId, OwnedZoneId, PlayerId, SubZoneId, ZoneId};
use serde::Serialize;
use utoipa::ToSchema;

use super::sub_zones::{describe, find};
use super::{archives, notices};
use crate::access::permissions::Permission;
use crate::access::{self, Actor};
use crate::context::Context;
use crate::ledger;
use crate::refusals::{ServiceResult, internal, not_found, refuse, require};
use crate::requests::paging::Page;
use crate::requests::retry::Retry;
use crate::store::durable::land::{LeaseRow, SubZoneRow};
use crate::store::durable::{Counter, OwnedZoneRow, ReadTx, Tx};
use crate::system::clock::Time;
use crate::zones::request::Request;

const MAX_BUILDERS: usize = 32;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct LeaseList {
    /// Newest first.
    leases: Vec<Lease>,
    pagination: Pagination,
}

pub(crate) async fn list(cx: &Context, tenant: PlayerId, page: Page) -> ServiceResult<LeaseList> {
    let (rows, total) = cx.durable.snapshot().await?.leases_of(tenant, false, page.span()).await?;
    Ok(LeaseList { leases: rows.into_iter().map(Lease::from).collect(), pagination: page.of(total) })
}

pub(super) async fn zone_of(tx: &mut dyn ReadTx, id: OwnedZoneId) -> ServiceResult<OwnedZoneRow> {
    tx.owned_zone(id)
        .await?
        .ok_or_else(|| internal(format_args!("a lease names zone {id}, which is missing")))
}

/// Pays for the first period.
pub(crate) async fn sign(
    cx: &Context,
    tenant: PlayerId,
    id: SubZoneId,
    request: LeaseRequest,
    mut retry: Retry,
    now: Time,
) -> ServiceResult<SubZone> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &request).await? {
        return Ok(reply);
    }
    let (row, running) = find(&mut *tx, Actor::Player(tenant), id).await?;
    let (zone, _) = access::enter(&mut *tx, Actor::Player(tenant), row.zone).await?;
    if running.is_some() {
        return refuse(Code::Leased, format!("sub-zone {id} is leased already"));
    }
    let agreed = request.rent.map(|rent| rent.checked()).transpose()?;
    if (agreed.unwrap_or(row.rent), request.period.unwrap_or(row.period)) != (row.rent, row.period) {
        return refuse(Code::OfferChanged, format!("the rent or the period of sub-zone {id} has changed"));
    }
    let mut lease = LeaseRow {
        id: LeaseId(tx.take_numbers(Counter::Lease, 1).await?),
        sub_zone: id,
        name: row.name.clone(),
        zone: zone.id,
        tenant,
        rent: row.rent,
        period: row.period,
        signed_at: now,
        tenant_renews: request.auto_renew.unwrap_or(true),
        owner_renews: true,
        builders: Vec::new(),
        last_billed: 0,
        last_paid: 0,
        unpaid: Vec::new(),
        notice_at: None,
        runs_since_notice: 0,
        last_run: Time(0),
        ended_at: None,
    };
    let mut ledger = ledger::open(&mut *tx, &lease.accounts(zone.owner)).await?;
    lease.pay(0, zone.owner, &mut ledger)?;
    ledger::save(&mut *tx, ledger, now).await?;
    archives::note_fixtures(&mut *tx, lease.id, &row).await?;
    save(cx, tx, row, lease, retry).await
}

pub(crate) async fn change(
    cx: &Context,
    mut by: Request,
    id: SubZoneId,
    change: LeaseChange,
    now: Time,
) -> ServiceResult<SubZone> {
    let (mut tx, actor) = (cx.durable.write().await?, by.actor);
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &change).await? {
        return Ok(reply);
    }
    let (row, mut lease) = find_running(&mut *tx, actor, id).await?;
    let (is_tenant, renewed) = (actor.player() == Some(lease.tenant), lease.renews());
    if is_tenant {
        lease.tenant_renews = change.auto_renew.unwrap_or(lease.tenant_renews);
    } else {
        access::permit(&mut *tx, actor, row.zone, Permission::ManageLand).await?;
        lease.owner_renews = change.auto_renew.unwrap_or(lease.owner_renews);
    }
    if let Some(builders) = change.builders {
        if !is_tenant {
            return refuse(Code::Forbidden, "only the tenant names a lease's builders");
        }
        // The earlier list too, which is not noted if the first release stored it.
        tx.note_builders(lease.id, &lease.builders).await?;
        lease.builders = existing(&mut *tx, builders).await?;
        tx.note_builders(lease.id, &lease.builders).await?;
    }
    if renewed && !lease.renews() {
        let owner = zone_of(&mut *tx, row.zone).await?.owner;
        tx.add_notices(&notices::for_both(&lease, owner, NoticeKind::RenewalStopped, None, now)).await?;
    }
    tx.put_leases(&[lease.clone().with_schedule()]).await?;
    by.finish(cx, tx, row.zone, ("edit_lease", row.name.clone()), describe(row, Some(lease))).await
}

/// Pays every unpaid bill, or none.
pub(crate) async fn pay(
    cx: &Context,
    tenant: PlayerId,
    id: SubZoneId,
    mut retry: Retry,
    now: Time,
) -> ServiceResult<SubZone> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &()).await? {
        return Ok(reply);
    }
    let (row, mut lease) = find_running(&mut *tx, Actor::Player(tenant), id).await?;
    if lease.tenant != tenant {
        return refuse(Code::Forbidden, "only the tenant pays a lease's bills");
    }
    if !lease.unpaid.is_empty() {
        let owner = zone_of(&mut *tx, row.zone).await?.owner;
        let mut ledger = ledger::open(&mut *tx, &lease.accounts(owner)).await?;
        let (owed, held) = (lease.owed(), ledger.balance(tenant));
        if held < owed {
            return refuse(
                Code::InsufficientCredits,
                format!("{owed} credits are owed, and you have {held}"),
            );
        }
        for number in lease.unpaid.clone() {
            lease.pay(number, owner, &mut ledger)?;
        }
        ledger::save(&mut *tx, ledger, now).await?;
        tx.add_notices(&notices::for_both(&lease, owner, NoticeKind::ArrearsPaid, None, now)).await?;
    }
    save(cx, tx, row, lease, retry).await
}

async fn find_running(
    tx: &mut dyn ReadTx,
    actor: Actor,
    id: SubZoneId,
) -> ServiceResult<(SubZoneRow, LeaseRow)> {
    let (row, lease) = find(tx, actor, id).await?;
    Ok((row, lease.ok_or_else(|| not_found("running lease of sub-zone", id))?))
}

async fn existing(tx: &mut dyn ReadTx, players: Vec<PlayerId>) -> ServiceResult<Vec<PlayerId>> {
    let players = Vec::from_iter(BTreeSet::from_iter(players));
    require(players.len() <= MAX_BUILDERS, format_args!("a tenant may name {MAX_BUILDERS} builders"))?;
    let known = tx.players(&players).await?;
    match players.iter().find(|&&player| known.iter().all(|row| row.id != player)) {
        Some(unknown) => Err(not_found("player", unknown)),
        None => Ok(players),
    }
}

async fn save(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    row: SubZoneRow,
    lease: LeaseRow,
    retry: Retry,
) -> ServiceResult<SubZone> {
    tx.put_leases(&[lease.clone().with_schedule()]).await?;
    let reply = describe(row, Some(lease));
    retry.remember(&mut *tx, &reply).await?;
    tx.amend_terms(reply.zone_id).await?;
    tx.commit().await?;
    cx.nudge_zone(ZoneId::Owned(reply.zone_id)).await?;
    Ok(reply)
}
