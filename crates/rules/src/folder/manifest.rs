//! A game's manifest, and the things in it that are not carried: factions, properties and kinds.

use hexshard_protocol::FactionId;
use hexshard_protocol::api::{Audience, Faction, Kind, Manifest, PropertyType, bounds};
use hexshard_protocol::wire::Property;

use super::art::Art;
use super::document::{Table, Value};
use super::models::Models;
use super::naming::{Ids, colour, each, label};
use super::{commands, items, tuning, weapons};

const MAX_SEATS: usize = 32;
const AUDIENCES: &[(&str, Audience)] =
    &[("everyone", Audience::Everyone), ("faction", Audience::Faction), ("owner", Audience::Owner)];

pub(super) fn read(game: &Table, mut art: Art, models: &mut Models) -> Manifest {
    art.read_tables(game, models);
    let mut manifest = Manifest::default();
    game.fill("name", &mut manifest.name, Value::text);
    game.fill("version", &mut manifest.version, |value| value.whole(1..=u32::MAX));
    manifest.reach_mm = game.number("reach", bounds::REACH);
    manifest.carry_limit_g = game.number("carry_limit", bounds::CARRY_LIMIT);
    manifest.world_inventories = game.is_on("world_inventories");
    game.fill("combat", &mut manifest.combat, |value| value.table(tuning::combat));
    if let Some(tuned) = game.get("movement").and_then(|value| value.table(tuning::movement)) {
        (manifest.movement, manifest.modes) = tuned;
    }
    manifest.projectiles = weapons::projectiles(game, &mut art);
    items::read(game, &mut manifest, &mut art, models);

    let mut ids = Ids::new(1..=u8::MAX.into());
    manifest.factions = each(game, "factions", |name, table| {
        let id = FactionId(ids.take(&name, table) as u8);
        art.faction(&name, table, models);
        Faction { id, label: label(&name, table), colour: colour(table), name }
    });
    let mut ids = Ids::new(Property::FIRST_OWN.0..=u16::MAX);
    manifest.properties = each(game, "properties", |name, table| PropertyType {
        id: Property(ids.take(&name, table)),
        audience: table.get("audience").and_then(|it| it.choice("audience", AUDIENCES)).unwrap_or_default(),
        label: table.get("label").and_then(Value::text),
        name,
    });
    let mut ids = Ids::new(1..=u16::MAX);
    manifest.kinds = each(game, "kinds", |name, table| {
        let model = art.kind(&name, table, models);
        kind(ids.take(&name, table), name, table, model)
    });
    manifest.commands = commands::read(game, &art);
    manifest.presentation = art.into_presentation();
    manifest
}

fn kind(id: u16, name: String, table: &Table, model: Option<String>) -> Kind {
    let millimetres = |value: &Value, least| value.measure(least..=32.0, "metres", 1000.0);
    let size =
        |value: &Value| value.tuple("[length, height, width]", |side| Some(millimetres(side, 0.2)? as u32));
    let seat =
        |value: &Value| value.tuple("a list of [ahead, up, right]", |offset| millimetres(offset, -32.0));
    let speed = table.get("speed").and_then(|value| value.measure(0.0..=30.0, "metres a second", 1000.0));
    let kind = Kind {
        id,
        label: label(&name, table),
        size_mm: table.get("size").and_then(size).unwrap_or([1000; 3]),
        model,
        colour: colour(table),
        health: table.get("health").and_then(|value| value.whole(0..=u16::MAX)).unwrap_or(0),
        cargo: table.get("cargo").and_then(|value| value.whole(0..=1_000_000)).unwrap_or(0),
        cargo_audience: table
            .get("cargo_audience")
            .and_then(|value| value.choice("audience", AUDIENCES))
            .unwrap_or_else(Audience::of_cargo),
        mass_kg: table.get("mass").map_or(0, |value| value.whole(0..=1_000_000).unwrap_or(1)),
        seats_mm: table.list("seats").iter().filter_map(seat).collect(),
        speed_mm_s: speed.unwrap_or(0) as u32,
        action: table.get("action").and_then(Value::text),
        solid: table.is_on("solid"),
        tumbles: table.is_on("tumbles"),
        name,
    };
    table.spot.require(kind.seats_mm.len() <= MAX_SEATS, format_args!("may have {MAX_SEATS} seats"));
    table.spot.require(
        kind.speed_mm_s == 0 || kind.mass_kg > 0 || !table.list("seats").is_empty(),
        "has a speed, so it needs a line such as mass = 2000 to be a vehicle, or seats to be a mount",
    );
    kind
}
