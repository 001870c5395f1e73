//! Rays, projectiles, and what players hold and how they move.

use hexshard_protocol::EntityId;
use hexshard_world::{MovementOverrides, Stance};
use hexshard_zone::RayOptions;
use mlua::Value;

use super::function::nothing;
use crate::script::call::{Call, Done, entity_of, vector_of};
use crate::script::json::number_of;
use crate::script::names::{item_name, projectile_id};

const MAX_IGNORED: usize = 64;
/// Millimetres a step, for each metre a second; and the same for each metre a second squared.
const SPEED_SCALE: f64 = 50.0;
const GRAVITY_SCALE: f64 = 2.5;

fn entities_of(value: &Value) -> Option<Vec<EntityId>> {
    if let Some(one) = entity_of(value) {
        return Some(vec![one]);
    }
    let listed = value.as_table()?.sequence_values().take(MAX_IGNORED + 1).map(|it| entity_of(&it.ok()?));
    listed.collect::<Option<Vec<_>>>().filter(|ids| ids.len() <= MAX_IGNORED)
}

pub(super) fn raycast(call: &mut Call<'_>) -> Done {
    let (from, direction) = (call.position()?, call.next("a direction with x, y and z", vector_of)?);
    let distance_mm = (call.number()? * 1000.0) as i64;
    call.options(&["ignore", "seen_by"])?;
    let ignore =
        call.optional(|call| call.next("an entity, or a list of up to 64, to ignore", entities_of))?;
    let options = RayOptions { ignore: &ignore.unwrap_or_default(), seen_by: call.optional(Call::entity)? };
    call.scene
        .raycast(from, direction, distance_mm, options)?
        .map_or(Ok(Value::Nil), |hit| call.make.hit(hit))
}

pub(super) fn launch(call: &mut Call<'_>) -> Done {
    let projectile = projectile_id(call.make.manifest, &call.text()?)?;
    let (from, velocity_mm_s, by) = (call.position()?, call.velocity()?, call.optional(Call::entity)?);
    nothing(call.scene.launch(projectile, from, velocity_mm_s, by))
}

pub(super) fn held(call: &mut Call<'_>) -> Done {
    let held = call.view()?.held;
    call.make.plain(held.map(|held| item_name(call.make.manifest, held.item)))
}

pub(super) fn held_unique(call: &mut Call<'_>) -> Done {
    call.make.plain(call.view()?.held.and_then(|held| held.unique).map(|id| id.0 as f64))
}

pub(super) fn stance(call: &mut Call<'_>) -> Done {
    call.make.plain(match call.view()?.stance {
        Stance::Standing => "standing",
        Stance::Crouching => "crouching",
        Stance::Swimming => "swimming",
        Stance::Climbing => "climbing",
    })
}

pub(super) fn set_movement(call: &mut Call<'_>) -> Done {
    let player = call.entity()?;
    call.options(&["walk", "run", "jump", "gravity"])?;
    let mut setting = |expected: &str, most: f64, scale: f64| {
        let read = |value: &Value| number_of(value).filter(|it| (0.0..=most).contains(it));
        call.optional(|call| Ok((call.next(expected, read)? * scale).round() as u16))
    };
    let mut speed = || setting("a speed from 0 to 18 m/s", 18.0, SPEED_SCALE);
    let (walk_speed, run_speed, jump_speed) = (speed()?, speed()?, speed()?);
    let gravity = setting("a gravity from 0 to 360 m/s²", 360.0, GRAVITY_SCALE)?;
    nothing(call.scene.set_movement(player, MovementOverrides { walk_speed, run_speed, jump_speed, gravity }))
}
