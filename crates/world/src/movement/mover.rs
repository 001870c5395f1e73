//! The step of a body that walks: a player, a walker or a mount.

use super::prism::{Axis, Hull};
use super::surroundings::{Inside, Obstacle, Surroundings};
use super::{Body, Controls, MAX_SIDE_MM, MAX_SPEED, Movement, STEP_MM, approach, length, next_level};
use crate::angle::UNIT;
use crate::fence::Fence;
use crate::form::Solids;
use crate::position::Position;
use crate::settings::{Modes, Stance};

const SINK_SPEED: i64 = 25;
/// A liquid changes a swimmer's vertical speed by this each step, and by a quarter of that speed besides.
const LIQUID_DRAG: i64 = 30;
/// How far a swimmer pulls itself up a bank in one step.
const HAUL_MM: i64 = 300;
/// No speed moves a body further than this along an axis. Only being brought back within the bounds does.
const MAX_SWEEP_MM: i64 = 1500;

/// A body's size and its ways of moving. Its box is square from above, and does not turn with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mover {
    pub movement: Movement,
    pub modes: Modes,
    /// It counts from 1 mm to 16 m.
    pub half_width_mm: i64,
    /// While standing. It counts from 2 mm to 32 m.
    pub height_mm: i64,
}

/// What carries a body during a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Medium {
    Land,
    Flight { lift: i8 },
    Liquid,
    Ladder,
}

/// Which ledges a body gets onto.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Footing {
    None,
    Firm,
    /// With its feet in a liquid, it gets onto a bank that is up to a step above that.
    Wet,
}

impl Mover {
    pub fn player(movement: Movement, modes: Modes) -> Self {
        Self { movement, modes, half_width_mm: Body::HALF_WIDTH_MM, height_mm: Body::HEIGHT_MM }
    }

    /// For a kind of this length, height and width. Its box is as wide as the shorter of its length and width.
    pub fn of_size(size_mm: [u32; 3], movement: Movement, modes: Modes) -> Self {
        let [length, height_mm, width] = size_mm.map(|mm| i64::from(mm).clamp(2, MAX_SIDE_MM));
        Self { movement, modes, half_width_mm: length.min(width) / 2, height_mm }
    }

    /// Whether it can stand there without overlapping anything solid. It need not be on the ground.
    pub fn fits(&self, position: Position, solids: &mut impl Solids, obstacles: &[Obstacle]) -> bool {
        Surroundings::new(solids, obstacles).fits(self.hull(self.height()), position)
    }

    /// Advances a body by one input, and says how it moved.
    pub fn step(
        &self,
        body: &mut Body,
        controls: Controls,
        fence: Option<&Fence>,
        solids: &mut impl Solids,
        obstacles: &[Obstacle],
    ) -> Stance {
        body.yaw = controls.yaw;
        let around = &mut Surroundings::new(solids, obstacles);
        let mut hull = self.hull(self.height());
        let mut overlap = around.overlap(hull, body.position);
        let medium = self.medium(body, controls, overlap.is_climbable, around);
        let mut stance = match medium {
            Medium::Land | Medium::Flight { .. } => Stance::Standing,
            Medium::Liquid => Stance::Swimming,
            Medium::Ladder => Stance::Climbing,
        };
        let wants_to_crouch = controls.crouch && medium == Medium::Land;
        if self.modes.crouch_speed > 0 && (wants_to_crouch || overlap.inside != Inside::Nothing) {
            let low = self.hull(self.height() * Stance::Crouching.height_mm() / Body::HEIGHT_MM);
            let low_overlap = around.overlap(low, body.position);
            if wants_to_crouch || low_overlap.inside < overlap.inside {
                (hull, overlap, stance) = (low, low_overlap, Stance::Crouching);
            }
        }
        if overlap.inside == Inside::Cube {
            body.rise();
            return stance;
        }

        let from = around.lift(hull, body.position, overlap).unwrap_or(body.position);
        let (dx, dz) = self.level_velocity(body, controls, medium, stance);
        let mut dy = self.vertical_velocity(body, controls, medium);
        if medium == Medium::Liquid {
            dy = self.below_surface(from, dy, around);
        }
        dy = self.movement.below_top(from, dy);

        let footing = self.footing(body, controls, medium, around);
        let mut to = self.confined(Position::new(from.x + dx, from.y, from.z + dz));
        if let Some(fence) = fence {
            to = fence.slide(from, to);
        }
        let along_x = self.walk(hull, from, Axis::X, to.x - from.x, footing, around);
        let footing_left = if along_x.y == from.y { footing } else { Footing::None };
        let mut walked = self.walk(hull, along_x, Axis::Z, to.z - from.z, footing_left, around);
        if fence.is_some_and(|fence| !fence.allows(from, walked)) {
            walked = from;
        }
        if footing == Footing::Wet && walked.y > from.y {
            // It holds on to the bank, and lands if it is over it.
            dy = -1;
        }
        body.finish_step(from, walked, dy, around.sweep_vertical(hull, walked, dy));
        stance
    }

