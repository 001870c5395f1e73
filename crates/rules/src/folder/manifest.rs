//! The things that a game names: blocks, items, factions, properties, kinds and commands.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use hexshard_protocol::api::{Audience, BlockType, Command, Faction, ItemType, Kind, Manifest, PropertyType};
use hexshard_protocol::wire::Property;
use hexshard_protocol::{FactionId, ItemId};
use hexshard_world::Block;

use super::document::{Table, Value};
use super::models::Models;
use super::tuning;
use crate::suggestion::suggestion;

const PLAIN_COLOUR: &str = "#b0b0b0";
const MAX_SEATS: usize = 32;
const AUDIENCES: &[(&str, Audience)] =
    &[("everyone", Audience::Everyone), ("faction", Audience::Faction), ("owner", Audience::Owner)];

/// The ids that are taken among things of one sort.
struct Ids {
    range: RangeInclusive<u16>,
    owners: BTreeMap<u16, String>,
}

impl Ids {
    fn new(range: RangeInclusive<u16>) -> Self {
        Self { range, owners: BTreeMap::new() }
    }

    /// 0 after a mistake. Ids are written out since saved worlds hold them.
    fn take(&mut self, name: &str, table: &Table) -> u16 {
        let after = self.owners.last_key_value().map_or(*self.range.start(), |(id, _)| id.saturating_add(1));
        let Some(value) = table.need("id", after) else { return 0 };
        let Some(id) = value.whole(self.range.clone()) else { return 0 };
        if let Some(owner) = self.owners.insert(id, name.into()) {
            value.spot.wrong::<()>(format_args!("is {id}, which {owner} has already: try {after}"));
        }
        id
    }
}

/// Reads each `[sort.name]`.
fn each<T>(game: &Table, sort: &'static str, mut read: impl FnMut(String, &Table) -> T) -> Vec<T> {
    let one = |(name, value): (&str, Value)| {
        let is_plain = name.bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        value.spot.require(
            is_plain && name.len() <= 32 && name.starts_with(char::is_alphabetic),
            "needs a name such as iron_ore: a small letter, then up to 31 small letters, digits and underscores",
        );
        value.table(|table| read(name.into(), table))
    };
    game.entries(sort).into_iter().filter_map(one).collect()
}

fn colour(table: &Table) -> String {
    table.get("colour").and_then(Value::colour).unwrap_or_else(|| PLAIN_COLOUR.into())
}

/// By default `iron_ore` is "Iron ore".
fn label(name: &str, table: &Table) -> String {
    table.get("label").and_then(Value::text).unwrap_or_else(|| {
        let (first, rest) = name.split_at_checked(1).unwrap_or(("", name));
        first.to_uppercase() + &rest.replace('_', " ")
    })
}

pub(super) fn read(game: &Table, models: &mut Models) -> Manifest {
    let mut manifest = Manifest::default();
    game.fill("name", &mut manifest.name, Value::text);
    game.fill("version", &mut manifest.version, |value| value.whole(1..=u32::MAX));
    read_items(game, &mut manifest);

    let mut ids = Ids::new(1..=u8::MAX.into());
    manifest.factions = each(game, "factions", |name, table| {
        let id = FactionId(ids.take(&name, table) as u8);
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
    manifest.kinds = each(game, "kinds", |name, table| kind(ids.take(&name, table), name, table, models));
    manifest.commands = each(game, "commands", |name, table| Command { label: label(&name, table), name });
    game.fill("combat", &mut manifest.combat, |value| value.table(tuning::combat));
    game.fill("movement", &mut manifest.movement, |value| value.table(tuning::movement));
    manifest
}

fn read_items(game: &Table, manifest: &mut Manifest) {
    let mut ids = Ids::new(Manifest::OWN_ITEMS);
    let mut id = |name: &str, table: &Table, known: &Manifest| {
        let is_new = known.item_names().all(|(_, other)| other != name);
        table.spot.require(is_new, "has the name of a block that the game has already: choose another");
        ids.take(name, table)
    };
    let blocks = each(game, "blocks", |name, table| BlockType {
        id: Block(id(&name, table, manifest)),
        colour: colour(table),
        solid: true,
        name,
        ..BlockType::default()
    });
    manifest.blocks.extend(blocks);
    manifest.items = each(game, "items", |name, table| {
        ItemType::plain(ItemId(id(&name, table, manifest)), name, colour(table))
    });

    let carried = Vec::from_iter(manifest.item_names().filter(|&(id, _)| id != ItemId::from(Block::WATER)));
    let starting = game.entries("starting_items").into_iter().filter_map(|(name, value)| {
        let Some(&(id, _)) = carried.iter().find(|(_, known)| *known == name) else {
            let remedy = suggestion(name, carried.iter().map(|(_, known)| *known));
            return value.spot.wrong(format_args!("is nothing that a player can carry; {remedy}"));
        };
        Some((id, value.whole(0..=1_000_000).filter(|&count| count > 0)?))
    });
    manifest.starting_items = starting.collect();
}

fn kind(id: u16, name: String, table: &Table, models: &mut Models) -> Kind {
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
        model: table.get("model").and_then(|value| models.for_kind(value)),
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
        name,
        ..Kind::default()
    };
    table.spot.require(kind.seats_mm.len() <= MAX_SEATS, format_args!("may have {MAX_SEATS} seats"));
    table.spot.require(
        kind.speed_mm_s == 0 || kind.mass_kg > 0,
        "has a speed, so it needs a line such as mass = 2000",
    );
    kind
}
