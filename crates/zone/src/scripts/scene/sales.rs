//! A sale between two players: the items and the payment are parts of one action.

use hexshard_protocol::api::{Amount, Operation};
use hexshard_protocol::{EntityId, PlayerId};

use super::{HookScene, as_mistake};
use crate::rules::{HookError, HookResult, Inventories, Sale, SaleItems};
use crate::world::item_name;

/// What a statement keeps of what was sold.
const SUBJECT_BYTES: usize = 128;

impl HookScene<'_, '_> {
    pub(super) fn sell_to(&mut self, buyer: EntityId, sale: Sale) -> HookResult {
        let hold = self.player(buyer)?;
        if Some(hold) != self.cause.actor {
            return Err(HookError::fail("only the player whose request this hook answers can buy"));
        }
        let (seller, amount) = (self.seller_of(sale)?, Amount::from(sale.price));
        if sale.price > 0 {
            amount.checked().map_err(as_mistake)?;
        }
        if seller == hold.player_id || sale.from == buyer {
            return Err(HookError::refuse("you cannot buy from yourself"));
        }
        let mut sold = self.hand_over(sale, buyer)?;
        if sale.price == 0 {
            return Ok(());
        }
        sold.truncate(sold.floor_char_boundary(SUBJECT_BYTES));
        let name = self.tx.view(buyer).and_then(|buyer| buyer.name).unwrap_or_default();
        let credits = if sale.price == 1 { "credit" } else { "credits" };
        let notice = format!("{name} bought {sold} from you for {} {credits}.", sale.price);
        self.operate(Operation::PaySeller { seller, amount, subject: Some(sold), notice: Some(notice) })
    }

    fn seller_of(&self, Sale { seller, from, .. }: Sale) -> HookResult<PlayerId> {
        if let Some(seller) = seller.or(from.player()) {
            return Ok(seller);
        }
        let owner = self.record(from)?.owner;
        owner.ok_or_else(|| HookError::fail("that thing has no owner to pay: name a `seller`"))
    }

    /// Moves the items, and says what they are.
    fn hand_over(&mut self, Sale { from, items, .. }: Sale, buyer: EntityId) -> HookResult<String> {
        let (item, count) = match items {
            SaleItems::Counted(_, 0) => return Err(HookError::fail("a sale is of at least 1 item")),
            SaleItems::Counted(item, count) => {
                self.move_items(from, buyer, item, count)?;
                (item, count)
            }
            SaleItems::Unique(id) => {
                let unique = self.take_unique_out(from, id)?;
                let item = unique.item;
                self.put_in(buyer, item, 1, vec![unique])?;
                (item, 1)
            }
        };
        Ok(format!("{count} {}", item_name(self.tx.manifest(), item)))
    }
}
