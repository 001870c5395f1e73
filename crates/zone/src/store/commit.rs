//! Queueing actions, sending each tick's commit, and handing its outcomes to whoever waits for them.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{Action, Committed, LogPage, Operation, Outcome, PlayerInventory};
use hexshard_protocol::{Code, Inventory, PlayerId, Refusal};

use crate::io::{Call, CallError, Reply};
use crate::state::calls::Errand;
use crate::state::changes::{Changes, Effect, Record};
use crate::state::commits::{Job, Purpose};
use crate::zone::Zone;

/// Longer than a timer or a letter waits after it has lost a race.
const HOLD_BACK_TICKS: u32 = 10;

fn has_applied(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Applied { .. })
}

fn has_fallen(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Refused(refusal) if refusal.code == Code::Undone)
}

fn asker_of(job: &Job) -> Option<PlayerId> {
    match job.purpose {
        Purpose::Request { ask, .. } | Purpose::ReadOnlyRequest(ask) => Some(ask.player_id),
        _ => None,
    }
}

/// The players whose own failed requests have taken down work that was not theirs.
fn culprits(ended: &[(Job, Outcome)]) -> BTreeSet<PlayerId> {
    let (mut blamed, mut culprits) = (BTreeMap::new(), BTreeSet::new());
    for (job, outcome) in ended.iter().filter(|(_, outcome)| !has_applied(outcome)) {
        let causes: BTreeSet<PlayerId> = if has_fallen(outcome) {
            job.builds_on().iter().filter_map(|ticket| blamed.get(ticket)).flatten().copied().collect()
        } else {
            asker_of(job).into_iter().collect()
        };
        culprits.extend(causes.iter().filter(|&&player| Some(player) != asker_of(job)));
        blamed.insert(job.ticket, causes);
    }
    culprits
}

impl Zone {
    pub(crate) fn commit(&mut self, operations: Vec<Operation>, purpose: Purpose) {
        self.commit_with(Action { operations, ..Action::default() }, purpose, Changes::default());
    }

    /// Queues an action together with what hooks have changed for it.
    pub(crate) fn commit_with(&mut self, mut action: Action, purpose: Purpose, mut changes: Changes) {
        let saved = |operation: &Operation| match operation {
            Operation::SavePlayer { player, .. } => Some(Record::Entity(player.player_id.into())),
            Operation::PutThing { thing } => Some(Record::Entity(thing.id)),
            Operation::RemoveThing { id } => Some(Record::Entity(*id)),
            _ => None,
        };
        for effect in &changes.effects {
            if let Effect::Body { entity, .. } = *effect {
                changes.written.insert(Record::Entity(entity));
            }
        }
        // A saved entity holds all that uncommitted hooks have done to it.
        changes.read.extend(action.operations.iter().filter_map(saved));
        if changes.needs_commit() {
            // What follows a save may let go of the entity.
            let own = &mut action.operations;
            let at = own.iter().position(|operation| saved(operation).is_some()).unwrap_or(own.len());
            own.splice(at..at, self.operations_of(&mut changes));
        }
        self.commits.push(action, purpose, changes);
    }

    /// Takes a copy of a player's bag that has not come with this zone's own commit.
    pub(crate) fn hear_inventory(&mut self, player_id: PlayerId, inventory: Inventory) {
        let Some(player) = self.players.get_mut(&player_id) else { return };
        if player.items_before_commit.is_none() && self.commits.is_changing_bag_of(player.hold) {
            player.items_before_commit = Some(player.inventory.items.clone());
        }
        player.update_inventory(inventory);
    }

    pub(crate) fn send_commit(&mut self) {
        if let Some(commit) = self.commits.poll(&self.identity, self.log_head, self.now) {
            self.call(Errand::Commit, Call::Commit(commit));
        }
    }

    pub(crate) fn committed(&mut self, answer: Result<Reply, CallError>) {
        match answer {
            Ok(Reply::Committed(committed)) => {
                let jobs = self.commits.finish(self.now);
                self.settle(jobs, committed);
            }
            Err(CallError::Refused(refusal)) => {
                let jobs = self.commits.finish(self.now);
                let outcomes = vec![Outcome::Refused(refusal); jobs.len()];
                self.settle(
                    jobs,
                    Committed { outcomes, log: LogPage::default(), inventories: Vec::new(), records: None },
                );
            }
            Ok(_) | Err(CallError::Unknown) => self.commits.retry_later(self.now),
        }
    }

