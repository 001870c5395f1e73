//! Who may see, enter and change a zone. Every service asks here.

pub(crate) mod access_list;
mod effective_access;
pub(crate) mod permissions;
mod reach;

pub(crate) use effective_access::{Actor, EffectiveAccess, roles};
use hexshard_protocol::{OwnedZoneId, PlayerId, Rights};
pub(crate) use reach::{
    LastPlace, change_world, check_join, check_sight, check_way_in, forget_places, hex_in, last_hex,
    last_places, last_world, send_back_to_spawn,
};

use crate::access::permissions::Permission;
use crate::refusals::{ServiceResult, not_found};
use crate::store::durable::{OwnedZoneRow, ReadTx};
use crate::worlds::zone_info::ZoneInfo;

pub(crate) const HEX_RIGHTS: Rights = Rights { is_owner: false, can_build: true, can_moderate: false };

/// The zone, unless it is archived or hidden from the actor: both read as `not_found`.
pub(crate) async fn see(
    tx: &mut dyn ReadTx,
    actor: Actor,
    id: OwnedZoneId,
) -> ServiceResult<(OwnedZoneRow, EffectiveAccess)> {
    let (zone, access) = open(tx, actor, id).await?;
    if access.may_see() { Ok((zone, access)) } else { Err(not_found("zone", id)) }
}

/// For what lies inside the zone, such as chunks and assets. Refused as a join would be.
pub(crate) async fn enter(
    tx: &mut dyn ReadTx,
    actor: Actor,
    id: OwnedZoneId,
) -> ServiceResult<(OwnedZoneRow, EffectiveAccess)> {
    let (zone, access) = open(tx, actor, id).await?;
    access.check_entry()?;
    Ok((zone, access))
}

/// As [`see`], and `forbidden` without the permission.
pub(crate) async fn permit(
    tx: &mut dyn ReadTx,
    actor: Actor,
    id: OwnedZoneId,
    permission: Permission,
) -> ServiceResult<(OwnedZoneRow, EffectiveAccess)> {
    let (zone, access) = see(tx, actor, id).await?;
    access.require(permission)?;
    Ok((zone, access))
}

async fn open(
    tx: &mut dyn ReadTx,
    actor: Actor,
    id: OwnedZoneId,
) -> ServiceResult<(OwnedZoneRow, EffectiveAccess)> {
    let zone = tx.owned_zone(id).await?.filter(|zone| zone.archived_at.is_none());
    let zone = zone.ok_or_else(|| not_found("zone", id))?;
    let access = EffectiveAccess::of(tx, &zone, actor).await?;
    Ok((zone, access))
}

/// The rights of a player who may enter.
pub(crate) async fn admit(
    tx: &mut dyn ReadTx,
    zone_info: &ZoneInfo,
    player: PlayerId,
) -> ServiceResult<Rights> {
    let Some(zone) = zone_info.as_owned() else { return Ok(HEX_RIGHTS) };
    let access = EffectiveAccess::of_player(tx, zone, player).await?;
    access.check_entry()?;
    Ok(access.rights())
}
