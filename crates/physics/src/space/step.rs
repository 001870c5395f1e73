//! One tick: who is awake, the engine's step, and the limits that hold whatever the engine did.

use std::collections::BTreeSet;

use hexshard_world::{Body, Fence, Form, Position, Solids, Terrain};
use rapier3d::dynamics::RigidBody;
use rapier3d::math::{IVector, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

use super::{Entry, Jolt, Physics, TOUCH};
use crate::frame::Frame;
use crate::shape::Placed;

/// A body that has been still for this long comes to rest.
pub(super) const SETTLE_SECONDS: f32 = 0.4;
/// One that stays within this many metres of a place is still.
pub(super) const STILL: f32 = 0.02;
/// Of the bodies that [`Physics::wake_all`] wakes. Each may need a chunk to be generated.
const WAKES_PER_TICK: usize = 8;

/// A dynamic body after a tick.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moved {
    pub id: u64,
    pub body: Body,
    /// Of one that tumbles, as [`Physics::put`] takes it.
    pub rotation: Option<[f32; 4]>,
}

#[derive(Debug, Default)]
pub struct Report {
    /// Each body that is awake, for the last time with `grounded` set as it comes to rest.
    pub moved: Vec<Moved>,
    pub jolts: Vec<Jolt>,
}

impl Entry {
    fn as_moved(&self, id: u64) -> Moved {
        let rotation = self.placed.shape.tumbles.then(|| self.placed.rotation.to_array());
        Moved { id, body: self.body, rotation }
    }
}

impl Physics {
    /// Advances by one tick. Each dynamic body is held inside its fence.
    pub fn step(&mut self, solids: &mut impl Solids, fence: impl Fn(u64) -> Option<Fence>) -> Report {
        for id in self.to_wake.split_off(self.to_wake.len().saturating_sub(WAKES_PER_TICK)) {
            self.stir(id);
        }
        let (frame, blocks) = (self.frame, &mut self.frame.blocks(solids));
        let mut kinematic = self.stir_around_kinematics();
        let disturbed = self.disturb(&mut kinematic, blocks);
        self.ready_kinematics(&kinematic);

        let mut report = Report::default();
        let settled: Vec<u64> = self.awake.keys().copied().filter(|id| !disturbed.contains(id)).collect();
        for id in settled {
            self.leave_engine(id);
            let entry = self.entries.get_mut(&id).expect("what is awake has an entry");
            (entry.body.velocity, entry.body.grounded) = ([0; 3], true);
            report.moved.push(entry.as_moved(id));
        }
        self.drop_engine_if_unused();
        let Some(engine) = &mut self.engine else { return report };
        engine.step();
        for (&id, awake) in &mut self.awake {
            let entry = self.entries.get_mut(&id).expect("what is awake has an entry");
            let before = entry.placed.bounds();
            follow(entry, engine.body(awake.handle), frame, fence(id), self.corner, blocks);
            self.index.relocate(id, Some(before), Some(entry.placed.bounds()));
            awake.restless_seconds -= frame.tick_seconds;
            if entry.placed.distance(&awake.anchor) > STILL {
                (awake.anchor, awake.restless_seconds) = (entry.placed, SETTLE_SECONDS);
            }
            report.moved.push(entry.as_moved(id));
        }
        Report { jolts: self.jolts(), ..report }
    }

    /// Readies for the engine's step the dynamic bodies that are restless and all that they touch, through each
    /// other too. Returns those, and adds to `kinematic` the others that they touch.
    fn disturb(
        &mut self,
        kinematic: &mut BTreeSet<u64>,
        blocks: &mut impl FnMut(IVector) -> Form,
    ) -> BTreeSet<u64> {
        let restless = self.awake.iter().filter(|(_, awake)| awake.restless_seconds > 0.0);
        let mut waiting: Vec<u64> = restless.map(|(&id, _)| id).collect();
        let mut disturbed = BTreeSet::from_iter(waiting.iter().copied());
        while let Some(id) = waiting.pop() {
            let reach = self.ready(id, blocks);
            for other in self.touching(&reach) {
                if self.entries[&other].is_kinematic {
                    kinematic.insert(other);
                } else if disturbed.insert(other) {
                    waiting.push(other);
                }
            }
        }
        disturbed
    }

