//! The bounds on a land's rules, which keep the time and memory of any chunk small.

use std::fmt;
use std::ops::RangeInclusive;

use super::rules::{LandRules, Scatter, Structure};
use crate::block::Block;

const MAX_LAYERS: usize = 8;
const MAX_BIOMES: usize = 32;
/// A column's deposits are the bits of a `u16`.
const MAX_DEPOSITS: usize = 16;
const MAX_STRUCTURES: usize = 32;
/// Of all structures together, as are the runs.
const MAX_CELLS: u64 = 1 << 20;
const MAX_RUNS: usize = 20_000;

/// One wrong setting in [`LandRules`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct BadRule {
    /// The list and the place in it, for a setting that is in one.
    pub entry: Option<(&'static str, usize)>,
    pub key: &'static str,
    /// Follows the key in a sentence.
    pub problem: String,
}

impl fmt::Display for BadRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((list, place)) = self.entry {
            write!(out, "{list}[{place}].")?;
        }
        write!(out, "{} {}", self.key, self.problem)
    }
}

#[derive(Default)]
struct Findings {
    entry: Option<(&'static str, usize)>,
    found: Vec<BadRule>,
}

impl Findings {
    fn require(&mut self, holds: bool, key: &'static str, problem: impl fmt::Display) {
        if !holds {
            self.found.push(BadRule { entry: self.entry, key, problem: problem.to_string() });
        }
    }

    fn within(&mut self, key: &'static str, value: u32, range: RangeInclusive<u32>) {
        let (least, most) = (range.start(), range.end());
        self.require(
            range.contains(&value),
            key,
            format_args!("must be from {least} to {most}, not {value}"),
        );
    }

    fn scale(&mut self, key: &'static str, value: u32) {
        let nearest = (value.clamp(4, 4096) * 2 / 3 + 1).next_power_of_two();
        let problem = format_args!("must be a power of two from 4 to 4096, not {value}: try {nearest}");
        self.require(value == nearest, key, problem);
    }

    fn solid(&mut self, key: &'static str, block: Block) {
        self.require(block.is_solid() && block != Block::UNEDITED, key, "must be a solid block");
    }

    fn span(&mut self, key: &'static str, [least, most]: [u32; 2], limit: u32) {
        let problem = format_args!("must be [least, most] within 0 to {limit}, not [{least}, {most}]");
        self.require(least <= most && most <= limit, key, problem);
    }

    fn scatter(&mut self, scatter: &Scatter, width: u32, biomes: usize) {
        let (spacing, least) = (scatter.spacing, width.max(4));
        let problem = format_args!("must be from {least}, to leave room for it, to 4096, not {spacing}");
        self.require((least..=4096).contains(&spacing), "spacing", problem);
        self.within("chance", scatter.chance, 0..=100);
        let are_known = scatter.biomes.iter().all(|&biome| usize::from(biome) < biomes);
        self.require(
            are_known && scatter.biomes.len() <= MAX_BIOMES,
            "biomes",
            "must list known biomes, each once",
        );
    }

    fn each<T>(&mut self, list: &'static str, entries: &[T], most: usize, check: impl Fn(&mut Self, &T)) {
        self.require(
            entries.len() <= most,
            list,
            format_args!("may have {most} entries, not {}", entries.len()),
        );
        for (place, entry) in entries.iter().take(most).enumerate() {
            self.entry = Some((list, place));
            check(self, entry);
        }
        self.entry = None;
    }
}

impl Structure {
    /// In cells, along any axis.
    pub const MAX_SIDE: u32 = 64;

    fn cell_count(&self) -> u64 {
        self.size.iter().map(|&side| u64::from(side.min(Self::MAX_SIDE))).product()
    }
}

impl LandRules {
    pub(super) fn faults(&self) -> Vec<BadRule> {
        let mut check = Findings::default();
        check.within("height", self.height, 1..=250);
        check.within("water_level", self.water_level, 0..=250);
        check.within("water_depth", self.water_depth, 1..=250);
        check.scale("climate_scale", self.climate_scale);
        check.solid("rock", self.rock);
        check.each("layers", &self.layers, MAX_LAYERS, |check, layer| {
            check.scale("scale", layer.scale);
            check.within("amplitude", layer.amplitude, 0..=128);
        });
        check.require(!self.biomes.is_empty(), "biomes", "must have at least one entry");
        check.each("biomes", &self.biomes, MAX_BIOMES, |check, biome| {
            check.span("height", biome.height, 255);
            check.span("warmth", biome.warmth, 100);
            check.span("moisture", biome.moisture, 100);
            check.solid("top", biome.top);
            check.solid("soil", biome.soil);
        });
        check.each("deposits", &self.deposits, MAX_DEPOSITS, |check, deposit| {
            check.solid("block", deposit.block);
            check.within("radius", deposit.radius, 0..=32);
            check.within("depth", deposit.depth, 0..=250);
            let is_covered = deposit.depth > 0 || !deposit.concealed;
            check.require(is_covered, "depth", "must be at least 1, or nothing conceals the deposit");
            check.within("thickness", deposit.thickness, 1..=32);
            check.scatter(&deposit.scatter, deposit.radius.min(32) * 2 + 1, self.biomes.len());
        });
        check.each("structures", &self.structures, MAX_STRUCTURES, |check, structure| {
            let [x, y, z] = structure.size;
            structure.size.iter().for_each(|&side| check.within("size", side, 1..=Structure::MAX_SIDE));
            let listed: u64 = structure.runs.iter().map(|&(count, _)| u64::from(count)).sum();
            let are_blocks = structure.runs.iter().all(|&(_, block)| block != Block::UNEDITED);
            check.require(
                listed == structure.cell_count() && are_blocks,
                "runs",
                "must give a block for each cell",
            );
            check.within("sink", structure.sink, 0..=y.saturating_sub(1));
            check.scatter(&structure.scatter, x.max(z), self.biomes.len());
        });
        let cells: u64 = self.structures.iter().map(Structure::cell_count).sum();
        let runs: usize = self.structures.iter().map(|structure| structure.runs.len()).sum();
        let problem = format_args!(
            "are too large: together they may have {MAX_CELLS} cells in {MAX_RUNS} runs of one block, not {cells} in {runs}"
        );
        check.require(cells <= MAX_CELLS && runs <= MAX_RUNS, "structures", problem);
        check.found
    }
}
