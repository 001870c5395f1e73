//! A server's changes to this player's movement. Each takes effect at the next input, which names it.

use hexshard_protocol::wire::Adjust;
use hexshard_world::MovementOverrides;

/// Far more than come between two inputs.
const MAX_WAITING_IMPULSES: usize = 64;

#[derive(Default)]
pub(super) struct Adjustments {
    number: u8,
    overrides: MovementOverrides,
    impulses: Vec<[i16; 3]>,
    /// Whether one has come on the active connection.
    is_from_active: bool,
}

/// What an input was made with.
pub(super) struct Adjusted {
    pub(super) overrides: MovementOverrides,
    pub(super) impulses: Vec<[i16; 3]>,
}

impl Adjustments {
    pub(super) fn welcome(&mut self, by_standby: bool) {
        if by_standby {
            self.is_from_active = false;
        } else {
            *self = Self::default();
        }
    }

    pub(super) fn take(&mut self, adjust: Adjust, is_from_active: bool) {
        if is_from_active || !self.is_from_active {
            (self.number, self.overrides) = (adjust.number, adjust.overrides);
        }
        self.is_from_active |= is_from_active;
        if adjust.impulse != [0; 3] && self.impulses.len() < MAX_WAITING_IMPULSES {
            self.impulses.push(adjust.impulse);
        }
    }

    pub(super) fn number(&self) -> u8 {
        self.number
    }

    /// Each impulse goes to one input.
    pub(super) fn for_next_input(&mut self) -> Adjusted {
        Adjusted { overrides: self.overrides, impulses: std::mem::take(&mut self.impulses) }
    }
}
