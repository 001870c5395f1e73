//! Which players this server holds. The durable store decides; epochs put its late answers in order.

use std::time::Duration;

use hexshard_protocol::api::{Action, HeldPlayer, Hold, Mail, Operation, Outcome};
use hexshard_protocol::wire::{Description, Property, Value};
use hexshard_protocol::{Code, PlayerId, Refusal};

use crate::entities::character_properties;
use crate::game::Cause;
use crate::rules::{Entrance, Exit};
use crate::scheduler::Payer;
use crate::state::changes::Changes;
use crate::state::commits::Purpose;
use crate::state::player::{Player, Presence, Standing, logged_out};
use crate::state::tasks::GameEvent;
use crate::zone::{Phase, Zone};

/// Far longer than any call or border message can be under way.
const DEPARTURE_MEMORY: Duration = Duration::from_secs(120);

impl Zone {
    /// Takes in a player that control says is held here. Returns false if that is old news.
    pub(crate) fn adopt(&mut self, mut record: HeldPlayer, how: Entrance) -> bool {
        let hold = Hold { player_id: record.player_id, epoch: record.epoch };
        if self.departed.get(&hold.player_id).is_some_and(|&(epoch, _)| epoch >= hold.epoch) {
            return false;
        }
        match self.players.get_mut(&hold.player_id) {
            Some(player) if player.hold.epoch > hold.epoch => return false,
            Some(player) if player.hold == hold => {
                (player.rights, player.is_logging_out) = (record.rights, false);
                player.letters.extend(record.mail.into_iter().map(|letter| (letter.id, letter)));
                if how == Entrance::Login && std::mem::take(&mut player.is_passing_through) {
                    self.welcome(hold, how);
                }
                self.hear_inventory(hold.player_id, record.inventory);
                return true;
            }
            Some(player) => {
                let earlier = player.hold;
                self.lose(earlier);
            }
            None => {}
        }
        let (mut state, is_new) = self.starting_state(hold.player_id.into(), record.state.take(), how);
        self.migrate_player(&mut state);
        let is_offline =
            record.mail.iter().any(|it| matches!(it.mail, Mail::Departure { is_offline: true, .. }));
        let mut player = Player::new(record, state, self.now);
        player.is_passing_through = is_offline && how != Entrance::Login;
        self.await_seat(&mut player);
        let is_passing_through = player.is_passing_through;
        self.players.insert(hold.player_id, player);
        if !is_passing_through {
            self.welcome(hold, how);
        }
        if is_new {
            self.raise(GameEvent::Spawn(hold));
        }
        true
    }

    fn welcome(&mut self, hold: Hold, how: Entrance) {
        self.show_player(hold.player_id);
        self.ask_for_terms();
        self.raise(GameEvent::Join(hold, how));
    }

    /// Brings what viewers have of the player up to date.
    pub(crate) fn show_player(&mut self, player_id: PlayerId) {
        let Some(player @ Player { state, is_passing_through: false, .. }) = self.players.get(&player_id)
        else {
            return;
        };
        let mut properties = vec![
            (Property::NAME, Value::Text(player.name.clone())),
            (Property::HEALTH, Value::Number(state.health.into())),
        ];
        properties.extend(character_properties(&state.character));
        let parent = state.character.ride.map(|ride| ride.vehicle);
        let description =
            Description { entity: player.entity(), kind: Description::PLAYER, parent, properties };
        self.show_here(player.hold.epoch, state.body, description);
    }

    /// Control no longer has the player here.
    pub(crate) fn lose(&mut self, hold: Hold) {
        if let Some(player) = self.holder_of(hold).filter(|player| player.is_held()) {
            player.standing = Standing::Lost;
            if !player.is_passing_through {
                let cause = Cause::about("leave", hold.player_id);
                self.run_hook(cause, |rules, scene| rules.leave(scene, hold.player_id.into(), Exit::Lost));
            }
        }
        if self.remove_player(hold).is_some() {
            self.remove_entity(hold.player_id.into(), hold.epoch);
        }
    }

    /// Whether the hooks of a player's leaving may run now.
    pub(super) fn may_leave(&mut self, hold: Hold) -> bool {
        !self.play.dying.contains(&hold.player_id.into()) && self.has_turn(Payer::Player(hold.player_id))
    }

