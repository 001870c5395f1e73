//! Removing what a game has stored in a world: things and shipments, values, timers and marks.

use hexshard_protocol::api::{Mail, World, WorldPart};
use hexshard_protocol::{WorldId, ZoneId};
use hexshard_world::Hex;

use super::job::Goal;
use crate::inventories::{counts, destroy_mail};
use crate::mail::dead_letters;
use crate::store::Stored;
use crate::store::durable::game::RecordTable;
use crate::store::durable::{Party, Tx};

const KEYS_PER_STEP: u64 = 2000;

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
        destroy_mail(tx, world.game_id, &letters).await?;
        if goal.clears(WorldPart::Values) {
            tx.clear_records(RecordTable::World(world.id)).await?;
            tx.clear_records(RecordTable::Marks(world.id)).await?;
        }
        return Ok(None);
    };
    let letters =
        tx.mail_for(&[Party::Zone(zone)]).await?.into_iter().filter(|letter| is_cleared(&letter.mail));
    let (ids, letters): (Vec<_>, Vec<_>) = letters.map(|letter| (letter.id, letter.mail)).unzip();
    tx.remove_mail(&ids).await?;
    destroy_mail(tx, world.game_id, &letters).await?;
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

/// Forgets some of the keys that the world's petitions have used up, and says whether more may be left.
pub(super) async fn forget_some_keys(tx: &mut dyn Tx, world: WorldId) -> Stored<bool> {
    // They are kept under its middle hex.
    let party = Party::Zone(ZoneId::Hex(world, Hex::default()));
    Ok(tx.remove_keys(party, KEYS_PER_STEP).await? == KEYS_PER_STEP)
}

fn part_of(mail: &Mail) -> WorldPart {
    if mail.contents().is_some() { WorldPart::Things } else { WorldPart::Values }
}
