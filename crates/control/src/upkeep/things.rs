//! The audit's count of what is in things and in the mail, and its check that each thing is in one place.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::Mail;
use hexshard_protocol::{EntityId, GameId, ItemId, Items, MailId, ZoneId};

use super::uniques::{Holder, UniqueCensus};
use crate::mail::dead_letters;
use crate::store::Stored;
use crate::store::durable::game::ThingRow;
use crate::store::durable::{ReadTx, Span};

const PAGE: u64 = 1000;

#[derive(Default)]
pub(super) struct CargoTotals {
    /// In zones and in the mail.
    pub(super) things: u64,
    pub(super) items: BTreeMap<(GameId, ItemId), i64>,
}

impl CargoTotals {
    fn add(&mut self, game: GameId, items: Items) {
        for (item, count) in items {
            *self.items.entry((game, item)).or_default() += i64::from(count);
        }
    }

    fn add_letter(
        &mut self,
        game: GameId,
        id: MailId,
        mail: &Mail,
        census: &mut UniqueCensus,
        breach: &mut (dyn FnMut(String) + Send),
    ) {
        if let Some((items, uniques)) = mail.contents() {
            census.add(Holder::Letter(id), &items, uniques).into_iter().for_each(breach);
            self.add(game, items);
        }
    }
}

async fn game_of(tx: &mut dyn ReadTx, zone: ZoneId) -> Stored<GameId> {
    let game = match zone {
        ZoneId::Hex(world, _) => tx.world(world).await?.map(|world| world.game_id),
        ZoneId::Owned(id) => tx.owned_zone(id).await?.map(|zone| zone.game),
    };
    Ok(game.unwrap_or_default())
}

pub(super) async fn check(
    tx: &mut dyn ReadTx,
    census: &mut UniqueCensus,
    breach: &mut (dyn FnMut(String) + Send),
) -> Stored<CargoTotals> {
    let (mut totals, mut expected, mut after) = (CargoTotals::default(), BTreeSet::new(), EntityId(0));
    let (mut in_owned_zones, mut games) = (BTreeMap::<_, u64>::new(), BTreeMap::new());
    loop {
        let rows = tx.things_after(after, PAGE).await?;
        let Some(last) = rows.last() else { break };
        (after, totals.things) = (last.id, totals.things + rows.len() as u64);
        for ThingRow { id, kept } in rows {
            let Some((zone, thing)) = kept else {
                expected.insert(id);
                continue;
            };
            if thing.id != id {
                breach(format!("thing {} may exist twice: zone {zone} keeps it as {}", thing.id.0, id.0));
            }
            if let ZoneId::Owned(owned) = zone {
                *in_owned_zones.entry(owned).or_default() += 1;
            }
            for line in census.add(Holder::Thing(id), &thing.cargo, &thing.uniques) {
                breach(line);
            }
            let game = match games.get(&zone) {
                Some(&game) => game,
                None => *games.entry(zone).or_insert(game_of(tx, zone).await?),
            };
            totals.add(game, thing.cargo);
        }
    }
    for (zone, count) in in_owned_zones {
        match tx.owned_zone(zone).await? {
            Some(row) if row.archived_at.is_none() => {}
            Some(_) => breach(format!("zone {zone} is archived, and still has things: {count}")),
            None => breach(format!("zone {zone} does not exist, and has things: {count}")),
        }
    }
    let mut after = MailId(0);
    loop {
        let letters = tx.mail_after(after, PAGE).await?;
        let Some((last, _)) = letters.last() else { break };
        after = last.id;
        for (letter, scope) in letters {
            if let Mail::Thing(thing) = &letter.mail
                && !expected.remove(&thing.id)
            {
                breach(format!("thing {} exists twice: mail {} has a copy", thing.id.0, letter.id));
            }
            totals.add_letter(scope.unwrap_or_default().game, letter.id, &letter.mail, census, breach);
        }
    }
    for letter in dead_letters::read(tx, Span::ALL).await? {
        totals.add_letter(letter.game_id, letter.id, &letter.mail, census, breach);
    }
    expected.iter().for_each(|id| breach(format!("thing {} was posted, and is in no mail", id.0)));
    Ok(totals)
}
