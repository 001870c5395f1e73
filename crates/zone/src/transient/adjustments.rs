//! Changes to one player's movement. Each takes effect at the first input that names it, as it did on the client.

use std::collections::VecDeque;

use hexshard_protocol::wire::Adjust;
use hexshard_world::MovementOverrides;
use serde::{Deserialize, Serialize};

/// A client cannot put off being slowed or thrown for longer than this.
const PATIENCE_TICKS: u8 = 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Adjustments {
    in_force: MovementOverrides,
    /// The latest that was sent. Its number is 0 only if there has been none.
    latest: Adjust,
    /// Those that no input has named yet, oldest first, each with the ticks that it has waited.
    pending: VecDeque<(Adjust, u8)>,
    /// For the next one.
    impulse: [i16; 3],
    must_restate: bool,
}

impl Adjustments {
    pub(crate) fn in_force(&self) -> MovementOverrides {
        self.in_force
    }

    /// In millimetres a step.
    pub(crate) fn push(&mut self, impulse: [i16; 3]) {
        self.impulse = std::array::from_fn(|axis| self.impulse[axis].saturating_add(impulse[axis]));
    }

    /// For a client that may have missed some.
    pub(crate) fn restate(&mut self) {
        self.must_restate = true;
    }

    /// Once a tick, with the player's settings as the game has them. Gives what their client must be told.
    pub(crate) fn begin_tick(&mut self, overrides: MovementOverrides) -> Option<Adjust> {
        for (_, waited) in &mut self.pending {
            *waited = waited.saturating_add(1);
        }
        if !self.must_restate && overrides == self.latest.overrides && self.impulse == [0; 3] {
            return None;
        }
        // The client has had these from its last server, or gets them with its `Welcome`.
        if self.latest.number == 0 {
            self.in_force = overrides;
        }
        let (number, impulse) = (self.latest.number % u8::MAX + 1, std::mem::take(&mut self.impulse));
        (self.latest, self.must_restate) = (Adjust { number, overrides, impulse }, false);
        self.pending.push_back((self.latest, 0));
        Some(self.latest)
    }

    /// Puts into force the next one that is due, by an input that names `adjusted` or by its wait. Gives its impulse.
    pub(crate) fn take_due(&mut self, adjusted: Option<u8>) -> Option<[i16; 3]> {
        let is_named = self.pending.iter().any(|(adjust, _)| Some(adjust.number) == adjusted);
        let (adjust, _) = self.pending.pop_front_if(|(_, waited)| is_named || *waited >= PATIENCE_TICKS)?;
        self.in_force = adjust.overrides;
        Some(adjust.impulse)
    }
}
