//! A game's numbers: combat, movement, tiers and its scripts' own settings.

use hexshard_protocol::api::bounds::{self, TICKS_A_SECOND};
use hexshard_protocol::api::{Combat, FallDamage, Tier};
use hexshard_world::{Modes, Movement};
use toml::de::DeValue;

use super::document::{Table, Value};

const USUAL_SAFE_FALL_MM: u32 = 3000;

pub(super) fn combat(table: &Table) -> Combat {
    let mut combat = Combat::default();
    table.fill("health", &mut combat.max_health, |it| it.whole(1..=u16::MAX));
    table.fill("damage", &mut combat.damage, |it| it.whole(0..=u16::MAX));
    table.fill("reach", &mut combat.reach_mm, |it| Some(it.measure(0.0..=4.0, "metres", 1000.0)? as u32));
    table.fill("cooldown", &mut combat.cooldown_ticks, |it| {
        Some(it.measure(0.05..=12.0, "seconds", TICKS_A_SECOND)? as u8)
    });
    match table.get("respawn") {
        Some(value) if value.raw.as_bool() == Some(false) => combat.manual_respawn = true,
        _ => table.fill("respawn", &mut combat.respawn_ms, |it| {
            Some(it.measure(0.0..=3600.0, "seconds, or false to leave it to the scripts", 1000.0)? as u32)
        }),
    }
    table.fill("linger", &mut combat.linger_ms, |it| {
        Some(it.measure(0.0..=3600.0, "seconds", 1000.0)? as u32)
    });
    table.fill("friendly_fire", &mut combat.friendly_fire, Value::flag);
    combat.fall = fall(table);
    combat
}

fn fall(table: &Table) -> Option<FallDamage> {
    let Some(damage) = table.get("fall_damage") else {
        table.forbid(&["safe_fall"], "needs a line such as fall_damage = 10, or no fall hurts");
        return None;
    };
    let safe_mm = table.number("safe_fall", bounds::SAFE_FALL).unwrap_or(USUAL_SAFE_FALL_MM);
    Some(FallDamage { safe_mm, damage: damage.within(bounds::HIT_POINTS).filter(|&damage| damage > 0)? })
}

pub(super) fn movement(table: &Table) -> (Movement, Modes) {
    let speed = |it: &Value| Some(it.measure(0.0..=18.0, "metres a second", 1000.0 / TICKS_A_SECOND)? as u16);
    let acceleration = |it: &Value| {
        Some(it.measure(0.4..=360.0, "metres a second squared", 1000.0 / TICKS_A_SECOND.powi(2))? as u16)
    };
    let mut movement = Movement::default();
    table.fill("walk", &mut movement.walk_speed, speed);
    table.fill("run", &mut movement.run_speed, speed);
    table.fill("jump", &mut movement.jump_speed, speed);
    table.fill("gravity", &mut movement.gravity, acceleration);
    table.fill("acceleration", &mut movement.ground_acceleration, acceleration);
    table.fill("air_acceleration", &mut movement.air_acceleration, acceleration);
    table.fill("flight", &mut movement.flight, Value::flag);
    let mut modes = Modes::default();
    table.fill("crouch", &mut modes.crouch_speed, |it| it.within(bounds::MODE_SPEED));
    table.fill("swim", &mut modes.swim_speed, |it| it.within(bounds::MODE_SPEED));
    table.fill("climb", &mut modes.climb_speed, |it| it.within(bounds::MODE_SPEED));
    (movement, modes)
}

pub(super) fn tiers(game: &Table) -> Vec<Tier> {
    let mut tiers = Vec::<Tier>::new();
    for value in game.list("tiers") {
        let tier = value.table(|table| {
            let name = table.need("name", "\"plot\"").and_then(Value::text);
            let size = table.need("size", "[64, 64, 64]");
            let size = size.and_then(|it| it.tuple("[x, height, z]", |side| side.whole(2..=65_536)));
            let price = table.need("price", 100).and_then(|it| it.whole(0..=u32::MAX));
            let block_limit = table.need("block_limit", 10_000).and_then(|it| it.whole(1..=1_000_000_000));
            Some(Tier { name: name?, size: size?, price: price?, block_limit: block_limit? })
        });
        if let Some(Some(tier)) = tier {
            let is_new = tiers.iter().all(|other| other.name != tier.name);
            value.spot.require(is_new, format_args!("has two named {:?}: rename one", tier.name));
            tiers.push(tier);
        }
    }
    tiers
}

pub(super) fn settings(game: &Table) -> serde_json::Value {
    object(game.entries("settings"))
}

fn object(entries: Vec<(&str, Value)>) -> serde_json::Value {
    serde_json::Value::Object(entries.iter().map(|(key, value)| ((*key).into(), json(value))).collect())
}

fn json(value: &Value) -> serde_json::Value {
    match value.raw {
        DeValue::String(text) => text.to_string().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Array(_) => value.list().iter().map(json).collect(),
        DeValue::Table(_) => object(value.entries()),
        _ => {
            let number = value.as_integer().map(Into::into).or_else(|| value.as_number().map(Into::into));
            number
                .or_else(|| value.expected("text, a finite number, true, false, a list or a table"))
                .unwrap_or_default()
        }
    }
}
