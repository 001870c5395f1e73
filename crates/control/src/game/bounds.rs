//! What servers and clients may take for granted of a bundle, whatever wrote it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use hexshard_protocol::api::{GameBundle, ImportRule, Kind, Manifest, Model, ProjectileType};
use hexshard_world::Block;

use crate::game_revision::{IdKind, ids_of, parse_colour};
use crate::settings::tiers;

const NAME_CHARS: usize = 128;
const MOST_OF_A_SORT: usize = 4096;
const MODEL_SIDES: RangeInclusive<u32> = 1..=256;
const KIND_SIDES_MM: RangeInclusive<u32> = 1..=256_000;
const MAX_SEATS: usize = 255;
const MAX_REACH_MM: u32 = 4000;

macro_rules! ensure {
    ($holds:expr, $($otherwise:tt)*) => {
        if !$holds {
            return Err(format!($($otherwise)*));
        }
    };
}

/// Gives the first problem.
pub(super) fn check(bundle: &GameBundle) -> Result<(), String> {
    let GameBundle { manifest, scripts, models, .. } = bundle;
    let Manifest { blocks, items, factions, properties, kinds, commands, projectiles, combat, .. } = manifest;
    let counts =
        [blocks.len(), items.len(), properties.len(), kinds.len(), commands.len(), projectiles.len()];
    ensure!(
        counts.into_iter().chain([scripts.len(), models.len()]).all(|count| count <= MOST_OF_A_SORT),
        "a game has at most {MOST_OF_A_SORT} each of blocks, items, properties, kinds, commands, projectiles, \
         scripts and models"
    );
    let ids = Vec::from_iter(ids_of(manifest));
    let names = ids.iter().map(|(.., name)| name.as_str()).chain(commands.iter().map(|it| it.name.as_str()));
    names
        .chain(projectiles.iter().map(|it| it.name.as_str()))
        .chain(items.iter().filter_map(|it| Some(it.tool.as_ref()?.sort.as_str())))
        .chain(models.keys().map(String::as_str))
        .chain([manifest.name.as_str()])
        .try_for_each(check_name)?;
    ensure!(manifest.version > 0, "a game's version counts from 1");
    check_ids(manifest)?;
    let colours = blocks.iter().map(|it| (&it.name, &it.colour));
    let colours = colours.chain(items.iter().map(|it| (&it.name, &it.colour)));
    let colours = colours.chain(factions.iter().map(|it| (&it.name, &it.colour)));
    let colours = colours.chain(projectiles.iter().map(|it| (&it.name, &it.colour)));
    for (name, colour) in colours.chain(kinds.iter().map(|it| (&it.name, &it.colour))) {
        ensure!(parse_colour(colour).is_some(), "the colour of {name} is not like #8d9197");
    }
    for (item, &count) in &manifest.starting_items {
        let is_known = manifest.item_name(*item).is_some();
        ensure!(is_known && count > 0, "starting item {} is unknown, or has a count of 0", item.0);
    }
    ensure!(combat.max_health > 0, "a player's health must be at least 1");
    ensure!(combat.reach_mm <= MAX_REACH_MM, "a swing reaches at most {MAX_REACH_MM} mm");
    ensure!(tiers::are_sound(&bundle.tiers), "{}", tiers::RULE);
    check_imports(bundle)?;
    if let Some(setting) = bundle.bad_settings().first() {
        return Err(setting.to_string());
    }
    let map = bundle.terrain.as_ref().and_then(|terrain| terrain.map_id());
    let is_listed = |id| bundle.map_files.values().any(|file| file.id == id);
    ensure!(map.is_none_or(is_listed), "the terrain's map is not among the game's map_files");
    super::art_bounds::check(bundle)?;
    kinds.iter().try_for_each(|kind| check_kind(kind, bundle))?;
    models.iter().try_for_each(|(name, model)| check_model(name, model))
}

