//! An item's keys as a weapon, and `[projectiles]`.

use hexshard_protocol::api::{Attack, Blast, Harm, Manifest, ProjectileType, Weapon, bounds};

use super::art::Art;
use super::document::Table;
use super::naming::{Ids, colour, each};

/// The projectile's id is filled in from its own key.
const ATTACKS: &[(&str, Attack)] =
    &[("melee", Attack::Melee), ("hitscan", Attack::Hitscan), ("projectile", Attack::Projectile(0))];
const WEAPON_KEYS: &[&str] = &[
    "damage",
    "block_damage",
    "knockback",
    "range",
    "spread",
    "pellets",
    "magazine",
    "reload",
    "ammo",
    "projectile",
    "mounted",
];
const USUAL_MELEE_RANGE_MM: u32 = 3000;
const USUAL_HITSCAN_RANGE_MM: u32 = 100_000;
const USUAL_RELOAD_TICKS: u16 = 40;

/// All but its `ammo`, which may name an item that comes later.
pub(super) fn weapon(table: &Table, manifest: &Manifest) -> Option<Weapon> {
    let Some(sort) = table.get("weapon") else {
        let problem = "is for a weapon: add a line weapon = \"melee\", \"hitscan\" or \"projectile\"";
        table.forbid(WEAPON_KEYS, problem);
        return None;
    };
    let attack = sort.choice("sort of weapon", ATTACKS);
    let (usual_damage, range, usual_range_mm) = match attack {
        Some(Attack::Melee) => (manifest.combat.damage, bounds::MELEE_RANGE, USUAL_MELEE_RANGE_MM),
        Some(Attack::Hitscan) => (manifest.combat.damage, bounds::HITSCAN_RANGE, USUAL_HITSCAN_RANGE_MM),
        Some(Attack::Projectile(_)) | None => (0, bounds::HITSCAN_RANGE, 0),
    };
    let harm = harm(table, usual_damage);
    let magazine = table.number("magazine", bounds::MAGAZINE).unwrap_or(0);
    let usual_reload_ticks = if magazine > 0 { USUAL_RELOAD_TICKS } else { 0 };
    let weapon = Weapon {
        harm,
        range_mm: table.number("range", range).unwrap_or(usual_range_mm),
        spread_mdeg: table.number("spread", bounds::SPREAD).unwrap_or(0),
        pellets: table.number("pellets", bounds::PELLETS).unwrap_or(1),
        magazine,
        reload_ticks: table.number("reload", bounds::RELOAD).unwrap_or(usual_reload_ticks),
        mounted: table.is_on("mounted"),
        ..Weapon::default()
    };
    let projectiles = Vec::from_iter(manifest.projectiles.iter().map(|it| (it.name.as_str(), it.id)));
    let projectile = table.get("projectile").and_then(|value| value.choice("projectile", &projectiles));
    let attack = match attack? {
        Attack::Projectile(_) => {
            table.need("projectile", format_args!("{:?}", projectiles.first().map_or("arrow", |it| it.0)));
            Attack::Projectile(projectile?)
        }
        direct => {
            table.forbid(&["projectile"], "needs weapon = \"projectile\": write that, or leave it out");
            direct
        }
    };
    Some(Weapon { attack, ..weapon })
}

fn harm(table: &Table, usual_damage: u16) -> Harm {
    Harm {
        damage: table.number("damage", bounds::HIT_POINTS).unwrap_or(usual_damage),
        block_damage: table.number("block_damage", bounds::HIT_POINTS).unwrap_or(0),
        knockback_mm_s: table.number("knockback", bounds::KNOCKBACK).unwrap_or(0),
    }
}

pub(super) fn projectiles(game: &Table, art: &mut Art) -> Vec<ProjectileType> {
    let mut ids = Ids::new(1..=u16::MAX);
    each(game, "projectiles", |name, table| {
        art.projectile(&name, table);
        ProjectileType {
            id: ids.take(&name, table),
            colour: colour(table),
            size_mm: table.number("size", bounds::PROJECTILE_SIZE).unwrap_or(200),
            speed_mm_s: table.number("speed", bounds::PROJECTILE_SPEED).unwrap_or(40_000),
            gravity_mm_s2: table.number("gravity", bounds::PROJECTILE_GRAVITY).unwrap_or(9800),
            lifetime_ms: table.number("lifetime", bounds::LIFETIME).unwrap_or(10_000),
            harm: harm(table, 0),
            blast: table.get("blast").and_then(|value| value.table(blast)?),
            name,
        }
    })
}

fn blast(table: &Table) -> Option<Blast> {
    let harm = harm(table, 0);
    Some(Blast { radius_mm: table.need("radius", 4)?.within(bounds::BLAST_RADIUS)?, harm })
}