    /// Returns all that the body can reach in this tick.
    fn ready(&mut self, id: u64, blocks: &mut impl FnMut(IVector) -> Form) -> Aabb {
        let awake = self.wake(id).expect("what is indexed has an entry");
        let (handle, may_be_buried) = (awake.handle, std::mem::take(&mut awake.may_be_buried));
        let engine = self.engine.as_mut().expect("a body is awake");
        let entry = self.entries.get_mut(&id).expect("what is awake has an entry");
        let (body, before) = (engine.body(handle), entry.placed.bounds());
        if may_be_buried && entry.placed.is_buried(blocks) {
            lift(&mut entry.placed, blocks);
            body.set_translation(entry.placed.middle(), true);
            body.set_linvel(Vector::ZERO, true);
            self.index.relocate(id, Some(before), Some(entry.placed.bounds()));
        }
        let (seconds, shape) = (self.frame.tick_seconds, entry.placed.shape);
        let swing = if shape.tumbles { (body.angvel().length() * seconds).min(1.0) } else { 0.0 };
        let bounds = entry.placed.bounds().loosened(swing * shape.size().length() / 2.0);
        let reach = bounds.merged(&bounds.translated(body.linvel() * seconds));
        // A blow may send it further than it would go by itself.
        engine.cover(&reach.loosened(5.0 * TOUCH), blocks);
        reach
    }
}

/// Raises a body's lowest point to the first level at which it has room.
fn lift(placed: &mut Placed, blocks: &mut impl FnMut(IVector) -> Form) {
    let (heights, bottom) = (Terrain::BUILD_HEIGHTS, placed.bounds().mins.y);
    let above_bottom = placed.at.y - bottom;
    for level in (bottom.floor() as i32 + 1).max(heights.start)..heights.end * 2 {
        placed.at.y = level as f32 + above_bottom;
        if placed.has_room(blocks) {
            return;
        }
    }
}

/// Takes the engine's result, less any move through the fence, out of the box or into a block.
fn follow(
    entry: &mut Entry,
    body: &mut RigidBody,
    frame: Frame,
    fence: Option<Fence>,
    corner: Option<Position>,
    blocks: &mut impl FnMut(IVector) -> Form,
) {
    let (before, mut velocity) = (entry.placed, body.linvel());
    let mut placed = Placed::at_pose(before.shape, body.position());
    let (unlimited, from, mut to) = (placed.at, entry.body.position, frame.position(&placed));
    if let Some(fence) = fence.filter(|fence| !fence.allows(from, to)) {
        let slid = fence.slide(from, to);
        (to.x, to.z) = if fence.allows(from, slid) { (slid.x, slid.z) } else { (from.x, from.z) };
        placed.at = frame.point(to).with_y(placed.at.y);
        velocity = ((placed.at - before.at) / frame.tick_seconds).with_y(velocity.y);
    }
    let confine = |it: Position| Position::new(to.x.clamp(0, it.x), to.y.min(it.y), to.z.clamp(0, it.z));
    if let Some(inside) = corner.map(confine).filter(|&inside| inside != to) {
        (to, placed.at) = (inside, frame.point(inside));
        velocity = (placed.at - before.at) / frame.tick_seconds;
    }
    let is_stopped = !before.can_reach(&placed, blocks);
    if is_stopped {
        (placed, velocity) = (before, Vector::ZERO);
        to = Position { y: frame.position(&placed).y, ..from };
        body.set_rotation(placed.rotation, true);
        body.set_angvel(Vector::ZERO, true);
    }
    if is_stopped || placed.at != unlimited {
        body.set_translation(placed.middle(), true);
        body.set_linvel(velocity, true);
    }
    entry.placed = placed;
    entry.body =
        Body { position: to, velocity: frame.mm_a_tick(velocity), yaw: placed.yaw(), grounded: false };
}