    #[inline]
    fn half_width(&self) -> i64 {
        self.half_width_mm.clamp(1, MAX_SIDE_MM / 2)
    }

    #[inline]
    fn height(&self) -> i64 {
        self.height_mm.clamp(2, MAX_SIDE_MM)
    }

    /// A body swims while the point this far above its feet is in a liquid.
    fn chest_height(&self) -> i64 {
        self.height() * 2 / 3
    }

    #[inline]
    fn hull(&self, height: i64) -> Hull {
        Hull::aligned([2 * self.half_width(), height, 2 * self.half_width()])
    }

    fn medium(
        &self,
        body: &Body,
        controls: Controls,
        is_climbable: bool,
        around: &mut Surroundings<impl Solids>,
    ) -> Medium {
        if let Some(lift) = controls.lift.filter(|_| self.movement.flight) {
            Medium::Flight { lift }
        } else if is_climbable && self.modes.climb_speed > 0 && (!body.grounded || climbs_up(controls)) {
            Medium::Ladder
        } else if self.modes.swim_speed > 0 && around.is_liquid(body.position.raised(self.chest_height())) {
            Medium::Liquid
        } else {
            Medium::Land
        }
    }

    fn footing(
        &self,
        body: &Body,
        controls: Controls,
        medium: Medium,
        around: &mut Surroundings<impl Solids>,
    ) -> Footing {
        let may_haul = self.modes.swim_speed > 0 && !controls.crouch;
        match medium {
            Medium::Land | Medium::Liquid if may_haul && around.is_liquid(body.position) => Footing::Wet,
            Medium::Ladder if !controls.crouch => Footing::Firm,
            _ if body.grounded => Footing::Firm,
            _ => Footing::None,
        }
    }

    fn gait_speed(&self, controls: Controls) -> u16 {
        if controls.run { self.movement.run_speed } else { self.movement.walk_speed }
    }

    #[inline]
    fn level_velocity(&self, body: &Body, controls: Controls, medium: Medium, stance: Stance) -> (i64, i64) {
        let Self { movement, modes, .. } = self;
        // A player who has been slowed or held still cannot escape that by crouching.
        let top_speed = movement.walk_speed.max(movement.run_speed);
        let (speed, most) = match medium {
            Medium::Flight { .. } => (self.gait_speed(controls), movement.ground_acceleration),
            Medium::Liquid => (modes.swim_speed.min(top_speed), movement.ground_acceleration.div_ceil(3)),
            Medium::Ladder => (modes.climb_speed.min(top_speed), movement.ground_acceleration),
            Medium::Land => (
                match stance {
                    Stance::Crouching => modes.crouch_speed.min(top_speed),
                    _ => self.gait_speed(controls),
                },
                if body.grounded { movement.ground_acceleration } else { movement.air_acceleration },
            ),
        };
        let (speed, most) = (i64::from(speed), i64::from(most));
        let (ahead, right) = (i64::from(controls.forward), i64::from(controls.right));
        let scale = length(ahead, right).max(127) * UNIT;
        let (cos, sin) = controls.yaw.forward();
        let [x, _, z] = body.velocity.map(i64::from);
        let change_x = (ahead * cos - right * sin) * speed / scale - x;
        let change_z = (ahead * sin + right * cos) * speed / scale - z;
        let change = length(change_x, change_z).max(most).max(1);
        (limited(x + change_x * most / change), limited(z + change_z * most / change))
    }

