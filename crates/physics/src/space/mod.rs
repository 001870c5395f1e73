//! The bodies of one zone, and what can be done to them between ticks.

mod kinematic;
mod pushing;
mod step;

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_world::{BlockPos, Body, Position};
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::math::{IVector, Rotation};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

pub use self::kinematic::Jolt;
use self::kinematic::Kinematics;
pub use self::step::{Moved, Report};
use crate::engine::Engine;
use crate::frame::Frame;
use crate::index::Index;
use crate::shape::{Placed, Shape};

/// Bodies this many metres apart count as touching.
const TOUCH: f32 = 0.1;

struct Entry {
    /// As last put or reported.
    body: Body,
    placed: Placed,
    /// Whether the caller moves it, and not the engine.
    is_kinematic: bool,
}

/// A dynamic body that is in the engine.
struct Awake {
    handle: RigidBodyHandle,
    /// Where it was when it last moved.
    anchor: Placed,
    /// For how long it stays awake if it does not move.
    restless_seconds: f32,
    /// Blocks may have appeared around it.
    may_be_buried: bool,
}

/// A [`Body`]'s position is half its box's height below the box's middle, and `grounded` means that it is at rest.
/// Calls about an id that was never put do nothing.
pub struct Physics {
    /// The far corner of the box, from 0, that bodies stay in.
    corner: Option<Position>,
    frame: Frame,
    entries: BTreeMap<u64, Entry>,
    index: Index,
    awake: BTreeMap<u64, Awake>,
    /// Those that [`Self::wake_all`] has yet to get to.
    to_wake: Vec<u64>,
    kinematics: Kinematics,
    /// `None` while all rest.
    engine: Option<Box<Engine>>,
}

impl Physics {
    /// Bodies are simulated in `f32` around `origin`, which keeps millimetres for some 8 km.
    pub fn new(origin: Position, tick: Duration) -> Self {
        let frame = Frame::new(origin, tick.as_secs_f32().max(0.001));
        let (entries, index, awake, to_wake, kinematics) = Default::default();
        Self { corner: None, frame, entries, index, awake, to_wake, kinematics, engine: None }
    }

    /// Keeps the position of every body that moves within a box, which starts at 0.
    pub fn confine_to(&mut self, corner: Position) {
        self.corner = Some(corner);
    }

    /// Adds or replaces a dynamic body. `rotation` is a unit quaternion as `[x, y, z, w]`, which a body that tumbles
    /// takes in place of its yaw.
    pub fn put(&mut self, id: u64, shape: Shape, body: Body, rotation: Option<[f32; 4]>) {
        // The movement step leaves a vehicle grounded while it rolls, and a body that may not tumble has to stand up.
        let grounded = body.grounded && body.velocity == [0; 3] && (shape.tumbles || rotation.is_none());
        let body = Body { grounded, ..body };
        let mut placed = Placed::upright(shape, self.frame.point(body.position), body.yaw);
        if let Some(rotation) = rotation.filter(|_| shape.tumbles) {
            placed.rotation = Rotation::from_array(rotation);
        }
        let is_same = |old: &Entry| {
            (old.placed.shape, old.body, old.is_kinematic) == (shape, body, false)
                && old.placed.distance(&placed) < step::STILL
        };
        if grounded && self.entries.get(&id).is_some_and(is_same) {
            return;
        }
        self.replace(id, Entry { body, placed, is_kinematic: false });
        if !grounded {
            self.stir(id);
        }
    }

    fn replace(&mut self, id: u64, entry: Entry) {
        self.remove(id);
        self.index.relocate(id, None, Some(entry.placed.bounds()));
        self.entries.insert(id, entry);
    }

    /// What stood or leant on the body wakes.
    pub fn remove(&mut self, id: u64) {
        let Some(Entry { placed, .. }) = self.entries.remove(&id) else { return };
        let bounds = placed.bounds();
        self.index.relocate(id, Some(bounds), None);
        self.leave_engine(id);
        self.forget_kinematic(id);
        self.drop_engine_if_unused();
        for other in self.touching(&bounds) {
            let placed = &self.entries[&other].placed;
            if placed.shape.tumbles || placed.at.y > bounds.mins.y + TOUCH {
                self.stir(other);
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

    /// Tells that any cell may have changed. Every body wakes, a few in each tick.
    pub fn wake_all(&mut self) {
        if let Some(engine) = &mut self.engine {
            engine.forget_blocks(IVector::MIN, IVector::MAX);
        }
        for awake in self.awake.values_mut() {
            awake.may_be_buried = true;
        }
        self.to_wake = self.entries.keys().copied().collect();
    }

    fn touching(&self, region: &Aabb) -> Vec<u64> {
        let region = region.loosened(TOUCH);
        let mut ids = self.index.candidates(&region);
        ids.retain(|id| self.entries[id].placed.bounds().intersects(&region));
        ids
    }

    /// Wakes a dynamic body for long enough to see whether it moves.
    fn stir(&mut self, id: u64) -> Option<RigidBodyHandle> {
        let awake = self.wake(id)?;
        (awake.restless_seconds, awake.may_be_buried) = (step::SETTLE_SECONDS, true);
        Some(awake.handle)
    }

    /// Puts a dynamic body in the engine, for as long as it or one that it touches is restless.
    fn wake(&mut self, id: u64) -> Option<&mut Awake> {
        let Entry { body, placed, .. } = self.entries.get(&id).filter(|entry| !entry.is_kinematic)?;
        let engine = self.engine.get_or_insert_with(|| Box::new(Engine::new(self.frame.tick_seconds)));
        Some(self.awake.entry(id).or_insert_with(|| Awake {
            handle: engine.insert_dynamic(placed, self.frame.velocity(body)),
            anchor: *placed,
            restless_seconds: 0.0,
            may_be_buried: true,
        }))
    }

    fn leave_engine(&mut self, id: u64) {
        if let (Some(awake), Some(engine)) = (self.awake.remove(&id), &mut self.engine) {
            engine.remove(awake.handle);
        }
    }

    fn drop_engine_if_unused(&mut self) {
        if self.awake.is_empty() && !self.kinematics.are_in_engine() {
            self.engine = None;
        }
    }
}
