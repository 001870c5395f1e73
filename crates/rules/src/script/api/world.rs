//! What scripts can ask of the world.

use hexshard_protocol::api::{PortalTarget, WorldPart};
use hexshard_protocol::{EntityId, ZoneId};
use hexshard_world::HexGrid;
use hexshard_zone::{HookError, WorldInfo};
use mlua::Value;

use super::community;
use super::function::{Function, nothing};
use crate::script::call::{Call, Done, text_of};
use crate::script::json::whole_number_of;

pub(super) const FUNCTIONS: &[Function] = &[
    ("rings", |call| call.make.plain(shape(call)?.1)),
    ("centre", |call| call.make.position(shape(call)?.0.centre(call.hex()?))),
    ("hex_at", |call| call.make.hex(shape(call)?.0.hex_at(call.position()?))),
    ("info", |call| {
        let Some(WorldInfo { id, name, resets, .. }) = call.scene.world_info() else { return Ok(Value::Nil) };
        let make = call.make;
        make.table([
            ("id", make.plain(id.to_string())?),
            ("name", make.plain(name)?),
            ("resets", make.plain(resets)?),
        ])
    }),
    ("reset", reset),
    ("get", |call| {
        let name = call.text()?;
        call.make.data(&call.scene.world_value(&name)?)
    }),
    ("set", |call| set(call, false)),
    ("replace", |call| set(call, true)),
    ("add", |call| {
        let (key, name, amount, note) = (call.text()?, call.text()?, call.whole()?, call.data()?);
        nothing(call.scene.add_to_world_value(&key, &name, amount, note))
    }),
    ("broadcast", community::broadcast),
    ("score", community::score),
    ("top", community::top),
    ("pay", |call| {
        let key = call.text()?;
        let player =
            call.next("a player's entity id", |id| EntityId(whole_number_of(id)?.try_into().ok()?).player())?;
        let (amount, note) = (call.count()?, call.data()?);
        nothing(call.scene.pay(&key, player, amount, note))
    }),
];

fn shape(call: &Call<'_>) -> Done<(HexGrid, u32)> {
    Ok(call
        .scene
        .world()
        .ok_or_else(|| HookError::fail("an owned zone is in no world: check `hex.here()` first"))?)
}

fn reset(call: &mut Call<'_>) -> Done {
    let part = |name: mlua::Result<Value>| {
        let name = text_of(&name.ok()?)?;
        WorldPart::ALL.into_iter().find(|part| part.as_str() == name)
    };
    let expected = r#"a list of "blocks", "things", "values", "players" or "scores""#;
    let listed = |list: &Value| list.as_table()?.sequence_values().map(part).collect();
    let parts = call.optional(|call| call.next(expected, listed))?;
    nothing(call.scene.reset_world(parts.unwrap_or(WorldPart::ALL.into())))
}

/// `player:travel`.
pub(super) fn travel(call: &mut Call<'_>) -> Done {
    let player = call.entity()?;
    call.options(&["world", "zone", "at", "note"])?;
    let world = call.optional(Call::text)?;
    let zone =
        call.optional(|call| call.next(r#"a zone's id, such as "z4""#, |id| text_of(id)?.parse().ok()))?;
    let (at, note) = (call.optional(Call::position)?, call.data()?);
    let to = match (world, zone, call.scene.zone_id()) {
        (Some(world), None, _) => PortalTarget::World(world),
        (None, Some(zone), _) => PortalTarget::Zone(zone),
        (None, None, ZoneId::Hex(world, _)) if at.is_some() => PortalTarget::World(world.to_string()),
        (None, None, ZoneId::Owned(zone)) if at.is_some() => PortalTarget::Zone(zone),
        _ => return Err(HookError::fail("a portal needs either a world or a zone").into()),
    };
    nothing(call.scene.travel(player, to, at, note))
}

fn set(call: &mut Call<'_>, if_unchanged: bool) -> Done {
    let (key, name, value, note) = (call.text()?, call.text()?, call.data()?, call.data()?);
    nothing(call.scene.set_world_value(&key, &name, value, if_unchanged, note))
}
