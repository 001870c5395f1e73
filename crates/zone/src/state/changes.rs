//! What a hook has done, kept until the store has taken it or refused it.
//!
//! A hook changes the zone at once, so that the next one builds on it. An action waits on the uncommitted writers
//! of all that it read, and falls with them; so the failed can be undone, newest first.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Hold, Operation, Saved, Thing, Timer};
use hexshard_protocol::{Character, EntityId, GameState, ItemId, PlayerId, Ride};
use hexshard_world::{Block, BlockPos, Position};

use super::body_changes::BodyChange;

/// Something that a hook can read, and that an uncommitted action can have changed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Record {
    Value(String),
    Timer(String),
    Entity(EntityId),
    Cell(BlockPos),
    /// The count of one item in a player's bag.
    Item(PlayerId, ItemId),
    /// Which entities of a kind are here.
    Kind(u16),
}

impl Record {
    /// Whether a write saves all of it, and so builds on the write before. The others' writers stand alone, so that
    /// one refused edit does not take a player's next edits with it.
    pub(crate) fn is_saved_whole(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Timer(_) | Self::Entity(_))
    }
}

/// A record as it was before the hook first wrote it.
pub(crate) enum Undo {
    Value(String, Option<Saved>),
    Timer(String, Option<Timer>),
    Thing(EntityId, Option<Box<Thing>>),
    Player(Hold, Character, GameState),
}

/// What cannot be taken back, and so waits for the commit.
pub(crate) enum Effect {
    /// Wire messages for one player, or for all.
    Show(Option<PlayerId>, Vec<u8>),
    Body {
        entity: EntityId,
        change: BodyChange,
        by: Option<EntityId>,
    },
    /// Shows a blow to those near it.
    Swing {
        attacker: EntityId,
        from: Position,
        victim: EntityId,
        damage: u16,
    },
    Say {
        player_id: PlayerId,
        text: String,
    },
    Push(EntityId, [i32; 3]),
    Board(PlayerId, Ride),
    Dismount(PlayerId),
}

#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) hook: &'static str,
    /// Only what an uncommitted action has written matters here.
    pub(crate) read: BTreeSet<Record>,
    /// The records that are saved whole.
    pub(crate) written: BTreeSet<Record>,
    pub(crate) undo: Vec<Undo>,
    /// All but those that save the written records, which are made from the records as the hook leaves them.
    pub(crate) operations: Vec<Operation>,
    /// Whether any have gone into an action.
    pub(crate) has_operations: bool,
    pub(crate) effects: Vec<Effect>,
    /// What later hooks are shown as done while the commit is under way.
    pub(crate) cells: Vec<(BlockPos, Block)>,
    pub(crate) items: Vec<(Hold, ItemId, i64)>,
    /// The kinds of the entities that come or go.
    pub(crate) kinds: Vec<u16>,
}

impl Changes {
    pub(crate) fn needs_commit(&self) -> bool {
        !self.written.is_empty() || !self.operations.is_empty()
    }

    /// Whether the hook has changed nothing and read only what is durable, so that nothing can undo it.
    pub(crate) fn is_final(&self) -> bool {
        !self.needs_commit() && self.read.is_empty()
    }

    /// Whether the hook leaves anything that must go through the store, or wait for what is on its way there.
    pub(crate) fn must_wait(&self) -> bool {
        self.needs_commit() || !self.read.is_empty() && !self.effects.is_empty()
    }

    /// All that later hooks see as changed.
    pub(crate) fn writes(&self) -> impl Iterator<Item = Record> {
        let cells = self.cells.iter().map(|&(cell, _)| Record::Cell(cell));
        let items = self.items.iter().map(|&(hold, item, _)| Record::Item(hold.player_id, item));
        self.written
            .iter()
            .cloned()
            .chain(cells)
            .chain(items)
            .chain(self.kinds.iter().copied().map(Record::Kind))
    }

    /// Adds a later hook's changes, to commit as one.
    pub(crate) fn append(&mut self, mut later: Self) {
        self.hook = later.hook;
        self.read.append(&mut later.read);
        self.written.append(&mut later.written);
        self.undo.append(&mut later.undo);
        self.operations.append(&mut later.operations);
        self.effects.append(&mut later.effects);
        self.cells.append(&mut later.cells);
        self.items.append(&mut later.items);
        self.kinds.append(&mut later.kinds);
    }
}
