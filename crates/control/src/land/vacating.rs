//! Clearing a sub-zone when its lease ends: the tenant's blocks go to an archive, and their things are removed.

use std::collections::BTreeSet;

use hexshard_protocol::api::Thing;
use hexshard_protocol::{ArchiveId, PlayerId, ServerId};
use hexshard_world::Cuboid;

use super::archives;
use crate::access::EffectiveAccess;
use crate::access::permissions::Permission;
use crate::context::Context;
use crate::refusals::{ServiceResult, not_found};
use crate::store::durable::land::LeaseRow;
use crate::store::durable::{OwnedZoneRow, Tx};
use crate::system::clock::Time;
use crate::zones::records;

/// A rigid body may rest slightly below the floor that it stands on.
const SINK_MM: i64 = 100;

pub(super) struct Vacated {
    pub(super) archive: Option<ArchiveId>,
    /// The servers whose players have been sent cargo, to nudge after the commit.
    pub(super) holders: BTreeSet<ServerId>,
}

pub(super) async fn vacate(
    cx: &Context,
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    lease: &LeaseRow,
    now: Time,
) -> ServiceResult<Vacated> {
    let sub_zone = tx.sub_zone(lease.sub_zone).await?.ok_or_else(|| not_found("sub-zone", lease.sub_zone))?;
    let party = tenants_party(tx, zone, lease).await?;
    let mut things = tx.zone_things(zone.zone_id()).await?;
    // A builder's things stay: a tenant can name anyone a builder, and push their things into the box.
    things.retain(|thing| thing.owner == Some(lease.tenant) && stands_in(thing, sub_zone.cells));
    Ok(Vacated {
        holders: records::remove_things(tx, zone, &things).await?,
        archive: archives::move_blocks(cx, tx, zone, lease, sub_zone, &party, now).await?,
    })
}

fn stands_in(thing: &Thing, cells: Cuboid) -> bool {
    let feet = thing.body.position;
    cells.contains(feet.block()) || cells.contains(feet.raised(SINK_MM).block())
}

/// The tenant, and all whom they have named as builders at any time.
async fn tenants_party(
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    lease: &LeaseRow,
) -> ServiceResult<BTreeSet<PlayerId>> {
    let mut builders = tx.take_noted_builders(lease.id).await?;
    builders.extend(&lease.builders);
    let mut party = BTreeSet::from([lease.tenant]);
    if !builders.is_empty() {
        // A tenant can name anyone without their consent, so naming the owner or an admin must not remove what they
        // placed.
        let accesses = EffectiveAccess::of_players(tx, zone, &builders).await?;
        let named = builders.into_iter().zip(accesses).filter(|(_, it)| !it.has(Permission::BuildAnywhere));
        party.extend(named.map(|(builder, _)| builder));
    }
    Ok(party)
}
