//! Removing what a game has stored in a world: things and shipments, values, timers and marks.

use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{Mail, World, WorldPart};
use hexshard_world::Hex;

use super::job::Goal;
use crate::inventories::counts;
use crate::mail::dead_letters;
use crate::store::Stored;
use crate::store::durable::game::RecordTable;
use crate::store::durable::{Party, Tx};

/// Deals with one hex and gives it, or with what belongs to the whole world if no hex is left.
pub(super) async fn clear_some(
    tx: &mut dyn Tx,
    world: &World,
    goal: &Goal,
    after: Option<ZoneId>,
) -> Stored<Option<ZoneId>> {
    let is_cleared = |mail: &Mail| goal.clears(part_of(mail));
    let Some(zone) = tx.next_used_hex(world.id, after).await? else {
        let letters =
            dead_letters::take_where(tx, |it| it.zone_id.world() == Some(world.id) && is_cleared(&it.mail))
                .await?;
        destroy(tx, world, &letters).await?;
        if goal.clears(WorldPart::Values) {
            tx.clear_records(RecordTable::World(world.id)).await?;
            tx.clear_records(RecordTable::Marks(world.id)).await?;
            // The keys of the world's petitions are kept under its middle hex.
            tx.remove_keys(Party::Zone(ZoneId::Hex(world.id, Hex::default()))).await?;
        }
        return Ok(None);
    };
    let letters =
        tx.mail_for(&[Party::Zone(zone)]).await?.into_iter().filter(|letter| is_cleared(&letter.mail));
    let (ids, letters): (Vec<_>, Vec<_>) = letters.map(|letter| (letter.id, letter.mail)).unzip();
    tx.remove_mail(&ids).await?;
    destroy(tx, world, &letters).await?;
    if goal.clears(WorldPart::Things) {
        let things = tx.zone_things(zone).await?;
        tx.remove_things(&Vec::from_iter(things.iter().map(|thing| thing.id))).await?;
        tx.issue_items(world.game_id, &Vec::from_iter(things.iter().flat_map(|it| counts(&it.cargo, -1))))
            .await?;
    }
    if goal.clears(WorldPart::Values) {
        tx.clear_records(RecordTable::Values(zone)).await?;
        tx.clear_records(RecordTable::Timers(zone)).await?;
    }
    if *goal == Goal::Delete {
        tx.remove_hex(zone).await?;
    }
    Ok(Some(zone))
}

fn part_of(mail: &Mail) -> WorldPart {
    if mail.contents().is_some() { WorldPart::Things } else { WorldPart::Values }
}

/// For letters that have been removed: takes what they carried off the totals.
pub(super) async fn destroy(tx: &mut dyn Tx, world: &World, letters: &[Mail]) -> Stored<()> {
    let (mut things, mut issued) = (Vec::new(), Vec::new());
    for mail in letters {
        if let Mail::Thing(thing) = mail {
            things.push(thing.id);
        }
        if let Some((items, _)) = mail.contents() {
            issued.extend(counts(&items, -1));
        }
    }
    tx.remove_things(&things).await?;
    tx.issue_items(world.game_id, &issued).await
}
