//! Every write that the store has yet to take, by the record that it is to.

use std::collections::btree_map::Entry as MapEntry;
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeBounds;

use hexshard_protocol::api::{Goal, Hold, Read, Saved, Timer, Walk};
use hexshard_protocol::{EntityId, ItemId, Unique, UniqueId};
use hexshard_world::{Block, BlockPos, Position};

use super::entity::EntityRecord;
use crate::shown::Shown;

/// Transactions commit in the order of their ids.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TransactionId(u64);

/// One hook, or other step, of one transaction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Author {
    pub(super) transaction: TransactionId,
    pub(super) step: u32,
}

/// Something that a transaction can read.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Value(String),
    Timer(String),
    Entity(EntityId),
    /// The changes that wait for a body. A transaction that commits one writes the entity too, and is found by that key.
    Body(EntityId),
    Cell(BlockPos),
    /// The count of one item in a bag. A change under an earlier hold is in the bag already, or will be refused.
    Item(Hold, ItemId),
    /// One item with data in a bag. Its coming or going changes its count too.
    Unique(Hold, UniqueId),
    /// Which entities are here, of one kind or of any.
    List(Option<u16>),
    /// An owned zone's terms at a version. Only control writes them.
    Terms(u64),
    /// What one player, or all, are shown under an id.
    Shown(Option<Hold>, String),
}

impl Key {
    /// Whether a write saves all of it, and so builds on the write before. The store checks each write to a cell or
    /// a count by itself, so one refused edit does not take a player's next edits with it.
    pub(super) fn is_saved_whole(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Timer(_) | Self::Entity(_))
    }

    /// Whether a write stays in the journal until an effect carries it out, and by itself gives the store nothing to do.
    pub(super) fn waits_for_effect(&self) -> bool {
        matches!(self, Self::Body(_) | Self::Shown(..))
    }

    /// Whether control or another instance of an owned zone can change it.
    pub(super) fn is_shared(&self) -> bool {
        matches!(self, Self::Cell(_)) || self.as_shared().is_some()
    }

    /// Its name in a commit, if it is shared. A cell is named together with its block instead.
    pub(super) fn as_shared(&self) -> Option<Read> {
        match self {
            Self::Value(name) => Some(Read::Value(name.clone())),
            Self::Timer(name) => Some(Read::Timer(name.clone())),
            Self::Entity(id) if id.player().is_none() => Some(Read::Thing(*id)),
            Self::List(None | Some(1..)) => Some(Read::ThingList),
            Self::Terms(version) => Some(Read::Terms(*version)),
            _ => None,
        }
    }
}

/// `None` removes the record.
pub(super) enum Write {
    Value(Option<Saved>),
    Timer(Option<Timer>),
    Entity(Option<Box<EntityRecord>>),
    Body(BodyChange),
    Cell(Block),
    /// Adds to the count.
    Item(i64),
    Unique(Option<Box<Unique>>),
    List,
    Shown(Option<Shown>),
}

/// Later transactions see it as done, and every save of the entity includes it. So it is stored together with what
/// paid for it, and neither a crash nor a crossing can lose it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BodyChange {
    /// A negative amount heals.
    Harm(i32),
    Teleport(Position),
    /// A player's teleport to another hex, which goes on by a letter.
    Journey,
    /// Gives a dead player their health back.
    Revive {
        /// Whether `spawn_point` is then asked.
        asks_where: bool,
    },
    Goal(Goal),
    /// `None` stops a thing that is walking, or that has a goal.
    Walk(Option<Walk>),
}

pub(super) struct Entry {
    pub(super) author: Author,
    pub(super) write: Write,
}

#[derive(Default)]
pub(super) struct Journal {
    /// Oldest first, and never empty.
    entries: BTreeMap<Key, VecDeque<Entry>>,
    last_id: TransactionId,
}

impl Journal {
    pub(super) fn next_id(&mut self) -> TransactionId {
        self.last_id.0 += 1;
        self.last_id
    }

    pub(super) fn key_count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn latest_in(&self, keys: impl RangeBounds<Key>) -> impl Iterator<Item = (&Key, &Write)> {
        self.entries.range(keys).filter_map(|(key, entries)| Some((key, &entries.back()?.write)))
    }

    pub(super) fn entries(&self, key: &Key) -> impl DoubleEndedIterator<Item = &Entry> + use<'_> {
        self.entries.get(key).into_iter().flatten()
    }

    pub(super) fn entries_mut(&mut self, key: &Key) -> impl DoubleEndedIterator<Item = &mut Entry> + use<'_> {
        self.entries.get_mut(key).into_iter().flatten()
    }

    pub(super) fn latest(&self, key: &Key) -> Option<&Write> {
        self.entries.get(key)?.back().map(|entry| &entry.write)
    }

    /// The earlier transactions that a reader of the key must wait for, and falls with.
    pub(super) fn writers(
        &self,
        key: &Key,
        reader: TransactionId,
    ) -> impl Iterator<Item = TransactionId> + use<'_> {
        let writers = self.entries(key).rev().map(|entry| entry.author.transaction);
        writers.filter(move |&writer| writer != reader).take(if key.is_saved_whole() {
            1
        } else {
            usize::MAX
        })
    }

    pub(super) fn push(&mut self, key: Key, entry: Entry) {
        self.entries.entry(key).or_default().push_back(entry);
    }

    pub(super) fn take_oldest(&mut self, key: Key, transaction: TransactionId) -> Option<Write> {
        self.take(key, |entries| entries.iter().position(|entry| entry.author.transaction == transaction))
    }

    pub(super) fn take_newest(&mut self, key: Key, transaction: TransactionId) -> Option<Write> {
        self.take(key, |entries| entries.iter().rposition(|entry| entry.author.transaction == transaction))
    }

    /// Takes a transaction's last write, and drops all that came before it.
    pub(super) fn take_through(&mut self, key: Key, transaction: TransactionId) -> Option<Write> {
        self.take(key, |entries| {
            let last = entries.iter().rposition(|entry| entry.author.transaction == transaction)?;
            entries.drain(..last);
            Some(0)
        })
    }

    fn take(&mut self, key: Key, find: impl FnOnce(&mut VecDeque<Entry>) -> Option<usize>) -> Option<Write> {
        let MapEntry::Occupied(mut entries) = self.entries.entry(key) else { return None };
        let index = find(entries.get_mut())?;
        let entry = entries.get_mut().remove(index)?;
        if entries.get().is_empty() {
            entries.remove();
        }
        Some(entry.write)
    }

    /// Drops the writes that `is_void` picks, whoever made them.
    pub(super) fn void(&mut self, key: Key, is_void: impl Fn(&Write) -> bool) {
        if let MapEntry::Occupied(mut entries) = self.entries.entry(key) {
            entries.get_mut().retain(|entry| !is_void(&entry.write));
            if entries.get().is_empty() {
                entries.remove();
            }
        }
    }
}
