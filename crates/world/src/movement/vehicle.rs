//! The step of a vehicle: a box that turns with its yaw, and rides on the highest thing beneath it.

use super::prism::{Axis, Hull};
use super::surroundings::{Inside, Obstacle, Surroundings};
use super::{Body, Controls, MAX_SIDE_MM, MAX_SPEED, Movement, STEP_MM, approach};
use crate::angle::{UNIT, Yaw};
use crate::fence::Fence;
use crate::form::Solids;
use crate::position::Position;

/// 30 m/s.
const TOP_SPEED: i64 = 1500;
/// In millimetres a step, each step, as the next four. 18 is 7.2 m/s².
const ENGINE: i64 = 18;
const BRAKES: i64 = 40;
const ROLLING: i64 = 12;
const SIDEWAYS_GRIP: i64 = 75;
/// Less than the grip, so that it does not skid.
const CORNERING: i64 = 50;
/// The wheels grip ground that is less than this far below its floor.
const WHEEL_TRAVEL_MM: i64 = 1200;
/// A longer move is made in equal parts, each of which can climb a step.
const PART_MM: i64 = 750;
/// How far a vehicle that starts a step in the side of a block may be moved out of it.
const UNWEDGE_MM: i64 = 150;
const YAW_PER_RADIAN: i64 = 10_430;
/// The sine table has an entry for each so much yaw.
const YAW_PER_ENTRY: i64 = 64;

pub(super) struct Vehicle<'a> {
    size: [i64; 3],
    top_speed: i64,
    movement: Movement,
    fence: Option<&'a Fence>,
}

impl<'a> Vehicle<'a> {
    pub(super) fn new(size_mm: [u32; 3], speed: u16, movement: Movement, fence: Option<&'a Fence>) -> Self {
        let size = size_mm.map(|mm| i64::from(mm).clamp(2, MAX_SIDE_MM));
        Self { size, top_speed: i64::from(speed).min(TOP_SPEED), movement, fence }
    }

    pub(super) fn step(
        &self,
        body: &mut Body,
        controls: Controls,
        solids: &mut impl Solids,
        obstacles: &[Obstacle],
    ) {
        let around = &mut Surroundings::new(solids, obstacles);
        let hull = Hull::turned(self.size, body.yaw);
        around.ignore_enclosing(hull, body.position);
        match self.make_room(hull, hull, body.position, UNWEDGE_MM, around) {
            Some(free) => body.position = free,
            None if around.overlap(hull, body.position).inside == Inside::Cube => return body.rise(),
            None => {}
        }

        let [mut dx, y, mut dz] = body.velocity.map(|mm| i64::from(mm).clamp(-TOP_SPEED, TOP_SPEED));
        if body.grounded || around.sweep_vertical(hull, body.position, -WHEEL_TRAVEL_MM) > -WHEEL_TRAVEL_MM {
            let (cos, sin) = body.yaw.forward();
            let speed = self.next_speed(unscaled(dx * cos + dz * sin), controls);
            let drift = approach(unscaled(dz * cos - dx * sin), 0, SIDEWAYS_GRIP);
            self.steer(body, speed, controls.right, around);
            let (cos, sin) = body.yaw.forward();
            (dx, dz) = (unscaled(speed * cos - drift * sin), unscaled(speed * sin + drift * cos));
        }

        let (hull, from) = (Hull::turned(self.size, body.yaw), body.position);
        let driven = self.travel(hull, from, dx, dz, around);
        let dy = (y - i64::from(self.movement.gravity)).clamp(-MAX_SPEED, MAX_SPEED);
        let dy = self.movement.below_top(from, dy);
        body.finish_step(from, driven, dy, around.sweep_vertical(hull, driven, dy));
    }

    /// Along its facing.
    fn next_speed(&self, speed: i64, controls: Controls) -> i64 {
        let throttle = i64::from(controls.forward.max(-127));
        let wanted = match throttle {
            _ if controls.jump => return approach(speed, 0, BRAKES),
            0 => return approach(speed, 0, ROLLING),
            1.. => throttle * self.top_speed / 127,
            _ => throttle * self.top_speed * 2 / (127 * 5),
        };
        approach(speed, wanted, if wanted * speed < 0 { BRAKES } else { ENGINE })
    }

