//! `[terrain]`, with its names resolved and its models made into blocks. The generator checks the numbers.

use std::collections::BTreeMap;

use hexshard_builds::{GameBlocks, Voxels};
use hexshard_protocol::api::{BlockType, Manifest};
use hexshard_world::{
    BadRule, Biome, Block, Deposit, DesignedLand, LandRules, Landscape, NoiseLayer, Scatter, Shape,
    SpawnPoint, Structure, Terrain,
};

use super::building_set;
use super::document::{Spot, Table, Value};
use super::files::Files;
use super::maps::{MapEntries, MapFile};
use super::models::Models;

/// Where each table is and each of its keys, by the list and place that the generator knows it by.
type Spots<'a> = BTreeMap<Option<(&'static str, usize)>, (Spot<'a>, Vec<(&'a str, Spot<'a>)>)>;

fn number(value: &Value) -> Option<u32> {
    value.whole(0..=4096)
}

fn span(value: &Value) -> Option<[u32; 2]> {
    value.tuple("[least, most]", number)
}

/// Reads each `[[terrain.list]]`.
fn each<'a, T>(
    terrain: &Table<'a>,
    list: &'static str,
    spots: &mut Spots<'a>,
    mut read: impl FnMut(&Table<'a>) -> T,
) -> Vec<T> {
    let mut found = Vec::new();
    for value in terrain.list(list) {
        value.table(|table| {
            spots.insert(Some((list, found.len())), (table.spot.clone(), table.spots()));
            found.push(read(table));
        });
    }
    found
}

/// Gives a designed terrain's map too.
pub(super) fn read<'a>(
    terrain: &Table<'a>,
    game: GameBlocks,
    models: &Models,
    files: &'a Files,
) -> Option<(Terrain, Option<MapFile>)> {
    let manifest = game.manifest;
    let blocks = Vec::from_iter(manifest.blocks.iter().map(|block| (block.name.as_str(), block.id)));
    // A block whose id was wrong has been reported already.
    let block = |value: &Value| value.choice("block", &blocks).filter(|&block| block != Block::AIR);
    let mut spots = Spots::from([(None, (terrain.spot.clone(), terrain.spots()))]);
    let mut rules = LandRules::default();
    if terrain.get("heightmap").is_some() {
        // A sea is as deep as it is drawn.
        rules.water_depth = 250;
    }
    terrain.fill("height", &mut rules.height, number);
    terrain.fill("water_level", &mut rules.water_level, number);
    terrain.fill("water_depth", &mut rules.water_depth, number);
    terrain.fill("climate_scale", &mut rules.climate_scale, number);
    terrain.fill("rock", &mut rules.rock, block);
    rules.layers = each(terrain, "layers", &mut spots, |table| NoiseLayer {
        scale: table.need("scale", 64).and_then(number).unwrap_or(64),
        amplitude: table.need("amplitude", 8).and_then(number).unwrap_or(0),
        ridged: table.is_on("ridged"),
    });

    let (mut names, mut colours, mut is_all_taken) = (Vec::new(), Vec::new(), false);
    let biomes = each(terrain, "biomes", &mut spots, |table| {
        let name = table.get("name").and_then(Value::text);
        table.spot.require(name.is_none() || !names.contains(&name), "has two of this name: rename one");
        names.push(name);
        let mut biome = Biome::default();
        table.fill("height", &mut biome.height, span);
        table.fill("warmth", &mut biome.warmth, span);
        table.fill("moisture", &mut biome.moisture, span);
        table.fill("top", &mut biome.top, block);
        table.fill("soil", &mut biome.soil, block);
        let colour = table.get("colour").and_then(|value| {
            let has_image = terrain.get("biome_image").is_some();
            value.spot.require(has_image, "means nothing without a [terrain.biome_image]");
            value.spot.require(
                !is_all_taken,
                "is never used, as an earlier biome fits everywhere: move that one last",
            );
            u32::from_str_radix(&value.colour()?[1..], 16).ok()
        });
        let fits_anywhere = biome == Biome { top: biome.top, soil: biome.soil, ..Biome::default() };
        is_all_taken |= fits_anywhere && table.get("colour").is_none();
        colours.push(colour);
        biome
    });
    if !biomes.is_empty() {
        rules.biomes = biomes;
    }
    let biomes =
        Vec::from_iter(names.iter().zip(0..=u8::MAX).filter_map(|(name, n)| Some((name.as_deref()?, n))));
    let scatter = |table: &Table, width: u32| Scatter {
        spacing: table.get("spacing").and_then(number).unwrap_or((width * 2).clamp(32, 4096)),
        chance: table.get("chance").and_then(number).unwrap_or(100),
        biomes: table.list("biomes").iter().filter_map(|name| name.choice("biome", &biomes)).collect(),
    };

    rules.deposits = each(terrain, "deposits", &mut spots, |table| {
        let radius = table.get("radius").and_then(number).unwrap_or(2);
        let concealed = table.is_on("concealed");
        Deposit {
            block: table.need("block", "\"gold\"").and_then(block).unwrap_or(Block::STONE),
            radius,
            depth: table.get("depth").and_then(number).unwrap_or(if concealed { 4 } else { 0 }),
            thickness: table.get("thickness").and_then(number).unwrap_or(2),
            scatter: scatter(table, radius * 2 + 1),
            concealed,
        }
    });
    rules.structures = each(terrain, "structures", &mut spots, |table| {
        let model =
            table.need("model", "\"tree.vox\"").and_then(|name| models.read(name, Structure::MAX_SIDE));
        let sink = table.get("sink").and_then(number).filter(|_| model.is_some()).unwrap_or(0);
        let (size, runs) = model.map_or(([1; 3], vec![(1, Block::AIR)]), |it| (it.size, runs(&it, manifest)));
        Structure { size, runs, sink, scatter: scatter(table, size[0].max(size[2])) }
    });

    let rules = Landscape::new(rules).map_err(|faults| report(faults, &spots)).ok();

    let spawn = terrain.get("spawn").and_then(Value::point).map(|(column, y)| SpawnPoint::new(column, y));
    let entries = MapEntries::read(terrain, files, colours);
    if entries.is_empty() && spawn.is_none() {
        return Some((Terrain::Layered { seed: 0, rules: rules? }, None));
    }
    let map = entries.make_file(game)?;
    Some((Terrain::Designed(DesignedLand::new(0, rules?, map.file.id.clone(), spawn)), Some(map)))
}

