//! Players on foot, pushing the rigid bodies that they walk into.

use hexshard_physics::{Physics, Shape};
use hexshard_world::{Body, Controls};

use crate::placement::Footprint;
use crate::sessions::Sessions;
use crate::world::World;

/// The body with the level velocity that its controls ask for, at a top speed in millimetres a step.
pub(super) fn wanted_body(body: Body, controls: Controls, speed: u16) -> Body {
    let (forward, right) = (i64::from(controls.forward), i64::from(controls.right));
    let tilt = (forward * forward + right * right).isqrt().max(127);
    let [ahead, right] = [forward, right].map(|part| part * i64::from(speed.min(i16::MAX as u16)) / tilt);
    let velocity = [controls.yaw.project(ahead, -right), 0, controls.yaw.project(right, ahead)];
    Body { velocity: velocity.map(|mm| mm as i16), ..body }
}

pub(super) fn shove(engine: &mut Physics, world: &World, sessions: &Sessions) {
    let has_solid_bodies = world.manifest().kinds.iter().any(|kind| kind.solid && kind.mass_kg > 0);
    let (shape, movement) = (Shape::new(Footprint::PLAYER.size_mm, Physics::WALKER_KG), world.movement());
    for player in world.entities().players().filter(|player| player.ride().is_none()) {
        engine.shove(&player.body());
        if has_solid_bodies && player.health() > 0 {
            let controls = sessions.held_controls(player.hold().player_id);
            let speed = if controls.run { movement.run_speed } else { movement.walk_speed };
            engine.press(shape, &wanted_body(player.body(), controls, speed));
        }
    }
}