    /// Turns it, unless no room can be made for that.
    fn steer(&self, body: &mut Body, speed: i64, wheel: i8, around: &mut Surroundings<impl Solids>) {
        let [length, _, width] = self.size;
        let radius = (length.max(width) * 6 / 5).max(speed * speed / CORNERING);
        let turn = i64::from(wheel.max(-127)) * speed * YAW_PER_RADIAN / (127 * radius);
        if turn == 0 {
            return;
        }
        let yaw = Yaw(body.yaw.0.wrapping_add(turn as u16));
        // No corner moves further than this.
        let swing_mm = (length + width) * (turn.abs() + YAW_PER_ENTRY) / (2 * YAW_PER_RADIAN) + 1;
        let (hull, turned) = (Hull::turned(self.size, body.yaw), Hull::turned(self.size, yaw));
        if let Some(position) = self.make_room(hull, turned, body.position, swing_mm, around) {
            (body.position, body.yaw) = (position, yaw);
        }
    }

    /// Where `wanted` fits: at the same place, else up a step, else where `hull` can be nudged to. Without the
    /// nudge, a vehicle beside a wall could never swing its tail to turn away.
    fn make_room(
        &self,
        hull: Hull,
        wanted: Hull,
        at: Position,
        nudge_mm: i64,
        around: &mut Surroundings<impl Solids>,
    ) -> Option<Position> {
        let overlap = around.overlap(wanted, at);
        if overlap.inside == Inside::Nothing {
            return Some(at);
        }
        if let Some(lifted) = around.lift(wanted, at, overlap) {
            return Some(lifted);
        }
        for mm in [(nudge_mm + 2) / 3, nudge_mm] {
            for (axis, mm) in [(Axis::X, mm), (Axis::X, -mm), (Axis::Z, mm), (Axis::Z, -mm)] {
                let nudged = around.advance(hull, at, axis, mm);
                if nudged != at && self.allows(hull, at, nudged) && around.fits(wanted, nudged) {
                    return Some(nudged);
                }
            }
        }
        None
    }

    fn travel(
        &self,
        hull: Hull,
        from: Position,
        dx: i64,
        dz: i64,
        around: &mut Surroundings<impl Solids>,
    ) -> Position {
        let mut to = self.confined(hull, from, Position::new(from.x + dx, from.y, from.z + dz));
        if let Some(fence) = self.fence {
            to = fence.slide(from, to);
        }
        let (dx, dz) = (to.x - from.x, to.z - from.z);
        let parts = (dx.abs().max(dz.abs()) + PART_MM - 1) / PART_MM;
        let mut at = from;
        for part in 0..parts {
            for (axis, whole) in [(Axis::X, dx), (Axis::Z, dz)] {
                at = self.roll(hull, at, axis, whole * (part + 1) / parts - whole * part / parts, around);
            }
        }
        if self.fence.is_none_or(|fence| fence.allows(from, at)) { at } else { from }
    }

    /// Moves along one level axis: freely, else up a step, else as far as what is in the way.
    fn roll(
        &self,
        hull: Hull,
        from: Position,
        axis: Axis,
        mm: i64,
        around: &mut Surroundings<impl Solids>,
    ) -> Position {
        let to = self.confined(hull, from, axis.moved(from, mm));
        let mm = axis.of((to.x - from.x, to.z - from.z));
        let Some(hit) = around.sweep(hull, from, axis, mm) else { return to };
        match around.ledge(hull, from, axis, mm, hit, STEP_MM) {
            Some(rise) => to.raised(rise),
            None => around.slide(hull, from, axis, mm, hit, |at| self.confined(hull, from, at) == at),
        }
    }

    fn allows(&self, hull: Hull, from: Position, to: Position) -> bool {
        self.confined(hull, from, to) == to && self.fence.is_none_or(|fence| fence.allows(from, to))
    }

    /// Shortens a move that would take the hull out of the bounds, or further out than a turn has left it.
    fn confined(&self, hull: Hull, from: Position, to: Position) -> Position {
        let Some([width, _, depth]) = self.movement.bounds_mm() else { return to };
        let inside =
            |from: i64, to: i64, reach: i64, side: i64| to.clamp(from.min(reach), from.max(side - reach));
        let (reach_x, reach_z) = hull.reach();
        Position::new(inside(from.x, to.x, reach_x, width), to.y, inside(from.z, to.z, reach_z, depth))
    }
}

/// Divides by [`UNIT`] to the nearest, so that speed is not lost each time that it is resolved along the facing.
fn unscaled(value: i64) -> i64 {
    (value + value.signum() * UNIT / 2) / UNIT
}
