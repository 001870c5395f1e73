//! The movement step that servers run and clients predict. Integers and one table only, so that a port
//! to any language gives the same result; every `/` here rounds towards zero.

use serde::{Deserialize, Serialize};

use crate::angle::{Pitch, UNIT, Yaw};
use crate::block::Solids;
use crate::fence::Fence;
use crate::position::{BlockPos, Position};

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

/// A player's physical state: an upright box standing on `position`.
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

    /// At rest in the middle of a cell's floor.
    pub fn standing_in(cell: BlockPos) -> Self {
        Self { position: cell.centre().raised(-500), ..Self::default() }
    }

    pub fn eye(&self) -> Position {
        self.position.raised(Self::EYE_HEIGHT_MM)
    }

    /// Whether a body standing on `position` takes up any of the cell.
    pub fn overlaps(position: Position, cell: BlockPos) -> bool {
        let (low, high) = corners(position);
        (low.x..=high.x).contains(&cell.x)
            && (low.y..=high.y).contains(&cell.y)
            && (low.z..=high.z).contains(&cell.z)
    }
}

/// A game's movement settings, in millimetres and steps.
///
/// Speeds count up to 900, so that a step cannot pass through a block.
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

const MAX_SPEED: i64 = 900;

impl Movement {
    /// Advances a body by one input.
    pub fn step(&self, body: &mut Body, controls: Controls, fence: Option<&Fence>, solids: &mut impl Solids) {
        body.yaw = controls.yaw;
        if collides(body.position, solids) {
            // A block appeared around the body: it rises until it is free.
            body.position.y = next_level(body.position.y);
            (body.velocity, body.grounded) = ([0; 3], false);
            return;
        }
        let [dx, mut dy, dz] = self.accelerate(body, controls);
        let from = body.position;
        let mut to = Position::new(from.x + dx, from.y, from.z + dz);
        if let Some([width, height, depth]) =
            self.bounds.map(|size| size.map(|metres| i64::from(metres) * 1000))
        {
            let inside = |mm: i64, side: i64| mm.min(side - Body::HALF_WIDTH_MM).max(Body::HALF_WIDTH_MM);
            (to.x, to.z) = (inside(to.x, width), inside(to.z, depth));
            dy = dy.min((height - from.y).max(0));
        }
        if let Some(fence) = fence {
            to = fence.slide(from, to);
        }
        let along_x = walk(from, to.x - from.x, 0, body.grounded, solids);
        let mut walked = walk(along_x, 0, to.z - from.z, body.grounded && along_x.y == from.y, solids);
        if fence.is_some_and(|fence| !fence.allows(from, walked)) {
            walked = from;
        }
        body.position = fall(walked, dy, solids);
        let was_stopped = body.position.y != walked.y + dy;
        body.grounded = was_stopped && dy < 0;
        body.velocity =
            [walked.x - from.x, if was_stopped { 0 } else { dy }, walked.z - from.z].map(|mm| mm as i16);
    }

    fn accelerate(&self, body: &Body, controls: Controls) -> [i64; 3] {
        let (ahead, right) = (i64::from(controls.forward), i64::from(controls.right));
        let speed = i64::from(if controls.run { self.run_speed } else { self.walk_speed });
        let scale = (ahead * ahead + right * right).isqrt().max(127) * UNIT;
        let (cos, sin) = controls.yaw.forward();
        let wish_x = (ahead * cos - right * sin) * speed / scale;
        let wish_z = (ahead * sin + right * cos) * speed / scale;

        let [x, y, z] = body.velocity.map(i64::from);
        let lift = controls.lift.filter(|_| self.flight);
        let most = i64::from(if body.grounded || lift.is_some() {
            self.ground_acceleration
        } else {
            self.air_acceleration
        });
        let (change_x, change_z) = (wish_x - x, wish_z - z);
        let change = (change_x * change_x + change_z * change_z).isqrt().max(most).max(1);
        let y = match lift {
            Some(lift) => i64::from(lift.max(-127)) * speed / 127,
            None if body.grounded && controls.jump => i64::from(self.jump_speed) - i64::from(self.gravity),
            None => y - i64::from(self.gravity),
        };
        [x + change_x * most / change, y, z + change_z * most / change]
            .map(|mm| mm.clamp(-MAX_SPEED, MAX_SPEED))
    }
}

fn level(mm: i64) -> i64 {
    mm.div_euclid(1000) * 1000
}

fn next_level(mm: i64) -> i64 {
    level(mm) + 1000
}

/// The lowest and highest cells that a body touches. Its box includes its low faces only.
fn corners(at: Position) -> (BlockPos, BlockPos) {
    let half = Body::HALF_WIDTH_MM;
    let low = Position::new(at.x - half, at.y, at.z - half);
    let high = Position::new(at.x + half - 1, at.y + Body::HEIGHT_MM - 1, at.z + half - 1);
    (low.block(), high.block())
}

fn collides(at: Position, solids: &mut impl Solids) -> bool {
    let (low, high) = corners(at);
    (low.y..=high.y)
        .any(|y| (low.z..=high.z).any(|z| (low.x..=high.x).any(|x| solids.is_solid(BlockPos::new(x, y, z)))))
}

/// Moves along one level axis: freely, else up a step of one block, else as far as the block's face.
fn walk(from: Position, dx: i64, dz: i64, may_step: bool, solids: &mut impl Solids) -> Position {
    let to = Position::new(from.x + dx, from.y, from.z + dz);
    if to == from || !collides(to, solids) {
        return to;
    }
    let stepped = Position { y: next_level(from.y), ..to };
    if may_step && !collides(stepped, solids) && !collides(Position { y: stepped.y, ..from }, solids) {
        return stepped;
    }
    let half = Body::HALF_WIDTH_MM;
    let touch = |start: i64, change: i64| match change {
        0 => start,
        1.. => next_level(start + half - 1) - half,
        _ => level(start - half) + half,
    };
    Position::new(touch(from.x, dx), from.y, touch(from.z, dz))
}

fn fall(from: Position, dy: i64, solids: &mut impl Solids) -> Position {
    let to = from.raised(dy);
    if !collides(to, solids) {
        return to;
    }
    let y = if dy < 0 { level(from.y) } else { next_level(from.y + Body::HEIGHT_MM - 1) - Body::HEIGHT_MM };
    Position { y, ..from }
}
