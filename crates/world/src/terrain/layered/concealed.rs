//! Deposits that are placed by a secret, and are no part of the land that the seed makes.

use super::ground::Ground;
use super::rules::Deposit;
use crate::block::Block;
use crate::position::BlockPos;

/// What a random number is for. Stored worlds depend on these, as on every number here.
#[derive(Clone, Copy)]
enum Draw {
    Shift = 0,
    Spot = 1,
    Rim = 2,
}

impl Ground<'_> {
    /// Those that lie as deep as the cell, each with its place in the list.
    pub(super) fn concealed_around(&self, cell: BlockPos) -> impl Iterator<Item = (&Deposit, i32)> {
        let concealed = self.rules.deposits.iter().zip(0..).filter(|(deposit, _)| deposit.concealed);
        let mut cover = None;
        concealed.filter(move |(deposit, _)| {
            let cover =
                *cover.get_or_insert_with(|| (self.height(cell.x, cell.z) - 1).saturating_sub(cell.y));
            u32::try_from(cover).is_ok_and(|cover| deposit.lies_under(cover))
        })
    }

    pub(super) fn concealed_at(self, cell: BlockPos, dice: impl Fn([i32; 4]) -> u64) -> Option<Block> {
        let BlockPos { x, y, z } = cell;
        let (deposit, _) = self.concealed_around(cell).find(|&(deposit, place)| {
            let roll = |draw: Draw, [x, z]: [i32; 2]| dice([draw as i32, place, x, z]);
            // A square's middle is its likeliest place, so where the squares lie is secret too.
            let shift = roll(Draw::Shift, [0, 0]);
            let shift = |bits: u32| ((shift >> bits) as u32 % deposit.scatter.spacing) as i32;
            let shifted = [x + shift(0), z + shift(32)];
            deposit.covers(shifted, |square| roll(Draw::Spot, square), || roll(Draw::Rim, [x, z]))
                && deposit.scatter.allows(|| self.biome(x, z, self.height(x, z)))
        })?;
        self.shown_deposit(&self.column(x, z, y, y), y).is_none().then_some(deposit.block)
    }
}
