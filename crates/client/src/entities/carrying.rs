//! Drawing the vehicle that the player drives where it is predicted to be, and its riders with it.

use std::f64::consts::TAU;
use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_protocol::wire::{Pose, Rotation};
use hexshard_world::{Position, Yaw};

use super::entity::Entity;
use super::track::{Track, between};

#[derive(Clone, Copy)]
pub(crate) struct PredictedPose {
    pub(crate) vehicle: EntityId,
    pub(crate) position: Position,
    pub(crate) yaw: Yaw,
    /// At 1 the vehicle is drawn here, and at 0 where its track has it.
    pub(crate) weight: f64,
}

/// The rigid move from where a vehicle's track has it to where it is drawn.
#[derive(Clone, Copy)]
pub(super) struct Carry {
    vehicle: EntityId,
    /// The moment of the track.
    time: Duration,
    from: (Position, Yaw),
    to: (Position, Yaw),
}

impl Carry {
    pub(super) fn new(now: Duration, track: &Track<Pose>, predicted: PredictedPose) -> Self {
        let time = track.shown_time(now);
        let from = track.pose_at(time);
        let to = between(from, (predicted.position, predicted.yaw), predicted.weight);
        Self { vehicle: predicted.vehicle, time, from, to }
    }

    /// It leaves alone an entity that is neither the vehicle nor on it. Riders look where they like.
    pub(super) fn apply(self, entity: &mut Entity<'_>, track: &Track<Pose>) {
        let angle = f64::from(self.to.1.0.wrapping_sub(self.from.1.0).cast_signed()) / 65_536.0 * TAU;
        if entity.id == self.vehicle {
            (entity.position, entity.yaw) = self.to;
            entity.rotation = entity.rotation.map(|rotation| turned(rotation, angle));
        } else if entity.parent() == Some(self.vehicle) {
            let (seat, from, to) = (track.pose_at(self.time).0, self.from.0, self.to.0);
            let ((sin, cos), x, z) = (angle.sin_cos(), (seat.x - from.x) as f64, (seat.z - from.z) as f64);
            let [x, z] = [x * cos - z * sin, x * sin + z * cos].map(|mm| mm.round() as i64);
            entity.position = Position::new(to.x + x, to.y + seat.y - from.y, to.z + z);
        }
    }
}

/// By an angle from +x towards +z, which is a negative one about y.
fn turned(rotation: Rotation, angle: f64) -> Rotation {
    let ((sin, cos), [x, y, z, w]) = ((-angle as f32 / 2.0).sin_cos(), rotation.quaternion());
    Rotation::new([cos * x + sin * z, cos * y + sin * w, cos * z - sin * x, cos * w - sin * y])
}
