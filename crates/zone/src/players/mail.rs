//! Mail for players. A letter has its effect only after the commit that takes it, so it counts once
//! however the player moves meanwhile.

use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, Letter, Mail, Operation, Outcome};
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, Refusal};

use crate::state::changes::Changes;
use crate::state::commits::Purpose;
use crate::state::player::{Player, Presence, Standing};
use crate::zone::Zone;

/// As long as a client that has crossed waits for its standby's `Welcome`.
const STANDBY_WAIT: Duration = Duration::from_secs(2);

/// What is committed with the taking of a letter.
#[derive(Default)]
pub(super) struct Taking {
    pub(super) operations: Vec<Operation>,
    pub(super) changes: Changes,
}

fn can_deliver(player: &Player, letter: &Letter) -> bool {
    match letter.mail {
        Mail::Whisper { .. } => player.is_connected(),
        // These stay in the store: for a game that reads it, and for control.
        Mail::Game(_) | Mail::DepartureAnswer { .. } => false,
        Mail::Travel { .. } | Mail::Departure { .. } if player.requests.has_forwarded() => false,
        Mail::Departure { .. } => true,
        // The rest waits until they are really somewhere.
        _ => !player.is_passing_through,
    }
}

impl Zone {
    pub(crate) fn take_mail(&mut self) {
        let now = self.now;
        for hold in self.players_where(|player| !player.letters.is_empty() && player.is_settled()) {
            let letters = self.holder_of(hold).map(|player| &mut player.letters).into_iter();
            let rulings =
                letters.flat_map(|it| it.extract_if(.., |_, letter| matches!(letter.mail, Mail::Ruling(_))));
            rulings.collect::<Vec<_>>().into_iter().for_each(|(_, letter)| self.receive_letter(letter));
            let Some(player) = self.holder_of(hold) else { continue };
            // Taken before the standby connection is here, a kick would reach nobody and stop nobody.
            if matches!(player.presence, Presence::Away { since, is_expected: true } if now - since < STANDBY_WAIT)
                && !player.is_passing_through
            {
                continue;
            }
            let Some(letter) = player.letters.values().find(|letter| can_deliver(player, letter)).cloned()
            else {
                continue;
            };
            let Some(Taking { mut operations, changes }) = self.open_mail(hold, &letter.mail) else {
                continue;
            };
            let Some(player) = self.holder_of(hold) else { continue };
            player.letters.remove(&letter.id);
            player.is_taking_mail = true;
            operations.insert(0, Operation::Take { mail_id: letter.id });
            let action = Action { actor: Some(hold), operations, ..Action::default() };
            self.commit_with(action, Purpose::Take(hold, letter), changes);
        }
    }

    /// `None` if the letter must wait.
    fn open_mail(&mut self, hold: Hold, mail: &Mail) -> Option<Taking> {
        match *mail {
            Mail::Teleport { zone_id, position } | Mail::Travel { zone_id, position }
                if zone_id == self.identity.zone_id =>
            {
                Some(self.teleport_here(hold, position))
            }
            Mail::Departure { epoch, .. } if epoch != hold.epoch => Some(Taking::default()),
            // A player can bring on a kick, by logging out everywhere, so it is no way out of a fight.
            Mail::Kick { .. } if !self.players.get(&hold.player_id)?.combat_left(self.now).is_zero() => {
                Some(Taking::default())
            }
            Mail::Kick { .. } | Mail::Teleport { .. } | Mail::Travel { .. } | Mail::Departure { .. }
                if !self.may_leave(hold) =>
            {
                None
            }
            Mail::Kick { ref reason } => {
                self.release(hold, Refusal::new(Code::Kicked, reason), Changes::default())
            }
            Mail::Teleport { zone_id, position } => {
                self.teleport_away(hold, zone_id, position, Changes::default())
            }
            Mail::Travel { zone_id, position } => self.travel(hold, zone_id, position),
            Mail::Departure { to, ticket, .. } => self.answer_departure(hold, to, ticket),
            _ => Some(Taking::default()),
        }
    }

    /// Saves the player and lets them go, together with an earlier hook's `changes`. Their client is told `reason`.
    pub(super) fn release(&mut self, hold: Hold, reason: Refusal, mut changes: Changes) -> Option<Taking> {
        changes.append(self.take_leave(hold));
        let player = self.holder_of(hold)?;
        player.standing = Standing::Releasing(reason);
        Some(Taking { operations: vec![player.save(), Operation::ReleasePlayer { player: hold }], changes })
    }

    pub(crate) fn took(&mut self, hold: Hold, letter: Letter, outcome: &Outcome) {
        let Some(player) = self.holder_of(hold) else { return };
        player.is_taking_mail = false;
        player.letters.remove(&letter.id);
        if matches!(letter.mail, Mail::Travel { .. } | Mail::Teleport { .. }) {
            player.journey_until = Duration::ZERO;
        }
        if let Outcome::Refused(refusal) = outcome {
            (player.standing, player.saved) = (Standing::Held, None);
            match refusal.code {
                Code::NotHeld => self.lose(hold),
                Code::Undone => {
                    player.letters.insert(letter.id, letter);
                }
                Code::MailTaken => {}
                // Any other letter comes back with the next sync.
                _ => self.call_off_journey(hold, &letter, refusal),
            }
            return;
        }
        if !player.is_held() {
            return self.lose(hold);
        }
        match letter.mail {
            Mail::Whisper { from, name, text } => {
                player.send(&ServerMessage::Chat {
                    from: from.into(),
                    name: &name,
                    text: &text,
                    whisper: true,
                });
            }
            Mail::Grant { item, count } => {
                let text = format!("You were given {count} {}.", self.item_name(item));
                self.holder_of(hold)
                    .into_iter()
                    .for_each(|player| player.send(&ServerMessage::Notice { text: &text }));
            }
            Mail::Kick { reason } => {
                player.is_logging_out = true;
                if let Some(connection) = player.client().map(|client| client.connection) {
                    self.close(connection, Refusal::new(Code::Kicked, reason));
                }
            }
            Mail::Mute { muted } => {
                player.muted = muted;
                let text = if muted { "A moderator has muted you." } else { "You may chat again." };
                player.send(&ServerMessage::Notice { text });
            }
            _ => {}
        }
    }
}