    #[inline]
    fn vertical_velocity(&self, body: &Body, controls: Controls, medium: Medium) -> i64 {
        let (y, gravity) = (i64::from(body.velocity[1]), i64::from(self.movement.gravity));
        let (swim, climb) = (i64::from(self.modes.swim_speed), i64::from(self.modes.climb_speed));
        limited(match medium {
            Medium::Land if body.grounded && controls.jump => i64::from(self.movement.jump_speed) - gravity,
            Medium::Land => y - gravity,
            Medium::Flight { lift } => i64::from(lift.max(-127)) * i64::from(self.gait_speed(controls)) / 127,
            Medium::Liquid => {
                let wanted = match (controls.jump, controls.crouch) {
                    (true, false) => swim,
                    (false, true) => -swim,
                    (true, true) => 0,
                    (false, false) => -SINK_SPEED.min(swim),
                };
                approach(y, wanted, LIQUID_DRAG + y.abs() / 4)
            }
            // A ladder does not catch a body that was thrown upwards.
            Medium::Ladder if y - gravity > climb => y - gravity,
            Medium::Ladder if climbs_up(controls) => climb,
            Medium::Ladder if controls.crouch => -climb,
            Medium::Ladder => 0,
        })
    }

    /// Shortens a swimmer's own rise, so that it floats at the surface and does not bob through it.
    fn below_surface(&self, from: Position, dy: i64, around: &mut Surroundings<impl Solids>) -> i64 {
        let chest = from.raised(self.chest_height());
        let surfaces =
            (1..=self.modes.swim_speed.into()).contains(&dy) && !around.is_liquid(chest.raised(dy));
        if surfaces { dy.min(next_level(chest.y) - 1 - chest.y) } else { dy }
    }

    /// The nearest place that is within the bounds.
    #[inline]
    fn confined(&self, at: Position) -> Position {
        let Some([width, _, depth]) = self.movement.bounds_mm() else { return at };
        let inside = |mm: i64, side: i64| mm.min(side - self.half_width()).max(self.half_width());
        Position::new(inside(at.x, width), at.y, inside(at.z, depth))
    }

    /// Moves along one level axis: freely, else up a ledge, else as far as what is in the way.
    fn walk(
        &self,
        hull: Hull,
        from: Position,
        axis: Axis,
        mm: i64,
        footing: Footing,
        around: &mut Surroundings<impl Solids>,
    ) -> Position {
        let to = axis.moved(from, mm);
        if mm.abs() > MAX_SWEEP_MM {
            return if around.fits(hull, to) { to } else { from };
        }
        let Some(hit) = around.sweep(hull, from, axis, mm) else { return to };
        let most_mm = match footing {
            Footing::None => 0,
            Footing::Firm => STEP_MM,
            Footing::Wet => self.chest_height() + 1 + STEP_MM,
        };
        match around.ledge(hull, from, axis, mm, hit, most_mm) {
            Some(rise) if rise <= STEP_MM => to.raised(rise),
            Some(rise) if around.is_liquid(from.raised(rise - STEP_MM - 1)) => {
                if rise <= STEP_MM + HAUL_MM {
                    to.raised(rise)
                } else {
                    around.advance(hull, from.raised(HAUL_MM), axis, mm)
                }
            }
            _ => around.slide(hull, from, axis, mm, hit, |at| self.confined(at) == at),
        }
    }
}

fn climbs_up(controls: Controls) -> bool {
    !controls.crouch && (controls.jump || controls.forward > 0)
}

fn limited(speed: i64) -> i64 {
    speed.clamp(-MAX_SPEED, MAX_SPEED)
}
