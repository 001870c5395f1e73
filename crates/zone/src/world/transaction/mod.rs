//! The one way to change what is durable, for players' requests and for hooks alike.
//!
//! Its writes show at once to later transactions, which need not wait for the store. Each of its methods notes what
//! it reads, and the transaction falls with the uncommitted writers of any of that. Dropping it undoes it.

mod buried;
mod cells;
mod entities;
mod inventories;
mod queries;
mod rays;
mod records;
mod screens;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{Action, Manifest, Operation, Read};
use hexshard_protocol::{Code, EntityId, Refusal, ZoneId};

use super::World;
use super::commits::Submitted;
use super::effect::Effect;
use super::journal::{Author, Entry, Key, Write};
use crate::area::Area;
use crate::origin::Origin;

pub(crate) fn storage_away() -> Refusal {
    Refusal::new(Code::Unavailable, "the world's storage is out of reach for now: try again shortly")
}

pub(crate) struct Transaction<'w> {
    world: &'w mut World,
    author: Author,
    /// Only what another transaction or instance can have changed. In a cell, since reading borrows it shared.
    reads: RefCell<BTreeSet<Key>>,
    /// The key of each of its entries in the journal, in order.
    writes: Vec<Key>,
    /// How many of those are to whole records.
    records: usize,
    /// All but those that save whole records, which are made at the end.
    operations: Vec<Operation>,
    effects: Vec<Effect>,
    /// An entity to save though it has not been written.
    checkpoint: Option<EntityId>,
    has_skipped_write: bool,
    hook: Option<&'static str>,
}

/// How much a transaction had done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Savepoint {
    writes: usize,
    records: usize,
    operations: usize,
    effects: usize,
}

impl World {
    pub(crate) fn begin(&mut self) -> Transaction<'_> {
        Transaction {
            author: Author { transaction: self.journal.next_id(), step: 0 },
            world: self,
            reads: RefCell::default(),
            writes: Vec::new(),
            records: 0,
            operations: Vec::new(),
            effects: Vec::new(),
            checkpoint: None,
            has_skipped_write: false,
            hook: None,
        }
    }

    /// Saves an entity as it is. Unlike a write, this gives later readers nothing to wait for.
    pub(crate) fn checkpoint(&mut self, id: EntityId) {
        let Some(epoch) = self.entities.get(id).map(|entity| entity.epoch) else { return };
        let mut transaction = self.begin();
        transaction.checkpoint = Some(id);
        transaction.commit(Origin::Checkpoint(id, epoch));
    }
}

