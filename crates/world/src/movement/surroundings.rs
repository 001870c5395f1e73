//! The blocks and obstacles around a body, and how far they let it move.
//!
//! Every move is swept along one axis, so no speed passes through anything. What a body already overlaps does not
//! stop it. Each answer is a least or a greatest over what is near, so the order of obstacles never matters.

use serde::{Deserialize, Serialize};

use super::STEP_MM;
use super::prism::{Axis, Contact, Hull, Prism};
use crate::angle::{UNIT, Yaw};
use crate::cuboid::Cuboid;
use crate::form::Solids;
use crate::form::{CellBox, Form, Nature};
use crate::position::{BlockPos, Position};

/// A solid thing: an upright box that stops bodies, and on which they can stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obstacle {
    /// The middle of its base.
    pub position: Position,
    pub yaw: Yaw,
    /// Length along its facing, height and width. Each counts from 1 mm to 256 m.
    pub size_mm: [u32; 3],
}

impl Obstacle {
    /// A step needs the solid things whose boxes are within this of its body's. More change nothing.
    pub const RANGE_MM: i64 = 8000;

    /// No box of this size reaches further from its position along the ground, however it is turned.
    pub fn reach_mm([length, _, width]: [u32; 3]) -> i64 {
        (i64::from(length) + i64::from(width)) / 2
    }

    /// Whether the step of a body of this length, height and width needs it. The sizes count, because a large
    /// box reaches far from its position.
    pub fn is_near(&self, position: Position, size_mm: [u32; 3]) -> bool {
        let level_mm = Self::RANGE_MM + Self::reach_mm(self.size_mm) + Self::reach_mm(size_mm);
        let upright_mm = Self::RANGE_MM + i64::from(self.size_mm[1].max(size_mm[1]));
        let is_within = |a: i64, b: i64, most_mm: i64| a.abs_diff(b) <= most_mm.unsigned_abs();
        is_within(self.position.x, position.x, level_mm)
            && is_within(self.position.z, position.z, level_mm)
            && is_within(self.position.y, position.y, upright_mm)
    }

    fn prism(&self) -> Prism {
        Hull::turned(self.size_mm.map(|mm| mm.clamp(1, 256_000).into()), self.yaw).at(self.position)
    }
}

/// What a body is inside, from the least confining to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Inside {
    Nothing,
    Obstacle,
    /// A block's box that is less than its whole cell.
    Shape,
    Cube,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Overlap {
    pub(super) inside: Inside,
    pub(super) is_climbable: bool,
    /// How far above the body's feet is the highest top of what it might be lifted onto, or 0.
    depth_mm: i64,
}

/// What stops a level move.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    contact: Contact,
    /// The highest top of all that is in the way.
    top: i64,
}

pub(super) struct Surroundings<'a, S> {
    solids: &'a mut S,
    obstacles: Vec<Prism>,
    /// Cells that were last found to hold nothing solid. Most steps stay within them, and need not read them again.
    clear: Option<Cuboid>,
}

impl<'a, S: Solids> Surroundings<'a, S> {
    pub(super) fn new(solids: &'a mut S, obstacles: &[Obstacle]) -> Self {
        let obstacles = obstacles.iter().filter(|it| it.position.is_in_range()).map(Obstacle::prism);
        Self { solids, obstacles: obstacles.collect(), clear: None }
    }

    pub(super) fn is_liquid(&mut self, point: Position) -> bool {
        self.solids.form(point.block()).nature == Nature::Liquid
    }

    pub(super) fn overlap(&mut self, hull: Hull, at: Position) -> Overlap {
        let body = hull.at(at);
        let mut found = Overlap { inside: Inside::Nothing, is_climbable: false, depth_mm: 0 };
        let (cells, mut is_clear) = (cells_between(body.corners()), true);
        self.each_cell(cells, |cell, form| {
            is_clear &= !form.is_solid();
            found.is_climbable |= form.nature == Nature::Climbable;
            for part in form.solid_boxes() {
                let block = Prism::of_block(cell, part);
                if body.overlaps(&block) {
                    let inside = if part == CellBox::WHOLE { Inside::Cube } else { Inside::Shape };
                    found.inside = found.inside.max(inside);
                    found.depth_mm = found.depth_mm.max(block.top() - at.y);
                }
            }
        });
        self.clear = is_clear.then_some(cells);
        for obstacle in self.obstacles.iter().filter(|obstacle| is_in(&body, obstacle)) {
            found.inside = found.inside.max(Inside::Obstacle);
            if !is_deep_in(&body, obstacle) {
                found.depth_mm = found.depth_mm.max(obstacle.top() - at.y);
            }
        }
        found
    }

    pub(super) fn fits(&mut self, hull: Hull, at: Position) -> bool {
        self.overlap(hull, at).inside == Inside::Nothing
    }

    /// Leaves out, from now on, the obstacles that a body is too deep in to be lifted onto.
    pub(super) fn ignore_enclosing(&mut self, hull: Hull, at: Position) {
        let body = hull.at(at);
        self.obstacles.retain(|obstacle| !(is_in(&body, obstacle) && is_deep_in(&body, obstacle)));
    }

    /// On top of what a body overlaps, if that is no more than a step up and it has room there.
    pub(super) fn lift(
        &mut self,
        hull: Hull,
        at: Position,
        Overlap { depth_mm, .. }: Overlap,
    ) -> Option<Position> {
        let can_lift = (1..=STEP_MM).contains(&depth_mm)
            && self.sweep_vertical(hull, at, depth_mm) == depth_mm
            && self.fits(hull, at.raised(depth_mm));
        can_lift.then_some(at.raised(depth_mm))
    }

