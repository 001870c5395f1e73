//! The settings of a game that are out of bounds or cannot work together, by their keys in `game.toml`.

use std::fmt::{self, Display};

use hexshard_world::{Block, Nature, Shape, Terrain};

use super::bounds::{self, Bound};
use super::{Attack, BlockType, Bulk, GameBundle, ItemType, Kind, Manifest, ProjectileType, Weapon};
use crate::ItemId;

/// Every player is sent the form of each variant on joining.
const MAX_BLOCK_IDS: usize = 4096;
const MAX_DROPS: usize = 16;
/// All that lies under a world of hills, and the lawn under an owned zone.
const GROUND: [Block; 3] = [Block::STONE, Block::DIRT, Block::GRASS];

#[doc(hidden)]
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BadSetting {
    /// As `["items", "musket"]`. Empty for the top.
    pub table: Vec<String>,
    pub key: String,
    /// Follows the key in a sentence.
    pub problem: String,
}

impl Display for BadSetting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.iter().try_for_each(|name| write!(out, "{name}."))?;
        write!(out, "{} {}", self.key, self.problem)
    }
}

impl GameBundle {
    /// Ids and names are checked apart from this.
    #[doc(hidden)]
    pub fn bad_settings(&self) -> Vec<BadSetting> {
        let manifest = &self.manifest;
        let rock = self.terrain.as_ref().and_then(Terrain::rules).map_or(Block::STONE, |rules| rules.rock);
        let mut check = Check { manifest, table: Vec::new(), found: Vec::new() };
        check.top();
        for block in &manifest.blocks {
            check.enter(&["blocks", &block.name]).block(block, block.variant_of(rock).is_some());
        }
        for item in &manifest.items {
            check.enter(&["items", &item.name]).item(item);
        }
        for projectile in &manifest.projectiles {
            check.enter(&["projectiles", &projectile.name]).projectile(projectile);
        }
        for kind in &manifest.kinds {
            check.enter(&["kinds", &kind.name]).kind(kind);
        }
        check.enter(&["starting_items"]).starting_items();
        let modes = manifest.modes;
        check.enter(&["movement"]).within("crouch", modes.crouch_speed, bounds::MODE_SPEED);
        check.within("swim", modes.swim_speed, bounds::MODE_SPEED);
        check.within("climb", modes.climb_speed, bounds::MODE_SPEED);
        if let Some(fall) = manifest.combat.fall {
            check.enter(&["combat"]).within("safe_fall", fall.safe_mm, bounds::SAFE_FALL);
        }
        check.found
    }
}

struct Check<'a> {
    manifest: &'a Manifest,
    table: Vec<String>,
    found: Vec<BadSetting>,
}

impl<'a> Check<'a> {
    fn enter(&mut self, table: &[&str]) -> &mut Self {
        self.table = table.iter().map(|&name| name.into()).collect();
        self
    }

    fn require(&mut self, holds: bool, key: &str, problem: impl Display) {
        if !holds {
            let table = self.table.clone();
            self.found.push(BadSetting { table, key: key.into(), problem: problem.to_string() });
        }
    }

    fn within(&mut self, key: &str, held: impl Into<u64>, bound: Bound) {
        let held = held.into();
        self.require(bound.allows(held), key, format_args!("must be {bound}, not {}", bound.to_file(held)));
    }

    /// Each key comes with whether it is set.
    fn forbid(&mut self, keys: &[(&str, bool)], reason: impl Display) {
        for &(key, is_set) in keys {
            self.require(!is_set, key, &reason);
        }
    }

