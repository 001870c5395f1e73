//! One commit at a time, sent again as it is until its outcome is known.

use hexshard_protocol::api::{Action, Commit, Committed, Operation, Outcome, PlayerInventory};
use hexshard_protocol::{Code, PlayerId, Refusal};

use super::control::{Replied, Reply, patience};
use super::run::{ActionPurpose, Ask, Run};
use crate::event::{Event, HsEventKind};

/// An action can hold twice 64 KiB, and a commit 16 MiB.
const MAX_BATCH: usize = 120;
const MAX_PENDING: usize = 128;

impl Run {
    pub(super) fn queue(&mut self, action: Action, purpose: ActionPurpose) {
        if let Some(player) = action.actor.and_then(|hold| self.players.holder_of(hold)) {
            player.stay.pending += 1;
        }
        self.commits.queue.push_back((action, purpose));
    }

    /// An action in a player's name, if they may have another under way.
    pub(super) fn action_of(&mut self, player: PlayerId, key: Option<String>) -> Result<Action, Refusal> {
        let player = self.players.playing(player)?;
        if player.stay.pending >= MAX_PENDING {
            let message = format!("at most {MAX_PENDING} requests may wait for an answer");
            return Err(Refusal::new(Code::TooManyPending, message));
        }
        Ok(Action { key, actor: Some(player.hold), ..Action::default() })
    }

    pub(in crate::server) fn commit(
        &mut self,
        Ask { request, key }: Ask,
        actor: Option<PlayerId>,
        mut operations: Vec<Operation>,
    ) -> Result<(), Refusal> {
        let action = match actor {
            Some(actor) => {
                let (action, player) = (self.action_of(actor, key)?, self.players.settled(actor)?);
                operations.push(player.save());
                action
            }
            None => Action { key, ..Action::default() },
        };
        self.queue(Action { operations, ..action }, ActionPurpose::Request(request, None));
        Ok(())
    }

    pub(super) fn send_commit(&mut self) {
        let commits = &mut self.commits;
        if !commits.sent.is_empty() || commits.queue.is_empty() {
            return;
        }
        let batch = commits.queue.drain(..commits.queue.len().min(MAX_BATCH));
        let (sent, actions) = batch.map(|(action, purpose)| ((action.actor, purpose), action)).unzip();
        (commits.sent, commits.sequence) = (sent, commits.sequence + 1);
        let (server_id, epoch) = (self.identity.server_id, self.identity.epoch);
        let commit = Commit {
            server_id,
            epoch,
            sequence: commits.sequence,
            actions,
            log_after: Some(self.log_head),
            records_after: None,
        };
        self.control.send("commit", commit, patience::ENDLESS, Reply::Committed);
    }

    pub(super) fn committed(&mut self, reply: Replied<Committed>) {
        let sent = std::mem::take(&mut self.commits.sent);
        let outcomes = match reply {
            Ok(Committed { outcomes, log, inventories, .. }) => {
                self.follow_log(log);
                inventories.into_iter().for_each(|bag| self.update_bag(bag));
                outcomes
            }
            Err(refusal) => vec![Outcome::Refused(refusal); sent.len()],
        };
        for ((actor, purpose), outcome) in sent.into_iter().zip(outcomes) {
            if let Some(player) = actor.and_then(|hold| self.players.holder_of(hold)) {
                player.stay.pending = player.stay.pending.saturating_sub(1);
                // A request may have carried a save, which fell with it.
                if matches!(purpose, ActionPurpose::Request(..))
                    && !matches!(outcome, Outcome::Applied { .. })
                {
                    player.stay.saved = None;
                }
            }
            self.settle(purpose, outcome);
        }
    }

    fn update_bag(&mut self, PlayerInventory { player_id, inventory }: PlayerInventory) {
        if let Some(player) =
            self.players.0.get_mut(&player_id).filter(|it| it.inventory.version < inventory.version)
        {
            player.inventory = inventory;
            self.tell(HsEventKind::PlayerChanged, player_id);
        }
    }

    fn settle(&mut self, purpose: ActionPurpose, outcome: Outcome) {
        let is_repeat = outcome == Outcome::Repeated;
        let result = if let Outcome::Refused(refusal) = outcome { Err(refusal) } else { Ok(()) };
        self.due.wants_sync |= result.as_ref().is_err_and(|refusal| refusal.code == Code::NotHeld);
        match (purpose, result) {
            (ActionPurpose::Request(request, cell), result) => {
                cell.into_iter().for_each(|cell| self.unclaim(cell));
                self.answer(request, result);
            }
            (ActionPurpose::Probe(request, refusal), _) => {
                self.answer(request, is_repeat.then_some(()).ok_or(refusal))
            }
            (ActionPurpose::Save(hold), Err(refusal)) if refusal.code != Code::NotHeld => {
                self.events.push_back(Event { who: hold.player_id.0, ..Event::answer(0, Err(refusal)) });
            }
            (ActionPurpose::Save(_), _) => {}
            (ActionPurpose::Release(hold), _) => self.released(hold),
            (ActionPurpose::Take(hold, letter), result) => self.took(hold, *letter, result.is_ok()),
        }
    }
}
