//! Drawing, changing and reading sub-zones.

use std::collections::HashMap;

use hexshard_protocol::api::{NewSubZone, Pagination, SubZone, SubZoneChange};
use hexshard_protocol::{Code, OwnedZoneId, Refusal, SubZoneId};
use hexshard_world::{BlockPos, Cuboid};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::permissions::Permission;
use crate::access::{self, Actor};
use crate::context::Context;
use crate::names;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::requests::paging::Page;
use crate::store::durable::land::{LeaseRow, SubZoneRow};
use crate::store::durable::{Counter, OwnedZoneRow, ReadTx};
use crate::zones::request::Request;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct SubZoneList {
    /// Oldest first.
    sub_zones: Vec<SubZone>,
    pagination: Pagination,
}

pub(super) fn describe(row: SubZoneRow, lease: Option<LeaseRow>) -> SubZone {
    let SubZoneRow { id, zone, name, cells: Cuboid { min, max }, rent, period } = row;
    SubZone { id, zone_id: zone, name, min, max, rent, period, lease: lease.map(Into::into) }
}

/// With its running lease. It is hidden wherever its zone is, but a tenant who has been shut out of the zone
/// must still be able to pay and to stop renewing.
pub(super) async fn find(
    tx: &mut dyn ReadTx,
    actor: Actor,
    id: SubZoneId,
) -> ServiceResult<(SubZoneRow, Option<LeaseRow>)> {
    let hidden = || not_found("sub-zone", id);
    let row = tx.sub_zone(id).await?.ok_or_else(hidden)?;
    let lease = tx.running_leases(&[id]).await?.pop();
    if lease.as_ref().is_some_and(|lease| actor.player() == Some(lease.tenant)) {
        actor.check_account(tx).await?;
    } else {
        let hide = |refusal: Refusal| if refusal.code == Code::NotFound { hidden() } else { refusal };
        access::see(tx, actor, row.zone).await.map_err(hide)?;
    }
    Ok((row, lease))
}

pub(crate) async fn get(cx: &Context, actor: Actor, id: SubZoneId) -> ServiceResult<SubZone> {
    let (row, lease) = find(&mut *cx.durable.snapshot().await?, actor, id).await?;
    Ok(describe(row, lease))
}

pub(crate) async fn list(
    cx: &Context,
    actor: Actor,
    zone: OwnedZoneId,
    page: Page,
) -> ServiceResult<SubZoneList> {
    let mut tx = cx.durable.snapshot().await?;
    access::see(&mut *tx, actor, zone).await?;
    let all = tx.sub_zones(zone).await?;
    let pagination = page.of(all.len() as u64);
    let rows: Vec<_> = page.cut(all).collect();
    let leases = tx.running_leases(&rows.iter().map(|row| row.id).collect::<Vec<_>>()).await?;
    let mut leases: HashMap<_, _> = leases.into_iter().map(|lease| (lease.sub_zone, lease)).collect();
    let with_lease = |row: SubZoneRow| {
        let lease = leases.remove(&row.id);
        describe(row, lease)
    };
    Ok(SubZoneList { sub_zones: rows.into_iter().map(with_lease).collect(), pagination })
}

pub(crate) async fn create(
    cx: &Context,
    mut by: Request,
    zone: OwnedZoneId,
    new: NewSubZone,
) -> ServiceResult<SubZone> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &new).await? {
        return Ok(reply);
    }
    let (zone, _) = access::permit(&mut *tx, by.actor, zone, Permission::ManageLand).await?;
    let row = SubZoneRow {
        id: SubZoneId(tx.take_numbers(Counter::SubZone, 1).await?),
        zone: zone.id,
        name: checked_name(cx, &new.name)?,
        cells: Cuboid { min: new.min, max: new.max },
        rent: new.rent.checked()?,
        period: new.period,
    };
    let (others, most) = (tx.sub_zones(zone.id).await?, cx.limits().sub_zones_per_zone);
    check_box(&row, &zone, &others)?;
    if others.len() >= most {
        return refuse(Code::TooManySubZones, format!("a zone may have {most} sub-zones"));
    }
    tx.put_sub_zone(&row).await?;
    let reply = describe(row, None);
    by.finish(cx, tx, zone.id, ("create_sub_zone", reply.name.clone()), reply).await
}

pub(crate) async fn change(
    cx: &Context,
    mut by: Request,
    id: SubZoneId,
    change: SubZoneChange,
) -> ServiceResult<SubZone> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &change).await? {
        return Ok(reply);
    }
    let (old, mut lease) = find(&mut *tx, by.actor, id).await?;
    let (zone, _) = access::permit(&mut *tx, by.actor, old.zone, Permission::ManageLand).await?;
    let row = SubZoneRow {
        name: change.name.map_or(Ok(old.name), |name| checked_name(cx, &name))?,
        cells: Cuboid { min: change.min.unwrap_or(old.cells.min), max: change.max.unwrap_or(old.cells.max) },
        rent: change.rent.map_or(Ok(old.rent), |rent| rent.checked())?,
        period: change.period.unwrap_or(old.period),
        ..old
    };
    if let Some(lease) = &mut lease {
        if row.cells != old.cells {
            return refuse(Code::Leased, format!("sub-zone {id} cannot move while it is leased"));
        }
        lease.name.clone_from(&row.name);
    }
    check_box(&row, &zone, &tx.sub_zones(zone.id).await?)?;
    tx.put_sub_zone(&row).await?;
    let reply = describe(row, lease);
    by.finish(cx, tx, zone.id, ("edit_sub_zone", reply.name.clone()), reply).await
}

/// Its blocks stay where they are.
pub(crate) async fn remove(cx: &Context, mut by: Request, id: SubZoneId) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(()) = by.retry.stored_reply(&mut *tx, &()).await? {
        return Ok(());
    }
    let (row, lease) = find(&mut *tx, by.actor, id).await?;
    access::permit(&mut *tx, by.actor, row.zone, Permission::ManageLand).await?;
    if lease.is_some() {
        return refuse(
            Code::Leased,
            format!("sub-zone {id} is leased: stop its renewal, and wait for its end"),
        );
    }
    tx.remove_sub_zone(id).await?;
    by.finish(cx, tx, row.zone, ("delete_sub_zone", row.name), ()).await
}

fn checked_name(cx: &Context, name: &str) -> ServiceResult<String> {
    names::check(name, 1..=cx.limits().zone_name_chars)
}

fn check_box(row: &SubZoneRow, zone: &OwnedZoneRow, all: &[SubZoneRow]) -> ServiceResult<()> {
    let (cells, bounds) = (row.cells, zone.bounds());
    let show = |BlockPos { x, y, z }| format!("{x},{y},{z}");
    // A box overlaps itself unless its corners are the wrong way round.
    if !cells.overlaps(cells) {
        let (min, max) = (show(cells.min), show(cells.max));
        return refuse(Code::InvertedBox, format!("min {min} lies beyond max {max} on some axis"));
    }
    if !bounds.contains(cells.min) || !bounds.contains(cells.max) {
        return refuse(Code::OutOfBounds, format!("the box must lie from 0,0,0 to {}", show(bounds.max)));
    }
    match all.iter().find(|other| other.id != row.id && other.cells.overlaps(cells)) {
        Some(other) => refuse(Code::Overlap, format!("the box overlaps {} ({})", other.name, other.id)),
        None => Ok(()),
    }
}
