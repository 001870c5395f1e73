//! Mail has its effect only after the commit that takes it, so it counts once however its reader moves.

use hexshard_protocol::api::{Action, Hold, Letter, Mail, Operation, Recipient};
use hexshard_protocol::{Code, PlayerState, Refusal};
use hexshard_world::Body;

use super::player::Player;
use super::run::{ActionPurpose, Run};
use crate::event::{Event, HsEventKind};

/// The player's state after a teleport.
fn teleported(player: &Player, mail: &Mail) -> Option<PlayerState> {
    let &Mail::Teleport { zone_id, position } = mail else { return None };
    let body = Body { position, yaw: player.state.body.yaw, ..Body::default() };
    Some(PlayerState { zone_id, body, ..player.state.clone() })
}

impl Run {
    /// What is left comes again with a later sync, here or on another server.
    pub(super) fn take(&mut self, letter: Letter) {
        use Mail::{Blocks, Game, Grant, Kick, Mute, Notice, Teleport, Whisper};
        let is_known = matches!(
            letter.mail,
            Whisper { .. }
                | Grant { .. }
                | Kick { .. }
                | Mute { .. }
                | Teleport { .. }
                | Notice { .. }
                | Blocks { .. }
                | Game(_)
        );
        if !is_known || self.drain_by.is_some() || self.mail_being_taken.contains(&letter.id) {
            return;
        }
        let mut action =
            Action { operations: vec![Operation::Take { mail_id: letter.id }], ..Action::default() };
        if let Recipient::Player(id) = letter.to {
            let Ok(player) = self.players.settled(id) else { return };
            action.actor = Some(player.hold);
            let state = teleported(player, &letter.mail);
            action.operations.extend(state.map(|state| Operation::SavePlayer { player: player.hold, state }));
        }
        self.mail_being_taken.insert(letter.id);
        let purpose = ActionPurpose::Take(action.actor, Box::new(letter));
        self.queue(action, purpose);
    }

    pub(super) fn took(&mut self, hold: Option<Hold>, Letter { id, mail, .. }: Letter, is_taken: bool) {
        self.mail_being_taken.remove(&id);
        let who = hold.map_or(0, |hold| hold.player_id.0);
        match mail {
            _ if !is_taken => {}
            Mail::Game(game) => {
                self.events
                    .push_back(Event { text: game.0.to_string(), ..Event::about(HsEventKind::Mail, who) });
            }
            Mail::Notice { text } => {
                self.events.push_back(Event { text, ..Event::about(HsEventKind::Notice, who) })
            }
            Mail::Whisper { from, name, text } => {
                self.events.push_back(Event {
                    target: who,
                    name,
                    text,
                    ..Event::about(HsEventKind::Whisper, from.0)
                });
            }
            order => hold.into_iter().for_each(|hold| self.obey(hold, &order)),
        }
    }

    fn obey(&mut self, hold: Hold, order: &Mail) {
        let Some(player) = self.players.holder_of(hold) else { return };
        match (order, teleported(player, order)) {
            (Mail::Kick { reason }, _) => player.dismiss(Refusal::new(Code::Kicked, reason)),
            (Mail::Blocks { blocked }, _) => player.blocked.clone_from(blocked),
            (&Mail::Mute { muted }, _) => {
                player.muted = muted;
                let text = if muted { "A moderator has muted you." } else { "You may chat again." }.into();
                self.events.push_back(Event { text, ..Event::about(HsEventKind::Notice, hold.player_id.0) });
            }
            (_, Some(state)) if state.zone_id == self.place.zone_id => self.warp(hold, state.body),
            (_, Some(state)) => {
                player.state = state;
                player.dismiss(Refusal::new(Code::Moved, "you have been teleported: join again"));
            }
            _ => {}
        }
    }
}
