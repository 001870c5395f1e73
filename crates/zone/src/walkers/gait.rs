//! Moving a walker by the movement step.

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Kind;
use hexshard_world::{Body, Controls, Fence, Modes, Movement, Mover, Position, Yaw, level_distance_mm};

use crate::world::World;

/// A body that is this near to a corner of its route is put exactly there, so that it fits a gap of its own width.
pub(super) const AT_MM: i64 = 8;
/// A kind that is wider or taller walks as if it had this size, which bounds the cells that a step reads.
const MAX_SIDE_MM: u32 = 8000;
/// Enough to turn about at any speed in one step. A walker that drifted would fall off its path.
const FULL_GRIP: u16 = 4000;
/// A tenth of a turn.
const MAX_TURN_PER_STEP: i16 = 6554;
const MAX_STAGGER_TICKS: u8 = 60;

/// One step of a walk.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub(super) towards: Position,
    /// Whether `towards` is a corner of the route.
    pub(super) is_to_corner: bool,
    /// Millimetres a step.
    pub(super) speed: i64,
    pub(super) facing: Option<Yaw>,
}

pub(super) struct Gait {
    mover: Mover,
    /// For at most so many more steps it flies and slides as a player would, and does not walk.
    stagger_ticks: u8,
}

fn mover_for(kind: &Kind, world: &World) -> Mover {
    let game = world.movement();
    let movement = Movement { flight: false, gravity: game.gravity.max(1), ..game };
    let modes = Modes { crouch_speed: 0, swim_speed: 0, climb_speed: 0 };
    Mover::of_size(kind.size_mm.map(|mm| mm.min(MAX_SIDE_MM)), movement, modes)
}

pub(super) fn is_at_rest(body: &Body) -> bool {
    body.grounded && body.velocity == [0; 3]
}

impl Gait {
    pub(super) fn new(kind: &Kind, world: &World) -> Self {
        Self { mover: mover_for(kind, world), stagger_ticks: 0 }
    }

    /// The game may have changed.
    pub(super) fn refit(&mut self, kind: &Kind, world: &World) {
        self.mover = mover_for(kind, world);
    }

    pub(super) fn mover(&self) -> Mover {
        self.mover
    }

    /// It has been thrown, or its driver has let go.
    pub(super) fn stagger(&mut self) {
        self.stagger_ticks = MAX_STAGGER_TICKS;
    }

    pub(super) fn is_staggering(&self) -> bool {
        self.stagger_ticks > 0
    }

    /// Whether a step from here reads no chunk that has yet to be generated.
    pub(super) fn has_blocks_at_hand(&self, world: &World, at: Position) -> bool {
        let (side, above) = (self.mover.half_width_mm + 1000, self.mover.height_mm + 1000);
        [(-side, -side), (-side, side), (side, -side), (side, side)].into_iter().all(|(dx, dz)| {
            let corner = Position::new(at.x + dx, at.y, at.z + dz);
            [-1000, above].into_iter().all(|dy| world.blocks().is_at_hand(corner.raised(dy).block()))
        })
    }

    /// With no stride it stands, or falls.
    pub(super) fn step(
        &mut self,
        world: &mut World,
        id: EntityId,
        mut body: Body,
        stride: Option<Stride>,
        fence: Option<&Fence>,
    ) -> Body {
        let (mut mover, mut controls, Body { position: from, yaw, .. }) =
            (self.mover, Controls::default(), body);
        if !self.is_staggering() {
            (mover.movement.ground_acceleration, mover.movement.air_acceleration) = (FULL_GRIP, FULL_GRIP);
        }
        if let Some(Stride { towards, speed, .. }) = stride {
            mover.movement.walk_speed = speed.min(level_distance_mm(from, towards)) as u16;
            let heading = Yaw::towards((towards.x - from.x) as f64, (towards.z - from.z) as f64);
            // The step rounds a yaw down to a 1,024th of a turn.
            (controls.forward, controls.yaw) = (127, Yaw(heading.0.wrapping_add(32)));
        }
        let obstacles = world.obstacles_near(from, id);
        mover.step(&mut body, controls, fence, world.solids(), &obstacles);

        if let Some(Stride { towards, is_to_corner: true, .. }) = stride
            && let there = (Position { y: body.position.y, ..towards })
            && (1..=AT_MM).contains(&there.distance_mm(body.position))
            && fence.is_none_or(|fence| fence.allows(from, there))
            && mover.fits(there, world.solids(), &obstacles)
        {
            body.position = there;
        }
        let turn = stride.and_then(|it| it.facing).map_or(0, |facing| facing.0.wrapping_sub(yaw.0) as i16);
        body.yaw = Yaw(yaw.0.wrapping_add_signed(turn.clamp(-MAX_TURN_PER_STEP, MAX_TURN_PER_STEP)));
        self.stagger_ticks = if is_at_rest(&body) { 0 } else { self.stagger_ticks.saturating_sub(1) };
        body
    }
}
