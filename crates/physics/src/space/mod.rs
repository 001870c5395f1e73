//! The bodies of one zone, and what can be done to them between ticks.

mod step;

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_world::{BlockPos, Body, Position};
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

use crate::engine::{Engine, MAX_SPEED};
use crate::frame::Frame;
use crate::index::Index;
use crate::shape::{Placed, Shape};
use crate::vehicle::Steering;

/// Bodies this many metres apart count as touching.
const TOUCH: f32 = 0.1;
/// A walker moves a body of up to this mass at their own pace, and a heavier one more slowly.
const WALKER_KG: f32 = 80.0;

struct Entry {
    /// As last put or reported.
    body: Body,
    placed: Placed,
    steering: Steering,
}

struct Awake {
    handle: RigidBodyHandle,
    /// Where it was when it last moved.
    anchor: Placed,
    /// For how long it stays awake if it does not move.
    restless_seconds: f32,
    /// Blocks may have appeared around it.
    may_be_buried: bool,
}

/// A [`Body`]'s position is the middle of its box's floor, and `grounded` means that it is at rest.
/// Calls about an id that was never put do nothing.
pub struct Physics {
    /// The far corner of the box, from 0, that bodies stay in.
    corner: Option<Position>,
    frame: Frame,
    entries: BTreeMap<u64, Entry>,
    index: Index,
    awake: BTreeMap<u64, Awake>,
    /// `None` while all rest.
    engine: Option<Box<Engine>>,
}

impl Physics {
    /// Bodies are simulated in `f32` around `origin`, which keeps millimetres for some 8 km.
    pub fn new(origin: Position, tick: Duration) -> Self {
        let frame = Frame::new(origin, tick.as_secs_f32().max(0.001));
        Self {
            corner: None,
            frame,
            entries: BTreeMap::new(),
            index: Index::default(),
            awake: BTreeMap::new(),
            engine: None,
        }
    }

    /// Keeps the position of every body that moves within a box, which starts at 0.
    pub fn confine_to(&mut self, corner: Position) {
        self.corner = Some(corner);
    }

    /// Adds a body, or replaces one and keeps its steering.
    pub fn put(&mut self, id: u64, shape: Shape, body: Body) {
        let old = self.entries.get(&id);
        if old.is_some_and(|old| (old.placed.shape, old.body) == (shape, body) && body.grounded) {
            return;
        }
        let steering = old.map(|old| old.steering).unwrap_or_default();
        self.remove(id);
        let body = if body.grounded { Body { velocity: [0; 3], ..body } } else { body };
        let placed = Placed::new(shape, self.frame.point(body.position), body.yaw);
        self.index.relocate(id, None, Some(placed.bounds()));
        self.entries.insert(id, Entry { body, placed, steering });
        if !body.grounded {
            self.stir(id);
        }
        self.steer(id, steering);
    }

    /// What stood on the body wakes.
    pub fn remove(&mut self, id: u64) {
        let Some(Entry { placed, .. }) = self.entries.remove(&id) else { return };
        self.index.relocate(id, Some(placed.bounds()), None);
        self.leave_engine(id);
        for other in self.touching(&placed.bounds()) {
            if self.entries[&other].placed.at.y > placed.at.y + TOUCH {
                self.stir(other);
            }
        }
    }

    /// Holds until it is changed. With no throttle a vehicle rolls to a stop, on a slope too.
    pub fn steer(&mut self, id: u64, steering: Steering) {
        if let Some(entry) = self.entries.get_mut(&id).filter(|entry| entry.placed.shape.is_vehicle()) {
            entry.steering = steering;
            if steering.is_driving() {
                self.stir(id);
            }
        }
    }

    /// Adds to a body's velocity, up to 30 m/s in all.
    pub fn push(&mut self, id: u64, velocity_mm_s: [i32; 3]) {
        let added = Vector::from(velocity_mm_s.map(|mm| mm as f32 / 1000.0));
        self.change_velocity(id, |velocity| velocity + added);
    }

    /// Pushes along whatever a player walks into. The player is not stopped.
    pub fn shove(&mut self, walker: &Body) {
        if self.entries.is_empty() {
            return;
        }
        let Some(heading) = self.frame.velocity(walker).with_y(0.0).try_normalize() else { return };
        // A little faster than the walker, which makes up for a tick's friction.
        let pace = self.frame.velocity(walker).dot(heading) + 0.8;
        let (feet, arm) = (self.frame.point(walker.position), Body::HALF_WIDTH_MM as f32 / 1000.0 + TOUCH);
        // From the shins up, so that what they stand on stays.
        let head = Body::HEIGHT_MM as f32 / 1000.0;
        let reach =
            Aabb::new(feet + Vector::new(-arm, 0.25, -arm), feet + Vector::new(arm, head - TOUCH, arm));
        for id in self.touching(&reach) {
            let placed = self.entries[&id].placed;
            let speed = pace * (WALKER_KG / placed.shape.mass()).min(1.0);
            // Friction would undo less than this within the tick.
            if speed > 0.4 && placed.covers(feet, arm) && (placed.at - feet).dot(heading) > 0.0 {
                self.change_velocity(id, |velocity| {
                    velocity + heading * (speed - velocity.dot(heading)).max(0.0)
                });
            }
        }
    }

    /// Tells that the cells from `min` to `max`, both included, have changed. Bodies on or beside them wake.
    pub fn wake_near(&mut self, min: BlockPos, max: BlockPos) {
        let (min, max) = (self.frame.cell(min), self.frame.cell(max));
        if let Some(engine) = &mut self.engine {
            engine.forget_blocks(min, max);
        }
        for id in self.touching(&Aabb::new(min.as_vec3(), max.as_vec3() + 1.0)) {
            self.stir(id);
        }
    }

    fn touching(&self, region: &Aabb) -> Vec<u64> {
        let region = region.loosened(TOUCH);
        let mut ids = self.index.candidates(&region);
        ids.retain(|id| self.entries[id].placed.bounds().intersects(&region));
        ids
    }

    fn change_velocity(&mut self, id: u64, change: impl FnOnce(Vector) -> Vector) {
        if let (Some(handle), Some(engine)) = (self.stir(id), &mut self.engine) {
            let body = engine.body(handle);
            body.set_linvel(change(body.linvel()).clamp_length_max(MAX_SPEED), true);
        }
    }

    /// Wakes a body for long enough to see whether it moves.
    fn stir(&mut self, id: u64) -> Option<RigidBodyHandle> {
        let awake = self.wake(id)?;
        (awake.restless_seconds, awake.may_be_buried) = (step::SETTLE_SECONDS, true);
        Some(awake.handle)
    }

    /// Puts a body in the engine, for as long as it or one that it touches is restless.
    fn wake(&mut self, id: u64) -> Option<&mut Awake> {
        let Entry { body, placed, .. } = self.entries.get(&id)?;
        let engine = self.engine.get_or_insert_with(|| Box::new(Engine::new(self.frame.tick_seconds)));
        Some(self.awake.entry(id).or_insert_with(|| Awake {
            handle: engine.insert(placed.shape, placed.at, body.yaw, self.frame.velocity(body)),
            anchor: *placed,
            restless_seconds: 0.0,
            may_be_buried: true,
        }))
    }

    fn leave_engine(&mut self, id: u64) {
        if let (Some(awake), Some(engine)) = (self.awake.remove(&id), &mut self.engine) {
            engine.remove(awake.handle);
        }
        if self.awake.is_empty() {
            self.engine = None;
        }
    }
}