impl Transaction<'_> {
    pub(crate) fn zone_id(&self) -> ZoneId {
        self.world.zone_id
    }

    /// An owned zone's terms are read through [`Self::terms`].
    pub(crate) fn area(&self) -> &Area {
        &self.world.area
    }

    pub(crate) fn manifest(&self) -> &Arc<Manifest> {
        &self.world.manifest
    }

    pub(crate) fn now(&self) -> Duration {
        self.world.now
    }

    pub(crate) fn time_ms(&self) -> u64 {
        self.world.time_ms()
    }

    fn read(&self, key: Key) {
        let is_shared = self.world.revision.is_some() && key.is_shared();
        if is_shared || self.world.journal.writers(&key, self.author.transaction).next().is_some() {
            self.reads.borrow_mut().insert(key);
        }
    }

    /// A second write to a whole record in one step replaces the first.
    fn write(&mut self, key: Key, write: Write) {
        let can_replace = key.is_saved_whole() || matches!(key, Key::List(_));
        if can_replace
            && let Some(own) =
                self.world.journal.entries_mut(&key).next_back().filter(|it| it.author == self.author)
        {
            own.write = write;
            return;
        }
        self.world.journal.push(key.clone(), Entry { author: self.author, write });
        self.records += usize::from(key.is_saved_whole());
        self.writes.push(key);
    }

    pub(crate) fn operate(&mut self, operation: Operation) {
        self.operations.push(operation);
    }

    pub(crate) fn cause(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// Begins a step that can be undone by itself. From here on, earlier steps' changes to bodies count as done.
    pub(crate) fn savepoint(&mut self) -> Savepoint {
        self.author.step += 1;
        Savepoint {
            writes: self.writes.len(),
            records: self.records,
            operations: self.operations.len(),
            effects: self.effects.len(),
        }
    }

    /// What has been read stays read, as the choice to roll back may rest on it.
    pub(crate) fn roll_back(&mut self, to: Savepoint) {
        self.world.undo(self.author.transaction, self.writes.split_off(to.writes));
        self.records = to.records;
        self.operations.truncate(to.operations);
        self.effects.truncate(to.effects);
    }

    /// Changes to bodies do not count: by themselves they can wait for the next checkpoint.
    pub(crate) fn has_written_since(&self, since: Savepoint) -> bool {
        self.writes[since.writes..].iter().any(|key| !key.waits_for_effect())
            || self.operations.len() > since.operations
    }

    /// Records, operations and effects together.
    pub(crate) fn changes_since(&self, since: Savepoint) -> usize {
        self.records - since.records + self.operations.len() - since.operations + self.effects_since(since)
    }

    pub(crate) fn effects_since(&self, since: Savepoint) -> usize {
        self.effects.len() - since.effects
    }

    /// The zone's effects that have been committed and wait for a tick to carry them out.
    pub(crate) fn effects_waiting(&self) -> usize {
        self.world.effects.len()
    }

    pub(crate) fn is_store_backed_up(&self) -> bool {
        self.world.commits.is_backed_up()
    }

    /// Names the hook to report if the store refuses what it wrote.
    pub(crate) fn set_hook(&mut self, hook: &'static str) {
        self.hook = Some(hook);
    }

    pub(crate) fn has_writes(&self) -> bool {
        self.has_written_since(Savepoint::default())
    }

    pub(crate) fn has_read_uncommitted(&self) -> bool {
        self.reads
            .borrow()
            .iter()
            .any(|key| self.world.journal.writers(key, self.author.transaction).next().is_some())
    }

    /// For a write that is left out because the record is as it would leave it.
    pub(crate) fn skip_write(&mut self) {
        self.has_skipped_write = true;
    }

    /// Whether it acts on what control or another instance may have changed, though it writes nothing. Only the store
    /// can tell.
    fn needs_validation(&self) -> bool {
        let acts = self.has_skipped_write || !self.effects.iter().all(Effect::only_shows);
        let may_be_stale =
            |key: &Key| matches!(key, Key::Terms(_)) || self.world.has_other_instances() && key.is_shared();
        acts && self.reads.borrow().iter().any(may_be_stale)
    }

    /// Whether it has changed nothing and read only what is durable, so that nothing can undo it.
    pub(crate) fn is_final(&self) -> bool {
        !self.has_writes() && !self.has_read_uncommitted() && !self.needs_validation()
    }

    /// Ends it without the store, if it has nothing to store and nothing to wait for. Says whether it was committed.
    pub(crate) fn commit_if_needed(mut self, origin: Origin) -> bool {
        let is_needed = self.has_writes()
            || self.needs_validation()
            || !self.effects.is_empty() && self.has_read_uncommitted();
        if is_needed {
            self.commit(origin);
        } else {
            self.world.effects.extend(self.effects.drain(..));
            self.writes.clear();
        }
        is_needed
    }

    pub(crate) fn commit(self, origin: Origin) {
        self.commit_as(Action::default(), origin);
    }

    /// Queues it for the store. `header` gives the action's key, actor and partner.
    pub(crate) fn commit_as(mut self, header: Action, origin: Origin) {
        // A change to a body is stored together with what paid for it.
        for index in 0..self.writes.len() {
            if let Key::Body(entity) = self.writes[index] {
                self.record_mut(entity);
            }
        }
        let cells_read = self.cells_read();
        let (id, world) = (self.author.transaction, &mut *self.world);
        let (writes, mut operations) =
            (std::mem::take(&mut self.writes), std::mem::take(&mut self.operations));
        let mut saved: BTreeSet<_> = writes.iter().filter(|key| key.is_saved_whole()).cloned().collect();
        for key in &saved {
            world.refresh(key);
        }
        saved.extend(self.checkpoint.map(Key::Entity));
        for key in &saved {
            world.save(key, id, &mut operations);
        }

        let reads = self.reads.take();
        let mut after: Vec<_> = reads.union(&saved).flat_map(|key| world.journal.writers(key, id)).collect();
        after.sort_unstable();
        after.dedup();
        let is_shared = world.revision.is_some();
        let shared = reads.union(&saved).filter(|_| is_shared).filter_map(Key::as_shared).collect();
        let mut reads =
            list_reads(reads.difference(&saved).filter(|_| is_shared).filter_map(Key::as_shared).collect());
        reads.extend(cells_read);
        let entity = |key: &Key| if let Key::Entity(id) = *key { Some(id) } else { None };
        let (saved_entities, effects) =
            (saved.iter().filter_map(entity).collect(), std::mem::take(&mut self.effects));
        let submitted =
            Submitted { id, origin, hook: self.hook, writes, saved_entities, effects, after, shared };
        world.commits.push(Action { operations, reads, ..header }, submitted);
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.world.undo(self.author.transaction, std::mem::take(&mut self.writes));
    }
}

fn list_reads(reads: BTreeSet<Read>) -> Vec<Read> {
    if reads.len() <= Read::MAX_PER_ACTION {
        return reads.into_iter().collect();
    }
    // Only the oldest terms matter: if those are current, there are no others.
    let terms = reads.into_iter().find(|read| matches!(read, Read::Terms(_)));
    terms.into_iter().chain([Read::AllRecords]).collect()
}
