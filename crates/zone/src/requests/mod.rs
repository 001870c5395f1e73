//! A client's requests, from their arrival to their one answer.
//!
//! The player's server checks what concerns the player. The owner of the target, here or across a border,
//! checks the rest and commits. A copy that is sent again is told apart by its key, in the store.

mod chat;
mod deeds;
mod game;

use std::collections::BTreeSet;
use std::time::Duration;

use hexshard_protocol::api::{Action, Outcome};
use hexshard_protocol::wire::{Request, ServerMessage};
use hexshard_protocol::{Code, Inventory, PlayerId, Refusal};
use hexshard_world::Direction;

use crate::io::border::{Ask, BorderMessage, Work};
use crate::scheduler::Payer;
use crate::state::changes::Changes;
use crate::state::commits::Purpose;
use crate::state::player::Pending;
use crate::zone::{Phase, Zone, storage_away};

const MAX_PENDING: usize = 128;
const FORWARD_AGAIN_AFTER: Duration = Duration::from_secs(1);

/// Whether a request is answered without the store, as a rule.
fn is_passing(request: &Request) -> bool {
    matches!(request, Request::Say { .. } | Request::Group { .. })
}

impl Zone {
    pub(crate) fn request(&mut self, player_id: PlayerId, id: u32, again: bool, request: Request) {
        let is_running = self.phase == Phase::Running;
        let Some(player) = self.players.get_mut(&player_id) else { return };
        let ask =
            Ask { player_id, epoch: player.hold.epoch, session: player.progress.session.unwrap_or(0), id };
        if player.requests.pending.contains_key(&ask.slot()) {
            return;
        }
        if let Some((_, refusal)) =
            player.requests.refused.iter().find(|(refused, _)| again && *refused == ask.slot())
        {
            let refusal = refusal.clone();
            return player.send(&ServerMessage::Refused { id, refusal });
        }
        let needs_commit = !is_passing(&request);
        let must_wait = if needs_commit {
            let mut pending = player.requests.pending.values();
            !player.is_held()
                || player.is_about_to_travel()
                || player.is_about_to_move_or_die(self.now)
                || pending.any(|earlier| matches!(earlier, Pending::Deferred { .. }))
        } else {
            // These are told from their copies by their order.
            let mut pending = player.requests.pending.values();
            pending.any(|earlier| matches!(earlier, Pending::Deferred { request, .. } if is_passing(request)))
        };
        let has_time = self.scheduler.may_run(Payer::Player(player_id));
        if (needs_commit || must_wait || !has_time) && player.requests.pending.len() >= MAX_PENDING {
            let message = format!("at most {MAX_PENDING} requests may wait for an answer");
            return self.reply(ask, Some(Refusal::new(Code::TooManyPending, message)));
        }
        // A copy may have been applied already, so it cannot be refused unseen: it waits.
        if needs_commit && !again && !self.can_commit() {
            return self.reply(ask, Some(storage_away()));
        }
        let Some(player) = self.players.get_mut(&player_id) else { return };
        if !is_running {
            // The client sends it to the next server.
            return;
        }
        if must_wait || !has_time {
            player.requests.pending.insert(ask.slot(), Pending::Deferred { again, request });
            if !has_time {
                self.scheduler.wait(Payer::Player(player_id));
            }
            return;
        }
        let begun = match request {
            Request::Place { cell, block } => {
                self.begin_deed(ask, again, Work::Build { cell, block: Some(block) })
            }
            Request::Remove { cell } => self.begin_deed(ask, again, Work::Build { cell, block: None }),
            Request::Give { to, item, count } => match to.player() {
                Some(to) => self.begin_deed(ask, again, Work::Give { to, item, count }),
                None => Err(Refusal::new(Code::NotFound, "only players can be given items")),
            },
            Request::Whisper { to, text } => self.whisper(ask, to, &text),
            Request::Interact { entity } => self.interact(ask, entity),
            Request::Game { name, json } => self.game_message(ask, &name, &json),
            Request::Dismount => self.get_out(ask),
            Request::Say { .. } | Request::Group { .. } if id <= player.progress.last_passing_request => {
                return self.reply(ask, None);
            }
            Request::Say { text } => return self.say(ask, again, text),
            Request::Group { number } => {
                player.state.group = number;
                player.send_group();
                return self.accept_passing(ask);
            }
            _ => Err(Refusal::new(Code::BadRequest, "this server does not know that request")),
        };
        if let Err(refusal) = begun {
            self.turn_down(ask, again, None, refusal);
        }
    }

    /// Answers a request that has needed no commit, and sees to it that a copy is not done again.
    fn accept_passing(&mut self, ask: Ask) {
        if let Some(player) = self.holder_of(ask.hold()) {
            player.progress.last_passing_request = player.progress.last_passing_request.max(ask.id);
        }
        self.reply(ask, None);
    }

    /// Refuses a request. A copy often fails its checks because the first one succeeded, so the store is asked.
    fn turn_down(&mut self, ask: Ask, again: bool, via: Option<Direction>, refusal: Refusal) {
        if again {
            self.probe(ask, via, refusal);
        } else {
            self.conclude(ask, via, Some(refusal), None);
        }
    }

