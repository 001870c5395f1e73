//! Choosing where a test is played, making its players, and declaring sources.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Permission, Permissions};
use hexshard_protocol::{Character, EntityId, GameState, wire};
use hexshard_rules::testing::{HOOKS, Vocabulary, suggest};
use hexshard_world::Cuboid;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::call::{Call, Function, Point, plain};
use crate::balance::{Good, Source};
use crate::failure::Done;
use crate::stage::{Newcomer, VenuePlan};

const MAX_NAME_CHARS: usize = 32;

pub(super) const FUNCTIONS: &[Function] = &[
    ("world", |call| {
        let plan = call.options()?;
        plain(call.stage.set_venue(VenuePlan::World(plan))?)
    }),
    ("owned_zone", owned_zone),
    ("sub_zone", sub_zone),
    ("player", player),
    ("source", source),
    ("limit", |call| {
        let limit = call.seconds()?;
        call.stage.set_limit(limit);
        Ok(Value::Null)
    }),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ZoneOptions {
    size: Option<Size>,
    max_players: Option<u32>,
}

#[derive(Deserialize)]
struct Size {
    x: u32,
    y: u32,
    z: u32,
}

fn owned_zone(call: &mut Call<'_>) -> Done<Value> {
    let ZoneOptions { size, max_players } = call.options()?;
    let size = size.map_or([64, 32, 64], |Size { x, y, z }| [x, y, z]);
    plain(call.stage.set_venue(VenuePlan::OwnedZone { size, max_players: max_players.unwrap_or(100) })?)
}

fn require_owned_zone(call: &Call<'_>, what: &str) -> Done {
    if call.stage.is_owned_zone() {
        Ok(())
    } else {
        Err(format!("{what} is for an owned zone: call `test.owned_zone()` first").into())
    }
}

fn sub_zone(call: &mut Call<'_>) -> Done<Value> {
    require_owned_zone(call, "`sub_zone`")?;
    let (name, a, b, tenant) =
        (call.text()?, call.position()?, call.position()?, call.optional(Call::player)?);
    call.stage.zone_at(a).and(call.stage.zone_at(b))?;
    let (min, max) = (a.block(), b.block());
    if min.x > max.x || min.y > max.y || min.z > max.z {
        return Err("`sub_zone` needs its lowest corner first, and then its highest".into());
    }
    let control = call.stage.cluster_mut().control_mut();
    let id = control.store.owned.add_sub_zone(name, Cuboid { min, max }, tenant);
    control.tell_all_changed();
    call.stage.settle()?;
    plain(id)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PlayerOptions {
    credits: u32,
    items: BTreeMap<String, u32>,
    faction: Option<String>,
    state: Map<String, Value>,
    properties: Map<String, Value>,
    at: Option<Point>,
    hex: Value,
    owner: bool,
    permissions: Value,
}

fn character_of(names: Vocabulary<'_>, options: &PlayerOptions) -> Done<Character> {
    let faction = options.faction.as_deref().map(|name| names.faction(name)).transpose()?;
    let mut character = Character { faction, ..Character::default() };
    for (name, value) in &options.properties {
        let value = match value {
            Value::Bool(flag) => Some(wire::Value::Flag(*flag)),
            Value::String(text) => Some(wire::Value::Text(text.clone())),
            other => other.as_i64().map(wire::Value::Number),
        };
        let value =
            value.ok_or_else(|| format!("the property {name} needs a whole number, a boolean or text"))?;
        character.properties.insert(names.property(name)?, value);
    }
    Ok(character)
}

fn permissions_of(list: &Value) -> Done<Option<Permissions>> {
    match list {
        Value::Null => Ok(None),
        // Luau has one empty table for both.
        Value::Object(fields) if fields.is_empty() => Ok(Some(Permissions::new())),
        list => match Vec::<Permission>::deserialize(list) {
            Ok(permissions) => Ok(Some(permissions.into_iter().collect())),
            Err(error) => Err(format!("`player` has wrong permissions: {error}").into()),
        },
    }
}

fn player(call: &mut Call<'_>) -> Done<Value> {
    let (name, options): (_, PlayerOptions) = (call.text()?, call.options()?);
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(format!("a player's name is one line of 1 to {MAX_NAME_CHARS} characters").into());
    }
    let permissions = permissions_of(&options.permissions)?;
    if options.owner || permissions.is_some() {
        require_owned_zone(call, "`owner` or `permissions`")?;
    }
    call.arguments = [options.hex.clone()].into();
    let (hex, at) = (call.optional(Call::hex)?, options.at.map(|at| at.on(call.stage)).transpose()?);
    if hex.is_some() && at.is_some() {
        return Err("`player` takes `at` or `hex`, and not both".into());
    }
    let mut items = call.stage.game().manifest().starting_items.clone();
    for (item, &count) in &options.items {
        items.insert(call.names().item(item)?, count);
    }
    items.retain(|_, count| *count > 0);
    let (character, credits) = (character_of(call.names(), &options)?, options.credits);
    let state = GameState(if options.state.is_empty() { Value::Null } else { options.state.into() });
    let player = call.stage.add_player(Newcomer { name, items, credits, character, state, at, hex })?;
    let control = call.stage.cluster_mut().control_mut();
    if let Some(permissions) = permissions {
        control.store.owned.set_permissions(player, permissions);
    }
    if options.owner {
        control.store.owned.set_owner(player);
        control.tell_all_changed();
    }
    plain(EntityId::from(player))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceOptions {
    hook: Option<String>,
    script: Option<String>,
    most: Option<f64>,
    #[serde(default)]
    costs: BTreeMap<String, f64>,
}

fn source(call: &mut Call<'_>) -> Done<Value> {
    let (good, SourceOptions { hook, script, most, costs }) = (call.text()?, call.options()?);
    let (game, names) = (call.stage.game(), call.names());
    if let Some(hook) = hook.as_deref().filter(|hook| !HOOKS.contains(hook)) {
        return Err(format!("there is no hook \"{hook:.64}\": {}", suggest(hook, HOOKS)).into());
    }
    let path_of = |name: String| {
        format!("scripts/{}.luau", name.trim_start_matches("scripts/").trim_end_matches(".luau"))
    };
    let script = script.map(path_of);
    if let Some(script) = script.as_deref().filter(|script| game.scripts().all(|known| known != *script)) {
        return Err(format!("the game has no {script:.200}: {}", suggest(script, game.scripts())).into());
    }
    if costs.values().chain(&most).any(|&number| number <= 0.0) {
        return Err("a source's `most` and `costs` are above 0".into());
    }
    let costs =
        costs.into_iter().map(|(name, each)| Ok((Good::named(names, &name)?, each))).collect::<Done<_>>()?;
    let source = Source { good: Good::named(names, &good)?, hook, script, most, costs };
    call.stage.declare_source(source);
    Ok(Value::Null)
}
