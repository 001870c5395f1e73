//! Blocks and items, which share their names and ids, and may name each other in any order.

use std::collections::BTreeSet;

use hexshard_protocol::api::{BlockType, Bulk, Digging, ItemType, Manifest, Tool, bounds};
use hexshard_protocol::{ItemId, Items};
use hexshard_world::{Block, BlockKind, Nature, Shape};

use super::art::Art;
use super::document::{Table, Value};
use super::models::Models;
use super::naming::{Ids, colour, each};
use super::{building_set, weapons};
use crate::suggestion::{nearest_within, suggestion};

const SHAPES: &[(&str, Shape)] = &[
    ("cube", Shape::Cube),
    ("slab", Shape::Slab),
    ("stairs", Shape::Stairs),
    ("panel", Shape::Panel),
    ("door", Shape::Door),
    ("post", Shape::Post),
];
const USUAL_TOOL_SPEED_PERCENT: u32 = 400;
const NAME_TAKEN: &str = "has the name of a block that the game has already: choose another";

/// A block's values that name items, which are read once all of those are known.
struct Mentions<'a> {
    /// In the manifest's blocks.
    place: usize,
    tool: Option<Value<'a>>,
    drops: Option<Value<'a>>,
}

/// The manifest has its projectiles and its combat already.
pub(super) fn read(game: &Table, manifest: &mut Manifest, art: &mut Art, models: &mut Models) {
    let mut ids = Ids::new(Manifest::OWN_ITEMS);
    let has_building_set = game.is_on("building_set");
    if has_building_set {
        ids.reserve(building_set::IDS, "building_set");
        // A stored game can never give up a name's id, so its own block or item keeps the name.
        let tables = ["blocks", "items"].map(|sort| game.get(sort).map(|value| value.raw));
        let is_taken = |name: &str| {
            tables
                .iter()
                .flatten()
                .any(|sort| sort.get(name).is_some_and(|it| it.get_ref().get("id").is_some()))
        };
        manifest.blocks.extend(building_set::blocks().into_iter().filter(|block| !is_taken(&block.name)));
    }
    let mentions = each(game, "blocks", |name, table| {
        art.block(&name, table);
        let place = declare_block(name, table, &mut ids, &mut manifest.blocks);
        tune_block(table, &mut manifest.blocks[place]);
        Mentions { place, tool: table.get("tool").cloned(), drops: table.get("drops").cloned() }
    });
    let ammunition = each(game, "items", |name, table| {
        table.spot.require(manifest.blocks.iter().all(|block| block.name != name), NAME_TAKEN);
        art.item(&name, table, models);
        let item = item(ItemId(ids.take(&name, table)), name, table, manifest);
        manifest.items.push(item);
        table.get("ammo").cloned()
    });

    let known = manifest.clone();
    let carried = known.item_names().filter(|&(id, _)| id != ItemId::from(Block::WATER));
    let carried = Vec::from_iter(carried.map(|(id, name)| (name, id)));
    let tools = known.items.iter().filter_map(|item| Some(item.tool.as_ref()?.sort.as_str()));
    let tools = BTreeSet::from_iter(tools);
    for Mentions { place, tool, drops } in mentions {
        let digging = &mut manifest.blocks[place].digging;
        digging.tool = tool.and_then(|value| tool_sort(&value, &tools));
        digging.drops = drops.and_then(|value| dropped(&value, &carried));
    }
    for (item, ammo) in manifest.items.iter_mut().zip(ammunition) {
        if let (Some(weapon), Some(ammo)) = (&mut item.weapon, ammo) {
            weapon.ammo = ammo.choice("item", &carried);
        }
    }
    manifest.starting_items = counts(game.entries("starting_items"), &carried);
    // Wherever blocks are listed or tried in order, the game's own come first.
    manifest.blocks.sort_by_key(|block| has_building_set && building_set::IDS.contains(&block.id.0));
}