fn check_name(name: &str) -> Result<(), String> {
    let shown: String = name.chars().take(NAME_CHARS).collect();
    ensure!(
        !name.is_empty() && shown == name && !name.contains(char::is_control),
        "a name has 1 to {NAME_CHARS} characters and no control characters, unlike {shown:?}"
    );
    Ok(())
}

fn check_ids(manifest: &Manifest) -> Result<(), String> {
    let built_in = Manifest::default().blocks;
    let listed = manifest.blocks.iter().take(built_in.len()).map(|it| (it.id, &it.name));
    ensure!(listed.eq(built_in.iter().map(|it| (it.id, &it.name))), "the built-in blocks must come first");
    for block in &manifest.blocks {
        ensure!(block.solid == block.id.is_solid(), "every block but water is solid, unlike {}", block.name);
    }
    let (mut ids, mut names) = (BTreeSet::new(), BTreeSet::new());
    for (place, (sort, id, name)) in ids_of(manifest).enumerate() {
        let range = match sort {
            IdKind::Item if place < built_in.len() => id..=id,
            IdKind::Item => Manifest::OWN_ITEMS,
            IdKind::Kind => 1..=u16::MAX,
            IdKind::Faction => 1..=u8::MAX.into(),
            IdKind::Property => 16..=u16::MAX,
        };
        ensure!(
            range.contains(&id),
            "the {sort} {name} needs an id from {} to {}",
            range.start(),
            range.end()
        );
        ensure!(ids.insert((sort, id)), "the {sort} {name} shares id {id} with another");
        ensure!(names.insert((sort, name.clone())), "more than one {sort} is named {name}");
    }
    let (mut ids, mut names) = (BTreeSet::from([0]), BTreeSet::new());
    for ProjectileType { id, name, .. } in &manifest.projectiles {
        ensure!(ids.insert(*id), "the projectile {name} needs an id of its own, from 1");
        ensure!(names.insert(name), "more than one projectile is named {name}");
    }
    Ok(())
}

fn check_imports(GameBundle { imports, manifest, .. }: &GameBundle) -> Result<(), String> {
    ensure!(
        imports.len() <= ImportRule::MAX_RULES,
        "a game has at most {} import rules",
        ImportRule::MAX_RULES
    );
    for &ImportRule { ref pattern, block } in imports {
        let longest = ImportRule::MAX_PATTERN_BYTES;
        ensure!(pattern.len() <= longest, "an import rule's pattern has at most {longest} bytes");
        ensure!(
            block == Block::AIR
                || block.colour().is_some()
                || manifest.blocks.iter().any(|it| it.id == block),
            "the import rule for {pattern:?} names block {}, which the game lacks",
            block.0
        );
    }
    Ok(())
}

fn check_kind(Kind { name, size_mm, model, seats_mm, .. }: &Kind, bundle: &GameBundle) -> Result<(), String> {
    let longest = *KIND_SIDES_MM.end();
    ensure!(
        size_mm.iter().all(|side| KIND_SIDES_MM.contains(side)),
        "each side of the kind {name} must be from 1 to {longest} mm"
    );
    ensure!(
        seats_mm.len() <= MAX_SEATS && seats_mm.iter().flatten().all(|mm| mm.unsigned_abs() <= longest),
        "the kind {name} may have {MAX_SEATS} seats, each within {longest} mm of it"
    );
    ensure!(
        model.as_ref().is_none_or(|model| bundle.models.contains_key(model)),
        "the kind {name} names a model that the game lacks"
    );
    Ok(())
}

fn check_model(name: &str, Model { size, voxels }: &Model) -> Result<(), String> {
    ensure!(
        size.iter().all(|side| MODEL_SIDES.contains(side)),
        "each side of the model {name} must be from 1 to {} voxels",
        MODEL_SIDES.end()
    );
    let fits = |&[x, y, z, colour]: &[u32; 4]| x < size[0] && y < size[1] && z < size[2] && colour < 1 << 24;
    ensure!(voxels.iter().all(fits), "the model {name} has a voxel that is outside it or has no colour");
    Ok(())
}
