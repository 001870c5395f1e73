//! The item in the player's hand: holding it, aiming it and using it.

use std::time::Duration;

use hexshard_protocol::ItemId;
use hexshard_protocol::wire::{Held, ItemAction};
use hexshard_world::{Controls, Pitch, Position, Yaw};

use super::Session;

/// The state of the weapon in the player's hand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Magazine {
    pub item: ItemId,
    pub rounds: u16,
    /// The time left of a reload, or 0.
    pub reload_ms: u32,
}

#[derive(Default)]
pub(super) struct Hands {
    held: Option<Held>,
    trigger: Option<ItemAction>,
    /// For the next input alone.
    once: Option<ItemAction>,
    /// The moment that was being drawn at an [`Session::aim_at`] since the last input.
    aimed_at: Option<Duration>,
    /// With when it was told.
    magazine: Option<(Magazine, Duration)>,
}

impl Hands {
    pub(super) fn take_action(&mut self) -> Option<ItemAction> {
        self.held.and(self.once.take().or(self.trigger))
    }

    pub(super) fn take_aimed_at(&mut self) -> Option<Duration> {
        self.aimed_at.take()
    }

    pub(super) fn set_magazine(&mut self, now: Duration, magazine: Magazine) {
        self.magazine = Some((magazine, now));
    }
}

impl Session {
    /// What the player has in hand from now on. It counts only while their bag has it.
    pub fn hold(&mut self, held: Option<Held>) {
        if std::mem::replace(&mut self.hands.held, held) != held {
            self.hands.once = None;
        }
    }

    pub fn held(&self) -> Option<Held> {
        self.hands.held
    }

    /// Uses the held item with the next input. The server ignores a use during the item's cooldown.
    pub fn use_item(&mut self, action: ItemAction) {
        self.hands.once = Some(action);
    }

    /// Uses the held item with every input from now on. A tap between two inputs still counts.
    pub fn set_trigger(&mut self, action: Option<ItemAction>) {
        if std::mem::replace(&mut self.hands.trigger, action) != action {
            self.hands.once = self.hands.once.or(action);
        }
    }

    /// Sets the controls' yaw and pitch, so that a shot with the next input passes through a point of the scene as
    /// it is drawn `now`.
    pub fn aim_at(&mut self, now: Duration, target: Position) {
        let eye = self.eye();
        let [dx, dy, dz] = [(target.x, eye.x), (target.y, eye.y), (target.z, eye.z)]
            .map(|(to, from)| to as f64 - from as f64);
        let (yaw, pitch) = (Yaw::towards(dx, dz), Pitch::towards(dx, dy, dz));
        self.set_controls(Controls { yaw, pitch, ..self.controls() });
        self.hands.aimed_at = self.timeline.as_ref().map(|timeline| timeline.shown_time(now));
    }

    /// `None` unless the server has told of the item that is in hand.
    pub fn magazine(&self, now: Duration) -> Option<Magazine> {
        let (magazine, at) = self.hands.magazine?;
        let left = Duration::from_millis(magazine.reload_ms.into()).saturating_sub(now.saturating_sub(at));
        (self.hands.held?.item == magazine.item)
            .then_some(Magazine { reload_ms: left.as_millis() as u32, ..magazine })
    }
}
