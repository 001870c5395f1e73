//! The blocks and solid things as a path search sees them: where a body of one size can stand, and get from there.
//!
//! A path goes from spot to spot. Spots lie a metre apart, each in the middle of as many cells as the body needs.

use std::ops::RangeInclusive;

use hexshard_protocol::EntityId;
use hexshard_world::{BlockPos, Mover, Nature, Obstacle, Position, Solids, is_clear_line, level_distance_mm};

use super::limits::Limits;
use crate::world::World;

/// The highest ledge that the movement step walks up.
pub(super) const STEP_MM: i64 = 1000;
const MAX_DROP_MM: i64 = 3000;
/// Liquid at this height above the floor is more than one block deep.
const DEEP_MM: i64 = 1200;
const DEEP_WATER_COST_MM: i64 = 4000;
const THING_COST_MM: i64 = 15_000;
/// How far apart the places are at which a straight line is tested.
const SAMPLE_MM: i64 = 500;
/// The solid things that were fetched for one place serve for others this near.
const SAME_THINGS_MM: i64 = 2000;

const NEIGHBOURS: [(i64, i64); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The eight places a metre around a spot, at its height.
pub(super) fn neighbours(spot: Position) -> impl Iterator<Item = Position> {
    NEIGHBOURS.into_iter().map(move |(dx, dz)| Position::new(spot.x + dx * 1000, spot.y, spot.z + dz * 1000))
}

/// What a path does about solid things.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Things {
    /// It goes through them if the way round is long, since they may have moved by then.
    Avoided,
    Impassable,
}

/// A rectangle seen from above, as `[x, z]`. It includes its low sides only.
#[derive(Clone, Copy)]
struct Patch {
    min: [i64; 2],
    max: [i64; 2],
}

impl Patch {
    fn point(Position { x, z, .. }: Position) -> Self {
        Self { min: [x, z], max: [x + 1, z + 1] }
    }

    /// What a body covers on its way from one place to the other.
    fn swept(a: Position, b: Position, half_width_mm: i64) -> Self {
        Self {
            min: [a.x.min(b.x) - half_width_mm, a.z.min(b.z) - half_width_mm],
            max: [a.x.max(b.x) + half_width_mm, a.z.max(b.z) + half_width_mm],
        }
    }
}

fn cells(from_mm: i64, to_mm: i64) -> std::ops::Range<i64> {
    from_mm.div_euclid(1000)..(to_mm - 1).div_euclid(1000) + 1
}

/// A short move that a body can make.
#[derive(Clone, Copy)]
struct Move {
    to: Position,
    /// The greatest height of its feet on the way.
    peak_mm: i64,
}

pub(super) struct Ground<'a> {
    world: &'a mut World,
    walker: EntityId,
    mover: Mover,
    limits: Limits,
    /// Where the solid things were last fetched for, and what they were.
    things: Option<(Position, Vec<Obstacle>)>,
    work: i64,
}

