//! The functions that reach beyond the zone: broadcasts, published events, leaderboards and sales.

use hexshard_protocol::api::ScoreMode;
use hexshard_protocol::{Code, EntityId, PlayerId, Refusal};
use hexshard_zone::{HookError, Sale, SaleItems, TopQuery};

use super::function::nothing;
use super::items::unique_id;
use crate::script::call::{Call, Done, entity_of, text_of};
use crate::script::json::whole_number_of;
use crate::script::names::faction_id;

/// Any player, here or not.
fn player(call: &mut Call<'_>) -> Done<PlayerId> {
    call.next("a player, or a player's entity id", |value| {
        entity_of(value).or_else(|| whole_number_of(value)?.try_into().ok().map(EntityId))?.player()
    })
}

fn score_mode(call: &mut Call<'_>) -> Done<ScoreMode> {
    call.next(r#"a mode of "add", "best" or "set""#, |value| match text_of(value)?.as_str() {
        "add" => Some(ScoreMode::Add),
        "best" => Some(ScoreMode::Best),
        "set" => Some(ScoreMode::Set),
        _ => None,
    })
}

pub(super) fn broadcast(call: &mut Call<'_>) -> Done {
    let text = call.text()?;
    call.options(&["faction", "from"])?;
    let faction = call.optional(Call::text)?.map(|name| faction_id(call.make.manifest, &name)).transpose()?;
    let from = call.optional(player)?;
    nothing(call.scene.broadcast(&text, faction, from.map(Into::into)))
}

pub(super) fn publish(call: &mut Call<'_>) -> Done {
    let (topic, data) = (call.text()?, call.data()?);
    nothing(call.scene.publish(&topic, data))
}

pub(super) fn score(call: &mut Call<'_>) -> Done {
    let (key, board, player, amount) = (call.text()?, call.text()?, player(call)?, call.whole()?);
    call.options(&["mode", "note"])?;
    let (mode, note) = (call.optional(score_mode)?.unwrap_or_default(), call.data()?);
    nothing(call.scene.score(&key, &board, player, amount, mode, note))
}

pub(super) fn top(call: &mut Call<'_>) -> Done {
    let (key, board, count) = (call.text()?, call.text()?, call.count()?);
    call.options(&["page", "world", "player", "note"])?;
    let (page, world) = (call.optional(Call::count)?.unwrap_or(1), call.optional(Call::text)?);
    let (player, note) = (call.optional(player)?, call.data()?);
    nothing(call.scene.top(
        &key,
        TopQuery { board: &board, world: world.as_deref(), page, count, player },
        note,
    ))
}

pub(super) fn buy(call: &mut Call<'_>) -> Done {
    let buyer = call.entity()?;
    call.options(&["from", "price", "seller", "item", "count", "id"])?;
    let from = call.next("`from`, the thing or the player that has the items", entity_of)?;
    let price =
        call.next("a `price` that is a whole number from 0", |it| whole_number_of(it)?.try_into().ok())?;
    let (seller, item) = (call.optional(player)?, call.optional(Call::item)?);
    let (count, id) = (call.optional(Call::count)?.unwrap_or(1), call.optional(unique_id)?);
    let items = match (item, id) {
        (Some(item), None) => SaleItems::Counted(item, count),
        (None, None) => {
            return Err(HookError::fail("`buy` needs an `item`, or the `id` of one with data").into());
        }
        (_, Some(_)) if count != 1 => {
            return Err(
                HookError::fail(format!("`buy` with an `id` sells that one item, not {count}")).into()
            );
        }
        // Otherwise an id that a client chose could buy something dear at the price of `item`.
        (Some(item), Some(id)) if !call.scene.uniques(from, Some(item))?.iter().any(|it| it.id == id) => {
            let refusal = Refusal::new(Code::NotEnoughItems, "that item is not there to buy");
            return Err(HookError::Refused(refusal).into());
        }
        (_, Some(id)) => SaleItems::Unique(id),
    };
    nothing(call.scene.buy(buyer, Sale { from, seller, items, price }))
}
