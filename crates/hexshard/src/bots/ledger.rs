//! What the server has told one bot about its cells, to be held against what is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_client::RequestId;
use hexshard_protocol::api::ServedChunk;
use hexshard_world::{Block, BlockPos, Chunk, ChunkError, ChunkPos};

struct Asked {
    cell: BlockPos,
    block: Block,
    at: Duration,
}

/// A cell has at most one unanswered edit at a time.
#[derive(Default)]
pub(super) struct Ledger {
    confirmed: BTreeMap<BlockPos, Block>,
    /// Those of `confirmed` that date from before the connection last broke.
    before_break: BTreeSet<BlockPos>,
    /// Of the world, as far as the ledger has allowed for them.
    resets: u32,
    unanswered: BTreeMap<RequestId, Asked>,
}

impl Ledger {
    pub(super) fn ask(&mut self, now: Duration, id: RequestId, cell: BlockPos, block: Block) {
        self.unanswered.insert(id, Asked { cell, block, at: now });
    }

    /// Gives the time that the confirmation took.
    pub(super) fn accept(&mut self, now: Duration, id: RequestId) -> Option<Duration> {
        let asked = self.unanswered.remove(&id)?;
        self.confirmed.insert(asked.cell, asked.block);
        self.before_break.remove(&asked.cell);
        Some(now - asked.at)
    }

    pub(super) fn note_break(&mut self) {
        self.before_break.extend(self.confirmed.keys());
    }

    /// A reset breaks every connection, and what was confirmed before it is no longer owed. `resets` counts this run's.
    pub(super) fn allow_for(&mut self, resets: u32) {
        if std::mem::replace(&mut self.resets, resets) != resets {
            self.confirmed.retain(|cell, _| !self.before_break.contains(cell));
        }
    }

    /// False if the request was not an edit.
    pub(super) fn refuse(&mut self, id: RequestId) -> bool {
        self.unanswered.remove(&id).is_some()
    }

    pub(super) fn holds_block(&self, cell: BlockPos) -> bool {
        self.confirmed.get(&cell).is_some_and(|block| block.is_solid())
    }

    pub(super) fn awaited(&self, cell: BlockPos) -> Option<Block> {
        self.unanswered.values().find(|asked| asked.cell == cell).map(|asked| asked.block)
    }

    pub(super) fn unanswered(&self) -> u64 {
        self.unanswered.len() as u64
    }

    pub(super) fn cells(&self) -> u64 {
        self.confirmed.len() as u64
    }

    pub(super) fn chunks(&self) -> Vec<ChunkPos> {
        self.confirmed.keys().map(|cell| cell.chunk()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The cells that hold neither their last confirmed edit nor a later one whose answer never came.
    pub(super) fn missing(&self, stored: &[ServedChunk]) -> Result<Vec<BlockPos>, ChunkError> {
        let decoded = stored.iter().map(|served| Ok((served.position, Chunk::decode(&served.data)?)));
        let chunks = decoded.collect::<Result<BTreeMap<_, _>, ChunkError>>()?;
        let is_kept = |cell: BlockPos, confirmed| {
            let found = chunks.get(&cell.chunk()).map(|chunk| chunk.get(cell));
            found.is_some_and(|found| found == confirmed || Some(found) == self.awaited(cell))
        };
        Ok(self
            .confirmed
            .iter()
            .filter(|&(&cell, &block)| !is_kept(cell, block))
            .map(|(&cell, _)| cell)
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CELL: BlockPos = BlockPos::new(-3, 40, 7);

    fn stored(block: Block) -> [ServedChunk; 1] {
        let mut chunk = Chunk::filled(Block::AIR);
        chunk.set(CELL, block);
        [ServedChunk { position: CELL.chunk(), versions: Vec::new(), data: chunk.encode() }]
    }

    fn with_confirmed(blocks: &[Block]) -> Ledger {
        let mut ledger = Ledger::default();
        for (&block, id) in blocks.iter().zip(1..) {
            ledger.ask(Duration::ZERO, RequestId(id), CELL, block);
            ledger.accept(Duration::ZERO, RequestId(id));
        }
        ledger
    }

    #[test]
    fn confirmed_block_is_missing_unless_that_very_block_is_stored() {
        let ledger = with_confirmed(&[Block::BRICK]);
        assert_eq!(ledger.missing(&stored(Block::BRICK)).unwrap(), []);
        assert_eq!(ledger.missing(&stored(Block::AIR)).unwrap(), [CELL]);
        assert_eq!(ledger.missing(&stored(Block::GOLD)).unwrap(), [CELL]);
        assert_eq!(ledger.missing(&[]).unwrap(), [CELL]);
    }

    #[test]
    fn confirmed_removal_is_missing_if_the_block_is_back() {
        let ledger = with_confirmed(&[Block::BRICK, Block::AIR]);
        assert_eq!(ledger.missing(&stored(Block::AIR)).unwrap(), []);
        assert_eq!(ledger.missing(&stored(Block::BRICK)).unwrap(), [CELL]);
    }

    #[test]
    fn a_reset_excuses_only_what_was_confirmed_before_the_connection_broke() {
        let mut ledger = with_confirmed(&[Block::BRICK]);
        ledger.note_break();
        ledger.allow_for(0);
        assert_eq!(ledger.missing(&stored(Block::AIR)).unwrap(), [CELL]);
        ledger.allow_for(1);
        assert_eq!(ledger.missing(&stored(Block::AIR)).unwrap(), []);
        ledger.ask(Duration::ZERO, RequestId(2), CELL, Block::GOLD);
        ledger.accept(Duration::ZERO, RequestId(2));
        ledger.allow_for(2);
        assert_eq!(ledger.missing(&stored(Block::AIR)).unwrap(), [CELL]);
    }

    #[test]
    fn later_edit_may_be_stored_only_while_it_is_unanswered() {
        let mut ledger = with_confirmed(&[Block::BRICK]);
        ledger.ask(Duration::ZERO, RequestId(2), CELL, Block::AIR);
        assert_eq!(ledger.missing(&stored(Block::BRICK)).unwrap(), []);
        assert_eq!(ledger.missing(&stored(Block::AIR)).unwrap(), []);
        assert_eq!(ledger.missing(&stored(Block::GOLD)).unwrap(), [CELL]);
        ledger.refuse(RequestId(2));
        assert_eq!(ledger.missing(&stored(Block::AIR)).unwrap(), [CELL]);
    }
}