impl<'a> Ground<'a> {
    pub(super) fn new(world: &'a mut World, walker: EntityId, mover: Mover) -> Self {
        Self { limits: Limits::of(world), world, walker, mover, things: None, work: 0 }
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// So far, in units of one look at a cell.
    pub(super) fn work(&self) -> i64 {
        self.work
    }

    pub(super) fn add_work(&mut self, work: i64) {
        self.work += work;
    }

    pub(super) fn chunks_made(&self) -> u64 {
        self.world.blocks().chunks_made()
    }

    /// The side of the square of cells that the body needs.
    pub(super) fn side_mm(&self) -> i64 {
        (2 * self.mover.half_width_mm + 999) / 1000 * 1000
    }

    /// The spots within `reach_mm` of the place along x and along z, at its height.
    pub(super) fn spots_around(&self, at: Position, reach_mm: i64) -> Vec<Position> {
        let offset = self.side_mm() / 2 % 1000;
        let along = |mm: i64| {
            let metres =
                (mm - reach_mm - offset + 999).div_euclid(1000)..=(mm + reach_mm - offset).div_euclid(1000);
            metres.map(move |metre| metre * 1000 + offset)
        };
        along(at.x).flat_map(|x| along(at.z).map(move |z| Position::new(x, at.y, z))).collect()
    }

    /// Gives the top of each solid box that is over the patch, and partly between the two heights.
    fn for_each_top(&mut self, patch: Patch, low: i64, high: i64, mut found: impl FnMut(i64)) {
        let (min, max) = ([patch.min[0], low, patch.min[1]], [patch.max[0], high, patch.max[1]]);
        let blocks = self.world.solids();
        for y in cells(low, high) {
            for z in cells(min[2], max[2]) {
                for x in cells(min[0], max[0]) {
                    self.work += 1;
                    let form = blocks.form(BlockPos::new(x as i32, y as i32, z as i32));
                    if !form.is_solid() {
                        continue;
                    }
                    let corner = [x * 1000, y * 1000, z * 1000];
                    for part in form.solid_boxes() {
                        let overlaps = |axis: usize| {
                            corner[axis] + i64::from(part.min[axis]) < max[axis]
                                && corner[axis] + i64::from(part.max[axis]) > min[axis]
                        };
                        if overlaps(0) && overlaps(1) && overlaps(2) {
                            found(corner[1] + i64::from(part.max[1]));
                        }
                    }
                }
            }
        }
    }

    /// `None` if nothing solid is over the patch between the two heights.
    fn highest_top(&mut self, patch: Patch, low: i64, high: i64) -> Option<i64> {
        let mut highest = None;
        self.for_each_top(patch, low, high, |top| highest = highest.max(Some(top)));
        highest
    }

    /// What something would land on that fell from `y`, where it is free.
    fn floor_below(&mut self, patch: Patch, y: i64, depth_mm: i64) -> Option<i64> {
        let mut layers = cells(y - depth_mm - 1, y).rev();
        let floor =
            layers.find_map(|layer| self.highest_top(patch, layer * 1000, y.min(layer * 1000 + 1000)));
        floor.filter(|&floor| floor >= y - depth_mm)
    }

    /// One step towards the ground at a point: up out of what is solid, or down through the air. Says whether it is there.
    pub(super) fn settle(&mut self, point: &mut Position) -> bool {
        const DEPTH_MM: i64 = 16_000;
        let patch = Patch::point(*point);
        if let Some(top) = self.highest_top(patch, point.y, point.y + 1) {
            point.y = top;
            return false;
        }
        let floor = self.floor_below(patch, point.y, DEPTH_MM);
        point.y = floor.unwrap_or(point.y - DEPTH_MM);
        floor.is_some()
    }

    /// Where the body can stand above and below a spot.
    pub(super) fn floors(&mut self, spot: Position, heights: RangeInclusive<i64>) -> Vec<Position> {
        let Mover { half_width_mm, height_mm, .. } = self.mover;
        let (patch, mut tops) = (Patch::swept(spot, spot, half_width_mm), Vec::new());
        if self.limits.allows(spot, half_width_mm) {
            self.for_each_top(patch, heights.start() - 1, *heights.end(), |top| tops.push(top));
        }
        tops.sort_unstable();
        tops.dedup();
        tops.retain(|&y| heights.contains(&y) && self.highest_top(patch, y, y + height_mm).is_none());
        tops.into_iter().map(|y| Position { y, ..spot }).collect()
    }

    /// A move of at most a metre along x and along z, up a step if it must, and then down to the floor.
    fn cross(&mut self, from: Position, to: Position, max_drop_mm: i64) -> Option<Move> {
        let Mover { half_width_mm, height_mm, .. } = self.mover;
        if !self.limits.allows(to, half_width_mm) {
            return None;
        }
        let (swept, mut peak_mm) = (Patch::swept(from, to, half_width_mm), from.y);
        while let Some(top) = self.highest_top(swept, peak_mm, peak_mm + height_mm) {
            if top > from.y + STEP_MM {
                return None;
            }
            peak_mm = top;
        }
        // A low body could otherwise rise through a thin ceiling.
        let start = Patch::swept(from, from, half_width_mm);
        if peak_mm > from.y + height_mm && self.highest_top(start, from.y, peak_mm).is_some() {
            return None;
        }
        let y = self.floor_below(Patch::swept(to, to, half_width_mm), peak_mm, max_drop_mm)?;
        Some(Move { to: Position { y, ..to }, peak_mm })
    }

    fn is_in_deep_water(&mut self, feet: Position) -> bool {
        self.work += 1;
        self.world.solids().form(feet.raised(DEEP_MM).block()).nature == Nature::Liquid
    }

    fn touches_thing(&mut self, feet: Position) -> bool {
        self.things.take_if(|(fetched_at, _)| fetched_at.distance_mm(feet) > SAME_THINGS_MM);
        let (_, things) = self.things.get_or_insert_with(|| {
            let things = self.world.obstacles_near(feet, self.walker);
            self.work += 4 * things.len() as i64;
            (feet, things)
        });
        self.work += things.len() as i64;
        !things.is_empty() && !self.mover.fits(feet, &mut |_: BlockPos| false, things)
    }

    /// Where the body ends up if it goes to a neighbouring spot, and what that costs, as a length.
    pub(super) fn link(&mut self, from: Position, spot: Position, things: Things) -> Option<(Position, i64)> {
        let Move { to, peak_mm } = self.cross(from, spot, MAX_DROP_MM)?;
        let (rise_mm, drop_mm) = (peak_mm - from.y, peak_mm - to.y);
        let mut cost = level_distance_mm(from, to) + rise_mm / 4 + (drop_mm - STEP_MM).max(0);
        if self.is_in_deep_water(to) {
            cost += DEEP_WATER_COST_MM;
        }
        let halfway = Position::new(from.x.midpoint(to.x), peak_mm, from.z.midpoint(to.z));
        if self.touches_thing(to) || self.touches_thing(halfway) {
            if things == Things::Impassable && !self.touches_thing(from) {
                return None;
            }
            cost += THING_COST_MM;
        }
        Some((to, cost))
    }

    /// The spots above and below `neighbour` from which [`Self::link`] leads to `to`, with its cost.
    pub(super) fn links_into(
        &mut self,
        to: Position,
        neighbour: Position,
        things: Things,
    ) -> Vec<(Position, i64)> {
        let floors = self.floors(neighbour, to.y - STEP_MM..=to.y + MAX_DROP_MM);
        let link = |from| Some((from, self.link(from, to, things).filter(|&(end, _)| end == to)?.1));
        floors.into_iter().filter_map(link).collect()
    }

    /// The spots by which a body that may be anywhere gets on to a path, with their costs.
    pub(super) fn first_spots(&mut self, from: Position, things: Things) -> Vec<(Position, i64)> {
        let spots = self.spots_around(from, 1000);
        let mut first: Vec<_> = spots.iter().filter_map(|&spot| self.link(from, spot, things)).collect();
        if first.is_empty() && things == Things::Impassable {
            first = self.first_spots(from, Things::Avoided);
        }
        first
    }

    /// Where a straight walk ends, if it meets no wall, no drop of more than a step, and nothing that `objects`.
    fn walk_straight(
        &mut self,
        from: Position,
        to: Position,
        objects: impl Fn(&mut Self, Position) -> bool,
    ) -> Option<Position> {
        let (dx, dz) = (to.x - from.x, to.z - from.z);
        let (samples, mut at) = (dx.abs().max(dz.abs()) / SAMPLE_MM + 1, from);
        for n in 1..=samples {
            let next = Position::new(from.x + dx * n / samples, at.y, from.z + dz * n / samples);
            at = self.cross(at, next, STEP_MM)?.to;
            // Its edge alone might carry it over a hole at every sample, and not in between.
            self.floor_below(Patch::point(at), at.y, self.side_mm())?;
            if objects(self, at) {
                return None;
            }
        }
        Some(at)
    }

    /// The last stretch, from a spot to a goal near it, whatever is there.
    pub(super) fn approach(&mut self, from: Position, goal: Position) -> Option<Position> {
        self.walk_straight(from, goal, |_, _| false)
    }

    /// Whether a straight line can replace the part of a path between two of its places.
    pub(super) fn is_shortcut(&mut self, from: Position, to: Position) -> bool {
        let is_wet = self.is_in_deep_water(from) && self.is_in_deep_water(to);
        let objects =
            |ground: &mut Self, at| !is_wet && ground.is_in_deep_water(at) || ground.touches_thing(at);
        self.walk_straight(from, to, objects) == Some(to)
    }

    /// Whether no block is between the body, standing on `feet`, and a point near it.
    pub(super) fn sees(&mut self, feet: Position, point: Position) -> bool {
        self.work += 8 + feet.distance_mm(point) / 200;
        is_clear_line(feet.raised(self.mover.height_mm * 3 / 4), point, self.world.solids())
    }
}
