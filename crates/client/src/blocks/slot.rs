//! One chunk's copy, kept in step with the versions of its parts.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_world::{Block, BlockPos, Chunk, Hex};

/// Edits beyond this are not kept for a chunk that is loading: it is fetched once more instead.
const MAX_BACKLOG: usize = 4096;
const FIRST_RETRY: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Copy)]
pub(super) struct Edit {
    pub(super) hex: Hex,
    pub(super) version: u64,
    pub(super) cell: BlockPos,
    pub(super) block: Block,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Wanted,
    /// The last fetch failed or was out of date.
    Waiting {
        until: Duration,
    },
    Fetching,
    Current,
}

#[derive(Default)]
pub(super) struct Slot {
    /// An old copy serves until a new one arrives.
    pub(super) chunk: Option<Box<Chunk>>,
    pub(super) state: State,
    held: BTreeMap<Hex, u64>,
    /// The versions that servers have spoken of.
    announced: BTreeMap<Hex, u64>,
    backlog: Vec<Edit>,
    failures: u32,
}

impl Slot {
    pub(super) fn version(&self, hex: Hex) -> u64 {
        self.held.get(&hex).copied().unwrap_or(0)
    }

    /// Tells whether the copy changed.
    pub(super) fn edit(&mut self, edit: Edit) -> bool {
        if self.state != State::Current && self.backlog.len() < MAX_BACKLOG {
            self.backlog.push(edit);
        }
        let has_changed = self.apply(edit);
        self.announce(edit.hex, edit.version);
        has_changed
    }

    fn apply(&mut self, edit: Edit) -> bool {
        let is_next = edit.version.checked_sub(1) == Some(self.version(edit.hex));
        let Some(chunk) = self.chunk.as_mut().filter(|_| is_next) else { return false };
        chunk.set(edit.cell, edit.block);
        self.held.insert(edit.hex, edit.version);
        true
    }

    pub(super) fn announce(&mut self, hex: Hex, version: u64) {
        let announced = self.announced.entry(hex).or_default();
        *announced = version.max(*announced);
        if version > self.version(hex) {
            self.distrust();
        }
    }

    pub(super) fn distrust(&mut self) {
        if self.state == State::Current {
            self.state = State::Wanted;
        }
    }

    /// After a restore from a backup, versions that were announced before may never be reached.
    pub(super) fn forget_announcements(&mut self) {
        self.announced.clear();
    }

    pub(super) fn load(&mut self, now: Duration, chunk: Chunk, versions: Vec<(Hex, u64)>) {
        self.chunk = Some(Box::new(chunk));
        self.held = versions.into_iter().collect();
        for edit in std::mem::take(&mut self.backlog) {
            self.apply(edit);
        }
        if self.announced.iter().all(|(&hex, &version)| version <= self.version(hex)) {
            (self.state, self.failures) = (State::Current, 0);
        } else {
            self.fail(now);
        }
    }

    pub(super) fn fail(&mut self, now: Duration) {
        self.state = State::Waiting { until: now + FIRST_RETRY * (1 << self.failures.min(4)) };
        self.failures += 1;
    }
}
