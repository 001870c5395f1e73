//! What scripts can do with a player or a thing.

use std::f64::consts::TAU;

use hexshard_protocol::wire;
use hexshard_zone::HookError;
use mlua::Value;

use super::combat;
use super::function::{Function, nothing};
use super::{community, items, presenting, world};
use crate::script::call::{Call, Done, entity_of, position_of, text_of};
use crate::script::json::whole_number_of;
use crate::script::names::{faction_id, faction_name, kind_name, property_id};

pub(super) const FUNCTIONS: &[Function] = &[
    ("kind", |call| {
        let kind = call.view()?.kind;
        call.make.plain(kind_name(call.make.manifest, kind))
    }),
    ("name", |call| {
        let view = call.view()?;
        let label = call.make.manifest.kind(view.kind).map(|kind| kind.label.clone());
        call.make.plain(view.name.or(label).unwrap_or_default())
    }),
    ("player_id", |call| call.make.plain(call.entity()?.player().map(|player| player.to_string()))),
    ("position", |call| call.make.position(call.view()?.position)),
    ("yaw", |call| call.make.plain(f64::from(call.view()?.yaw.0) / 65_536.0 * TAU)),
    ("eye", |call| call.make.position(call.view()?.eye)),
    ("aim", |call| {
        let view = call.view()?;
        call.make.point(view.pitch.direction(view.yaw))
    }),
    ("held", combat::held),
    ("held_unique", combat::held_unique),
    ("stance", combat::stance),
    ("set_movement", combat::set_movement),
    ("respawn", |call| {
        let (id, at) = (call.entity()?, call.optional(Call::position)?);
        nothing(call.scene.respawn(id, at))
    }),
    ("health", |call| call.make.plain(call.view()?.health)),
    ("is_in_combat", |call| call.make.plain(call.view()?.is_in_combat)),
    ("is_here", |call| {
        let id = call.entity()?;
        call.make.plain(call.scene.look(id).is_some_and(|view| view.is_here))
    }),
    ("faction", |call| {
        let faction = call.view()?.faction;
        call.make.plain(faction.and_then(|id| faction_name(call.make.manifest, id)))
    }),
    ("set_faction", |call| {
        let (id, name) = (call.entity()?, call.optional(Call::text)?);
        let faction = name.map(|name| faction_id(call.make.manifest, &name)).transpose()?;
        nothing(call.scene.set_faction(id, faction))
    }),
    ("owner", |call| call.make.player_id(call.view()?.owner)),
    ("set_owner", |call| {
        let (id, owner) = (call.entity()?, call.optional(Call::entity)?);
        let owner =
            owner.map(|owner| owner.player().ok_or_else(|| HookError::fail("only a player can own a thing")));
        nothing(call.scene.set_owner(id, owner.transpose()?))
    }),
    ("get", |call| {
        let (id, name) = (call.entity()?, call.text()?);
        call.make.data(&call.scene.data(id, &name)?)
    }),
    ("set", |call| {
        let (id, name, value) = (call.entity()?, call.text()?, call.data()?);
        nothing(call.scene.set_data(id, &name, value))
    }),
    ("property", property),
    ("set_property", set_property),
    ("items", |call| {
        let id = call.entity()?;
        call.make.items(&call.scene.items(id)?)
    }),
    ("count", |call| {
        let (id, item) = (call.entity()?, call.item()?);
        call.make.plain(f64::from(call.scene.count(id, item)?))
    }),
    ("room", items::room),
    ("give", items::give),
    ("take", |call| {
        let (id, item, count) = (call.entity()?, call.item()?, call.count::<u32>()?);
        nothing(call.scene.issue(id, item, -i64::from(count)))
    }),
    ("move", |call| {
        let (from, item, count, to) = (call.entity()?, call.item()?, call.count()?, call.entity()?);
        nothing(call.scene.move_items(from, to, item, count))
    }),
    ("uniques", items::uniques),
    ("item_data", items::item_data),
    ("set_item_data", items::set_item_data),
    ("take_unique", items::take_unique),
    ("move_unique", items::move_unique),
    ("buy", community::buy),
    ("charge", |call| {
        let (id, key, amount, note) = (call.entity()?, call.text()?, call.count()?, call.data()?);
        nothing(call.scene.charge(&key, id, amount, note))
    }),
    ("despawn", |call| {
        let id = call.entity()?;
        nothing(call.scene.despawn(id))
    }),
    ("vehicle", |call| call.make.entity(call.view()?.ride.map(|ride| ride.vehicle))),
    ("riders", |call| {
        let id = call.entity()?;
        call.make.entities(call.scene.riders(id))
    }),
    ("teleport", |call| {
        let (id, to) = (call.entity()?, call.position()?);
        nothing(call.scene.teleport(id, to))
    }),
    ("travel", world::travel),
    ("move_to", |call| {
        let (id, to, speed) = (call.entity()?, call.position()?, call.number()?);
        nothing(call.scene.move_to(id, to, (speed * 1000.0) as u32))
    }),
    ("walk_to", walk_to),
    ("stop", |call| {
        let id = call.entity()?;
        nothing(call.scene.stop(id))
    }),
    ("push", |call| {
        let (id, velocity_mm_s) = (call.entity()?, call.velocity()?);
        nothing(call.scene.push(id, velocity_mm_s))
    }),
    ("hurt", |call| {
        let (id, amount, by) = (call.entity()?, call.number()?, call.optional(Call::entity)?);
        nothing(call.scene.hurt(id, (amount.round() as u16).into(), by))
    }),
    ("heal", |call| {
        let (id, amount) = (call.entity()?, call.number()?);
        nothing(call.scene.hurt(id, -i32::from(amount.round() as u16), None))
    }),
    ("board", |call| {
        let (id, vehicle) = (call.entity()?, call.entity()?);
        let from_one = |seat: &Value| u8::try_from(whole_number_of(seat)? - 1).ok();
        let seat = call.optional(|call| call.next("a seat's number, from 1", from_one))?;
        nothing(call.scene.board(id, vehicle, seat))
    }),
    ("dismount", |call| {
        let id = call.entity()?;
        nothing(call.scene.dismount(id))
    }),
    ("notice", |call| {
        let (id, text) = (call.entity()?, call.text()?);
        nothing(call.scene.notice(Some(id), &text))
    }),
    ("show", |call| call.entity().and_then(|id| presenting::show(call, Some(id)))),
    ("hide", |call| call.entity().and_then(|id| presenting::hide(call, Some(id)))),
    ("is_shown", presenting::is_shown),
    ("sound", |call| call.entity().and_then(|id| presenting::sound(call, Some(id)))),
    ("set_music", presenting::set_music),
    ("animate", presenting::animate),
    ("set_model", presenting::set_model),
    ("set_label", presenting::set_label),
    ("emit", |call| {
        let (id, event) = (call.entity()?, call.data()?);
        nothing(call.scene.emit(Some(id), &event))
    }),
];

