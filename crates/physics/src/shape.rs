//! What a body is made like, and the space that it takes up.

use std::f32::consts::TAU;

use hexshard_world::{CellBox, Form, Yaw};
use rapier3d::math::{IVector, Pose, Rotation, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::details::intersection_test_cuboid_cuboid;
use rapier3d::parry::shape::Cuboid;

/// A body that is further than this inside a block is buried, not merely pressed against it.
const OVERLAP: f32 = 0.15;
/// A little less than the thinnest block.
const THINNEST: f32 = 0.12;

/// Sides count from 0.2 m to 32 m, and a dynamic body's mass from 1 kg.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// Length along its facing, height and width.
    pub size_mm: [u32; 3],
    pub mass_kg: u32,
    /// It slows as a vehicle that rolls does, and not as a box that slides.
    pub has_wheels: bool,
    /// It turns about every axis. Any other stays upright.
    pub tumbles: bool,
    /// The movement step stops players and drivers at it.
    pub is_solid: bool,
}

impl Shape {
    /// Upright, without wheels and not solid.
    pub const fn new(size_mm: [u32; 3], mass_kg: u32) -> Self {
        Self { size_mm, mass_kg, has_wheels: false, tumbles: false, is_solid: false }
    }

    pub(crate) fn size(self) -> Vector {
        Vector::from(self.size_mm.map(|mm| mm.clamp(200, 32_000) as f32 / 1000.0))
    }

    pub(crate) fn mass(self) -> f32 {
        self.mass_kg.max(1) as f32
    }

    /// Half the size of what is left without the layer that may press into a block.
    fn inner_half(self) -> Vector {
        self.size() / 2.0 - OVERLAP.min(self.size().min_element() / 4.0)
    }

    /// Half the size of the part that is never let into a block. The engine does not foresee a corner that swings
    /// into one, so a tumbling body is given more slack.
    fn core_half(self) -> Vector {
        if self.tumbles { self.size() / 4.0 } else { self.inner_half() }
    }
}

/// A shape in a place.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub(crate) shape: Shape,
    /// Half its height below its middle. While it is upright, that is the middle of its floor.
    pub(crate) at: Vector,
    /// About its middle.
    pub(crate) rotation: Rotation,
}

impl Placed {
    pub(crate) fn upright(shape: Shape, at: Vector, yaw: Yaw) -> Self {
        Self { shape, at, rotation: Rotation::from_rotation_y(angle(yaw)) }
    }

    /// The reverse of [`Self::pose`].
    pub(crate) fn at_pose(shape: Shape, pose: &Pose) -> Self {
        let at = pose.translation - Vector::Y * shape.size().y / 2.0;
        let placed = Self { shape, at, rotation: pose.rotation };
        if shape.tumbles { placed } else { Self::upright(shape, at, placed.yaw()) }
    }

    pub(crate) fn middle(&self) -> Vector {
        self.at + Vector::Y * self.shape.size().y / 2.0
    }

    pub(crate) fn pose(&self) -> Pose {
        Pose::from_parts(self.middle(), self.rotation)
    }

    /// The way that its length points. For a body that stands on end, the way that keeps its width where it is.
    pub(crate) fn yaw(&self) -> Yaw {
        let (ahead, right) = (self.rotation * Vector::X, self.rotation * Vector::Z);
        let (x, z) = if ahead.y.abs() < 0.8 { (ahead.x, ahead.z) } else { (right.z, -right.x) };
        Yaw::towards(x.into(), z.into())
    }

    fn bounds_of(&self, half: Vector) -> Aabb {
        let reach = |axis: Vector| (self.rotation * (axis * half)).abs();
        Aabb::from_half_extents(self.middle(), Vector::AXES.map(reach).into_iter().sum())
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds_of(self.shape.size() / 2.0)
    }

    /// About how far any part of it is from where that part is in `other`.
    pub(crate) fn distance(&self, other: &Self) -> f32 {
        let half = self.shape.size() / 2.0;
        let swing = |axis: Vector| (self.rotation * (axis * half)).distance(other.rotation * (axis * half));
        self.at.distance(other.at) + Vector::AXES.map(swing).into_iter().fold(0.0, f32::max)
    }

    /// Whether a point, taken at the height of its middle, is within `margin` of it.
    pub(crate) fn covers(&self, point: Vector, margin: f32) -> bool {
        let offset = self.rotation.inverse() * (point - self.at).with_y(0.0);
        offset.abs().cmplt(self.shape.size() / 2.0 + margin).all()
    }

    /// Whether it overlaps a box of this half size.
    pub(crate) fn overlaps(&self, pose: &Pose, half: Vector) -> bool {
        self.part_overlaps(self.shape.size() / 2.0, pose, half)
    }

    fn part_overlaps(&self, own_half: Vector, pose: &Pose, half: Vector) -> bool {
        let between = self.pose().inverse() * *pose;
        intersection_test_cuboid_cuboid(&between, &Cuboid::new(own_half), &Cuboid::new(half))
    }

    fn part_is_in_blocks(&self, half: Vector, blocks: &mut impl FnMut(IVector) -> Form) -> bool {
        let bounds = self.bounds_of(half);
        let (low, high) = (cell_of(bounds.mins), cell_of(bounds.maxs));
        let is_hit = |block: Aabb| {
            block.intersects(&bounds)
                && self.part_overlaps(half, &Pose::from_translation(block.center()), block.half_extents())
        };
        let columns = (low.x..=high.x).flat_map(|x| (low.z..=high.z).map(move |z| (x, z)));
        let mut cells = columns.flat_map(|(x, z)| (low.y..=high.y).map(move |y| IVector::new(x, y, z)));
        cells.any(|cell| blocks(cell).solid_boxes().any(|part| is_hit(box_in(cell, part))))
    }

    pub(crate) fn is_buried(&self, blocks: &mut impl FnMut(IVector) -> Form) -> bool {
        self.part_is_in_blocks(self.shape.core_half(), blocks)
    }

    /// Whether it is at most pressed against the blocks around it.
    pub(crate) fn has_room(&self, blocks: &mut impl FnMut(IVector) -> Form) -> bool {
        !self.part_is_in_blocks(self.shape.inner_half(), blocks)
    }

    /// Whether it can come to `to` without being buried. It looks often enough to miss no block on the way.
    pub(crate) fn can_reach(&self, to: &Self, blocks: &mut impl FnMut(IVector) -> Form) -> bool {
        let stride = (2.0 * self.shape.core_half().min_element() + THINNEST).min(1.0);
        let looks = (self.at.distance(to.at) / stride).ceil().clamp(1.0, 32.0);
        (1..=looks as u32).map(|n| n as f32 / looks).all(|share| {
            let (at, rotation) = (self.at.lerp(to.at, share), self.rotation.lerp(to.rotation, share));
            !Self { at, rotation, ..*self }.is_buried(blocks)
        })
    }
}

pub(crate) fn cell_of(point: Vector) -> IVector {
    point.floor().as_ivec3()
}

pub(crate) fn box_in(cell: IVector, part: CellBox) -> Aabb {
    let corner = |mm: [u16; 3]| cell.as_vec3() + Vector::from(mm.map(f32::from)) / 1000.0;
    Aabb::new(corner(part.min), corner(part.max))
}

/// A yaw turns from +x towards +z, which is the other way round the engine's y axis.
fn angle(yaw: Yaw) -> f32 {
    -f32::from(yaw.0) * TAU / 65_536.0
}