    /// How much of a move up or down is free.
    pub(super) fn sweep_vertical(&mut self, hull: Hull, from: Position, mm: i64) -> i64 {
        // The usual case, standing on a cube, takes one look.
        if mm < 0 && from.y % 1000 == 0 && self.solids.form(from.raised(-1).block()) == Form::CUBE {
            return 0;
        }
        let body = hull.at(from);
        let (mut low, mut high) = body.corners();
        (low.y, high.y) = match mm {
            0 => return 0,
            1.. => (high.y + 1, high.y + mm),
            _ => (low.y + mm, low.y - 1),
        };
        let mut free_mm = mm.abs();
        self.each_solid((low, high), |solid| {
            let gap = if mm > 0 { solid.bottom() - body.top() } else { body.bottom() - solid.top() };
            if (0..free_mm).contains(&gap) && body.overlaps_in_plan(solid) {
                free_mm = gap;
            }
        });
        free_mm * mm.signum()
    }

    pub(super) fn sweep(&mut self, hull: Hull, from: Position, axis: Axis, mm: i64) -> Option<Hit> {
        let body = hull.at(from);
        let (low, high) = body.corners();
        // An aligned hull can meet only what is beyond its leading face.
        let skipped = if hull.is_aligned() { 2 * axis.of(hull.reach()) - 1 } else { 0 };
        let swept = match mm {
            0 => return None,
            1.. => (axis.moved(low, skipped), axis.moved(high, mm)),
            _ => (axis.moved(low, mm), axis.moved(high, -skipped)),
        };
        let mut hit: Option<Hit> = None;
        self.each_solid(swept, |solid| {
            if let Some(contact) = body.sweep(solid, axis, mm) {
                let so_far = hit.unwrap_or(Hit { contact, top: solid.top() });
                hit = Some(Hit { contact: contact.min(so_far.contact), top: solid.top().max(so_far.top) });
            }
        });
        hit
    }

    /// As far as a level move is free.
    pub(super) fn advance(&mut self, hull: Hull, from: Position, axis: Axis, mm: i64) -> Position {
        let free_mm = self.sweep(hull, from, axis, mm).map_or(mm.abs(), |hit| hit.contact.free_mm);
        axis.moved(from, free_mm * mm.signum())
    }

    /// The least rise, up to `most_mm`, that a body has room for and after which the move that gave `hit` is free.
    pub(super) fn ledge(
        &mut self,
        hull: Hull,
        from: Position,
        axis: Axis,
        mm: i64,
        hit: Hit,
        most_mm: i64,
    ) -> Option<i64> {
        let mut rise = hit.top - from.y;
        while rise <= most_mm {
            match self.sweep(hull, from.raised(rise), axis, mm) {
                Some(higher) => rise = higher.top - from.y,
                None => return (self.sweep_vertical(hull, from, rise) == rise).then_some(rise),
            }
        }
        None
    }

    /// Ends the move that gave `hit`: up to the face, and along it if it is slanted and `allows` the place.
    pub(super) fn slide(
        &mut self,
        hull: Hull,
        from: Position,
        axis: Axis,
        mm: i64,
        hit: Hit,
        allows: impl Fn(Position) -> bool,
    ) -> Position {
        let Contact { free_mm, normal } = hit.contact;
        let touching = axis.moved(from, free_mm * mm.signum());
        let (left, across) = (mm - free_mm * mm.signum(), axis.other().of(normal));
        // One more millimetre outweighs the rounding, which would otherwise hold a body at a grazing angle.
        let sideways = -left * axis.of(normal) * across;
        let aside = self.advance(hull, touching, axis.other(), sideways / (UNIT * UNIT) + sideways.signum());
        let slid = self.advance(hull, aside, axis, left * across * across / (UNIT * UNIT));
        if allows(slid) { slid } else { touching }
    }

    fn each_cell(&mut self, Cuboid { min: low, max: high }: Cuboid, mut visit: impl FnMut(BlockPos, Form)) {
        for y in low.y..high.y + 1 {
            for z in low.z..high.z + 1 {
                for x in low.x..high.x + 1 {
                    let cell = BlockPos::new(x, y, z);
                    let form = self.solids.form(cell);
                    if form.nature != Nature::Passable {
                        visit(cell, form);
                    }
                }
            }
        }
    }

    /// Visits at least all that is solid between two corners.
    fn each_solid(&mut self, corners: (Position, Position), mut visit: impl FnMut(&Prism)) {
        let cells = cells_between(corners);
        if !self.clear.is_some_and(|clear| clear.contains(cells.min) && clear.contains(cells.max)) {
            self.each_cell(cells, |cell, form| {
                for part in form.solid_boxes() {
                    visit(&Prism::of_block(cell, part));
                }
            });
        }
        for obstacle in self.obstacles.iter().filter(|obstacle| is_between(obstacle, corners)) {
            visit(obstacle);
        }
    }
}

#[inline]
fn cells_between((low, high): (Position, Position)) -> Cuboid {
    Cuboid { min: low.block(), max: high.block() }
}

fn is_between(obstacle: &Prism, (low, high): (Position, Position)) -> bool {
    let is_ordered = |a: Position, b: Position| a.x <= b.x && a.y <= b.y && a.z <= b.z;
    let (own_low, own_high) = obstacle.corners();
    is_ordered(own_low, high) && is_ordered(low, own_high)
}

fn is_in(body: &Prism, obstacle: &Prism) -> bool {
    is_between(obstacle, body.corners()) && body.overlaps(obstacle)
}

/// Only a body whose feet are in an obstacle's upper half is lifted onto it. Two solid walkers in one place would
/// otherwise lift each other for ever.
fn is_deep_in(body: &Prism, obstacle: &Prism) -> bool {
    2 * body.bottom() < obstacle.bottom() + obstacle.top()
}
