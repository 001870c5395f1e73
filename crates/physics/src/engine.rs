//! Rapier's world, which holds the bodies that are awake and the blocks around them.

use hexshard_world::Form;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::*;

use crate::shape::{Placed, Shape};
use crate::tiles::{AGAINST_MOVABLE, FRICTION, IMMOVABLE, Tiles};

/// In metres a second.
pub(crate) const MAX_SPEED: f32 = 30.0;
/// In metres a second squared. It is about what players fall by.
const GRAVITY: f32 = 20.0;
/// Slows a vehicle as much as letting go of its throttle does.
const ROLLING_FRICTION: f32 = 0.25;
/// Colliders are this much smaller than their boxes and keep this far from others, so that they glide over
/// the seams between blocks.
const SKIN: f32 = 0.03;
/// Lets a body drop into a gap of exactly its own width.
const PLAY: f32 = 0.01;

pub(crate) struct Engine {
    world: PhysicsWorld,
    tiles: Tiles,
}

impl Engine {
    pub(crate) fn new(tick_seconds: f32) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::NEG_Y * GRAVITY;
        let settings = &mut world.integration_parameters;
        settings.dt = tick_seconds;
        // With longer substeps a stack is springy, and never settles.
        settings.num_solver_iterations = (tick_seconds * 200.0).ceil().clamp(2.0, 16.0) as usize;
        settings.num_internal_pgs_iterations = 2;
        settings.normalized_max_linear_velocity = MAX_SPEED;
        // Contacts are found a tick's travel ahead, which costs less than sweeping.
        settings.normalized_prediction_distance = 0.06;
        settings.max_ccd_substeps = 0;
        Self { world, tiles: Tiles::default() }
    }

    pub(crate) fn insert_dynamic(&mut self, placed: &Placed, velocity: Vector) -> RigidBodyHandle {
        let Shape { tumbles, has_wheels, .. } = placed.shape;
        let body = self
            .dynamic_body()
            .pose(placed.pose())
            .linvel(velocity.clamp_length_max(MAX_SPEED))
            .enabled_rotations(tumbles, true, tumbles)
            .angular_damping(if tumbles { 0.3 } else { 2.0 });
        let mut collider = collider(placed.shape);
        if has_wheels {
            collider = collider.friction(ROLLING_FRICTION).friction_combine_rule(CoefficientCombineRule::Min);
        }
        self.insert(body, collider)
    }

    /// The caller gives it a pose and a velocity before each step. One with a mass yields to other bodies within
    /// that step, so that it strikes them with its own weight and no more.
    pub(crate) fn insert_kinematic(&mut self, shape: Shape) -> RigidBodyHandle {
        if shape.mass_kg > 0 {
            let body = self.dynamic_body().gravity_scale(0.0).lock_rotations();
            self.insert(body, collider(shape).collision_groups(AGAINST_MOVABLE))
        } else {
            let body = RigidBodyBuilder::kinematic_velocity_based().can_sleep(false);
            self.insert(
                body.soft_ccd_prediction(self.longest_move()),
                collider(shape).collision_groups(IMMOVABLE),
            )
        }
    }

    fn dynamic_body(&self) -> RigidBodyBuilder {
        RigidBodyBuilder::dynamic()
            .gyroscopic_forces_enabled(false)
            .soft_ccd_prediction(self.longest_move())
            .can_sleep(false)
    }

    fn longest_move(&self) -> f32 {
        MAX_SPEED * self.world.integration_parameters.dt
    }

    fn insert(&mut self, body: RigidBodyBuilder, collider: ColliderBuilder) -> RigidBodyHandle {
        let handle = self.world.insert_body(body);
        self.world.insert_collider(collider, Some(handle));
        handle
    }

    pub(crate) fn remove(&mut self, handle: RigidBodyHandle) {
        self.world.remove_body(handle);
    }

    pub(crate) fn body(&mut self, handle: RigidBodyHandle) -> &mut RigidBody {
        &mut self.world.bodies[handle]
    }

    /// Makes the blocks in a region solid for the next step.
    pub(crate) fn cover(&mut self, region: &Aabb, blocks: &mut impl FnMut(IVector) -> Form) {
        self.tiles.cover(&mut self.world, region, blocks);
    }

    pub(crate) fn forget_blocks(&mut self, min: IVector, max: IVector) {
        self.tiles.forget(&mut self.world, min, max);
    }

    pub(crate) fn step(&mut self) {
        self.tiles.age(&mut self.world);
        self.world.step_with_events(&FacesOnly, &());
    }
}

fn collider(shape: Shape) -> ColliderBuilder {
    let play = if shape.tumbles { Vector::ZERO } else { Vector::new(PLAY, 0.0, PLAY) };
    let half = (shape.size() - play) / 2.0 - SKIN;
    ColliderBuilder::cuboid(half.x, half.y, half.z)
        .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS)
        .contact_skin(SKIN)
        .friction(FRICTION)
        .mass(shape.mass())
}

/// Boxes that lie flat can only meet along a face of one of them. Any other contact is foreseen between two edges
/// that will pass each other, and would stop a body at a seam.
struct FacesOnly;

impl PhysicsHooks for FacesOnly {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let turns =
            [context.collider1, context.collider2].map(|it| context.colliders[it].rotation().inverse());
        let Some(contact) = context.rigid_mut() else { return };
        let is_axis = |direction: Vector| direction.abs().max_element() >= 0.999_95;
        if turns.iter().all(|&turn| is_axis(turn * Vector::Y) && !is_axis(turn * *contact.normal)) {
            contact.solver_contacts.clear();
        }
    }
}
