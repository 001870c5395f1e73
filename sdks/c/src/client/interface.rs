//! Answering a game's windows and HUD, whose widgets come as events.

use std::mem::MaybeUninit;

use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, ItemId, UniqueId};
use serde_json::{Value, json};

use super::acts::ask;
use super::state::{HsClient, with};
use crate::boundary::{HsResult, given};
use crate::text::HsText;

/// Uses a widget of what a `SHOWN` event gave under `id`. `values` is a JSON object of its inputs' values, or null.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_answer(
    client: Option<&mut HsClient>,
    id: HsText,
    shared: bool,
    action: HsText,
    values: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || {
        Ok(Request::Answer {
            id: id.required("id")?.into(),
            action: action.required("action")?.into(),
            json: values.optional("values")?.unwrap_or_default().into(),
            shared,
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_client_close_window(
    client: Option<&mut HsClient>,
    id: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Close { id: id.required("id")?.into() }))
}

/// Moves items out of a grid, to where it leads. `unique` picks one that has data, or is 0.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_move_items(
    client: Option<&mut HsClient>,
    id: HsText,
    grid: u16,
    item: u16,
    count: u32,
    unique: u64,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    let unique = (unique > 0).then_some(UniqueId(unique));
    ask(client, request, || {
        Ok(Request::MoveItems { id: id.required("id")?.into(), grid, item: ItemId(item), count, unique })
    })
}

/// Asks for a way back to a spawn, for a player who is stuck.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_rescue(
    client: Option<&mut HsClient>,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Rescue))
}

/// What a thing in an item grid holds, as JSON: `{"items": [{"item", "count"}], "uniques": [{"id", "item", "data"}]}`.
/// Both are empty for any other entity. The string lasts until this is next called.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_contents(
    client: Option<&mut HsClient>,
    thing: u64,
    json: Option<&mut MaybeUninit<HsText>>,
) -> HsResult {
    with(client, |state| {
        let (out, client) = (given(json, "json")?, state.joined()?);
        let contents =
            client.view(|session, _| session.contents(EntityId(thing)).cloned()).unwrap_or_default();
        let items = contents.items.iter().map(|(item, count)| json!({ "item": item, "count": count }));
        let uniques = contents.unique_items.iter().map(|unique| {
            let data: Value = serde_json::from_str(&unique.json).unwrap_or_default();
            json!({ "id": unique.id, "item": unique.item, "data": data })
        });
        let whole = json!({ "items": Vec::from_iter(items), "uniques": Vec::from_iter(uniques) });
        out.write(state.lent.contents.renew().keep(&whole.to_string()));
        Ok(())
    })
}

/// Control's time in milliseconds since 1970, which gives the time of day. 0 in a game with no `day_length`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_unix_ms(
    client: Option<&mut HsClient>,
    unix_ms: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    with(client, |state| {
        given(unix_ms, "unix_ms")?
            .write(state.joined()?.view(|session, now| session.unix_ms(now)).unwrap_or(0));
        Ok(())
    })
}
