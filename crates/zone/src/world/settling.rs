//! The store's outcomes: keeping what it took, and undoing the rest with all that was built on it.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{Operation, Outcome, PlayerInventory, Read, RecordChanges};
use hexshard_protocol::{Code, Inventory, PlayerId, Refusal};

use super::commits::{Batch, Submitted};
use super::journal::{Key, TransactionId, Write};
use super::{World, WorldEvent};
use crate::origin::Origin;

/// What came of a transaction. It has been kept or undone already.
pub(crate) struct Finished {
    pub(crate) origin: Origin,
    /// `changed` if nothing is wrong with it but its timing, so that it should simply be made again.
    pub(crate) outcome: Outcome,
    /// False if it fell before the store saw it.
    pub(crate) was_sent: bool,
    /// The last hook that wrote anything in it.
    pub(crate) hook: Option<&'static str>,
    /// If it fell: the other players whose refused requests took it down.
    pub(crate) culprits: BTreeSet<PlayerId>,
}

/// Committed state that has come by a sync, a login or a neighbour.
pub(super) enum StoreUpdate {
    Bag(PlayerId, Inventory),
    Records(RecordChanges),
}

/// Why a transaction did not apply, traced back through all that it built on.
#[derive(Clone, Default)]
struct Failure {
    /// Whether a transaction was refused for itself, and not for a conflict or as a repeat.
    is_refusal: bool,
    requesters: BTreeSet<PlayerId>,
}

#[derive(Default)]
struct Failures(BTreeMap<TransactionId, Failure>);

fn requester_of(transaction: &Submitted) -> Option<PlayerId> {
    let Origin::Request(requester, _) = transaction.origin else { return None };
    Some(requester.id.player_id)
}

fn has_code(outcome: &Outcome, code: Code) -> bool {
    matches!(outcome, Outcome::Refused(refusal) if refusal.code == code)
}

impl Failures {
    /// What it has inherited from those that it built on, if any of them failed.
    fn inherited(&self, transaction: &Submitted) -> Option<Failure> {
        let failures = transaction.after.iter().filter_map(|id| self.0.get(id)).cloned();
        failures.reduce(|mut all, mut one| {
            all.is_refusal |= one.is_refusal;
            all.requesters.append(&mut one.requesters);
            all
        })
    }

    fn note(&mut self, transaction: &Submitted, outcome: &Outcome) {
        let failure = match outcome {
            Outcome::Applied { .. } => return,
            _ if has_code(outcome, Code::Changed) => Failure::default(),
            _ if has_code(outcome, Code::Undone) => {
                self.inherited(transaction).unwrap_or(Failure { is_refusal: true, ..Failure::default() })
            }
            _ => Failure {
                is_refusal: *outcome != Outcome::Repeated,
                requesters: requester_of(transaction).into_iter().collect(),
            },
        };
        self.0.insert(transaction.id, failure);
    }
}

fn undone() -> Outcome {
    Outcome::Refused(Refusal::new(Code::Undone, "something just before this did not go through: try again"))
}

fn conflict() -> Outcome {
    Outcome::Refused(Refusal::new(Code::Changed, "what this read has changed meanwhile: try again"))
}

impl World {
    /// Ends the commit under way. The zone's log must have been followed first, since that is how cells change.
    pub(crate) fn settle(
        &mut self,
        outcomes: impl IntoIterator<Item = Outcome>,
        inventories: &[PlayerInventory],
        records: Option<RecordChanges>,
    ) -> Vec<Finished> {
        let Some(Batch { commit, transactions, .. }) = self.commits.end_batch(self.now) else {
            return Vec::new();
        };
        let (mut failures, mut finished) = (Failures::default(), Vec::with_capacity(transactions.len()));
        let outcomes = outcomes.into_iter().chain(std::iter::repeat_with(undone));
        for ((transaction, action), outcome) in transactions.into_iter().zip(commit.actions).zip(outcomes) {
            if has_code(&outcome, Code::Changed) {
                self.commits.owe_commit();
            }
            failures.note(&transaction, &outcome);
            for operation in action.operations.iter().filter(|_| matches!(outcome, Outcome::Applied { .. })) {
                if let Operation::PutThing { thing } = operation {
                    self.note_stored(thing);
                }
            }
            finished.push(self.finish(transaction, outcome, true, &failures));
        }
        if !failures.0.is_empty() {
            self.abandon(failures, |_| false, &mut finished);
        }

        let bags = inventories.iter().map(|bag| StoreUpdate::Bag(bag.player_id, bag.inventory.clone()));
        let deferred_updates = std::mem::take(&mut self.deferred_updates);
        for update in bags.chain(records.map(StoreUpdate::Records)).chain(deferred_updates) {
            self.apply_update(update, &mut finished);
        }
        finished
    }

    /// Takes a copy of a player's bag that has not come with this zone's own commit.
    pub(crate) fn receive_inventory(&mut self, player_id: PlayerId, inventory: Inventory) {
        self.receive(StoreUpdate::Bag(player_id, inventory));
    }

    /// Takes other instances' changes. Gives the transactions that they have made stale.
    pub(crate) fn receive_records(&mut self, changes: RecordChanges) -> Vec<Finished> {
        self.receive(StoreUpdate::Records(changes))
    }

