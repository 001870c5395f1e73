//! Counting what became of a file's blocks, for the import's report.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{ImportReport, NameCount, Replacement};
use hexshard_world::Block;

use super::Schematic;
use super::placing::Placing;
use super::stand_in::StandIn;
use super::state::StateId;
use crate::palette::Palette;

pub(crate) struct Tally<'a> {
    stand_ins: &'a [StandIn],
    /// By state, of the cells that hold its first choice.
    counts: Vec<u64>,
    /// Of the cells whose neighbours have since been looked at.
    recounts: BTreeMap<(StateId, Block), u64>,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(schematic: &'a Schematic) -> Self {
        let stand_ins = &schematic.stand_ins;
        Self { stand_ins, counts: vec![0; stand_ins.len()], recounts: BTreeMap::new() }
    }

    pub(crate) fn count(&mut self, state: StateId) {
        self.counts[state.index()] += 1;
    }

    /// A cell that has been counted holds this block after all.
    pub(crate) fn recount(&mut self, state: StateId, block: Block) {
        self.counts[state.index()] -= 1;
        *self.recounts.entry((state, block)).or_default() += 1;
    }

    /// Of the states that some cell has.
    pub(crate) fn placings(&self) -> impl Iterator<Item = Placing> {
        self.stand_ins.iter().zip(&self.counts).filter(|&(_, &count)| count > 0).map(|(it, _)| it.placing)
    }

    pub(crate) fn report(&self, game: &impl Palette) -> ImportReport {
        let first =
            self.stand_ins.iter().zip(&self.counts).map(|(it, &count)| (it, it.placing.block(), count));
        let later = self.recounts.iter();
        let later =
            later.map(|(&(state, block), &count)| (&self.stand_ins[state.index()], Some(block), count));
        let (mut replaced, mut left_out, mut unknown) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let (mut in_file, mut lacking) = (0, BTreeSet::new());
        for (stand_in, block, count) in first.chain(later).filter(|&(.., count)| count > 0) {
            let name = stand_in.name.as_str();
            in_file += count;
            lacking.extend(stand_in.lacking);
            match block.map(|block| name_of(block, game)) {
                None => *left_out.entry(name).or_default() += count,
                Some(by) if by != name => *replaced.entry((name, by)).or_default() += count,
                Some(_) => {}
            }
            if stand_in.is_unknown {
                *unknown.entry(name).or_default() += count;
            }
        }
        let named = |(name, count): (&str, u64)| NameCount { name: name.into(), count };
        let replacement = |((name, by), count): ((&str, _), _)| Replacement { name: name.into(), by, count };
        ImportReport {
            in_file,
            replaced: commonest(replaced).map(replacement).collect(),
            left_out: commonest(left_out).map(named).collect(),
            unknown: commonest(unknown).map(named).collect(),
            lacking: lacking.into_iter().map(String::from).collect(),
        }
    }
}

fn commonest<K>(counts: BTreeMap<K, u64>) -> impl Iterator<Item = (K, u64)> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().take(ImportReport::MAX_NAMES)
}

fn name_of(block: Block, game: &impl Palette) -> String {
    let own = game.block_types().iter().find(|known| known.variant_of(block).is_some());
    let name = own.map(|known| known.name.as_str()).or(block.kind().map(|kind| kind.name));
    name.map_or_else(|| format!("#{:06x}", block.colour().unwrap_or_default()), String::from)
}