    /// The item's name, if a player can carry it.
    fn carried(&mut self, key: &str, item: ItemId) -> Option<&'a str> {
        let name = self.manifest.item_name(item).filter(|_| item != ItemId::from(Block::WATER));
        self.require(name.is_some(), key, format_args!("names item {}, which no player can carry", item.0));
        name
    }

    fn top(&mut self) {
        if let Some(reach_mm) = self.manifest.reach_mm {
            self.within("reach", reach_mm, bounds::REACH);
        }
        if let Some(limit_g) = self.manifest.carry_limit_g {
            self.within("carry_limit", limit_g, bounds::CARRY_LIMIT);
        }
        let ids: usize = self.manifest.blocks.iter().map(|block| usize::from(block.shape.variants())).sum();
        let problem = format_args!("take {ids} ids with their variants, and may take {MAX_BLOCK_IDS}");
        self.require(ids <= MAX_BLOCK_IDS, "blocks", problem);
    }

    fn starting_items(&mut self) {
        let (manifest, mut weight_g) = (self.manifest, 0_u64);
        for (&item, &count) in &manifest.starting_items {
            let bulk = manifest.bulk(item);
            weight_g = weight_g.saturating_add(u64::from(bulk.weight_g) * u64::from(count));
            if let (Some(name), Some(stack)) = (manifest.item_name(item), bulk.stack) {
                let problem =
                    format_args!("is {count}, over its stack of {stack}: give fewer, or raise that");
                self.require(count <= stack, name, problem);
            }
        }
        if let Some(limit_g) = manifest.carry_limit_g {
            let [weight, limit] = [weight_g, limit_g].map(|grams| bounds::WEIGHT.to_file(grams));
            let problem =
                format_args!("is {limit} kg, and the starting items weigh {weight}: raise it, or give fewer");
            self.enter(&[]).require(weight_g <= limit_g, "carry_limit", problem);
        }
    }

    fn bulk(&mut self, Bulk { stack, weight_g }: Bulk) {
        if let Some(stack) = stack {
            self.within("stack", stack, bounds::STACK);
        }
        self.within("weight", weight_g, bounds::WEIGHT);
    }

    fn block(&mut self, block: &BlockType, is_rock: bool) {
        let BlockType { id, shape, nature, health, ref digging, bulk, .. } = *block;
        let nature_key = if nature == Some(Nature::Climbable) { "climbable" } else { "passable" };
        self.within("light", block.light, bounds::LIGHT);
        self.require(
            id.kind().is_none() || shape == Shape::Cube,
            "shape",
            "cannot change for a built-in block: add a block of your own with that shape",
        );
        if id == Block::WATER {
            let keys = [
                (nature_key, nature.is_some_and(|nature| nature != Nature::Liquid)),
                ("health", health.is_some()),
                ("dig_time", digging.time_ms > 0),
                ("tool", digging.tool.is_some()),
                ("needs_tool", digging.needs_tool),
                ("drops", digging.drops.is_some()),
                ("stack", bulk.stack.is_some()),
                ("weight", bulk.weight_g > 0),
            ];
            return self.forbid(&keys, "does not apply to water, which is not dug or carried: leave it out");
        }
        self.require(
            block.form(0).is_solid() || !(is_rock || GROUND.contains(&id)),
            nature_key,
            "would let players fall out of the world, whose ground this block is: leave it out",
        );
        self.bulk(bulk);
        self.within("dig_time", digging.time_ms, bounds::DIG_TIME);
        if let Some(sort) = &digging.tool {
            let mut tools = self.manifest.items.iter().filter_map(|item| item.tool.as_ref());
            let problem = format_args!("names a tool that no item is: give one the line tool = {sort:?}");
            self.require(tools.any(|tool| tool.sort == *sort), "tool", problem);
        } else {
            self.require(!digging.needs_tool, "needs_tool", "needs a line such as tool = \"pick\"");
        }
        let Some(drops) = &digging.drops else { return };
        let problem = format_args!("may list {MAX_DROPS} items, not {}", drops.len());
        self.require(drops.len() <= MAX_DROPS, "drops", problem);
        for (&item, &count) in drops.iter().take(MAX_DROPS) {
            self.within("drops", count, bounds::DROP_COUNT);
            if let (Some(name), Some(stack)) = (self.carried("drops", item), self.manifest.bulk(item).stack) {
                let problem = format_args!(
                    "gives {count} {name}, over its stack of {stack}: give fewer, or raise that"
                );
                self.require(count <= stack, "drops", problem);
            }
        }
    }

    fn item(&mut self, item: &ItemType) {
        self.bulk(item.bulk);
        if let Some(ticks) = item.cooldown_ticks {
            self.within("cooldown", ticks, bounds::COOLDOWN);
        }
        if let Some(tool) = &item.tool {
            self.within("tool_speed", tool.speed_percent, bounds::TOOL_SPEED);
        }
        if let Some(weapon) = item.weapon {
            self.weapon(weapon);
        }
    }

    fn weapon(&mut self, weapon: Weapon) {
        let Weapon { harm, range_mm, spread_mdeg, pellets, magazine, reload_ticks, ammo, .. } = weapon;
        self.within("knockback", harm.knockback_mm_s, bounds::KNOCKBACK);
        match weapon.attack {
            Attack::Melee => {
                self.within("range", range_mm, bounds::MELEE_RANGE);
                let keys = [
                    ("spread", spread_mdeg > 0),
                    ("pellets", pellets > 1),
                    ("magazine", magazine > 0),
                    ("reload", reload_ticks > 0 && magazine == 0),
                    ("ammo", ammo.is_some()),
                ];
                let reason = "does not apply to a melee weapon: leave it out, or write weapon = \"hitscan\"";
                return self.forbid(&keys, reason);
            }
            Attack::Hitscan => self.within("range", range_mm, bounds::HITSCAN_RANGE),
            Attack::Projectile(id) => {
                let Some(ProjectileType { name, .. }) = self.manifest.projectile(id) else {
                    return self.require(false, "projectile", format_args!("is {id}, which the game lacks"));
                };
                let keys = [
                    ("damage", harm.damage > 0),
                    ("block_damage", harm.block_damage > 0),
                    ("knockback", harm.knockback_mm_s > 0),
                ];
                self.forbid(
                    &keys,
                    format_args!("is the projectile's to set: move it to [projectiles.{name}]"),
                );
                let problem = format_args!("follows from the speed and lifetime of {name}: leave it out");
                self.require(range_mm == 0, "range", problem);
            }
        }
        self.within("spread", spread_mdeg, bounds::SPREAD);
        self.within("pellets", pellets.max(1), bounds::PELLETS);
        self.within("magazine", magazine, bounds::MAGAZINE);
        self.within("reload", reload_ticks, bounds::RELOAD);
        self.require(
            reload_ticks == 0 || magazine > 0,
            "reload",
            "needs a line such as magazine = 6. For a pause after each shot, set the cooldown",
        );
        if let Some(ammo) = ammo {
            self.carried("ammo", ammo);
        }
    }

    fn projectile(&mut self, projectile: &ProjectileType) {
        self.within("size", projectile.size_mm, bounds::PROJECTILE_SIZE);
        self.within("speed", projectile.speed_mm_s, bounds::PROJECTILE_SPEED);
        self.within("gravity", projectile.gravity_mm_s2, bounds::PROJECTILE_GRAVITY);
        self.within("lifetime", projectile.lifetime_ms, bounds::LIFETIME);
        self.within("knockback", projectile.harm.knockback_mm_s, bounds::KNOCKBACK);
        if let Some(blast) = projectile.blast {
            self.within("blast.radius", blast.radius_mm, bounds::BLAST_RADIUS);
            self.within("blast.knockback", blast.harm.knockback_mm_s, bounds::KNOCKBACK);
        }
    }

    fn kind(&mut self, kind: &Kind) {
        if kind.tumbles {
            self.require(kind.mass_kg > 0, "tumbles", "is for a rigid body: add a line such as mass = 50");
            let problem = "does not apply to a vehicle, which stays upright: leave out this or the speed";
            self.require(kind.mass_kg == 0 || kind.speed_mm_s == 0, "tumbles", problem);
        }
        let is_mount = kind.mass_kg == 0 && !kind.seats_mm.is_empty();
        let (speed, most) = (f64::from(kind.speed_mm_s) / 1000.0, bounds::MAX_STEP_SPEED_MM_S / 1000);
        self.require(
            !is_mount || kind.speed_mm_s <= bounds::MAX_STEP_SPEED_MM_S,
            "speed",
            format_args!(
                "of a mount must be up to {most} metres a second, not {speed}: a vehicle needs a mass"
            ),
        );
    }
}