/// Reports each fault at its key's line, or at its table's if the key was left out.
fn report(faults: Vec<BadRule>, spots: &Spots) {
    for BadRule { entry, key, problem, .. } in faults {
        let (table, keys) = &spots[&entry];
        match keys.iter().find(|(name, _)| *name == key) {
            Some((_, spot)) => spot.wrong::<()>(problem),
            None => table.wrong(format_args!("{key} {problem}")),
        };
    }
}

/// A voxel of exactly a block's colour is that block, and any other a plain block of its colour.
fn runs(model: &Voxels, manifest: &Manifest) -> Vec<(u32, Block)> {
    // The building set has so many stairs and doors that a model could have one's colour by chance.
    let is_meant =
        |block: &&BlockType| block.shape == Shape::Cube || !building_set::IDS.contains(&block.id.0);
    let named = manifest.blocks.iter().filter(is_meant).rev().map(|block| (block.colour.as_str(), block.id));
    let named = BTreeMap::from_iter(named);
    let [length, height, depth] = model.size;
    let mut cells = vec![Block::AIR; (length * height * depth) as usize];
    for (&[x, y, z], &colour) in &model.colours {
        let block = named.get(format!("#{colour:06x}").as_str()).copied().unwrap_or(Block::of_colour(colour));
        cells[((y * depth + z) * length + x) as usize] = block;
    }
    Structure::runs_of(&cells)
}
