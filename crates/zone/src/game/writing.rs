//! A hook's changes on their way into the store, and back out of the zone if they do not get there.

use hexshard_protocol::api::{Operation, Outcome, ScriptFault, Thing};
use hexshard_protocol::{Character, Code, EntityId};

use crate::state::changes::{Changes, Effect, Record, Undo};
use crate::state::game::Kept;
use crate::zone::Zone;

impl Zone {
    /// Takes the hook's operations, and adds one that saves each record that it wrote.
    pub(crate) fn operations_of(&mut self, changes: &mut Changes) -> Vec<Operation> {
        changes.has_operations = true;
        let mut operations = std::mem::take(&mut changes.operations);
        let is_hex = self.place.as_hex().is_some();
        for record in &changes.written {
            let was_stored =
                |id| !changes.undo.iter().any(|undo| matches!(undo, Undo::Thing(new, None) if *new == id));
            operations.extend(match *record {
                Record::Entity(id) if let Some(player_id) = id.player() => {
                    self.players.get_mut(&player_id).map(|player| player.save())
                }
                // Each instance of an owned zone has its own.
                _ if !is_hex => None,
                Record::Value(ref name) => Some(Operation::PutValue {
                    name: name.clone(),
                    saved: self.play.values.get(name).cloned(),
                }),
                Record::Timer(ref name) => Some(Operation::PutTimer {
                    name: name.clone(),
                    timer: self.play.timers.get(name).cloned(),
                }),
                Record::Entity(id) => match self.play.things.get(&id) {
                    Some(kept) => Some(Operation::PutThing { thing: kept.to_save() }),
                    None => was_stored(id).then_some(Operation::RemoveThing { id }),
                },
                Record::Cell(_) | Record::Item(..) | Record::Kind(_) => None,
            });
        }
        operations
    }

    /// Brings what viewers and the physics have of the written entities up to date.
    pub(super) fn show_written(&mut self, changes: &Changes) {
        for record in &changes.written {
            if let Record::Entity(id) = *record {
                self.show_entity(id);
            }
        }
    }

    pub(crate) fn changes_applied(&mut self, changes: Changes) {
        for &(cell, block) in &changes.cells {
            self.claims.remove_applied(cell, block);
        }
        self.forget_pending_items(&changes);
        self.play.effects.extend(changes.effects);
    }

    pub(crate) fn changes_failed(&mut self, changes: Changes, outcome: &Outcome) {
        if let Outcome::Refused(refusal) = outcome
            && !changes.hook.is_empty()
            && changes.has_operations
        {
            match refusal.code {
                Code::NotHeld => self.sync_soon(),
                // The rules asked for what the store never allows. All else is a race that they lost.
                Code::BadRequest
                | Code::TooLarge
                | Code::NotFound
                | Code::LimitReached
                | Code::TooManyPending => {
                    let message = format!("the store refused this hook's changes: {}", refusal.message);
                    self.report(ScriptFault {
                        hook: changes.hook.into(),
                        file: String::new(),
                        line: 0,
                        message,
                    });
                }
                _ => {}
            }
        }
        self.undo(changes);
    }

    pub(crate) fn undo(&mut self, mut changes: Changes) {
        for &(cell, block) in changes.cells.iter().rev() {
            self.claims.remove_undone(cell, block);
        }
        self.forget_pending_items(&changes);
        for effect in changes.effects.iter().rev() {
            if let Effect::Body { entity, change, .. } = *effect
                && let Some(waiting) = self.body_changes_of(entity)
            {
                waiting.remove_undone(change);
            }
        }
        while let Some(undo) = changes.undo.pop() {
            match undo {
                Undo::Value(name, Some(saved)) => drop(self.play.values.insert(name, saved)),
                Undo::Value(name, None) => drop(self.play.values.remove(&name)),
                Undo::Timer(name, timer) => self.play.put_timer(name, timer),
                Undo::Thing(id, Some(thing)) => self.restore_thing(id, *thing),
                Undo::Thing(id, None) => drop(self.play.things.remove(&id)),
                Undo::Player(hold, character, game) => {
                    if let Some(player) = self.holder_of(hold) {
                        player.state.character = Character { ride: player.state.character.ride, ..character };
                        (player.state.game, player.saved) = (game, None);
                    }
                }
            }
        }
        self.show_written(&changes);
    }

    /// How it has moved and been hurt meanwhile was not the hook's doing.
    fn restore_thing(&mut self, id: EntityId, earlier: Thing) {
        match self.play.things.get_mut(&id) {
            Some(Kept { thing, .. }) => {
                *thing = Thing { body: thing.body, health: thing.health, goal: thing.goal, ..earlier }
            }
            None => {
                self.play.things.insert(id, Kept::new(earlier));
                // A checkpoint may have passed it over while it was gone.
                self.play.unsaved.insert(id);
            }
        }
    }

    fn forget_pending_items(&mut self, changes: &Changes) {
        for &(player, item, change) in &changes.items {
            self.play.count_pending(player, item, -change);
        }
    }
}
