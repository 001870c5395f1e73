//! Moving things: rigid bodies by the physics engine, and the others along straight lines.

mod remote;
mod vehicles;

use std::collections::BTreeSet;

use hexshard_physics::Shape;
use hexshard_protocol::EntityId;
use hexshard_protocol::api::Goal;
use hexshard_protocol::checks::CROSS_AT_MM;
use hexshard_world::{BlockPos, Body, Direction, Edges, Fence, Position, Yaw};
use remote::RemoteThings;
pub(crate) use vehicles::Vehicles;

use crate::area::{Area, Bounds};
use crate::borders::ThingFences;
use crate::context::Context;
use crate::settings::STEP;
use crate::table::Table;
use crate::world::World;

/// A neighbour is woken for a thing that moves this near to it.
const WAKE_MM: i64 = 16_000;

pub(crate) struct Physics {
    engine: hexshard_physics::Physics,
    /// Of the bodies in the engine.
    shapes: Table<EntityId, Shape>,
    /// The things that move or stand past an edge. No other is looked at in a tick.
    moving: BTreeSet<EntityId>,
    remote: RemoteThings,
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
        let (shapes, moving, remote) = Default::default();
        Self { engine, shapes, moving, remote }
    }

    pub(crate) fn moving(&self) -> &BTreeSet<EntityId> {
        &self.moving
    }

    /// Follows a change to a thing. With `is_placed`, its body in the world replaces the engine's.
    pub(crate) fn update(&mut self, world: &World, id: EntityId, is_placed: bool) {
        let thing = world.entities().thing(id).filter(|_| world.has(id));
        self.remote.update(world.now(), id, thing.is_some_and(|thing| thing.is_remote()), is_placed);
        let thing = thing.filter(|thing| !thing.is_remote()).map(|thing| thing.local());
        self.moving.extend(thing.map(|_| id));
        let kind =
            thing.and_then(|thing| world.manifest().kind(thing.kind())).filter(|kind| kind.mass_kg > 0);
        match thing.zip(kind) {
            Some((thing, kind)) => {
                let shape =
                    Shape { size_mm: kind.size_mm, mass_kg: kind.mass_kg, speed_mm_s: kind.speed_mm_s };
                if self.shapes.insert(id, shape) != Some(shape) || is_placed {
                    self.engine.put(id.0, shape, thing.body());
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
        if !self.shapes.is_empty() {
            self.engine.wake_near(min, max);
        }
    }

    pub(crate) fn push(&mut self, id: EntityId, velocity_mm_s: [i32; 3]) {
        self.engine.push(id.0, velocity_mm_s);
    }

    pub(crate) fn step(&mut self, cx: &mut Context, fences: &ThingFences) {
        if cx.world.entities().thing_count() == 0 {
            return self.moving.clear();
        }
        self.remote.step(cx);
        for player in cx.world.entities().players().filter(|player| player.ride().is_none()) {
            self.engine.shove(&player.body());
        }
        let fence = cx.world.area().as_hex().map(|area| area.fence);
        let fence_of = |id| fences.of(EntityId(id));

        let (world, mut moves) = (&mut cx.world, Vec::new());
        self.engine.step(world.solids(), fence_of, |id, body| moves.push((EntityId(id), body)));
        for &id in self.moving.iter().filter(|&id| !self.shapes.contains_key(id) && world.has(*id)) {
            if let Some(thing) = world.entities().thing(id).filter(|thing| !thing.is_remote())
                && let Some(goal) = thing.goal()
            {
                moves.push((id, glide(thing.local().body(), goal, fence_of(id.0))));
            }
        }
        for (id, body) in moves {
            world.move_thing(id, body);
            self.moving.insert(id);
        }
        self.moving.retain(|&id| {
            world.entities().thing(id).is_some_and(|thing| {
                let body = thing.local().body();
                let is_astray = fence.is_some_and(|fence| fence.outside_mm(body.position) >= CROSS_AT_MM);
                thing.goal().is_some() || !body.grounded && self.shapes.contains_key(&id) || is_astray
            })
        });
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
