//! The audit's count of what is in things and in the mail, and its check that each thing is in one place.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::Mail;
use hexshard_protocol::{EntityId, ItemId, Items, MailId};

use crate::mail::dead_letters;
use crate::store::Stored;
use crate::store::durable::game::ThingRow;
use crate::store::durable::{ReadTx, Span};

const PAGE: u64 = 1000;

#[derive(Default)]
pub(super) struct CargoTotals {
    /// In hexes and in the mail.
    pub(super) things: u64,
    pub(super) items: BTreeMap<ItemId, i64>,
}

impl CargoTotals {
    fn add(&mut self, items: Items) {
        items.into_iter().for_each(|(item, count)| *self.items.entry(item).or_default() += i64::from(count));
    }
}

pub(super) async fn check(
    tx: &mut dyn ReadTx,
    breach: &mut (dyn FnMut(String) + Send),
) -> Stored<CargoTotals> {
    let (mut stock, mut expected, mut after) = (CargoTotals::default(), BTreeSet::new(), EntityId(0));
    loop {
        let rows = tx.things_after(after, PAGE).await?;
        let Some(last) = rows.last() else { break };
        (after, stock.things) = (last.id, stock.things + rows.len() as u64);
        for ThingRow { id, kept } in rows {
            let Some((hex, thing)) = kept else {
                expected.insert(id);
                continue;
            };
            if thing.id != id {
                breach(format!("thing {} may exist twice: hex {hex} keeps it as {}", thing.id.0, id.0));
            }
            stock.add(thing.cargo);
        }
    }
    let mut after = MailId(0);
    loop {
        let letters = tx.mail_after(after, PAGE).await?;
        let Some(last) = letters.last() else { break };
        after = last.id;
        for letter in letters {
            match letter.mail {
                Mail::Grant { item, count } => stock.add([(item, count)].into()),
                Mail::Shipment { items, .. } => stock.add(items),
                Mail::Thing(thing) => {
                    if !expected.remove(&thing.id) {
                        breach(format!("thing {} exists twice: mail {} has a copy", thing.id.0, letter.id));
                    }
                    stock.add(thing.cargo);
                }
                _ => {}
            }
        }
    }
    for letter in dead_letters::read(tx, Span::ALL).await? {
        if let Mail::Shipment { items, .. } = letter.mail {
            stock.add(items);
        }
    }
    expected.iter().for_each(|id| breach(format!("thing {} was posted, and is in no mail", id.0)));
    Ok(stock)
}
