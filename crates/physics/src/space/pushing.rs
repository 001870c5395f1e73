//! Setting bodies in motion: by a script's push, or by walking or driving into them.

use hexshard_world::Body;
use rapier3d::dynamics::RigidBody;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::Aabb;

use super::{Physics, TOUCH};
use crate::engine::MAX_SPEED;
use crate::shape::{Placed, Shape};

/// In radians a second.
const MAX_SPIN: f32 = 12.0;
/// Nobody shoves what is less than this many metres above their feet, so that what they stand on stays.
const SHINS: f32 = 0.25;

impl Physics {
    /// One who walks moves a body of up to this mass at their own pace, and a heavier one more slowly.
    pub const WALKER_KG: u32 = 80;

    /// Adds to a body's velocity, up to 30 m/s in all. One that tumbles also turns, as if struck above its middle.
    pub fn push(&mut self, id: u64, velocity_mm_s: [i32; 3]) {
        let Some(shape) = self.entries.get(&id).map(|entry| entry.placed.shape) else { return };
        let Some(body) = self.stirred_body(id) else { return };
        let added = Vector::from(velocity_mm_s.map(|mm| mm as f32 / 1000.0));
        body.set_linvel((body.linvel() + added).clamp_length_max(MAX_SPEED), true);
        if shape.tumbles {
            let spin = Vector::Y.cross(added) / shape.size().max_element();
            body.set_angvel((body.angvel() + spin).clamp_length_max(MAX_SPIN), true);
        }
    }

    /// Pushes along the bodies that are not solid, as a player walks into them.
    pub fn shove(&mut self, walker: &Body) {
        if self.entries.is_empty() {
            return;
        }
        let velocity = self.frame.velocity(walker).with_y(0.0);
        let Some(heading) = velocity.try_normalize() else { return };
        let (feet, arm) = (self.frame.point(walker.position), Body::HALF_WIDTH_MM as f32 / 1000.0 + TOUCH);
        let head = Body::HEIGHT_MM as f32 / 1000.0;
        let reach =
            Aabb::new(feet + Vector::new(-arm, SHINS, -arm), feet + Vector::new(arm, head - TOUCH, arm));
        for id in self.touching(&reach) {
            let placed = self.entries[&id].placed;
            if !placed.shape.is_solid && placed.covers(feet, arm) && (placed.at - feet).dot(heading) > 0.0 {
                self.carry_along(id, velocity, Self::WALKER_KG as f32);
            }
        }
    }

    /// Pushes along the solid bodies that are in the way of a player, a mount or a vehicle. Those stop the pusher,
    /// so `pusher` has the velocity that it wants, and not the one that it has.
    pub fn press(&mut self, shape: Shape, pusher: &Body) {
        let velocity = self.frame.velocity(pusher).with_y(0.0);
        let Some(heading) = velocity.try_normalize().filter(|_| pusher.grounded) else { return };
        let feet = self.frame.point(pusher.position);
        // Where the next step would take it, and a little narrower, so that what it passes beside stays.
        let next = feet + velocity * self.frame.tick_seconds + heading * 1.5 * TOUCH;
        let placed = Placed::upright(shape, next, pusher.yaw);
        let half =
            (shape.size() / 2.0 - Vector::new(TOUCH, (SHINS + TOUCH) / 2.0, TOUCH)).max(Vector::splat(0.02));
        let pose = Pose::from_parts(next + Vector::Y * (SHINS + half.y), placed.rotation);
        for id in self.touching(&placed.bounds()) {
            let other = self.entries[&id].placed;
            if other.shape.is_solid && !other.covers(feet, 0.0) && other.overlaps(&pose, half) {
                self.carry_along(id, velocity, shape.mass());
            }
        }
    }

    fn carry_along(&mut self, id: u64, velocity: Vector, pusher_kg: f32) {
        // A little faster than the pusher, which makes up for a tick's friction.
        let (heading, pace) = (velocity.normalize(), velocity.length() + 0.8);
        let speed = pace * (pusher_kg / self.entries[&id].placed.shape.mass()).min(1.0);
        // Friction would undo less than this within the tick.
        if speed > 0.4
            && let Some(body) = self.stirred_body(id)
        {
            let added = heading * (speed - body.linvel().dot(heading)).max(0.0);
            body.set_linvel((body.linvel() + added).clamp_length_max(MAX_SPEED), true);
        }
    }

    fn stirred_body(&mut self, id: u64) -> Option<&mut RigidBody> {
        let handle = self.stir(id)?;
        Some(self.engine.as_mut()?.body(handle))
    }
}
