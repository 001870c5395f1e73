//! Moving things: driven ones by their drivers' inputs, rigid bodies by the physics engine, and others along lines.

mod driving;
mod remote;
mod shoving;
mod solid_things;
mod vehicles;

use std::collections::BTreeSet;
use std::sync::Arc;

use hexshard_physics::{Moved, Shape};
use hexshard_protocol::EntityId;
use hexshard_protocol::api::{Goal, Kind, Manifest};
use hexshard_protocol::checks::CROSS_AT_MM;
use hexshard_protocol::wire::Rotation;
use hexshard_world::{BlockPos, Body, Direction, Edges, Fence, Position, Yaw};
use remote::RemoteThings;
use solid_things::SolidThings;
pub(crate) use vehicles::Vehicles;

use crate::area::{Area, Bounds};
use crate::borders::ThingFences;
use crate::context::Context;
use crate::sessions::{Driving, Sessions};
use crate::settings::{STEP, impulse_of};
use crate::table::Table;
use crate::world::World;

/// A neighbour is woken for a thing that moves this near to it.
const WAKE_MM: i64 = 16_000;

pub(crate) struct Physics {
    engine: hexshard_physics::Physics,
    /// The game that the engine's shapes and blocks are from.
    manifest: Arc<Manifest>,
    /// Of the bodies that the engine moves.
    shapes: Table<EntityId, Shape>,
    /// The things that move, have a driver or stand past an edge. No other is looked at in a tick.
    moving: BTreeSet<EntityId>,
    /// The vehicles and mounts that have a driver.
    driven: BTreeSet<EntityId>,
    solid_things: SolidThings,
    remote: RemoteThings,
}

fn shape_of(kind: &Kind) -> Shape {
    let &Kind { size_mm, mass_kg, speed_mm_s, tumbles, solid, .. } = kind;
    Shape { size_mm, mass_kg, has_wheels: speed_mm_s > 0, tumbles, is_solid: solid }
}

/// One tick along the line to the goal, as far as the fence allows.
fn glide(body: Body, goal: Goal, fence: Option<Fence>) -> Body {
    let (from, to) = (body.position, goal.position);
    let distance = i128::from(from.distance_mm(to).max(1));
    let step = (i128::from(goal.speed_mm_s) * STEP.as_micros() as i128 / 1_000_000).clamp(1, distance);
    let along = |from: i64, to: i64| from + (i128::from(to - from) * step / distance) as i64;
    let next = Position::new(along(from.x, to.x), along(from.y, to.y), along(from.z, to.z));
    let position = fence.map_or(next, |fence| fence.slide(from, next));
    let (dx, dz) = (to.x - from.x, to.z - from.z);
    let yaw = if (dx, dz) == (0, 0) { body.yaw } else { Yaw::towards(dx as f64, dz as f64) };
    let velocity = [position.x - from.x, position.y - from.y, position.z - from.z].map(|mm| mm as i16);
    if position == to {
        Body { position, yaw, velocity: [0; 3], grounded: true }
    } else {
        Body { position, yaw, velocity, grounded: false }
    }
}

impl Physics {
    pub(crate) fn new(area: &Area) -> Self {
        let mut engine = hexshard_physics::Physics::new(area.centre(), STEP);
        // No player could fetch a thing, or its cargo, from outside an owned zone.
        if let Bounds::Owned(cells) = area.bounds() {
            engine.confine_to(cells.max.centre());
        }
        let (manifest, shapes, moving, driven, solid_things, remote) = Default::default();
        Self { engine, manifest, shapes, moving, driven, solid_things, remote }
    }

    pub(crate) fn moving(&self) -> &BTreeSet<EntityId> {
        &self.moving
    }

    fn follow_game(&mut self, world: &World) {
        if Arc::ptr_eq(&self.manifest, world.manifest()) {
            return;
        }
        if !self.manifest.forms().eq(world.manifest().forms()) {
            self.engine.wake_all();
        }
        self.manifest = world.manifest().clone();
        self.solid_things.set_kinds(&self.manifest);
        // This zone's own things each raise an event.
        for (id, _) in world.entities().all().filter(|(_, entity)| entity.owner_edge().is_some()) {
            self.solid_things.update(world, &mut self.engine, id);
        }
    }

    /// Follows a change to a thing. With `is_placed`, its body in the world replaces the engine's.
    pub(crate) fn update(&mut self, world: &World, id: EntityId, is_placed: bool) {
        self.follow_game(world);
        let thing = world.entities().thing(id).filter(|_| world.has(id));
        self.remote.update(world.now(), id, thing.is_some_and(|thing| thing.is_remote()), is_placed);
        let thing = thing.filter(|thing| !thing.is_remote());
        self.moving.extend(thing.map(|_| id));
        if self.solid_things.update(world, &mut self.engine, id) {
            self.shapes.swap_remove(&id);
            return;
        }
        let kind = thing.and_then(|thing| world.manifest().kind(thing.local().kind()));
        match thing.zip(kind.filter(|kind| kind.mass_kg > 0).map(shape_of)) {
            Some((thing, shape)) if self.driven.contains(&id) => {
                self.shapes.swap_remove(&id);
                self.engine.move_kinematic(id.0, shape, thing.local().body());
            }
            Some((thing, shape)) => {
                if self.shapes.insert(id, shape) != Some(shape) || is_placed {
                    self.engine.put(
                        id.0,
                        shape,
                        thing.local().body(),
                        thing.rotation().map(Rotation::quaternion),
                    );
                }
            }
            None => {
                self.shapes.swap_remove(&id);
                self.engine.remove(id.0);
            }
        }
    }

