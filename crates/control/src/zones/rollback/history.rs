//! Reading a zone's log for what one player has changed.

use std::collections::{BTreeMap, HashMap};

use hexshard_commit::Doors;
use hexshard_protocol::api::LogEntry;
use hexshard_protocol::{OwnedZoneId, PlayerId, ZoneId};
use hexshard_world::{Block, BlockPos};

use crate::store::Stored;
use crate::store::durable::ReadTx;
use crate::system::clock::Time;

const LOG_PAGE_EDITS: usize = 20_000;

/// Visits each entry after `after` with its time, and gives the number of the last.
pub(super) async fn read_log(
    tx: &mut dyn ReadTx,
    zone: OwnedZoneId,
    mut after: u64,
    mut visit: impl FnMut(LogEntry, Time) + Send,
) -> Stored<u64> {
    loop {
        let batches = tx.log(ZoneId::Owned(zone), after, LOG_PAGE_EDITS).await?;
        if batches.is_empty() {
            return Ok(after);
        }
        for batch in batches {
            for entry in batch.entries {
                after = entry.number;
                visit(entry, batch.at);
            }
        }
    }
}

/// A cell that the player has edited, and nobody else since.
#[derive(Clone, Copy)]
pub(super) struct Trace {
    pub(super) found: Block,
    pub(super) left: Block,
    /// Of the block that they found, if the log still shows it.
    pub(super) placer: Option<PlayerId>,
}

/// One player's edits, as far as the log has been read.
pub(super) struct EditHistory {
    player: PlayerId,
    since: Time,
    read_through: u64,
    log_begins_at: Option<Time>,
    traces: BTreeMap<BlockPos, Trace>,
    placers: HashMap<BlockPos, (Block, Option<PlayerId>)>,
}

impl EditHistory {
    pub(super) fn new(player: PlayerId, since: Time) -> Self {
        let (traces, placers) = Default::default();
        Self { player, since, read_through: 0, log_begins_at: None, traces, placers }
    }

    pub(super) fn player(&self) -> PlayerId {
        self.player
    }

    pub(super) fn traces(&self) -> &BTreeMap<BlockPos, Trace> {
        &self.traces
    }

    /// Set if the log has dropped entries that may be as late as `since`.
    pub(super) fn log_begins_at(&self) -> Option<Time> {
        self.log_begins_at
    }

    /// Reads on to the end of the log.
    pub(super) async fn follow(
        &mut self,
        tx: &mut dyn ReadTx,
        zone: OwnedZoneId,
        doors: &Doors,
    ) -> Stored<()> {
        let after = self.read_through;
        read_log(tx, zone, after, |entry, at| self.read(entry, at, doors)).await.map(drop)
    }

    fn read(&mut self, entry: LogEntry, at: Time, doors: &Doors) {
        if self.read_through == 0 && entry.number > 1 && at >= self.since {
            self.log_begins_at = Some(at);
        }
        self.read_through = entry.number;
        let is_theirs = entry.player_id == Some(self.player) && at >= self.since;
        for edit in entry.edits {
            // A bulk change lists no cells, and shows only as a cell that is not as they left it.
            let earlier = self.traces.remove(&edit.cell).filter(|trace| trace.left == edit.was);
            if doors.is_swing(edit.was, edit.block) {
                self.traces.extend(earlier.map(|trace| (edit.cell, Trace { left: edit.block, ..trace })));
                if let Some((block, _)) = self.placers.get_mut(&edit.cell).filter(|it| it.0 == edit.was) {
                    *block = edit.block;
                }
            } else if is_theirs {
                let known = self.placers.get(&edit.cell).filter(|(block, _)| *block == edit.was);
                let first = Trace { found: edit.was, left: edit.block, placer: known.and_then(|it| it.1) };
                self.traces.insert(edit.cell, Trace { left: edit.block, ..earlier.unwrap_or(first) });
            } else {
                // An earlier rollback names no player, and gave the block back to its placer.
                let restored =
                    earlier.filter(|trace| trace.found == edit.block).and_then(|trace| trace.placer);
                self.placers.insert(edit.cell, (edit.block, entry.player_id.or(restored)));
            }
        }
    }
}