fn walk_to(call: &mut Call<'_>) -> Done {
    let id = call.entity()?;
    let speed_mm_s = |call: &mut Call<'_>| call.number().map(|speed| (speed * 1000.0) as u32);
    if call.arguments.front().and_then(entity_of).is_some() {
        let (leader, speed_mm_s) = (call.entity()?, speed_mm_s(call)?);
        return nothing(call.scene.follow(id, leader, speed_mm_s));
    }
    let (to, speed_mm_s) =
        (call.next("a position with x, y and z, or an entity", position_of)?, speed_mm_s(call)?);
    nothing(call.scene.walk_to(id, to, speed_mm_s))
}

fn property(call: &mut Call<'_>) -> Done {
    let (id, name) = (call.entity()?, call.text()?);
    match call.scene.property(id, property_id(call.make.manifest, &name)?)? {
        wire::Value::Number(number) => call.make.plain(number as f64),
        wire::Value::Text(text) => call.make.plain(text),
        wire::Value::Flag(flag) => call.make.plain(flag),
        _ => Ok(Value::Nil),
    }
}

fn set_property(call: &mut Call<'_>) -> Done {
    let (id, name) = (call.entity()?, call.text()?);
    let value = call.next("a whole number, a boolean, text or nil", |value| match value {
        Value::Nil => Some(wire::Value::Nothing),
        Value::Boolean(flag) => Some(wire::Value::Flag(*flag)),
        other => text_of(other).map(wire::Value::Text).or(whole_number_of(other).map(wire::Value::Number)),
    })?;
    nothing(call.scene.set_property(id, property_id(call.make.manifest, &name)?, value))
}