    /// Refuses a request unless the store has applied a copy of it.
    pub(crate) fn probe(&mut self, ask: Ask, via: Option<Direction>, refusal: Refusal) {
        self.commit_request(
            ask,
            via,
            Action::default(),
            Purpose::Probe { ask, via, refusal },
            Changes::default(),
        );
    }

    fn commit_request(
        &mut self,
        ask: Ask,
        via: Option<Direction>,
        action: Action,
        purpose: Purpose,
        changes: Changes,
    ) {
        let partner = via.and_then(|edge| self.partner(edge));
        if let (None, Some(player)) = (via, self.holder_of(ask.hold())) {
            player.requests.pending.insert(ask.slot(), Pending::Committing);
        }
        self.commit_with(
            Action { key: Some(ask.key()), actor: Some(ask.hold()), partner, ..action },
            purpose,
            changes,
        );
    }

    /// `otherwise` is the refusal that stands unless the action turns out to be a repeat.
    pub(crate) fn request_committed(
        &mut self,
        (ask, via): (Ask, Option<Direction>),
        outcome: Outcome,
        otherwise: Option<Refusal>,
        inventory: Option<Inventory>,
    ) {
        let refusal = match outcome {
            Outcome::Repeated => None,
            Outcome::Applied { .. } => otherwise,
            Outcome::Refused(refusal) => Some(refusal),
        };
        self.conclude(ask, via, refusal, inventory);
    }

    fn conclude(
        &mut self,
        ask: Ask,
        via: Option<Direction>,
        refusal: Option<Refusal>,
        inventory: Option<Inventory>,
    ) {
        match via {
            None => self.reply(ask, refusal),
            Some(edge) => {
                let attempt = self.guest_deeds.remove(&ask).unwrap_or_default();
                self.tell(edge, BorderMessage::Verdict { ask, attempt, refusal, inventory });
            }
        }
    }

    /// Takes a neighbour's answer to a request that was forwarded to it.
    pub(crate) fn heard_verdict(
        &mut self,
        ask: Ask,
        attempt: u32,
        refusal: Option<Refusal>,
        inventory: Option<Inventory>,
    ) {
        if let Some(inventory) = inventory {
            self.hear_inventory(ask.player_id, inventory);
        }
        let Some(player) = self.players.get(&ask.player_id) else { return };
        let Some(&Pending::Forwarded { attempt: latest, .. }) = player.requests.pending.get(&ask.slot())
        else {
            return;
        };
        // A later copy may yet succeed, and one that met the player's own crossing is sent again from there.
        let is_final = refusal
            .as_ref()
            .is_none_or(|no| attempt == latest && (no.code != Code::NotHeld || player.is_held()));
        if is_final {
            self.reply(ask, refusal);
        }
    }

    fn reply(&mut self, ask: Ask, refusal: Option<Refusal>) {
        let Some(player) = self.holder_of(ask.hold()) else { return };
        player.requests.pending.remove(&ask.slot());
        if let Some(refusal) = &refusal {
            if player.requests.refused.len() == MAX_PENDING {
                player.requests.refused.pop_front();
            }
            player.requests.refused.push_back((ask.slot(), refusal.clone()));
        }
        if player.progress.session == Some(ask.session) {
            let id = ask.id;
            player.send(
                &refusal
                    .map_or(ServerMessage::Accepted { id }, |refusal| ServerMessage::Refused { id, refusal }),
            );
        }
    }

    /// Takes up a player's deferred requests. Those that still cannot run are deferred again.
    pub(crate) fn resume_requests(&mut self, player_id: PlayerId) {
        let Some(player) = self.players.get_mut(&player_id).filter(|player| player.is_held()) else { return };
        let deferred = player.requests.pending.extract_if(.., |_, it| matches!(it, Pending::Deferred { .. }));
        for ((_, id), pending) in deferred.collect::<Vec<_>>() {
            if let Pending::Deferred { again, request } = pending {
                self.request(player_id, id, again, request);
            }
        }
    }

    /// Takes up the requests of players who have stayed after all, and forwards again what has had no answer.
    pub(crate) fn tend_requests(&mut self) {
        let (mut resuming, mut forwards) = (BTreeSet::new(), Vec::new());
        for player in self.players.values_mut().filter(|player| player.is_held()) {
            for pending in player.requests.pending.values_mut() {
                match pending {
                    Pending::Deferred { .. } => {
                        resuming.insert(player.hold.player_id);
                    }
                    Pending::Forwarded { edge, deed, attempt, retry_at } if *retry_at <= self.now => {
                        (deed.again, *attempt, *retry_at) =
                            (true, *attempt + 1, self.now + FORWARD_AGAIN_AFTER);
                        forwards.push((*edge, BorderMessage::Deed { deed: *deed, attempt: *attempt }));
                    }
                    _ => {}
                }
            }
        }
        forwards.into_iter().for_each(|(edge, message)| self.tell(edge, message));
        resuming.into_iter().for_each(|player_id| self.resume_requests(player_id));
    }
}
