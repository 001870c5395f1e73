//! Control's own removal of an owned zone's records. The cargo of a removed thing goes back to a player.
//!
//! The removal and the grants are one transaction. It raises the zone's revision, so an instance that has not yet
//! heard of it can neither unload the thing nor put it back.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_commit::RecordEdits;
use hexshard_protocol::api::{Mail, Thing};
use hexshard_protocol::{ItemId, PlayerId, ServerId};

use crate::commit::edit_records;
use crate::mail;
use crate::store::Stored;
use crate::store::durable::game::RecordTable;
use crate::store::durable::{OwnedZoneRow, Party, Span, Tx};

/// Gives the servers whose players have been sent cargo, to nudge after the commit.
pub(crate) async fn remove_things(
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    things: &[Thing],
) -> Stored<BTreeSet<ServerId>> {
    if things.is_empty() {
        return Ok(BTreeSet::new());
    }
    let removals = things.iter().map(|thing| (thing.id, None)).collect();
    edit_records(tx, zone.id, RecordEdits { things: removals, ..RecordEdits::default() }).await?;
    return_cargo(tx, things, zone.owner).await
}

/// As [`remove_things`], for every value, timer and thing.
pub(super) async fn remove_all(tx: &mut dyn Tx, zone: &OwnedZoneRow) -> Stored<BTreeSet<ServerId>> {
    let values = tx.scan_records(RecordTable::Values(zone.zone_id()), 0, Span::ALL).await?;
    let timers = tx.scan_records(RecordTable::Timers(zone.zone_id()), 0, Span::ALL).await?;
    let things = tx.zone_things(zone.zone_id()).await?;
    let removals = RecordEdits {
        values: values.into_iter().map(|row| (row.name, None)).collect(),
        timers: timers.into_iter().map(|row| (row.name, None)).collect(),
        things: things.iter().map(|thing| (thing.id, None)).collect(),
    };
    edit_records(tx, zone.id, removals).await?;
    return_cargo(tx, &things, zone.owner).await
}

/// To each thing's owner, or else the zone's. A deleted account's is destroyed, and taken off the issued totals.
async fn return_cargo(tx: &mut dyn Tx, things: &[Thing], zone_owner: PlayerId) -> Stored<BTreeSet<ServerId>> {
    let mut owed = BTreeMap::<PlayerId, BTreeMap<ItemId, u64>>::new();
    for thing in things {
        for (&item, &count) in &thing.cargo {
            let items = owed.entry(thing.owner.unwrap_or(zone_owner)).or_default();
            *items.entry(item).or_default() += u64::from(count);
        }
    }
    let (mut letters, mut holders) = (Vec::new(), BTreeSet::new());
    for player in tx.players(&owed.keys().copied().collect::<Vec<_>>()).await? {
        for (item, total) in owed.remove(&player.id).unwrap_or_default() {
            letters.extend(grants(item, total).map(|grant| (Party::Player(player.id), grant)));
        }
        holders.extend(player.holder);
    }
    mail::post_all(tx, letters).await?;
    let destroyed = owed.into_values().flatten().map(|(item, total)| (item, -total.cast_signed()));
    tx.issue_items(&destroyed.collect::<Vec<_>>()).await?;
    Ok(holders)
}

/// One, unless the total is more than a grant can carry.
fn grants(item: ItemId, mut total: u64) -> impl Iterator<Item = Mail> {
    std::iter::from_fn(move || {
        let count = u32::try_from(total).unwrap_or(u32::MAX);
        total -= u64::from(count);
        (count > 0).then_some(Mail::Grant { item, count })
    })
}
