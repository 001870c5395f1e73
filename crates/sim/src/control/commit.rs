//! Commits: their numbers, their actions' keys, and what follows an action that applies.

use hexshard_protocol::api::{
    Action, CellEdit, Commit, Committed, ControlEvent, LogEntry, Operation, Outcome, PlayerInventory,
    Recipient, ZoneEvent,
};
use hexshard_protocol::{Code, PlayerId, Refusal, ServerId, ZoneId};

use super::draft::{Draft, Effects};
use super::refusals::refuse;
use super::state::Control;
use super::store::{Fact, Receipt};
use crate::fault::Flaw;

impl Control {
    pub(super) fn commit(&mut self, commit: &Commit) -> Result<Committed, Refusal> {
        let server = commit.server_id;
        let live = self.store.servers.get(&server).filter(|row| row.epoch == commit.epoch);
        let unfenced = self.store.ended.get(&server).filter(|_| self.flaw == Some(Flaw::NoEpochCheck));
        let Some(row) = live.or(unfenced) else {
            self.facts.push(Fact::Fenced);
            return refuse(Code::ServerGone);
        };
        let (zone, mut receipt) = (row.zone, row.receipt.clone());
        if commit.sequence < receipt.sequence {
            return refuse(Code::StaleCommit);
        } else if commit.sequence == receipt.sequence {
            self.facts.push(Fact::Replayed);
        } else {
            receipt = Receipt { sequence: commit.sequence, ..Receipt::default() };
            for action in &commit.actions {
                let outcome = self.act((server, zone), action, &mut receipt);
                receipt.outcomes.push(outcome.unwrap_or_else(Outcome::Refused));
            }
            self.store.servers.entry(server).and_modify(|row| row.receipt = receipt.clone());
        }
        let bag = |player_id| {
            Some(PlayerInventory {
                player_id,
                inventory: self.store.tables.players.get(&player_id)?.inventory.clone(),
            })
        };
        Ok(Committed {
            outcomes: receipt.outcomes,
            log: self.store.log_after(zone, commit.log_after),
            inventories: receipt.bags.into_iter().filter_map(bag).collect(),
            records: None,
        })
    }

    fn act(
        &mut self,
        (server, zone): (ServerId, ZoneId),
        action: &Action,
        receipt: &mut Receipt,
    ) -> Result<Outcome, Refusal> {
        let actor = action.actor.map(|hold| hold.player_id);
        receipt.bags.extend(action.operations.iter().filter_map(|operation| match operation {
            Operation::ChangeItems { player, .. } => Some(player.player_id),
            _ => None,
        }));
        let scope = actor.map_or_else(|| zone.to_string(), |player| player.to_string());
        let key = action.key.clone().map(|key| (scope, key)).filter(|_| self.flaw != Some(Flaw::NoRetryKeys));
        if key.as_ref().is_some_and(|key| self.store.keys.contains(key)) {
            receipt.bags.extend(actor);
            self.facts.push(Fact::Repeated);
            return Ok(Outcome::Repeated);
        }
        let has_applied =
            |&place: &u32| matches!(receipt.outcomes.get(place as usize), Some(Outcome::Applied { .. }));
        if !action.after.iter().all(has_applied) && self.flaw != Some(Flaw::NoDependencies) {
            return refuse(Code::Undone);
        }
        let mut draft = Draft {
            store: &self.store,
            tables: self.store.tables.clone(),
            server,
            zone,
            partner: action.partner.map(|partner| partner.server_id),
            checks_epochs: self.flaw != Some(Flaw::NoEpochCheck),
            effects: Effects::default(),
        };
        draft.apply(action)?;
        let Draft { tables, effects, .. } = draft;

        let has_world_changed = tables.game.world_revision() > self.store.tables.game.world_revision();
        self.store.tables = tables;
        self.store.keys.extend(key.filter(|_| !action.operations.is_empty()));
        self.facts.push(Fact::Applied {
            server,
            zone,
            action: action.clone(),
            tables: Box::new(self.store.tables.clone()),
        });
        receipt.bags.extend(effects.bags);
        self.append_log((server, zone), actor, effects.edits, effects.events);
        for &(hold, to) in &effects.handed_off {
            self.admitted(to, hold, None);
            self.tell(
                to,
                ControlEvent::Arrival { server_id: to, player_id: hold.player_id, epoch: hold.epoch },
            );
        }
        effects.left.into_iter().for_each(|player| self.free_seats_from(server, player));
        for recipient in effects.written_to {
            match recipient {
                Recipient::Zone(hex) => self.rouse(hex),
                Recipient::Player(player) => self.tell_changed(self.store.tables.players[&player].holder),
                Recipient::PlayerNamed(_) => unreachable!("posting resolves names"),
            }
        }
        for server in self.store.servers.keys().copied().filter(|_| has_world_changed).collect::<Vec<_>>() {
            self.tell_changed(Some(server));
        }
        Ok(Outcome::Applied {
            handed_off: effects.handed_off.into_iter().map(|(hold, _)| hold).collect(),
            posted: effects.posted,
        })
    }

    fn append_log(
        &mut self,
        (server, zone): (ServerId, ZoneId),
        player_id: Option<PlayerId>,
        edits: Vec<CellEdit>,
        events: Vec<ZoneEvent>,
    ) {
        let hex = zone.part();
        for edit in &edits {
            *self.store.versions.entry(edit.cell.chunk()).or_default().entry(hex).or_default() += 1;
        }
        if !edits.is_empty() || !events.is_empty() {
            let log = self.store.logs.entry(zone).or_default();
            let number = log.len() as u64 + 1;
            log.push(LogEntry { number, player_id, edits, server_id: Some(server), bulk: false, events });
        }
    }
}