    fn settle(&mut self, jobs: Vec<Job>, Committed { outcomes, log, inventories, .. }: Committed) {
        self.follow_log(log);
        for &(hold, ..) in jobs.iter().flat_map(|job| &job.changes.items) {
            if let Some(player) = self.holder_of(hold) {
                player.items_before_commit = None;
            }
        }
        for PlayerInventory { player_id, inventory } in &inventories {
            if let Some(player) = self.players.get_mut(player_id) {
                player.update_inventory(inventory.clone());
            }
        }
        let mut ended: Vec<_> = jobs.into_iter().zip(outcomes).collect();
        let failed = ended.iter().filter(|(_, outcome)| !has_applied(outcome)).map(|(job, _)| job.ticket);
        let undone = Refusal::new(Code::Undone, "something just before this did not go through: try again");
        let fallen = self.commits.abandon_after(failed.collect());
        let first_unsent = ended.len();
        ended.extend(fallen.into_iter().map(|job| (job, Outcome::Refused(undone.clone()))));

        // Otherwise a stream of requests that are bound to fail could keep a hook from ever committing.
        for player_id in culprits(&ended) {
            self.scheduler.hold_back(player_id, HOLD_BACK_TICKS);
        }

        // Before anyone hears an outcome and runs another hook.
        let mut restored = BTreeSet::new();
        for (job, outcome) in ended.iter_mut().rev().filter(|(_, outcome)| !has_applied(outcome)) {
            restored.extend(job.changes.written.iter().cloned());
            self.changes_failed(std::mem::take(&mut job.changes), outcome);
        }
        // What has come back may be from before a reload.
        for record in &restored {
            self.migrate_record(record);
        }
        for (job, _) in ended.iter_mut().filter(|(_, outcome)| has_applied(outcome)) {
            self.changes_applied(std::mem::take(&mut job.changes));
        }
        let mut askers = BTreeSet::new();
        for (place, (job, outcome)) in ended.into_iter().enumerate() {
            if let Purpose::Request { ask, via: None } | Purpose::ReadOnlyRequest(ask) = &job.purpose {
                askers.insert(ask.player_id);
            }
            // The store has not seen these, and only it knows whether an earlier copy of the request was applied.
            match job.purpose {
                Purpose::Request { ask, via } if place >= first_unsent => {
                    self.probe(ask, via, undone.clone())
                }
                Purpose::ReadOnlyRequest(ask) if place >= first_unsent => {
                    self.probe(ask, None, undone.clone())
                }
                purpose => self.conclude_job(purpose, outcome, &inventories),
            }
        }
        askers.into_iter().for_each(|player_id| self.answer_at_once(player_id));
    }

    fn conclude_job(&mut self, purpose: Purpose, outcome: Outcome, inventories: &[PlayerInventory]) {
        let (ask, via, otherwise) = match purpose {
            Purpose::Request { ask, via } => (ask, via, None),
            Purpose::ReadOnlyRequest(ask) => {
                if has_applied(&outcome) {
                    self.remember_unkeyed(ask);
                }
                (ask, None, None)
            }
            Purpose::Event(event) => return self.event_committed(event, &outcome),
            Purpose::Probe { ask, via, refusal } => (ask, via, Some(refusal)),
            Purpose::Unawaited => return,
            Purpose::Checkpoint(hold) => return self.checkpointed(hold, &outcome),
            Purpose::ThingCheckpoint(id) => return self.thing_checkpointed(id, &outcome),
            Purpose::Release(hold) => return self.released(hold, &outcome),
            Purpose::HandOff(party, thing) => return self.handed_off(party, thing, outcome),
            Purpose::Take(hold, letter) => return self.took(hold, letter, &outcome),
            Purpose::Deliver(id) => return self.delivered(id, &outcome),
            Purpose::Timer(name) => return self.timer_committed(name, &outcome),
        };
        // A neighbour's player gets their bag with the verdict.
        let bag = via.and_then(|_| inventories.iter().find(|bag| bag.player_id == ask.player_id));
        self.request_committed((ask, via), outcome, otherwise, bag.map(|bag| bag.inventory.clone()));
    }
}