    /// Readies a player to be released. The changes must commit with that.
    pub(super) fn take_leave(&mut self, hold: Hold) -> Changes {
        self.dismount(hold.player_id);
        let changes = self.see_off(hold, Exit::Logout);
        // Otherwise they could respawn in another zone, and come back to life where they fell.
        if self.holder_of(hold).is_some_and(|player| player.state.health == 0) {
            self.warp_to_spawn(hold);
        }
        changes
    }

    /// Closes the player's socket, and gives back the seats that they have not taken.
    pub(crate) fn remove_player(&mut self, hold: Hold) -> Option<Player> {
        let player = self.holder_of(hold)?;
        let has_left = player.is_logging_out && matches!(player.standing, Standing::Releasing(_));
        let farewell = if has_left { logged_out() } else { player.standing.farewell() };
        if let Some(connection) = player.client().map(|client| client.connection) {
            self.close(connection, farewell);
        }
        let player = self.players.remove(&hold.player_id)?;
        self.departed.insert(hold.player_id, (hold.epoch, self.now + DEPARTURE_MEMORY));
        for &edge in player.approaches.keys() {
            if !matches!(player.standing, Standing::Crossed(crossed, ..) if crossed == edge) {
                self.unreserve(edge, hold.player_id);
            }
        }
        Some(player)
    }

    pub(crate) fn release_the_absent(&mut self) {
        let now = self.now;
        let has_gone = |player: &Player| match player.presence {
            _ if player.is_passing_through => {
                !player.letters.values().any(|letter| matches!(letter.mail, Mail::Departure { .. }))
            }
            _ if !player.combat_left(now).is_zero() || player.is_about_to_travel() => false,
            Presence::Away { since, .. } => player.is_logging_out || now - since > self.settings.linger,
            Presence::Connected(_) => player.is_logging_out,
        };
        let expulsion = |player: &Player| player.terms.as_ref()?.expelled.clone();
        // With control away nobody can come back, so their time does not run.
        if !self.can_commit() {
            for player in self.players.values_mut() {
                if let Presence::Away { since, .. } = &mut player.presence {
                    *since = now;
                }
            }
        }
        for hold in self
            .players_where(|player| player.is_settled() && (has_gone(player) || expulsion(player).is_some()))
        {
            if !self.may_leave(hold) {
                continue;
            }
            let changes = self.take_leave(hold);
            let Some(player) = self.holder_of(hold) else { continue };
            // Heard only by a client that comes back while the release is being committed.
            let returned = || Refusal::new(Code::Moved, "you had just logged out: join again");
            player.standing = Standing::Releasing(expulsion(player).unwrap_or_else(returned));
            let operations = vec![player.save(), Operation::ReleasePlayer { player: hold }];
            self.commit_with(Action { operations, ..Action::default() }, Purpose::Release(hold), changes);
        }
        self.departed.retain(|_, (_, until)| *until > now);
    }

    pub(crate) fn released(&mut self, hold: Hold, outcome: &Outcome) {
        match (outcome, self.holder_of(hold)) {
            // The state was refused, or the store was: the next tick tries again.
            (Outcome::Refused(refusal), Some(player)) if refusal.code != Code::NotHeld => {
                (player.standing, player.saved) = (Standing::Held, None)
            }
            _ => self.lose(hold),
        }
    }

    /// Saves everyone who has changed, together, so that a crowd costs one commit.
    pub(crate) fn checkpoint(&mut self) {
        let is_due = self.now >= self.checkpoint_at && self.can_commit();
        if !is_due && self.phase != Phase::Draining {
            return;
        }
        // Early enough for the commit to be done within the promised time.
        self.checkpoint_at = self.now + self.settings.checkpoint * 9 / 10;
        for hold in
            self.players_where(|player| player.is_settled() && player.saved.as_ref() != Some(&player.state))
        {
            let save = self.holder_of(hold).map(Player::save);
            self.commit(save.into_iter().collect(), Purpose::Checkpoint(hold));
        }
        self.checkpoint_things();
    }

    pub(crate) fn checkpointed(&mut self, hold: Hold, outcome: &Outcome) {
        let is_draining = self.phase == Phase::Draining;
        match (outcome, self.holder_of(hold)) {
            (Outcome::Refused(refusal), Some(player)) if refusal.code == Code::NotHeld => {
                // Whatever was queued behind this checkpoint will be refused too.
                player.standing = Standing::Held;
                self.lose(hold);
            }
            (Outcome::Refused(_), Some(player)) if !is_draining => player.saved = None,
            _ => {}
        }
    }
}
