//! Bodies that the caller moves: vehicles that have a driver, and solid things that have no mass.
//!
//! They push and carry dynamic bodies, and are in the engine only while they touch one that has a mass.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_world::Body;
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

use super::{Entry, Physics, TOUCH};
use crate::engine::{Engine, MAX_SPEED};
use crate::shape::{Placed, Shape};

/// In metres a second. A smaller jolt is dropped, so that a truck's driver is not corrected for each crate.
const LEAST_JOLT: f32 = 0.5;

/// What a collision asks of a kinematic body that has a mass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Jolt {
    pub id: u64,
    /// To add to its velocity, in millimetres a tick. It is level.
    pub impulse: [i16; 3],
}

#[derive(Default)]
pub(super) struct Kinematics {
    /// Those that have moved since the last step, with their bounds at that step.
    moved: BTreeMap<u64, Aabb>,
    in_engine: BTreeMap<u64, RigidBodyHandle>,
}

impl Kinematics {
    pub(super) fn are_in_engine(&self) -> bool {
        !self.in_engine.is_empty()
    }
}

impl Physics {
    /// Adds or moves a kinematic body, which is upright. It arrives with the velocity of `body`, and then stands until
    /// it is moved again. With a mass of 0, nothing that it meets affects it.
    pub fn move_kinematic(&mut self, id: u64, shape: Shape, body: Body) {
        let shape = Shape { tumbles: false, ..shape };
        let placed = Placed::upright(shape, self.frame.point(body.position), body.yaw);
        match self.entries.get_mut(&id).filter(|old| old.is_kinematic && old.placed.shape == shape) {
            Some(old) if (old.body.position, old.body.yaw) == (body.position, body.yaw) => {}
            Some(old) => {
                self.index.relocate(id, Some(old.placed.bounds()), Some(placed.bounds()));
                self.kinematics.moved.entry(id).or_insert(old.placed.bounds());
                (old.body, old.placed) = (body, placed);
            }
            None => {
                self.replace(id, Entry { body, placed, is_kinematic: true });
                // What merely lies on it or beside it rests on, as it must when a zone loads.
                let inner_half = shape.size() / 2.0 - TOUCH / 2.0;
                for other in self.touching(&placed.bounds()) {
                    if self.entries[&other].placed.overlaps(&placed.pose(), inner_half) {
                        self.stir(other);
                    }
                }
            }
        }
    }

    pub(super) fn forget_kinematic(&mut self, id: u64) {
        self.kinematics.moved.remove(&id);
        if let (Some(handle), Some(engine)) = (self.kinematics.in_engine.remove(&id), &mut self.engine) {
            engine.remove(handle);
        }
    }

    /// Wakes the dynamic bodies that kinematic ones have left or come to. Returns the kinematic ones that have a
    /// mass and may have met each other.
    pub(super) fn stir_around_kinematics(&mut self) -> BTreeSet<u64> {
        let mut meeting = BTreeSet::new();
        for (id, before) in self.kinematics.moved.clone() {
            let placed = self.entries[&id].placed;
            let mut near = self.touching(&placed.bounds());
            near.extend(self.touching(&before));
            for other in near.into_iter().filter(|&other| other != id) {
                let is_dynamic = self.stir(other).is_some();
                if !is_dynamic && placed.shape.mass_kg > 0 && self.entries[&other].placed.shape.mass_kg > 0 {
                    meeting.extend([id, other]);
                }
            }
        }
        meeting
    }

    /// Leaves just these kinematic bodies in the engine, each set to end the step where it has been moved to.
    pub(super) fn ready_kinematics(&mut self, needed: &BTreeSet<u64>) {
        let moved = std::mem::take(&mut self.kinematics.moved);
        let unneeded = self.kinematics.in_engine.keys().filter(|id| !needed.contains(id));
        for id in Vec::from_iter(unneeded.copied()) {
            self.forget_kinematic(id);
        }
        for &id in needed {
            let Entry { body, placed, .. } = self.entries[&id];
            let velocity = if moved.contains_key(&id) { self.frame.velocity(&body) } else { Vector::ZERO };
            let velocity = velocity.clamp_length_max(MAX_SPEED);
            let start = Placed { at: placed.at - velocity * self.frame.tick_seconds, ..placed };
            let engine = self.engine.get_or_insert_with(|| Box::new(Engine::new(self.frame.tick_seconds)));
            let handle = self.kinematics.in_engine.entry(id);
            let handle = *handle.or_insert_with(|| engine.insert_kinematic(placed.shape));
            engine.body(handle).set_position(start.pose(), true);
            engine.body(handle).set_linvel(velocity, true);
        }
    }

    /// How far the engine's step has left each from where it was set to end.
    pub(super) fn jolts(&mut self) -> Vec<Jolt> {
        let Some(engine) = &mut self.engine else { return Vec::new() };
        let ends = self.kinematics.in_engine.iter().map(|(&id, &it)| (id, engine.body(it).translation()));
        let ends = Vec::from_iter(ends);
        let jolt = |(id, end): (u64, Vector)| {
            let placed = &self.entries[&id].placed;
            let velocity = (end - placed.middle()).with_y(0.0) / self.frame.tick_seconds;
            // The movement step deals with solid things itself, and its client predicts that.
            let is_solid = |&other: &u64| other != id && self.entries[&other].placed.shape.is_solid;
            let is_felt = placed.shape.mass_kg > 0
                && velocity.length() > LEAST_JOLT
                && !self.touching(&placed.bounds().loosened(TOUCH)).iter().any(is_solid);
            is_felt.then(|| Jolt { id, impulse: self.frame.mm_a_tick(velocity) })
        };
        ends.into_iter().filter_map(jolt).collect()
    }
}
