//! What is stored of a player or a thing.

use hexshard_protocol::api::Account;
use hexshard_protocol::{Character, EntityId, GameState, Items, Uniques, wire};
use serde_json::{Value, json};

use super::call::{Call, Function, hex, plain, point};
use crate::failure::Done;
use crate::stage::Stage;

pub(super) const FUNCTIONS: &[Function] = &[
    ("kind", |call| {
        let id = call.entity()?;
        let kind = if id.player().is_some() { wire::Description::PLAYER } else { call.stage.thing(id)?.kind };
        plain(call.names().kind_name(kind))
    }),
    ("name", |call| call.entity().and_then(|id| plain(call.stage.name_of(id)))),
    ("exists", |call| call.entity().and_then(|id| plain(record(call.stage, id).is_ok()))),
    ("position", |call| call.entity().and_then(|id| point(call.stage.position_of(id)?))),
    ("hex", |call| {
        let (id, stage) = (call.entity()?, &*call.stage);
        let held_in = stage.player_of(id).and_then(|player| stage.session(player).ok()?.hex());
        let stands_in = stage.store().world.grid().hex_at(stage.position_of(id)?);
        hex(Some(held_in.unwrap_or(stands_in)).filter(|_| !stage.is_owned_zone()))
    }),
    ("health", |call| {
        let (id, stage) = (call.entity()?, &*call.stage);
        let told = match stage.player_of(id) {
            Some(player) => stage.session(player).ok().and_then(|it| Some(it.confirmed()?.health.into())),
            None => stage.sighting(id).and_then(|seen| seen.health()),
        };
        plain(told.unwrap_or(record(stage, id)?.health.into()))
    }),
    ("faction", |call| {
        let id = call.entity()?;
        let faction = record(call.stage, id)?.character.and_then(|it| it.faction);
        plain(faction.and_then(|faction| call.names().faction_name(faction)))
    }),
    ("get", |call| {
        let (id, name) = (call.entity()?, call.text()?);
        plain(record(call.stage, id)?.state.map(|state| &state.0[name]))
    }),
    ("property", |call| {
        let (id, name) = (call.entity()?, call.text()?);
        let property = call.names().property(&name)?;
        match record(call.stage, id)?.character.and_then(|it| it.properties.get(&property)) {
            Some(wire::Value::Number(number)) => plain(number),
            Some(wire::Value::Text(text)) => plain(text),
            Some(wire::Value::Flag(flag)) => plain(flag),
            _ => Ok(Value::Null),
        }
    }),
    ("label", |call| {
        let id = call.entity()?;
        match record(call.stage, id)?.character.and_then(|it| it.properties.get(&wire::Property::LABEL)) {
            Some(wire::Value::Text(text)) => plain(text),
            _ => Ok(Value::Null),
        }
    }),
    ("items", |call| call.entity().and_then(|id| Ok(call.items(record(call.stage, id)?.items)))),
    ("count", |call| {
        let (id, item) = (call.entity()?, call.item()?);
        plain(record(call.stage, id)?.items.get(&item).unwrap_or(&0))
    }),
    ("uniques", |call| {
        let (id, item) = (call.entity()?, call.optional(Call::item)?);
        let uniques =
            record(call.stage, id)?.uniques.iter().filter(|it| item.is_none_or(|item| item == it.item));
        Ok(uniques
            .map(|it| json!({ "id": it.id, "item": call.names().item_name(it.item), "data": it.data }))
            .collect())
    }),
    ("owner", |call| call.entity().and_then(|id| plain(call.stage.thing(id)?.owner.map(EntityId::from)))),
    ("credits", |call| {
        let player = call.player()?;
        plain(call.stage.store().balances.get(&Account::Player(player)).unwrap_or(&0))
    }),
    ("is_online", |call| call.player().and_then(|player| plain(call.stage.actor(player).is_online()))),
    ("vehicle", |call| {
        let player = call.player()?;
        plain(call.stage.session(player)?.ride().map(|ride| ride.vehicle))
    }),
];

/// A newcomer has no character or state until they are first saved.
struct Record<'a> {
    health: u16,
    items: &'a Items,
    uniques: &'a Uniques,
    character: Option<&'a Character>,
    state: Option<&'a GameState>,
}

fn record(stage: &Stage, id: EntityId) -> Done<Record<'_>> {
    let Some(player) = stage.player_of(id) else {
        let thing = stage.thing(id)?;
        let (character, state) = (Some(&thing.character), Some(&thing.game));
        return Ok(Record {
            health: thing.health,
            items: &thing.cargo,
            uniques: &thing.uniques,
            character,
            state,
        });
    };
    let row = &stage.store().players[&player];
    let saved = row.state.as_ref();
    Ok(Record {
        health: saved.map_or(stage.game().manifest().combat.max_health, |it| it.health),
        items: &row.inventory.items,
        uniques: &row.inventory.uniques,
        character: saved.map(|it| &it.character),
        state: saved.map(|it| &it.game),
    })
}