/// Adds the block unless it is built in, and gives its place.
fn declare_block(name: String, table: &Table, ids: &mut Ids, blocks: &mut Vec<BlockType>) -> usize {
    let has_id = table.get("id").is_some();
    let given = table.get("shape").and_then(|value| Some((value.choice("shape", SHAPES)?, value)));
    let shape = given.map(|(shape, _)| shape).unwrap_or_default();
    match blocks.iter().position(|block| block.name == name) {
        Some(of_set) if !has_id && blocks[of_set].id.kind().is_none() => {
            if let Some((shape, value)) = given {
                let problem =
                    "cannot change for a block of the building set: add one of your own with that shape";
                value.spot.require(shape == blocks[of_set].shape, problem);
            }
            of_set
        }
        Some(built_in) if !has_id => {
            blocks[built_in].shape = shape;
            built_in
        }
        namesake => {
            let problem = format_args!("{NAME_TAKEN}, or leave out the id to tune that block");
            table.spot.require(namesake.is_none(), problem);
            let built_in = BlockKind::ALL.iter().map(|kind| kind.name);
            let id = match nearest_within(1, &name, built_in).filter(|_| !has_id) {
                Some(meant) => {
                    let problem = format_args!("has no id, and is not built in; did you mean {meant}?");
                    table.spot.wrong(problem).unwrap_or(Block::AIR)
                }
                None => Block(ids.take_run(&name, table, shape.variants())),
            };
            let colour = colour(table);
            blocks.push(BlockType { id, name, colour, solid: true, shape, ..BlockType::default() });
            blocks.len() - 1
        }
    }
}

fn tune_block(table: &Table, block: &mut BlockType) {
    table.fill("colour", &mut block.colour, Value::colour);
    if table.get("passable").or(table.get("climbable")).is_some() {
        block.nature = nature(table);
    }
    table.fill("see_through", &mut block.see_through, Value::flag);
    block.light = table.number("light", bounds::LIGHT).unwrap_or(block.light);
    block.health = table.number("health", bounds::HIT_POINTS);
    block.digging = Digging {
        time_ms: table.number("dig_time", bounds::DIG_TIME).unwrap_or(0),
        needs_tool: table.is_on("needs_tool"),
        ..Digging::default()
    };
    block.bulk = bulk(table);
}

fn nature(table: &Table) -> Option<Nature> {
    let passable = table.get("passable").and_then(|value| Some((value.flag()?, value)));
    if !table.is_on("climbable") {
        return passable.is_some_and(|(is_on, _)| is_on).then_some(Nature::Passable);
    }
    if let Some((false, value)) = passable {
        value.spot.wrong::<()>("cannot be false, as players climb inside a climbable block: leave it out");
    }
    Some(Nature::Climbable)
}

fn bulk(table: &Table) -> Bulk {
    Bulk {
        stack: table.number("stack", bounds::STACK),
        weight_g: table.number("weight", bounds::WEIGHT).unwrap_or(0),
    }
}

fn item(id: ItemId, name: String, table: &Table, manifest: &Manifest) -> ItemType {
    ItemType {
        id,
        name,
        colour: colour(table),
        bulk: bulk(table),
        cooldown_ticks: table.number("cooldown", bounds::COOLDOWN),
        tool: tool(table),
        weapon: weapons::weapon(table, manifest),
    }
}

fn tool(table: &Table) -> Option<Tool> {
    let Some(sort) = table.get("tool") else {
        table.forbid(&["tool_speed"], "is for a tool: add a line such as tool = \"pick\"");
        return None;
    };
    let speed_percent = table.number("tool_speed", bounds::TOOL_SPEED).unwrap_or(USUAL_TOOL_SPEED_PERCENT);
    Some(Tool { sort: sort.text()?, speed_percent })
}

fn tool_sort(value: &Value, tools: &BTreeSet<&str>) -> Option<String> {
    let sort = value.text()?;
    if tools.contains(sort.as_str()) {
        return Some(sort);
    }
    let remedy = match tools.is_empty() {
        true => format!("give an item the line tool = {sort:?}"),
        false => suggestion(&sort, tools.iter().copied()),
    };
    value.spot.wrong(format_args!("names no item's tool: {sort:?}; {remedy}"))
}

fn dropped(value: &Value, carried: &[(&str, ItemId)]) -> Option<Items> {
    if value.raw.is_table() {
        Some(counts(value.entries(), carried))
    } else if value.raw.as_str().is_some() {
        Some([(value.choice("item", carried)?, 1)].into())
    } else {
        value.expected("an item's name, counts such as { coal = 2 }, or {} for nothing")
    }
}

/// Entries such as `planks = 20`.
fn counts(entries: Vec<(&str, Value)>, carried: &[(&str, ItemId)]) -> Items {
    let count = |(name, value): (&str, Value)| {
        let Some(&(_, id)) = carried.iter().find(|(known, _)| *known == name) else {
            let remedy = suggestion(name, carried.iter().map(|(known, _)| *known));
            return value.spot.wrong(format_args!("is nothing that a player can carry; {remedy}"));
        };
        Some((id, value.whole(0..=1_000_000).filter(|&count| count > 0)?))
    };
    entries.into_iter().filter_map(count).collect()
}