    /// The cells from `min` to `max` have changed.
    pub(crate) fn wake_near(&mut self, min: BlockPos, max: BlockPos) {
        if !self.shapes.is_empty() || !self.driven.is_empty() {
            self.engine.wake_near(min, max);
        }
    }

    /// Adds to the velocity of a rigid body, or of whatever has a driver.
    pub(crate) fn push(&mut self, world: &mut World, id: EntityId, velocity_mm_s: [i32; 3]) {
        // The hook that pushes may also have changed the driver.
        self.follow_driver_of(world, id);
        if !self.driven.contains(&id) {
            return self.engine.push(id.0, velocity_mm_s);
        }
        if let Some(mut body) = world.entities().local(id).map(|thing| thing.body()) {
            body.add_impulse(impulse_of(velocity_mm_s));
            world.set_body(id, body);
        }
    }

    pub(crate) fn step(
        &mut self,
        cx: &mut Context,
        sessions: &Sessions,
        fences: &ThingFences,
        inputs: Vec<Driving>,
    ) {
        if cx.world.entities().thing_count() == 0 {
            self.driven.clear();
            return self.moving.clear();
        }
        self.remote.step(cx);
        let world = &mut cx.world;
        self.follow_drivers(world);
        let stepped = self.drive(world, fences, inputs);
        self.move_massless(world, fences);
        shoving::shove(&mut self.engine, world, sessions);

        let report = self.engine.step(world.solids(), |id| fences.of(EntityId(id)));
        for Moved { id, body, rotation } in report.moved {
            world.move_thing(EntityId(id), body);
            world.set_rotation(EntityId(id), rotation.map(Rotation::new));
            self.moving.insert(EntityId(id));
        }
        // Jolts would pile up on one that stands waiting for its driver's inputs.
        for jolt in report.jolts.into_iter().filter(|jolt| stepped.contains(&EntityId(jolt.id))) {
            driving::jolt(world, jolt);
        }

        let fence = world.area().as_hex().map(|area| area.fence);
        self.moving.retain(|id| {
            world.entities().thing(*id).is_some_and(|thing| {
                let body = thing.local().body();
                let is_astray = fence.is_some_and(|fence| fence.outside_mm(body.position) >= CROSS_AT_MM);
                let is_awake = !body.grounded && self.shapes.contains_key(id);
                thing.goal().is_some() || is_awake || is_astray || self.driven.contains(id)
            })
        });
    }

    /// Moves along their lines the things that neither the engine nor a driver moves.
    fn move_massless(&mut self, world: &mut World, fences: &ThingFences) {
        for &id in self.moving.iter().filter(|&id| !self.shapes.contains_key(id) && !self.driven.contains(id))
        {
            let thing = world.entities().thing(id).filter(|thing| !thing.is_remote() && world.has(id));
            let Some(thing) = thing else { continue };
            let (body, goal) = (thing.local().body(), thing.goal());
            // A new version of the game may have taken its mass away.
            if thing.rotation().is_some() && world.manifest().kind(thing.local().kind()).is_some() {
                world.set_rotation(id, None);
            }
            if let Some(goal) = goal {
                world.move_thing(id, glide(body, goal, fences.of(id)));
                self.solid_things.update(world, &mut self.engine, id);
            }
        }
    }

    /// Tells the engine where solid things have got to. It must be called in every tick, awake or not.
    pub(crate) fn follow_solid_things(&mut self, world: &World) {
        self.follow_game(world);
        self.solid_things.follow(world, &mut self.engine);
    }

    /// The edges that some thing is past, or is near and heading for.
    pub(crate) fn edges_neared(&self, world: &World) -> Edges {
        let Some(fence) = world.area().as_hex().map(|area| area.fence) else { return Edges::default() };
        let is_neared = |&edge: &Direction| {
            self.moving.iter().filter_map(|&id| world.entities().thing(id)).any(|thing| {
                let Body { position, velocity, .. } = thing.local().body();
                let is_bound_there = thing.goal().is_some_and(|goal| fence.depth_mm(edge, goal.position) > 0);
                let is_rolling_there = Fence::outward(edge, velocity[0].into(), velocity[2].into()) > 0;
                let depth_mm = fence.depth_mm(edge, position);
                depth_mm > 0 || depth_mm > -WAKE_MM && (is_bound_there || is_rolling_there)
            })
        };
        Direction::ALL.into_iter().filter(is_neared).collect()
    }
}
