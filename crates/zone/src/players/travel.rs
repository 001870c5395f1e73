//! Leaving by other ways than a border: a teleport, or a join at another server. Each comes as a letter.

use hexshard_protocol::api::{Action, Hold, Letter, Mail, Operation, Recipient};
use hexshard_protocol::wire::{Message, ServerMessage};
use hexshard_protocol::{Code, Refusal, ZoneId};
use hexshard_world::{Body, Position};

use super::mail::Taking;
use crate::game::has_lost_a_race;
use crate::state::body_changes::BodyChange;
use crate::state::changes::{Changes, Effect};
use crate::state::commits::Purpose;
use crate::state::player::Standing;
use crate::zone::Zone;

fn notice(hold: Hold, text: &str) -> Effect {
    Effect::Show(Some(hold.player_id), ServerMessage::Notice { text }.to_frame())
}

impl Zone {
    pub(super) fn teleport_here(&mut self, hold: Hold, wish: Position) -> Taking {
        let (entity, mut taking) = (hold.player_id.into(), Taking::default());
        let change = BodyChange::Teleport(self.destination(entity, wish));
        self.add_effect(&mut taking.changes, Effect::Body { entity, change, by: None });
        taking.changes.effects.push(notice(hold, "You have been teleported."));
        taking
    }

    pub(super) fn teleport_away(
        &mut self,
        hold: Hold,
        zone_id: ZoneId,
        position: Position,
        changes: Changes,
    ) -> Option<Taking> {
        let mut taking =
            self.release(hold, Refusal::new(Code::Moved, "you have been teleported"), changes)?;
        if let Some(Operation::SavePlayer { state, .. }) = taking.operations.first_mut() {
            (state.zone_id, state.body) =
                (zone_id, Body { position, yaw: state.body.yaw, ..Body::default() });
        }
        Some(taking)
    }

    /// A teleport that the rules may still refuse: the player can have picked something up since it was asked for.
    pub(super) fn travel(&mut self, hold: Hold, zone_id: ZoneId, position: Position) -> Option<Taking> {
        match self.clear_for_travel(hold, zone_id) {
            Ok(changes) => self.teleport_away(hold, zone_id, position, changes),
            Err(refusal) if has_lost_a_race(&refusal) => None,
            Err(refusal) => {
                let changes = Changes { effects: vec![notice(hold, &refusal.message)], ..Changes::default() };
                Some(Taking { operations: Vec::new(), changes })
            }
        }
    }

    /// Lets the player go to the server at which they have shown a token, or tells control why not.
    pub(super) fn answer_departure(&mut self, hold: Hold, to: ZoneId, ticket: u64) -> Option<Taking> {
        let (mut taking, refusal) = match self.clear_for_departure(hold, to) {
            Ok(changes) => (self.release(hold, Standing::Held.farewell(), changes)?, None),
            Err(refusal) if has_lost_a_race(&refusal) => return None,
            Err(refusal) => (Taking::default(), Some(refusal)),
        };
        let mail = Mail::DepartureAnswer { to, ticket, refusal };
        taking.operations.insert(0, Operation::Post { to: Recipient::Player(hold.player_id), mail });
        Some(taking)
    }

    /// For a journey that the rules allowed and the store refused. Left waiting, it could carry the player off much later.
    pub(super) fn call_off_journey(&mut self, hold: Hold, letter: &Letter, refusal: &Refusal) {
        let (mut operations, mut changes) =
            (vec![Operation::Take { mail_id: letter.id }], Changes::default());
        match letter.mail {
            Mail::Departure { to, ticket, .. } => {
                let mail = Mail::DepartureAnswer { to, ticket, refusal: Some(refusal.clone()) };
                operations.push(Operation::Post { to: Recipient::Player(hold.player_id), mail });
            }
            Mail::Travel { .. } => changes.effects.push(notice(hold, &refusal.message)),
            _ => return,
        }
        let action = Action { actor: Some(hold), operations, ..Action::default() };
        self.commit_with(action, Purpose::Unawaited, changes);
    }

    fn clear_for_departure(&mut self, hold: Hold, to: ZoneId) -> Result<Changes, Refusal> {
        let now = self.now;
        let seconds =
            self.holder_of(hold).map_or(0, |player| player.combat_left(now).as_millis().div_ceil(1000));
        if seconds > 0 {
            Err(Refusal::new(Code::Refused, format!("you are in a fight, and cannot leave for {seconds} s")))
        } else if to == self.identity.zone_id {
            // Another instance of this zone.
            Ok(Changes::default())
        } else {
            self.clear_for_travel(hold, to)
        }
    }
}
