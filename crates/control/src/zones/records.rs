//! Control's own removal of an owned zone's records. The cargo of a removed thing goes back to a player.
//!
//! The removal and the grants are one transaction. It raises the zone's revision, so an instance that has not yet
//! heard of it can neither unload the thing nor put it back.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_commit::ChangeTableUpdate;
use hexshard_protocol::api::{Mail, Thing};
use hexshard_protocol::{GameId, ItemId, Items, PlayerId, ServerId, Unique, Uniques, ZoneId};

use crate::game::changes;
use crate::mail::{self, dead_letters};
use crate::store::Stored;
use crate::store::durable::game::RecordTable;
use crate::store::durable::{OwnedZoneRow, Party, Tx};

/// Counts, and those of them that have data.
type Load = (Items, Uniques);

/// Gives the servers whose players have been sent cargo. The caller nudges them and the zone after the commit.
pub(crate) async fn remove_things(
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    things: &[Thing],
) -> Stored<BTreeSet<ServerId>> {
    if things.is_empty() {
        return Ok(BTreeSet::new());
    }
    let ids: Vec<_> = things.iter().map(|thing| thing.id).collect();
    let update = changes::load_to_commit(tx, zone.zone_id(), None, true).await?.note_removals(&ids);
    changes::save(tx, zone.zone_id(), update).await?;
    tx.remove_things(&ids).await?;
    grant(tx, zone.game, cargo_of(things, zone.owner)).await
}

/// As [`remove_things`], for every value, timer, thing and letter.
pub(super) async fn remove_all(tx: &mut dyn Tx, zone: &OwnedZoneRow) -> Stored<BTreeSet<ServerId>> {
    let id = zone.zone_id();
    for table in [RecordTable::Values(id), RecordTable::Timers(id), RecordTable::Changes(id)] {
        tx.clear_records(table).await?;
    }
    let head = changes::head(tx, id).await?.emptied();
    changes::save(tx, id, ChangeTableUpdate { head, put: Vec::new(), removed: Vec::new() }).await?;
    let things = tx.zone_things(id).await?;
    tx.remove_things(&things.iter().map(|thing| thing.id).collect::<Vec<_>>()).await?;

    let mut owed = cargo_of(&things, zone.owner);
    owed.extend(empty_mailbox(tx, zone.game, id).await?.into_iter().map(|load| (zone.owner, load)));
    grant(tx, zone.game, owed).await
}

/// Returns each shipment to its sender. Gives the items of those that have nowhere to go back to.
async fn empty_mailbox(tx: &mut dyn Tx, game: GameId, zone: ZoneId) -> Stored<Vec<Load>> {
    let waiting = tx.mail_for(&[Party::Zone(zone)]).await?;
    tx.remove_mail(&waiting.iter().map(|letter| letter.id).collect::<Vec<_>>()).await?;
    let set_aside = dead_letters::take_where(tx, |letter| letter.zone_id == zone).await?;
    let (mut returns, mut left) = (Vec::new(), Vec::new());
    for letter in waiting.into_iter().map(|letter| letter.mail).chain(set_aside) {
        let Mail::Shipment { from, saved, items, returned, uniques } = letter else { continue };
        if returned || from == zone || mail::is_archived(tx, from).await? {
            left.push((items, uniques));
        } else {
            let shipment = Mail::Shipment { from: zone, saved, items, returned: true, uniques };
            returns.push((Party::Zone(from), shipment));
        }
    }
    mail::post_all(tx, game.into(), returns).await?;
    Ok(left)
}

/// Each thing's cargo is its owner's, or else the zone's owner's.
fn cargo_of(things: &[Thing], zone_owner: PlayerId) -> Vec<(PlayerId, Load)> {
    let load = |thing: &Thing| (thing.cargo.clone(), thing.uniques.clone());
    things.iter().map(|thing| (thing.owner.unwrap_or(zone_owner), load(thing))).collect()
}

/// A deleted account's items are destroyed, and taken off the issued totals.
async fn grant(tx: &mut dyn Tx, game: GameId, loads: Vec<(PlayerId, Load)>) -> Stored<BTreeSet<ServerId>> {
    let mut owed = BTreeMap::<PlayerId, BTreeMap<ItemId, (u64, Vec<Unique>)>>::new();
    for (player, (items, uniques)) in loads {
        for (item, count) in items {
            let (total, with_data) = owed.entry(player).or_default().entry(item).or_default();
            *total += u64::from(count);
            with_data.extend(uniques.of(item).cloned());
        }
    }
    let (mut letters, mut holders) = (Vec::new(), BTreeSet::new());
    for player in tx.players(&owed.keys().copied().collect::<Vec<_>>()).await? {
        for (item, (total, uniques)) in owed.remove(&player.id).unwrap_or_default() {
            letters.extend(grants(item, total, &uniques).map(|grant| (Party::Player(player.id), grant)));
        }
        holders.extend(player.holder);
    }
    mail::post_all(tx, game.into(), letters).await?;
    let destroyed = owed.into_values().flatten().map(|(item, (total, _))| (item, -total.cast_signed()));
    tx.issue_items(game, &destroyed.collect::<Vec<_>>()).await?;
    Ok(holders)
}

/// As few as can carry the plain items, and the same for those with data. `total` counts both.
fn grants(item: ItemId, total: u64, uniques: &[Unique]) -> impl Iterator<Item = Mail> {
    let mut left = total.saturating_sub(uniques.len() as u64);
    let plain = std::iter::from_fn(move || {
        let count = u32::try_from(left).unwrap_or(u32::MAX);
        left -= u64::from(count);
        (count > 0).then(|| Mail::grant(item, count))
    });
    let with_data =
        move |some: &[Unique]| Mail::Grant { item, count: some.len() as u32, uniques: some.to_vec().into() };
    plain.chain(uniques.chunks(Uniques::MAX).map(with_data))
}
