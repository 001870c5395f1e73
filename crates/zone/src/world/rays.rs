//! What a ray meets: blocks, this zone's and its neighbours', and entities as some player saw them.

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::{Property, Rotation};
use hexshard_world::{Block, BlockPos, Body, Contact, Pitch, Position, Yaw, enter_box, trace_blocks};

use super::{Appearance, World};
use crate::grid::{GridCell, NEAR_M};
use crate::rules::RayHit;
use crate::transient::TICK_PARTS;

/// The furthest that a player, a walker or a vehicle goes in a tick. A rewound ray can miss what is faster.
const MAX_STEP_MM: i64 = 1300;
const PLAYER_RADIUS_MM: i64 = Body::HALF_WIDTH_MM * 3 / 2;

/// How far back in time a player's targets are taken.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rewind {
    /// In 256ths of a tick: for those near the viewer, and for the rest, which a client draws later.
    near: i32,
    far: i32,
    viewer: Position,
}

impl Rewind {
    /// Where the viewer drew it.
    pub(crate) fn position_of(self, shown: &Appearance) -> Position {
        let is_near =
            self.near == self.far || GridCell::at(self.viewer).reaches(GridCell::of(shown.pose()), NEAR_M);
        shown.position_before(if is_near { self.near } else { self.far })
    }

    /// How far anything can be from where the viewer drew it.
    pub(crate) fn slack_mm(self) -> i64 {
        i64::from(self.far.min(Appearance::TRAIL_PARTS)) * MAX_STEP_MM / i64::from(TICK_PARTS)
    }
}

/// A box's own axes, as unit vectors: ahead, up and to the right.
struct Axes([[f64; 3]; 3]);

impl Axes {
    const WORLD: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);

    fn of_yaw(yaw: Yaw) -> Self {
        let [x, _, z] = Pitch(0).direction(yaw);
        Self([[x, 0.0, z], [0.0, 1.0, 0.0], [-z, 0.0, x]])
    }

    fn of_quaternion(quaternion: [f32; 4]) -> Self {
        let [x, y, z, w] = quaternion.map(f64::from);
        Self([
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w), 2.0 * (x * z - y * w)],
            [2.0 * (x * y - z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + x * w)],
            [2.0 * (x * z + y * w), 2.0 * (y * z - x * w), 1.0 - 2.0 * (x * x + y * y)],
        ])
    }

    fn to_world(&self, own: [f64; 3]) -> [f64; 3] {
        std::array::from_fn(|part| (0..3).map(|axis| self.0[axis][part] * own[axis]).sum())
    }

    fn to_own(&self, world: [f64; 3]) -> [f64; 3] {
        self.0.map(|axis| (0..3).map(|part| axis[part] * world[part]).sum())
    }
}

/// An entity's box.
pub(crate) struct Hitbox {
    middle: [f64; 3],
    half_mm: [f64; 3],
    axes: Axes,
}

fn point(position: Position) -> [f64; 3] {
    <[i64; 3]>::from(position).map(|mm| mm as f64)
}

fn minus(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

impl Hitbox {
    /// `None` for a kind that the game no longer has.
    pub(crate) fn of(manifest: &Manifest, shown: &Appearance, at: Position) -> Option<Self> {
        let (size_mm, axes) = if shown.description().entity.player().is_some() {
            let width = 2 * Body::HALF_WIDTH_MM;
            ([width, shown.stance().height_mm(), width], Axes::WORLD)
        } else {
            let tumbled = shown.number(Property::ROTATION).map(Rotation::unpacked);
            let axes = tumbled.map(|it| Axes::of_quaternion(it.quaternion()));
            let size_mm = manifest.kind(shown.description().kind)?.size_mm.map(i64::from);
            (size_mm, axes.unwrap_or_else(|| Axes::of_yaw(shown.pose().facing())))
        };
        let half_mm = size_mm.map(|mm| mm as f64 / 2.0);
        Some(Self { middle: point(at.raised(size_mm[1] / 2)), half_mm, axes })
    }

    fn contact(&self, from: Position, to: Position) -> Option<Contact> {
        let start = self.axes.to_own(minus(point(from), self.middle));
        let travel = self.axes.to_own(minus(point(to), point(from)));
        let contact = enter_box(start, travel, self.half_mm.map(|mm| -mm), self.half_mm)?;
        Some(Contact { normal: self.axes.to_world(contact.normal), ..contact })
    }

    /// The point at an offset from its middle, in its own axes.
    fn point_at(&self, offset: [f64; 3]) -> Position {
        let turned = self.axes.to_world(offset);
        std::array::from_fn::<_, 3, _>(|axis| (self.middle[axis] + turned[axis]).round() as i64).into()
    }

    /// Points just within it, at which it may be seen from `from`: the nearest, its middle and its top.
    pub(crate) fn exposed_points(&self, from: Position) -> [Position; 3] {
        let (offset, inner) =
            (self.axes.to_own(minus(point(from), self.middle)), self.half_mm.map(|mm| mm * 0.95));
        let nearest = std::array::from_fn(|axis| offset[axis].clamp(-inner[axis], inner[axis]));
        [nearest, [0.0; 3], [0.0, inner[1], 0.0]].map(|offset| self.point_at(offset))
    }
}

/// How far from its position, along the ground, any entity's box reaches.
pub(super) fn widest_radius_mm(manifest: &Manifest) -> i64 {
    let radii = manifest.kinds.iter().map(|kind| {
        let [length, height, width] = kind.size_mm.map(i64::from);
        Position::new(length, if kind.tumbles { height } else { 0 }, width).distance_mm(Position::default())
            / 2
    });
    radii.fold(PLAYER_RADIUS_MM, i64::max)
}

/// A ray from one point to another.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub(crate) from: Position,
    pub(crate) to: Position,
    pub(crate) rewind: Rewind,
    /// Whether it hits an entity within which it starts.
    pub(crate) hits_at_start: bool,
}

