//! Who may see, enter and change a zone. Every service asks here.

mod clearance;
mod reach;
pub(crate) mod terms;

pub(crate) use clearance::{Actor, Clearance, roles};
use hexshard_protocol::{OwnedZoneId, PlayerId, Rights};
pub(crate) use reach::{
    LastPlace, SPAWN, change_world, check_join, check_sight, forget_places, hex_in, last_hex, last_places,
};

use crate::permissions::Permission;
use crate::refusals::{Answer, not_found};
use crate::site::Site;
use crate::store::durable::{OwnedZoneRow, Tx};

pub(crate) const HEX_RIGHTS: Rights = Rights { is_owner: false, can_build: true, can_moderate: false };

/// The zone, unless it is archived or hidden from the actor: both read as `not_found`.
pub(crate) async fn see(tx: &mut dyn Tx, actor: Actor, id: OwnedZoneId) -> Answer<(OwnedZoneRow, Clearance)> {
    let (zone, clearance) = open(tx, actor, id).await?;
    if clearance.may_see() { Ok((zone, clearance)) } else { Err(not_found("zone", id)) }
}

/// For what lies inside the zone, such as chunks and assets. Refused as a join would be.
pub(crate) async fn enter(
    tx: &mut dyn Tx,
    actor: Actor,
    id: OwnedZoneId,
) -> Answer<(OwnedZoneRow, Clearance)> {
    let (zone, clearance) = open(tx, actor, id).await?;
    clearance.check_entry()?;
    Ok((zone, clearance))
}

/// As [`see`], and `forbidden` without the permission.
pub(crate) async fn permit(
    tx: &mut dyn Tx,
    actor: Actor,
    id: OwnedZoneId,
    permission: Permission,
) -> Answer<(OwnedZoneRow, Clearance)> {
    let (zone, clearance) = see(tx, actor, id).await?;
    clearance.require(permission)?;
    Ok((zone, clearance))
}

async fn open(tx: &mut dyn Tx, actor: Actor, id: OwnedZoneId) -> Answer<(OwnedZoneRow, Clearance)> {
    let zone = tx.owned_zone(id).await?.filter(|zone| zone.archived_at.is_none());
    let zone = zone.ok_or_else(|| not_found("zone", id))?;
    let clearance = Clearance::of(tx, &zone, actor).await?;
    Ok((zone, clearance))
}

/// The rights of a player who may enter.
pub(crate) async fn admit(tx: &mut dyn Tx, site: &Site, player: PlayerId) -> Answer<Rights> {
    let Some(zone) = site.as_owned() else { return Ok(HEX_RIGHTS) };
    let clearance = Clearance::of_player(tx, zone, player).await?;
    clearance.check_entry()?;
    Ok(clearance.rights())
}

/// One for each player, in order, whether or not they may still enter.
pub(crate) async fn rights(tx: &mut dyn Tx, site: &Site, players: &[PlayerId]) -> Answer<Vec<Rights>> {
    let Some(zone) = site.as_owned() else { return Ok(vec![HEX_RIGHTS; players.len()]) };
    Ok(Clearance::of_players(tx, zone, players).await?.iter().map(Clearance::rights).collect())
}
