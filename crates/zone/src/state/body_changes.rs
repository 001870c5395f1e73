//! Harm, healing and moves that hooks have asked for, and that happen once those hooks have committed.
//!
//! Every save of the entity meanwhile includes them. So they are stored together with what paid for them, and a
//! crash or a crossing cannot lose them.

use std::collections::VecDeque;

use hexshard_protocol::PlayerState;
use hexshard_protocol::api::{Goal, Thing};
use hexshard_world::{Body, Position};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BodyChange {
    /// A negative amount heals.
    Harm {
        amount: i32,
        max_health: u16,
    },
    Teleport(Position),
    /// A player's teleport to another hex, which goes on by a letter.
    Journey,
    Goal(Goal),
}

/// One entity's, oldest first.
#[derive(Default)]
pub(crate) struct BodyChanges(VecDeque<BodyChange>);

/// A death is saved by its own hook, so harm that is still to come leaves a last point.
fn harmed(health: u16, amount: i32, max_health: u16) -> u16 {
    i32::from(health).saturating_sub(amount).min(max_health.into()).max(health.min(1).into()) as u16
}

impl BodyChanges {
    pub(crate) fn add(&mut self, change: BodyChange) {
        self.0.push_back(change);
    }

    pub(crate) fn remove_applied(&mut self, change: BodyChange) {
        if let Some(place) = self.0.iter().position(|&waiting| waiting == change) {
            self.0.remove(place);
        }
    }

    pub(crate) fn remove_undone(&mut self, change: BodyChange) {
        if let Some(place) = self.0.iter().rposition(|&waiting| waiting == change) {
            self.0.remove(place);
        }
    }

    pub(crate) fn has_teleport(&self) -> bool {
        self.0.iter().any(|change| matches!(change, BodyChange::Teleport(_)))
    }

    fn all_but(&self, latest: usize) -> impl Iterator<Item = BodyChange> {
        self.0.iter().copied().take(self.0.len().saturating_sub(latest))
    }

    /// The health that is to come, leaving out the `latest` changes.
    pub(crate) fn health_after(&self, mut health: u16, latest: usize) -> u16 {
        for change in self.all_but(latest) {
            if let BodyChange::Harm { amount, max_health } = change
                && health > 0
            {
                health = i32::from(health).saturating_sub(amount).clamp(0, max_health.into()) as u16;
            }
        }
        health
    }

    /// Where the last teleport leads, leaving out the `latest` changes.
    pub(crate) fn destination(&self, latest: usize) -> Option<Position> {
        let teleports = self.all_but(latest).filter_map(|change| match change {
            BodyChange::Teleport(to) => Some(to),
            _ => None,
        });
        teleports.last()
    }

    /// Leaving out the `latest` changes.
    pub(crate) fn has_journey(&self, latest: usize) -> bool {
        self.all_but(latest).any(|change| change == BodyChange::Journey)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn applied_to_player(&self, mut state: PlayerState) -> PlayerState {
        for &change in &self.0 {
            match change {
                // The dead are not healed.
                BodyChange::Harm { .. } if state.health == 0 => {}
                BodyChange::Harm { amount, max_health } => {
                    state.health = harmed(state.health, amount, max_health)
                }
                BodyChange::Teleport(position) => {
                    state.body = Body { position, yaw: state.body.yaw, ..Body::default() };
                    state.character.ride = None;
                }
                BodyChange::Journey | BodyChange::Goal(_) => {}
            }
        }
        state
    }

    pub(crate) fn applied_to_thing(&self, mut thing: Thing) -> Thing {
        for &change in &self.0 {
            match change {
                BodyChange::Harm { amount, max_health } => {
                    thing.health = harmed(thing.health, amount, max_health)
                }
                BodyChange::Teleport(position) => {
                    thing.body = Body { position, yaw: thing.body.yaw, ..Body::default() };
                    thing.goal = None;
                }
                BodyChange::Goal(goal) => thing.goal = Some(goal),
                BodyChange::Journey => {}
            }
        }
        thing
    }
}