impl World {
    /// For a client that was `lag` behind in the tick `tick`.
    pub(crate) fn rewind(&self, viewer: Position, tick: u32, lag: u16) -> Rewind {
        let near = i32::from(lag) + self.tick.wrapping_sub(tick).min(64) as i32 * TICK_PARTS;
        Rewind { near, far: near + i32::from(self.key_interval.saturating_sub(1)) * TICK_PARTS, viewer }
    }

    /// As [`widest_radius_mm`] gives it.
    pub(crate) fn widest_radius_mm(&self) -> i64 {
        self.widest_radius_mm
    }

    /// The first block, or entity that `is_target` accepts, on the ray. Blocks count as they are committed.
    pub(crate) fn cast(&mut self, ray: Ray, is_target: impl Fn(&Appearance) -> bool) -> Option<RayHit> {
        let block = trace_blocks(ray.from, ray.to, &mut self.blocks.distant());
        let block = block.map(|(cell, contact)| (cell, self.blocks.peek(cell), contact));
        self.nearer_of(ray, block, is_target)
    }

    /// The block that the ray has been found to meet, unless an entity is in front of it.
    pub(super) fn nearer_of(
        &self,
        ray: Ray,
        block: Option<(BlockPos, Block, Contact)>,
        is_target: impl Fn(&Appearance) -> bool,
    ) -> Option<RayHit> {
        let share = block.map_or(1.0, |(_, _, contact)| contact.share);
        let hit = |contact: Contact, entity, block| RayHit {
            position: contact.position(ray.from, ray.to),
            normal: contact.normal,
            entity,
            block,
        };
        match self.first_entity(ray, share, is_target) {
            Some((id, contact)) => Some(hit(contact, Some(id), None)),
            None => block.map(|(cell, block, contact)| hit(contact, None, Some((cell, block)))),
        }
    }

    /// Before that share of the ray.
    fn first_entity(
        &self,
        ray: Ray,
        share: f64,
        is_target: impl Fn(&Appearance) -> bool,
    ) -> Option<(EntityId, Contact)> {
        let (from, end) = (ray.from, Contact { share, normal: [0.0; 3] }.position(ray.from, ray.to));
        let (dx, dz) = (end.x - from.x, end.z - from.z);
        let length_mm = Position { y: from.y, ..end }.distance_mm(from) + 1;
        // Measured across the ray's shadow on the ground, which rules out nearly all with one product.
        let is_within = |at: Position, radius_mm: i64| {
            ((at.x - from.x) * dz - (at.z - from.z) * dx).abs() <= radius_mm * length_mm
        };
        let (slack_mm, mut first) = (ray.rewind.slack_mm(), None::<(EntityId, Contact)>);
        for cell in GridCell::along(from, end, self.widest_radius_mm + slack_mm) {
            for (id, entity) in self.entities.in_cell(cell) {
                let radius_mm = if id.player().is_some() { PLAYER_RADIUS_MM } else { self.widest_radius_mm };
                if let Some(shown) = entity.appearance()
                    && is_within(shown.pose().position(), radius_mm + slack_mm)
                    && let at = ray.rewind.position_of(shown)
                    && is_within(at, radius_mm)
                    && let Some(contact) =
                        Hitbox::of(&self.manifest, shown, at).and_then(|it| it.contact(from, ray.to))
                    && contact.share < first.map_or(share, |(_, nearest)| nearest.share)
                    && (ray.hits_at_start || contact.share > 0.0)
                    && is_target(shown)
                {
                    first = Some((id, contact));
                }
            }
        }
        first
    }
}
