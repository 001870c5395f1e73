//! The player's own edits, shown before the server has decided them. They lie over the chunks and never
//! enter them, so rolling one back is forgetting it.

use std::time::Duration;

use hexshard_world::{Block, BlockPos};

use crate::requests::RequestId;

/// How long an accepted edit is shown while it has not come back from the hex across a border.
const ECHO_WAIT: Duration = Duration::from_secs(2);

struct Guess {
    request: RequestId,
    cell: BlockPos,
    block: Block,
    has_echoed: bool,
    accepted_at: Option<Duration>,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Guesses(Vec<Guess>);

impl Guesses {
    pub(super) fn add(&mut self, request: RequestId, cell: BlockPos, block: Block) {
        self.0.push(Guess { request, cell, block, has_echoed: false, accepted_at: None });
    }

    pub(super) fn get(&self, cell: BlockPos) -> Option<Block> {
        self.0.iter().rev().find(|guess| guess.cell == cell).map(|guess| guess.block)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (BlockPos, Block)> {
        self.0.iter().map(|guess| (guess.cell, guess.block))
    }

    pub(super) fn echo(&mut self, cell: BlockPos, block: Block) {
        let awaited = |guess: &&mut Guess| (guess.cell, guess.block) == (cell, block) && !guess.has_echoed;
        if let Some(guess) = self.0.iter_mut().find(awaited) {
            guess.has_echoed = true;
        }
    }

    pub(super) fn accept(&mut self, now: Duration, request: RequestId) {
        let Some(index) = self.0.iter().position(|guess| guess.request == request) else { return };
        self.0[index].accepted_at = Some(now);
        // An earlier guess at this cell must not show through once this one is gone.
        let cell = self.0[index].cell;
        self.0.retain(|guess| guess.cell != cell || guess.request >= request);
    }

    pub(super) fn refuse(&mut self, request: RequestId) -> Option<BlockPos> {
        let index = self.0.iter().position(|guess| guess.request == request)?;
        Some(self.0.remove(index).cell)
    }

    /// Removes the accepted guesses that `stored` has caught up with or never will, and gives the cells
    /// that read differently without them.
    pub(super) fn settle(
        &mut self,
        now: Duration,
        stored: impl Fn(BlockPos) -> Option<Block>,
    ) -> Vec<BlockPos> {
        let is_stored = |guess: &Guess| stored(guess.cell) == Some(guess.block);
        let settled = self.0.extract_if(.., |guess| {
            guess.accepted_at.is_some_and(|at| guess.has_echoed || is_stored(guess) || now >= at + ECHO_WAIT)
        });
        settled.filter(|guess| !is_stored(guess)).map(|guess| guess.cell).collect()
    }
}
