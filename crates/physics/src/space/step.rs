//! One tick: who is awake, the engine's step, and the limits that hold whatever the engine did.

use std::collections::BTreeSet;

use hexshard_world::{Body, Fence, Position, Solids, Terrain, Yaw};
use rapier3d::dynamics::RigidBody;
use rapier3d::math::{IVector, Rotation, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

use super::{Entry, Physics, TOUCH};
use crate::frame::{Frame, angle};
use crate::shape::{Placed, cell_of};
use crate::vehicle::drive;

/// A body that has been still for this long comes to rest.
pub(super) const SETTLE_SECONDS: f32 = 0.4;
/// One that stays within this many metres of a place is still.
const STILL: f32 = 0.02;

impl Physics {
    /// Advances by one tick. Each body that is awake is held inside its fence and reported, for the last
    /// time with `grounded` set as it comes to rest.
    pub fn step(
        &mut self,
        solids: &mut impl Solids,
        fence: impl Fn(u64) -> Option<Fence>,
        mut moved: impl FnMut(u64, Body),
    ) {
        if self.awake.is_empty() {
            return;
        }
        let (frame, is_solid) = (self.frame, &mut self.frame.blocks(solids));
        let disturbed = self.disturb(is_solid);
        let settled: Vec<u64> = self.awake.keys().copied().filter(|id| !disturbed.contains(id)).collect();
        for id in settled {
            self.leave_engine(id);
            let body = &mut self.entries.get_mut(&id).expect("what is awake has an entry").body;
            (body.velocity, body.grounded) = ([0; 3], true);
            moved(id, *body);
        }
        let Some(engine) = &mut self.engine else { return };
        engine.step();
        for (&id, awake) in &mut self.awake {
            let entry = self.entries.get_mut(&id).expect("what is awake has an entry");
            let before = entry.placed;
            follow(entry, engine.body(awake.handle), frame, fence(id), self.corner, is_solid);
            self.index.relocate(id, Some(before.bounds()), Some(entry.placed.bounds()));
            let swing = entry.placed.ahead.distance(awake.anchor.ahead) * before.shape.size().x / 2.0;
            awake.restless_seconds -= frame.tick_seconds;
            if entry.placed.at.distance(awake.anchor.at) + swing > STILL || entry.steering.is_driving() {
                (awake.anchor, awake.restless_seconds) = (entry.placed, SETTLE_SECONDS);
            }
            moved(id, entry.body);
        }
    }

    /// Readies for the engine's step the bodies that are restless and all that they touch, through others too.
    fn disturb(&mut self, is_solid: &mut impl FnMut(IVector) -> bool) -> BTreeSet<u64> {
        let restless = self.awake.iter().filter(|(_, awake)| awake.restless_seconds > 0.0);
        let mut waiting: Vec<u64> = restless.map(|(&id, _)| id).collect();
        let mut disturbed = BTreeSet::from_iter(waiting.iter().copied());
        while let Some(id) = waiting.pop() {
            let reach = self.ready(id, is_solid);
            waiting.extend(self.touching(&reach).into_iter().filter(|&other| disturbed.insert(other)));
        }
        disturbed
    }

    /// Returns all that the body can reach in this tick.
    fn ready(&mut self, id: u64, is_solid: &mut impl FnMut(IVector) -> bool) -> Aabb {
        let awake = self.wake(id).expect("what is indexed has an entry");
        let (handle, may_be_buried) = (awake.handle, std::mem::take(&mut awake.may_be_buried));
        let engine = self.engine.as_mut().expect("a body is awake");
        let entry = self.entries.get_mut(&id).expect("what is awake has an entry");
        let (body, before) = (engine.body(handle), entry.placed.bounds());
        if may_be_buried && entry.placed.is_buried(is_solid) {
            lift(&mut entry.placed, is_solid);
            body.set_translation(entry.placed.at, true);
            body.set_linvel(Vector::ZERO, true);
            self.index.relocate(id, Some(before), Some(entry.placed.bounds()));
        }
        let seconds = self.frame.tick_seconds;
        if entry.placed.shape.is_vehicle() {
            let (velocity, turn) = drive(&entry.placed, body.linvel(), entry.steering, seconds, is_solid);
            body.set_linvel(velocity, true);
            if let Some(turn) = turn {
                body.set_angvel(Vector::NEG_Y * turn, true);
            }
        }
        let (bounds, travel) = (entry.placed.bounds(), body.linvel() * seconds);
        let reach = bounds.merged(&bounds.translated(travel));
        // A blow may send it further than it would go by itself.
        engine.cover(&reach.loosened(5.0 * TOUCH), is_solid);
        reach
    }
}

/// Raises a body to the first level at which it is free.
fn lift(placed: &mut Placed, is_solid: &mut impl FnMut(IVector) -> bool) {
    let heights = Terrain::BUILD_HEIGHTS;
    for level in (cell_of(placed.at).y + 1).max(heights.start)..heights.end * 2 {
        placed.at.y = level as f32;
        if !placed.is_buried(is_solid) {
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
    is_solid: &mut impl FnMut(IVector) -> bool,
) {
    let (before, mut at, mut velocity) = (entry.placed, body.translation(), body.linvel());
    let facing = *body.rotation() * Vector::X;
    let mut yaw = Yaw::towards(facing.x.into(), facing.z.into());
    let (from, mut to) = (entry.body.position, frame.position(at));
    if let Some(fence) = fence.filter(|fence| !fence.allows(from, to)) {
        let slid = fence.slide(from, to);
        (to.x, to.z) = if fence.allows(from, slid) { (slid.x, slid.z) } else { (from.x, from.z) };
        at = frame.point(to).with_y(at.y);
        velocity = ((at - before.at) / frame.tick_seconds).with_y(velocity.y);
    }
    let confine = |it: Position| Position::new(to.x.clamp(0, it.x), to.y.min(it.y), to.z.clamp(0, it.z));
    if let Some(inside) = corner.map(confine).filter(|&inside| inside != to) {
        (to, at) = (inside, frame.point(inside));
        velocity = (at - before.at) / frame.tick_seconds;
    }
    if !is_way_free(&before, &Placed::new(before.shape, at, yaw), is_solid) {
        (at, yaw, velocity) = (before.at, entry.body.yaw, Vector::ZERO);
        to = Position { y: frame.position(at).y, ..from };
        body.set_rotation(Rotation::from_rotation_y(angle(yaw)), true);
        body.set_angvel(Vector::ZERO, true);
    }
    if at != body.translation() {
        body.set_translation(at, true);
        body.set_linvel(velocity, true);
    }
    entry.placed = Placed::new(before.shape, at, yaw);
    entry.body = Body { position: to, velocity: frame.mm_a_tick(velocity), yaw, grounded: false };
}

/// Looks at least once in every cell on the way.
fn is_way_free(from: &Placed, to: &Placed, is_solid: &mut impl FnMut(IVector) -> bool) -> bool {
    let looks = from.at.distance(to.at).ceil().clamp(1.0, 32.0);
    (1..=looks as u32)
        .all(|n| !Placed { at: from.at.lerp(to.at, n as f32 / looks), ..*to }.is_buried(is_solid))
}
