//! What scripts can do with the zone that they run in.

use std::time::Duration;

use hexshard_protocol::api::Mark;
use hexshard_protocol::wire::Description;
use hexshard_protocol::{EntityId, Items, ZoneId};
use hexshard_world::{Body, Position, Yaw};
use hexshard_zone::HookError;
use mlua::Value;

use super::function::{Function, nothing};
use super::{blocks, combat, presenting};
use crate::script::call::{Call, Done, text_of};
use crate::script::json::number_of;
use crate::script::names::{block_name, faction_id, permission_named};

/// As many as one hook may make changes.
const MAX_SHIPPED_KINDS: usize = 4096;

pub(super) const FUNCTIONS: &[Function] = &[
    ("id", |call| call.make.plain(call.scene.zone_id().to_string())),
    ("here", |call| call.make.hex(call.scene.world().map(|_| call.scene.zone_id().part()))),
    ("spawn_point", |call| {
        let hex = call.optional(Call::hex)?.unwrap_or(call.scene.zone_id().part());
        call.make.position(call.scene.spawn_point(hex))
    }),
    ("ground", |call| {
        let at = Position::from_metres(call.number()?, 0.0, call.number()?);
        let at = at.map_err(|error| HookError::fail(error.to_string()))?;
        let y = Body::standing_in(call.scene.ground(at.block().x, at.block().z)?).position.y;
        call.make.position(Position { y, ..at })
    }),
    ("find_place", |call| {
        let (near, kind, yaw) = (call.position()?, call.optional(Call::kind)?, facing(call)?);
        let place = call.scene.find_place(near, kind.filter(|&kind| kind != Description::PLAYER), yaw)?;
        place.map_or(Ok(Value::Nil), |place| call.make.position(place))
    }),
    ("block", |call| {
        let cell = call.position()?.block();
        call.make.plain(block_name(call.make.manifest, call.scene.block(cell)?))
    }),
    ("block_state", blocks::state),
    ("set_block", blocks::set),
    ("raycast", combat::raycast),
    ("launch", combat::launch),
    ("players", |call| call.make.entities(call.scene.entities(Some(Description::PLAYER)))),
    ("entities", |call| {
        let kind = call.optional(Call::kind)?;
        call.make.entities(call.scene.entities(kind))
    }),
    ("near", |call| {
        let (at, distance, kind) = (call.position()?, call.number()?, call.optional(Call::kind)?);
        call.options(&["across_borders"])?;
        let distance_mm = (distance * 1000.0) as i64;
        call.make.entities(match call.optional(Call::flag)? {
            Some(true) => call.scene.near_across_borders(at, distance_mm, kind),
            _ => call.scene.near(at, distance_mm, kind),
        })
    }),
    ("entity", |call| {
        let id = call.optional(Call::count)?.map(EntityId);
        call.make.entity(id.filter(|&id| call.scene.look(id).is_some_and(|view| view.is_here)))
    }),
    ("spawn", |call| {
        let (kind, at, yaw) = (call.kind()?, call.position()?, facing(call)?);
        call.make.entity(call.scene.spawn(kind, at, yaw)?)
    }),
    ("get", |call| {
        let name = call.text()?;
        call.make.data(&call.scene.value(&name)?)
    }),
    ("set", |call| {
        let (name, value) = (call.text()?, call.data()?);
        nothing(call.scene.set_value(&name, value))
    }),
    ("after", |call| {
        let delay =
            call.next("a number of seconds from 0", |it| Duration::try_from_secs_f64(number_of(it)?).ok())?;
        let (name, data) = (call.text()?, call.data()?);
        nothing(call.scene.after(&name, delay, data))
    }),
    ("cancel", |call| {
        let name = call.text()?;
        nothing(call.scene.cancel_timer(&name))
    }),
    ("timer", |call| {
        let name = call.text()?;
        call.make.plain(call.scene.timer(&name).map(|left| left.as_secs_f64()))
    }),
    ("send", send),
    ("unload", |call| {
        let into = call.entity()?;
        nothing(call.scene.unload(into))
    }),
    ("mark", mark),
    ("owner", |call| call.make.player_id(call.scene.owner())),
    ("may", |call| {
        let (player, permission) = (call.entity()?, permission_named(&call.text()?)?);
        let cell = call.optional(Call::position)?.map(Position::block);
        call.make.plain(call.scene.may(player, permission, cell)?)
    }),
    ("sub_zone_at", sub_zone_at),
    ("notice", |call| {
        let text = call.text()?;
        nothing(call.scene.notice(None, &text))
    }),
    ("show", |call| presenting::show(call, None)),
    ("hide", |call| presenting::hide(call, None)),
    ("sound", |call| presenting::sound(call, None)),
    ("particles", presenting::particles),
    ("emit", |call| {
        let event = call.data()?;
        nothing(call.scene.emit(None, &event))
    }),
];

fn facing(call: &mut Call<'_>) -> Done<Yaw> {
    let radians = call.optional(Call::number)?.unwrap_or(0.0);
    Ok(Yaw::towards(radians.cos(), radians.sin()))
}

fn sub_zone_at(call: &mut Call<'_>) -> Done {
    let (cell, make) = (call.position()?.block(), call.make);
    let Some(sub_zone) = call.scene.sub_zone_at(cell) else { return Ok(Value::Nil) };
    make.table([
        ("id", make.plain(sub_zone.id.to_string())?),
        ("name", make.plain(sub_zone.name)?),
        ("min", make.cell(sub_zone.min)?),
        ("max", make.cell(sub_zone.max)?),
        ("tenant", make.player_id(sub_zone.tenant_id)?),
    ])
}

fn send(call: &mut Call<'_>) -> Done {
    let to = match call.scene.zone_id().world() {
        Some(world) if call.arguments.front().is_some_and(Value::is_table) => ZoneId::Hex(world, call.hex()?),
        _ => call.next("a hex of this world or a zone's id", |id| text_of(id)?.parse().ok())?,
    };
    let (data, from) = (call.data()?, call.optional(Call::entity)?);
    let mut items = Items::new();
    if from.is_some() {
        for (place, pair) in call.table()?.pairs().enumerate() {
            if place == MAX_SHIPPED_KINDS {
                return Err(HookError::fail(format!(
                    "a shipment has at most {MAX_SHIPPED_KINDS} kinds of item"
                ))
                .into());
            }
            call.arguments = <[Value; 2]>::from(pair?).into_iter().collect();
            items.insert(call.item()?, call.count()?);
        }
    }
    nothing(call.scene.send(to, data, from.map(|from| (from, items))))
}

fn mark(call: &mut Call<'_>) -> Done {
    let (fields, hex) = (call.optional(Call::table)?, call.optional(Call::hex)?);
    let mut mark = None;
    if let Some(fields) = fields {
        let values = ["owner", "contester", "progress", "label"].map(|name| fields.raw_get::<Value>(name));
        call.arguments = values.into_iter().collect::<mlua::Result<_>>()?;
        let faction = |call: &mut Call<'_>| Ok(faction_id(call.make.manifest, &call.text()?)?);
        mark = Some(Mark {
            owner: call.optional(faction)?,
            contester: call.optional(faction)?,
            progress: call.optional(Call::number)?.unwrap_or(0.0).round() as u8,
            label: call.optional(Call::text)?,
        });
    }
    nothing(call.scene.mark(hex.unwrap_or(call.scene.zone_id().part()), mark))
}
