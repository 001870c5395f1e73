//! The ranges of a game's numbers, in the units of `game.toml`. A folder is read by them, and a published
//! manifest is checked by them.

use std::fmt;

use super::{Blast, Manifest, ProjectileType, Weapon};

/// A game's seconds are those of a server with the default tick.
pub const TICKS_A_SECOND: f64 = 20.0;

#[derive(Debug, Clone, Copy)]
pub struct Bound {
    least: f64,
    most: f64,
    /// `None` for a whole number.
    unit: Option<&'static str>,
    /// How many of the manifest's units make one of the file's.
    scale: f64,
}

impl Bound {
    /// As the manifest holds it, if it is in range.
    pub fn to_manifest(self, number: f64) -> Option<u32> {
        let is_fit =
            (self.least..=self.most).contains(&number) && (self.unit.is_some() || number.fract() == 0.0);
        is_fit.then(|| (number * self.scale).round() as u32)
    }

    pub fn to_file(self, held: u64) -> f64 {
        held as f64 / self.scale
    }

    pub(super) fn allows(self, held: u64) -> bool {
        ((self.least * self.scale).round()..=(self.most * self.scale).round()).contains(&(held as f64))
    }
}

/// Follows "must be".
impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unit {
            Some(unit) => write!(out, "from {} to {} {unit}", self.least, self.most),
            None => write!(out, "a whole number from {} to {}", self.least, self.most),
        }
    }
}

const fn whole(least: u32, most: u32) -> Bound {
    Bound { least: least as f64, most: most as f64, unit: None, scale: 1.0 }
}

const fn thousandths(least: u32, most: u32, unit: &'static str) -> Bound {
    Bound { least: least as f64 / 1000.0, most: most as f64 / 1000.0, unit: Some(unit), scale: 1000.0 }
}

const fn ticks(least_s: f64, most_s: f64) -> Bound {
    Bound { least: least_s, most: most_s, unit: Some("seconds"), scale: TICKS_A_SECOND }
}

/// The fastest that the movement step moves a body.
pub const MAX_STEP_SPEED_MM_S: u32 = 18_000;

pub const REACH: Bound = thousandths(1000, Manifest::MAX_REACH_MM, "metres");
pub const CARRY_LIMIT: Bound = thousandths(1, 1_000_000_000, "kilograms");
pub const WEIGHT: Bound = thousandths(0, 1_000_000_000, "kilograms");
pub const STACK: Bound = whole(1, 1_000_000);

pub const LIGHT: Bound = whole(0, 15);
pub const HIT_POINTS: Bound = whole(0, u16::MAX as u32);
pub const DIG_TIME: Bound = thousandths(0, 60_000, "seconds");
pub const DROP_COUNT: Bound = whole(1, 1_000_000);
pub const TOOL_SPEED: Bound = Bound { least: 1.0, most: 100.0, unit: Some("times as fast"), scale: 100.0 };

pub const COOLDOWN: Bound = ticks(0.05, 600.0);
pub const KNOCKBACK: Bound = thousandths(0, MAX_STEP_SPEED_MM_S, "metres a second");
pub const MELEE_RANGE: Bound = thousandths(100, Weapon::MAX_MELEE_RANGE_MM, "metres");
pub const HITSCAN_RANGE: Bound = thousandths(100, Weapon::MAX_RANGE_MM, "metres");
pub const SPREAD: Bound = thousandths(0, 45_000, "degrees");
pub const PELLETS: Bound = whole(1, Weapon::MAX_PELLETS as u32);
pub const MAGAZINE: Bound = whole(0, 10_000);
pub const RELOAD: Bound = ticks(0.0, 600.0);

pub const PROJECTILE_SIZE: Bound = thousandths(10, 8000, "metres");
pub const PROJECTILE_SPEED: Bound = thousandths(0, ProjectileType::MAX_SPEED_MM_S, "metres a second");
pub const PROJECTILE_GRAVITY: Bound = thousandths(0, 360_000, "metres a second squared");
pub const LIFETIME: Bound = thousandths(50, ProjectileType::MAX_LIFETIME_MS, "seconds");
pub const BLAST_RADIUS: Bound = thousandths(100, Blast::MAX_RADIUS_MM, "metres");

/// The manifest holds millimetres a step.
pub const MODE_SPEED: Bound =
    Bound { scale: 1000.0 / TICKS_A_SECOND, ..thousandths(0, MAX_STEP_SPEED_MM_S, "metres a second") };
pub const SAFE_FALL: Bound = thousandths(0, 1_000_000, "metres");
