//! Vehicles and mounts that have a driver. Each input moves one by a step that the driver's client also takes.

use std::collections::BTreeSet;

use hexshard_physics::{Jolt, Shape};
use hexshard_protocol::EntityId;
use hexshard_protocol::api::Kind;
use hexshard_protocol::wire::Property;
use hexshard_world::{Body, Controls, Drive};

use super::shoving::wanted_body;
use super::{Physics, shape_of};
use crate::borders::ThingFences;
use crate::sessions::Driving;
use crate::world::World;

/// How far from a vehicle its driver's ghost is looked for.
const SEAT_RANGE_MM: i64 = 24_000;
/// In millimetres a step: how fast a vehicle that a solid body has stopped starts to push it.
const NUDGE_SPEED: i64 = 100;

/// Of a thing that this zone holds.
fn drivable_kind(world: &World, id: EntityId) -> Option<&Kind> {
    let kind = world.manifest().kind(world.entities().thing(id)?.local().kind())?;
    Some(kind).filter(|kind| kind.drive().is_some() && world.has(id))
}

/// The things whose drivers are here.
fn with_drivers(world: &World) -> impl Iterator<Item = EntityId> {
    let rides = world.entities().players().filter_map(|player| player.ride()).filter(|ride| ride.seat == 0);
    rides.map(|ride| ride.vehicle).filter(|&id| drivable_kind(world, id).is_some())
}

/// A vehicle can cross a border a tick before its driver does. It must not roll on by itself meanwhile.
fn is_ahead_of_driver(world: &World, id: EntityId) -> bool {
    let Some(vehicle) = drivable_kind(world, id).and(world.entities().local(id)) else { return false };
    let near = world.entities().around(vehicle.body().position, SEAT_RANGE_MM);
    near.filter(|(_, entity)| entity.owner_edge().is_some())
        .filter_map(|(_, ghost)| ghost.appearance())
        .any(|ghost| ghost.description().parent == Some(id) && ghost.number(Property::SEAT) == Some(0u8))
}

impl Physics {
    /// The things that their drivers' inputs move, and nothing else does.
    pub(crate) fn driven(&self) -> &BTreeSet<EntityId> {
        &self.driven
    }

    pub(super) fn follow_drivers(&mut self, world: &mut World) {
        let with_drivers = BTreeSet::from_iter(with_drivers(world));
        let is_drivable = |id: &&EntityId| drivable_kind(world, **id).is_some();
        let ids = self.moving.iter().filter(is_drivable).chain(&self.driven).chain(&with_drivers);
        for id in BTreeSet::from_iter(ids.copied()) {
            let is_driven = with_drivers.contains(&id) || is_ahead_of_driver(world, id);
            self.set_driven(world, id, is_driven);
        }
    }

    pub(super) fn follow_driver_of(&mut self, world: &mut World, id: EntityId) {
        let is_driven = drivable_kind(world, id).is_some()
            && (with_drivers(world).any(|driven| driven == id) || is_ahead_of_driver(world, id));
        self.set_driven(world, id, is_driven);
    }

    /// Takes from the engine what has gained a driver, or gives back what has lost one.
    fn set_driven(&mut self, world: &mut World, id: EntityId, is_driven: bool) {
        if is_driven && self.driven.insert(id) {
            world.take_over(id);
            self.update(world, id, true);
        } else if !is_driven && self.driven.remove(&id) {
            self.update(world, id, true);
        }
    }

    /// Returns the things that it has stepped.
    pub(super) fn drive(
        &mut self,
        world: &mut World,
        fences: &ThingFences,
        inputs: Vec<Driving>,
    ) -> BTreeSet<EntityId> {
        let (manifest, movement) = (world.manifest().clone(), world.movement());
        let mut stepped = BTreeSet::new();
        for Driving { vehicle: id, controls } in inputs {
            // Another instance may have a driver in the same seat. One who holds nothing down gives way.
            if self.driven.contains(&id) && (controls.forward != 0 || controls.right != 0 || controls.jump) {
                world.take_over(id);
            }
            if self.driven.contains(&id)
                && let Some(thing) = world.entities().thing(id).filter(|thing| !thing.is_remote())
                && let Some(kind) = manifest.kind(thing.local().kind())
                && let Some(drive) = kind.drive()
            {
                let (mut body, fence) = (thing.local().body(), fences.of(id));
                let obstacles = world.obstacles_near(body.position, id);
                let (size_mm, modes, solids) = (kind.size_mm, manifest.modes, world.solids());
                drive.step(size_mm, movement, modes, &mut body, controls, fence.as_ref(), solids, &obstacles);
                world.set_rotation(id, None);
                world.move_thing(id, body);
                self.update(world, id, true);
                self.shove_as(kind, drive, body, controls);
                stepped.insert(id);
            }
        }
        stepped
    }

    fn shove_as(&mut self, kind: &Kind, drive: Drive, body: Body, controls: Controls) {
        match drive {
            Drive::Mount { speed } => {
                let speed = if controls.run { speed } else { speed / 2 };
                let shape = Shape::new(kind.size_mm, hexshard_physics::Physics::WALKER_KG);
                self.engine.shove(&body);
                self.engine.press(shape, &wanted_body(body, controls, speed));
            }
            Drive::Vehicle { .. } if controls.jump => {}
            // The engine has it strike the bodies that are not solid.
            Drive::Vehicle { .. } => {
                let forward = controls.forward.signum();
                let ahead = body.yaw.project(body.velocity[0].into(), body.velocity[2].into());
                let speed = (ahead * i64::from(forward)).max(NUDGE_SPEED) as u16;
                let straight = Controls { forward: forward * 127, yaw: body.yaw, ..Controls::default() };
                self.engine.press(shape_of(kind), &wanted_body(body, straight, speed));
            }
        }
    }
}

/// Changes the velocity alone, so that the step still does all the moving.
pub(super) fn jolt(world: &mut World, Jolt { id, impulse }: Jolt) {
    if let Some(body) = world.entities().local(EntityId(id)).map(|thing| thing.body()) {
        let velocity = std::array::from_fn(|axis| body.velocity[axis].saturating_add(impulse[axis]));
        world.set_body(EntityId(id), Body { velocity, ..body });
    }
}