    /// Whether a later copy of the bag is waiting for the commit under way.
    pub(crate) fn is_bag_stale(&self, player_id: PlayerId) -> bool {
        self.deferred_updates
            .iter()
            .any(|update| matches!(update, StoreUpdate::Bag(owner, _) if *owner == player_id))
    }

    /// An update may include the writes of the commit under way, which the journal would then count twice. So it waits.
    fn receive(&mut self, update: StoreUpdate) -> Vec<Finished> {
        let overlaps = |batch: &Batch| match update {
            StoreUpdate::Bag(player_id, _) => {
                let mut writes = batch.transactions.iter().flat_map(|transaction| &transaction.writes);
                writes.any(|key| matches!(key, Key::Item(hold, _) | Key::Unique(hold, _) if hold.player_id == player_id))
            }
            StoreUpdate::Records(_) => true,
        };
        let mut finished = Vec::new();
        if self.commits.batch().is_some_and(overlaps) {
            // Each sync's records include those of the sync before.
            self.deferred_updates.retain(|held| {
                !matches!((held, &update), (StoreUpdate::Records(_), StoreUpdate::Records(_)))
            });
            self.deferred_updates.push(update);
        } else {
            self.apply_update(update, &mut finished);
        }
        finished
    }

    fn apply_update(&mut self, update: StoreUpdate, finished: &mut Vec<Finished>) {
        match update {
            StoreUpdate::Bag(player_id, inventory) => {
                if let Some(player) = self.entities.player_mut(player_id)
                    && player.inventory.version < inventory.version
                {
                    player.inventory = inventory;
                    self.events.push_back(WorldEvent::BagChanged(player_id));
                }
            }
            StoreUpdate::Records(changes) if self.revision.is_some_and(|known| known < changes.revision) => {
                let (changes, changed) = self.differences(changes);
                if !changed.is_empty() {
                    let is_stale = |reads: &BTreeSet<Read>| !reads.is_disjoint(&changed);
                    self.abandon(Failures::default(), is_stale, finished);
                }
                self.apply_shared(changes);
            }
            StoreUpdate::Records(_) => {}
        }
    }

    /// Undoes the queued transactions that are stale, or that build on a failed one, directly or not.
    fn abandon(
        &mut self,
        mut failures: Failures,
        is_stale: impl Fn(&BTreeSet<Read>) -> bool,
        finished: &mut Vec<Finished>,
    ) {
        let doomed = self.commits.abandon(|queued| {
            let failure =
                failures.inherited(queued).or_else(|| is_stale(&queued.shared).then(Failure::default));
            failure.map(|failure| failures.0.insert(queued.id, failure)).is_some()
        });
        for transaction in doomed {
            finished.push(self.finish(transaction, undone(), false, &failures));
        }
    }

    fn finish(
        &mut self,
        transaction: Submitted,
        mut outcome: Outcome,
        was_sent: bool,
        failures: &Failures,
    ) -> Finished {
        let requester = requester_of(&transaction);
        let Submitted { id, origin, hook, writes, saved_entities, effects, .. } = transaction;
        let mut culprits = BTreeSet::new();
        if let Some(failure) = failures.0.get(&id) {
            self.undo(id, writes);
            self.unsaved.extend(saved_entities.into_iter().filter(|&id| self.entities.local(id).is_some()));
            culprits.extend(failure.requesters.iter().filter(|&&player| Some(player) != requester));
            if has_code(&outcome, Code::Undone) && !failure.is_refusal {
                outcome = conflict();
            }
        } else {
            self.keep(id, writes);
            self.effects.extend(effects);
        }
        Finished { origin, outcome, was_sent, hook, culprits }
    }

    /// The one way that a write is undone, whether its hook failed or the store refused it.
    pub(super) fn undo(&mut self, transaction: TransactionId, writes: Vec<Key>) {
        for key in writes.into_iter().rev() {
            self.journal.take_newest(key.clone(), transaction);
            self.refresh(&key);
        }
    }

    /// Moves writes from the journal into the committed state. Cells and bags have come with the store's reply, and
    /// changes to bodies and screens stay in the journal until their effects are carried out.
    fn keep(&mut self, transaction: TransactionId, writes: Vec<Key>) {
        for key in writes.into_iter().filter(|key| !key.waits_for_effect()) {
            match (self.journal.take_oldest(key.clone(), transaction), key) {
                (Some(Write::Value(saved)), Key::Value(name)) => put(&mut self.values, name, saved),
                (Some(Write::Timer(timer)), Key::Timer(name)) => put(&mut self.timers, name, timer),
                (Some(Write::Entity(record)), Key::Entity(id)) => {
                    let is_removed = record.is_none();
                    if let Some(local) = self.entities.local_mut(id) {
                        local.record = record;
                    }
                    if is_removed {
                        self.refresh_entity(id);
                    }
                }
                _ => {}
            }
        }
    }
}

pub(super) fn put<T>(records: &mut BTreeMap<String, T>, name: String, record: Option<T>) {
    match record {
        Some(record) => records.insert(name, record),
        None => records.remove(&name),
    };
}
