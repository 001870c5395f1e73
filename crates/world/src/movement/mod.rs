//! The movement step that servers run and clients predict. Integers and one table only, so that a port
//! to any language gives the same result; every `/` here rounds towards zero.

mod drive;
mod mover;
mod prism;
mod surroundings;
mod vehicle;

use serde::{Deserialize, Serialize};

pub use self::mover::Mover;
pub use self::surroundings::Obstacle;
use crate::angle::{Pitch, Yaw};
use crate::fence::Fence;
use crate::form::Solids;
use crate::position::{BlockPos, Position};
use crate::settings::{Modes, Movement};

/// Along each axis, of any body but a vehicle.
const MAX_SPEED: i64 = 900;
/// A longer side of a moving body counts as this, which bounds the cells that a step reads.
const MAX_SIDE_MM: i64 = 32_000;
/// The highest ledge that a body walks or drives up.
const STEP_MM: i64 = 1000;
/// The most upward speed that a level impulse gives.
const HOP_SPEED: i64 = 240;

/// What a player holds down during one step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controls {
    /// -127 is full speed back and 127 full speed ahead.
    pub forward: i8,
    /// -127 is full speed left and 127 full speed right.
    pub right: i8,
    pub yaw: Yaw,
    pub jump: bool,
    pub run: bool,
    /// Flies where flight is allowed: -127 is full speed down, 0 hovers and 127 is full speed up.
    pub lift: Option<i8>,
    pub pitch: Pitch,
    /// Crouches where the game allows it, dives in a liquid, and goes down what is climbed.
    pub crouch: bool,
}

/// The physical state of a player or a thing: an upright box standing on `position`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Body {
    pub position: Position,
    /// Millimetres a step, as `[x, y, z]`.
    pub velocity: [i16; 3],
    pub yaw: Yaw,
    pub grounded: bool,
}

impl Body {
    pub const HALF_WIDTH_MM: i64 = 300;
    pub const HEIGHT_MM: i64 = 1800;
    pub const EYE_HEIGHT_MM: i64 = 1620;
    /// A player's length, height and width.
    pub const SIZE_MM: [u32; 3] =
        [2 * Self::HALF_WIDTH_MM as u32, Self::HEIGHT_MM as u32, 2 * Self::HALF_WIDTH_MM as u32];

    /// At rest in the middle of a cell's floor.
    pub fn standing_in(cell: BlockPos) -> Self {
        Self { position: cell.centre().raised(-500), ..Self::default() }
    }

    pub fn eye(&self) -> Position {
        self.position.raised(Self::EYE_HEIGHT_MM)
    }

    /// Whether a player standing on `position` takes up any of the cell.
    pub fn overlaps(position: Position, cell: BlockPos) -> bool {
        let Position { x, y, z } = position;
        let half = Self::HALF_WIDTH_MM;
        let low = Position::new(x - half, y, z - half).block();
        let high = Position::new(x + half - 1, y + Self::HEIGHT_MM - 1, z + half - 1).block();
        (low.x..=high.x).contains(&cell.x)
            && (low.y..=high.y).contains(&cell.y)
            && (low.z..=high.z).contains(&cell.z)
    }

    /// Adds millimetres a step to the velocity. A level impulse also makes a grounded body hop, because on the
    /// ground its controls would cancel the throw within a few steps.
    pub fn add_impulse(&mut self, impulse: [i16; 3]) {
        if impulse == [0; 3] {
            return;
        }
        let [dx, dy, dz] = impulse.map(i64::from);
        let [x, mut y, z] = self.velocity.map(i64::from);
        y += dy;
        if self.grounded && dy >= 0 {
            y = y.max((length(dx, dz) / 2).min(HOP_SPEED));
        }
        self.velocity = [x + dx, y, z + dz].map(|mm| mm.clamp(-MAX_SPEED, MAX_SPEED) as i16);
        self.grounded &= y <= 0;
    }

    /// Where a rider's feet are, for a seat that is `[ahead, above, right]` of this body's position.
    pub fn seat(&self, seat_mm: [i32; 3]) -> Position {
        let [ahead, above, right] = seat_mm.map(i64::from);
        let Position { x, y, z } = self.position;
        Position::new(x + self.yaw.project(ahead, -right), y + above, z + self.yaw.project(right, ahead))
    }

    /// A block appeared around the body: it rises a level each step until it is free.
    fn rise(&mut self) {
        self.position.y = next_level(self.position.y);
        (self.velocity, self.grounded) = ([0; 3], false);
    }

    /// Ends a step that went level from `from` to `walked`, and then `fallen` of the `dy` that it wanted.
    #[inline]
    fn finish_step(&mut self, from: Position, walked: Position, dy: i64, fallen: i64) {
        let was_stopped = fallen != dy;
        self.position = walked.raised(fallen);
        self.grounded = was_stopped && dy < 0;
        self.velocity = [walked.x - from.x, if was_stopped { 0 } else { dy }, walked.z - from.z]
            .map(|mm| mm.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
    }
}

impl Movement {
    /// Advances a player by one input, with the default [`Modes`] and no obstacles. [`Mover::step`] takes both.
    pub fn step(&self, body: &mut Body, controls: Controls, fence: Option<&Fence>, solids: &mut impl Solids) {
        Mover::player(*self, Modes::default()).step(body, controls, fence, solids, &[]);
    }

    #[inline]
    fn bounds_mm(&self) -> Option<[i64; 3]> {
        self.bounds.map(|size| size.map(|metres| i64::from(metres) * 1000))
    }

    /// Shortens a rise that would pass the top of the bounds.
    #[inline]
    fn below_top(&self, from: Position, dy: i64) -> i64 {
        self.bounds_mm().map_or(dy, |[_, height, _]| dy.min((height - from.y).max(0)))
    }
}

fn next_level(mm: i64) -> i64 {
    mm.div_euclid(1000) * 1000 + 1000
}

/// Rounded down.
fn length(a: i64, b: i64) -> i64 {
    (a * a + b * b).isqrt()
}

fn approach(value: i64, target: i64, most: i64) -> i64 {
    value + (target - value).clamp(-most, most)
}
