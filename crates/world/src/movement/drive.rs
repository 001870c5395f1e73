//! The step of a thing that a player drives.

use super::vehicle::Vehicle;
use super::{Body, Controls, MAX_SPEED, Movement, Mover, Obstacle};
use crate::fence::Fence;
use crate::form::Solids;
use crate::settings::{Drive, Modes};

impl Drive {
    /// Advances a mount or a vehicle of this length, height and width by one of its driver's inputs.
    #[expect(clippy::too_many_arguments, reason = "those of `Mover::step`, and what makes a `Mover`")]
    pub fn step(
        self,
        size_mm: [u32; 3],
        movement: Movement,
        modes: Modes,
        body: &mut Body,
        controls: Controls,
        fence: Option<&Fence>,
        solids: &mut impl Solids,
        obstacles: &[Obstacle],
    ) {
        match self {
            Self::Mount { speed } => {
                let run_speed = speed.min(MAX_SPEED as u16);
                let movement = Movement { walk_speed: run_speed / 2, run_speed, ..movement };
                let modes = Modes { crouch_speed: 0, climb_speed: 0, ..modes };
                Mover::of_size(size_mm, movement, modes).step(body, controls, fence, solids, obstacles);
            }
            Self::Vehicle { speed } => {
                Vehicle::new(size_mm, speed, movement, fence).step(body, controls, solids, obstacles);
            }
        }
    }
}
