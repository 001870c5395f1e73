//! Players coming and going. The durable store decides who is held, and epochs put its late answers in order.

use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, Operation, Redeemed, Redemption};
use hexshard_protocol::{Code, Home, PlayerId, PlayerState, Refusal};

use super::control::{Replied, Reply, patience, random_key};
use super::player::{Player, PlayerStatus, Stay};
use super::run::{ActionPurpose, Run};
use crate::event::{Event, HsEventKind};

/// Early enough for the commit to be done within the promised 5 s.
const CHECKPOINT: Duration = Duration::from_millis(4500);
const MAX_TOKEN_BYTES: usize = 4096;
const MAX_WAITING: usize = 1024;

fn replaced() -> Refusal {
    Refusal::new(Code::Replaced, "you have logged in somewhere else")
}

impl Run {
    pub(in crate::server) fn admit(&mut self, request: u64, token: &str) -> Result<(), Refusal> {
        self.check_open()?;
        if token.len() > MAX_TOKEN_BYTES {
            return Err(Refusal::new(Code::TokenInvalid, "that is too long to be a visit token"));
        }
        if self.admission.tokens.len() == MAX_WAITING {
            return Err(Refusal::new(
                Code::TooManyPending,
                "too many players are logging in: try again shortly",
            ));
        }
        self.admission.tokens.push((request, token.into()));
        Ok(())
    }

    pub(in crate::server) fn release(&mut self, player: PlayerId) -> Result<(), Refusal> {
        self.players.playing(player)?.dismiss(Refusal::new(Code::Left, "you have left"));
        Ok(())
    }

    pub(super) fn tend_admission(&mut self) {
        if self.admission.under_way > 0 {
            return;
        }
        let leavers = self
            .players
            .holds_where(|it| matches!(it.status, PlayerStatus::Leaving(_)) && !it.stay.is_crossing);
        self.admission.was_admitting =
            !self.admission.tokens.is_empty() && (leavers.is_empty() || !self.admission.was_admitting);
        if !self.admission.was_admitting {
            return leavers.into_iter().for_each(|hold| self.commit_release(hold));
        }
        for (request, visit_token) in std::mem::take(&mut self.admission.tokens) {
            match random_key() {
                Ok(attempt) => {
                    self.admission.under_way += 1;
                    let redemption = Redemption { server_id: self.identity.server_id, visit_token, attempt };
                    self.control
                        .send("redeem", redemption, patience::SOME, move |it| Reply::Redeemed(request, it));
                }
                Err(refusal) => self.answer(request, Err(refusal)),
            }
        }
    }

    /// The save is an action of its own, so that a refused state cannot keep the player here.
    fn commit_release(&mut self, hold: Hold) {
        self.save(hold);
        let Some(player) = self.players.holder_of(hold) else { return };
        if let PlayerStatus::Leaving(why) = &player.status {
            player.status = PlayerStatus::Releasing(why.clone());
        }
        self.admission.under_way += 1;
        let action =
            Action { operations: vec![Operation::ReleasePlayer { player: hold }], ..Action::default() };
        self.queue(action, ActionPurpose::Release(hold));
    }

    pub(super) fn released(&mut self, hold: Hold) {
        self.admission.under_way -= 1;
        self.lose(hold);
    }

    /// Control no longer has the player here. If they are crossing, that call's reply says what became of them.
    pub(super) fn lose(&mut self, hold: Hold) {
        if self.players.holder_of(hold).is_none_or(|player| player.stay.is_crossing) {
            return;
        }
        let why = match self.players.0.remove(&hold.player_id).map(|player| player.status) {
            Some(PlayerStatus::Leaving(why) | PlayerStatus::Releasing(why)) => why,
            _ => replaced(),
        };
        self.tell_departed(hold.player_id, why);
    }

    pub(super) fn redeemed(&mut self, request: u64, reply: Replied<Box<Redeemed>>) {
        self.admission.under_way -= 1;
        match reply.and_then(|redeemed| self.adopt(*redeemed)) {
            Ok((player, name)) => {
                self.unanswered.remove(&request);
                self.events.push_back(Event {
                    request,
                    name,
                    ..Event::about(HsEventKind::Admitted, player.0)
                });
            }
            Err(refusal) => self.answer(request, Err(refusal)),
        }
    }

    fn adopt(
        &mut self,
        Redeemed { player: record, arrival }: Redeemed,
    ) -> Result<(PlayerId, String), Refusal> {
        let (id, name) = (record.player_id, record.name.clone());
        let hold = Hold { player_id: id, epoch: record.epoch };
        // The sync brings their mail, and their terms in an owned zone.
        (self.due.wants_sync, self.place.terms_version) = (true, 0);
        if let Some(here) = self.players.0.get_mut(&id) {
            let (was_playing, is_same_stay) = (here.is_playing(), here.hold == hold);
            match &here.status {
                _ if here.hold.epoch > hold.epoch => return Err(replaced()),
                PlayerStatus::Leaving(why) if is_same_stay && why.code != Code::Left => {
                    return Err(why.clone());
                }
                _ => here.status = PlayerStatus::Playing,
            }
            here.blocked.clone_from(&record.blocked);
            if was_playing {
                self.tell_departed(id, replaced());
            }
            // What is in memory is later than what was saved.
            if is_same_stay {
                return Ok((id, name));
            }
        }
        let (zone_id, saved) = (self.place.zone_id, record.state);
        let body = arrival.avatar.body(self.place.origin()).unwrap_or_else(|| self.spawn_body());
        let last_in_a_world = |saved: &PlayerState| {
            saved.zone_id.world().map(|_| Home { zone_id: saved.zone_id, body: saved.body }).or(saved.home)
        };
        let state = PlayerState {
            zone_id,
            body,
            health: saved.as_ref().map_or(self.game.combat.max_health, |saved| saved.health),
            group: saved.as_ref().map_or(0, |saved| saved.group),
            game: arrival.avatar.state,
            home: saved.as_ref().and_then(last_in_a_world).filter(|_| zone_id.world().is_none()),
            character: saved.as_ref().map(|saved| saved.character.clone()).unwrap_or_default(),
        };
        let player = Player {
            hold,
            name: record.name,
            rights: record.rights,
            state,
            inventory: record.inventory,
            has_spawned: arrival.spawned,
            direction: arrival.direction,
            blocked: record.blocked,
            muted: record.muted,
            status: PlayerStatus::Playing,
            stay: Stay { saved, ..Stay::default() },
        };
        self.players.0.insert(id, player);
        Ok((id, name))
    }

    /// Saves everyone who has changed, together, so that a crowd costs one commit.
    pub(super) fn checkpoint(&mut self) {
        let is_due = self.due.checkpoint <= self.now || self.drain_by.is_some();
        // With control away, saves would pile up.
        if is_due && self.commits.queue.iter().all(|(_, purpose)| !matches!(purpose, ActionPurpose::Save(_)))
        {
            self.due.checkpoint = self.now + CHECKPOINT;
            self.players.holds_where(Player::is_settled).into_iter().for_each(|hold| self.save(hold));
        }
    }

    pub(super) fn save(&mut self, hold: Hold) {
        if let Some(player) = self.players.holder_of(hold).filter(|player| player.has_changed()) {
            let action = Action { actor: Some(hold), operations: vec![player.save()], ..Action::default() };
            self.queue(action, ActionPurpose::Save(hold));
        }
    }
}
