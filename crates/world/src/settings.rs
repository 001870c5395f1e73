//! The settings of movement. Speeds are millimetres a step.

use serde::{Deserialize, Serialize};

/// A game's movement settings, in millimetres and steps.
///
/// Speeds count up to 900.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Movement {
    pub walk_speed: u16,
    pub run_speed: u16,
    pub jump_speed: u16,
    pub gravity: u16,
    pub ground_acceleration: u16,
    pub air_acceleration: u16,
    pub flight: bool,
    /// An owned zone's size in metres as `[x, y, z]`. Bodies stay within it.
    pub bounds: Option<[u32; 3]>,
}

impl Default for Movement {
    /// At 20 steps a second: 4.4 m/s walking, 6.4 m/s running, and a jump of 1.4 m.
    fn default() -> Self {
        Self {
            walk_speed: 220,
            run_speed: 320,
            jump_speed: 440,
            gravity: 60,
            ground_acceleration: 110,
            air_acceleration: 30,
            flight: false,
            bounds: None,
        }
    }
}

/// The ways of moving that a game allows. A speed of 0 turns one off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modes {
    pub crouch_speed: u16,
    pub swim_speed: u16,
    pub climb_speed: u16,
}

impl Default for Modes {
    /// Climbing is at 3 m/s, and needs a game that has a climbable block.
    fn default() -> Self {
        Self { crouch_speed: 0, swim_speed: 0, climb_speed: 150 }
    }
}

/// One player's own settings, in place of the game's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MovementOverrides {
    pub walk_speed: Option<u16>,
    pub run_speed: Option<u16>,
    pub jump_speed: Option<u16>,
    pub gravity: Option<u16>,
}

impl MovementOverrides {
    pub fn applied_to(self, game: Movement) -> Movement {
        Movement {
            walk_speed: self.walk_speed.unwrap_or(game.walk_speed),
            run_speed: self.run_speed.unwrap_or(game.run_speed),
            jump_speed: self.jump_speed.unwrap_or(game.jump_speed),
            gravity: self.gravity.unwrap_or(game.gravity),
            ..game
        }
    }
}

/// How a thing answers its driver's controls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Drive {
    /// It moves as a player of its size does. It runs at `speed`, and walks at half of that.
    Mount { speed: u16 },
    /// `forward` is the throttle, `right` the wheel and `jump` the brake.
    Vehicle { speed: u16 },
}

/// How a body is moving.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    #[default]
    Standing,
    Crouching,
    Swimming,
    Climbing,
}

impl Stance {
    /// In the order of their numbers on the wire.
    pub const ALL: [Self; 4] = [Self::Standing, Self::Crouching, Self::Swimming, Self::Climbing];

    /// Of a player.
    pub fn height_mm(self) -> i64 {
        if self == Self::Crouching { 1400 } else { crate::Body::HEIGHT_MM }
    }

    pub fn eye_height_mm(self) -> i64 {
        self.height_mm() - (crate::Body::HEIGHT_MM - crate::Body::EYE_HEIGHT_MM)
    }
}
