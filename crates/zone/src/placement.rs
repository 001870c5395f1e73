//! Finding where a body or a thing can be put. Spawns, respawns, teleports, dismounts and scripts all ask here.

use std::collections::{BTreeSet, BinaryHeap, VecDeque};

use hexshard_protocol::api::Kind;
use hexshard_world::{
    BlockPos, Body, CellBox, Form, Obstacle, Position, Solids, Stance, Terrain, Yaw, enter_box, is_clear_line,
};

use crate::area::Bounds;

/// How far from the wish a place is looked for, along the ground and up or down.
const NEAR_M: i32 = 3;
/// In a hex, a newcomer must be able to walk this far from the spawn point.
const HEX_WAY_OUT_M: i32 = 32;
/// An owner may want visitors to start in a small room.
const OWNED_WAY_OUT_M: i32 = 2;
/// The cells over which newcomers spread before they share them.
const SPREAD_CELLS: usize = 256;
/// Bounds the time of one search: past this, every cell counts as solid.
const MAX_LOOKUPS: u32 = 400_000;
/// So that a box which rests against a block is not taken to be inside it.
const SKIN_MM: i64 = 50;
const STEPS: [(i32, i32); 4] = [(-1, 0), (0, 1), (0, -1), (1, 0)];

/// What a place is wanted for.
pub(crate) enum Placing<'a> {
    /// A newcomer: on ground that they can walk away from, and in none of the cells that others stand in.
    Spawn { taken: &'a BTreeSet<BlockPos> },
    /// As wished if there is room, in the air too. Else on ground nearby, or else above what is in the way.
    Arrival(Footprint),
    /// On ground nearby.
    Ground(Footprint),
    /// A rider: no more than a step above the wish, and with no block or solid thing between it and the vehicle's middle.
    Dismount { from: Position, obstacles: Vec<Obstacle> },
}

impl<'a> Placing<'a> {
    /// `crowd` is given if the player is being sent to the spawn point.
    pub(crate) fn for_player(crowd: Option<&'a BTreeSet<BlockPos>>) -> Self {
        crowd.map_or(Self::Arrival(Footprint::PLAYER), |taken| Self::Spawn { taken })
    }
}

/// An upright box, whose position is the middle of its floor.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    /// Length along its facing, height and width.
    pub(crate) size_mm: [u32; 3],
    pub(crate) yaw: Yaw,
}

impl Footprint {
    pub(crate) const PLAYER: Self = Self { size_mm: Body::SIZE_MM, yaw: Yaw(0) };

    /// Whether the eye has a clear line to the box's nearest point, its middle or its top.
    pub(crate) fn is_seen(self, at: Position, eye: Position, solids: &mut impl Solids) -> bool {
        let [length, height, width] = self.size_mm.map(i64::from);
        let [ahead, above, right] = self.offset_of(at, eye);
        let within = |offset: i64, side: i64| offset.min(side / 2 - SKIN_MM).max(SKIN_MM - side / 2);
        let nearest =
            [within(ahead, length), height / 2 + within(above - height / 2, height), within(right, width)];
        let offsets = [nearest, [0, height / 2, 0], [0, height - SKIN_MM, 0]];
        offsets.into_iter().any(|offset| is_clear_line(eye, self.point(at, offset), solids))
    }

    /// The point that is `[ahead, above, right]` of the box's position.
    pub(crate) fn point(self, at: Position, [ahead, above, right]: [i64; 3]) -> Position {
        Position::new(
            at.x + self.yaw.project(ahead, -right),
            at.y + above,
            at.z + self.yaw.project(right, ahead),
        )
    }

    /// The reverse of [`Self::point`].
    pub(crate) fn offset_of(self, at: Position, point: Position) -> [i64; 3] {
        let (dx, dz) = (point.x - at.x, point.z - at.z);
        [self.yaw.project(dx, dz), point.y - at.y, self.yaw.project(dz, -dx)]
    }

    /// Of a thing, or with no kind of a standing player.
    pub(crate) fn of_kind(kind: Option<&Kind>, yaw: Yaw) -> Self {
        kind.map_or(Self::PLAYER, |kind| Self { size_mm: kind.size_mm, yaw })
    }

    pub(crate) fn of_player(stance: Stance) -> Self {
        Self { size_mm: [Body::SIZE_MM[0], stance.height_mm() as u32, Body::SIZE_MM[2]], ..Self::PLAYER }
    }

    fn extent(self, along_x: i64, along_z: i64) -> i64 {
        self.yaw.project(along_x, 0).abs() + self.yaw.project(0, along_z).abs()
    }

    /// The lowest and highest millimetres that it reaches along each axis.
    fn bounds(self, at: Position) -> (Position, Position) {
        let [length, height, width] = self.size_mm.map(i64::from);
        let (reach_x, reach_z) = (self.extent(length / 2, width / 2), self.extent(width / 2, length / 2));
        let low = Position::new(at.x - reach_x, at.y, at.z - reach_z);
        (low, Position::new(at.x + reach_x - 1, at.y + height - 1, at.z + reach_z - 1))
    }

    /// Whether its bounds take up any of a solid box of the cell.
    pub(crate) fn meets(self, at: Position, cell: BlockPos, form: Form) -> bool {
        let (low, high) = self.bounds(at);
        let (low, high) = (<[i64; 3]>::from(low), <[i64; 3]>::from(high));
        let corner = <[i32; 3]>::from(cell).map(|metres| i64::from(metres) * 1000);
        form.solid_boxes().any(|CellBox { min, max }| {
            (0..3).all(|axis| {
                corner[axis] + i64::from(min[axis]) <= high[axis]
                    && low[axis] < corner[axis] + i64::from(max[axis])
            })
        })
    }

    /// The cells of the box's lowest layer.
    fn floor(self, at: Position) -> Vec<BlockPos> {
        let [half_length, _, half_width] = self.size_mm.map(|mm| i64::from(mm) / 2);
        let (low, high) = self.bounds(at);
        let (low, high) = (low.block(), high.block());
        // A turned box and a cell overlap unless one of the box's own sides parts them.
        let half_cell = self.extent(500, 500);
        let is_under = |cell: &BlockPos| {
            let [ahead, _, right] = self.offset_of(at, cell.centre());
            ahead.abs() < half_length + half_cell && right.abs() < half_width + half_cell
        };
        let cells = (low.x..=high.x).flat_map(|x| (low.z..=high.z).map(move |z| BlockPos::new(x, low.y, z)));
        cells.filter(is_under).collect()
    }
}

/// Whether a player would pass through it from a point outside it, or would then stand in it.
fn bars_the_way(&Obstacle { position, yaw, size_mm }: &Obstacle, from: Position, feet: Position) -> bool {
    let own = |point| Footprint { size_mm, yaw }.offset_of(position, point).map(|mm| mm as f64);
    let (from, middle) = (own(from), own(feet.raised(Body::HEIGHT_MM / 2)));
    let [length, height, width] = size_mm.map(f64::from);
    let meets = |start: [f64; 3], end: [f64; 3], [side, upright]: [f64; 2]| {
        let (ahead, right) = (length / 2.0 + side, width / 2.0 + side);
        let travel = std::array::from_fn(|axis| end[axis] - start[axis]);
        enter_box(start, travel, [-ahead, -upright, -right], [ahead, height + upright, right]).is_some()
    };
    let half_player = [Body::HALF_WIDTH_MM, Body::HEIGHT_MM / 2].map(|mm| (mm - 1) as f64);
    !meets(from, from, [0.0; 2]) && (meets(from, middle, [0.0; 2]) || meets(middle, middle, half_player))
}

/// The place nearest to `wish` that suits, if there is one.
pub(crate) fn find_place(
    solids: &mut impl Solids,
    bounds: Bounds,
    wish: Position,
    placing: Placing<'_>,
) -> Option<Position> {
    let mut search = Search { solids, bounds, wish, lookups: 0 };
    match placing {
        Placing::Spawn { taken } => {
            let open_ground = search.open_ground().map(|cell| search.spread(cell, taken));
            search.lookups = 0;
            open_ground
                .map(|cell| Body::standing_in(cell).position)
                .or_else(|| search.arrival(Footprint::PLAYER))
        }
        Placing::Arrival(footprint) => search.arrival(footprint),
        Placing::Ground(footprint) => search.nearby(footprint, NEAR_M, |_, _| true),
        // A thing without a mass can glide into blocks, from where nothing is in sight.
        Placing::Dismount { from, .. } if search.is_solid(from.block()) => {
            search.wish = Position { y: wish.y, ..from };
            search.arrival(Footprint::PLAYER)
        }
        Placing::Dismount { from, obstacles } => {
            let is_in_sight = |search: &mut Search<'_, _>, at: Position| {
                is_clear_line(from, at.raised(Body::HEIGHT_MM / 2), search)
                    && !obstacles.iter().any(|obstacle| bars_the_way(obstacle, from, at))
            };
            if search.has_room(Footprint::PLAYER, wish) && is_in_sight(&mut search, wish) {
                return Some(wish);
            }
            search.nearby(Footprint::PLAYER, 1, is_in_sight)
        }
    }
}

struct Search<'a, S> {
    solids: &'a mut S,
    bounds: Bounds,
    wish: Position,
    lookups: u32,
}

impl<S: Solids> Solids for Search<'_, S> {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        self.lookups += 1;
        if self.lookups > MAX_LOOKUPS { Form::CUBE } else { self.solids.form(cell) }
    }
}

fn above(cell: BlockPos, metres: i32) -> BlockPos {
    BlockPos { y: cell.y + metres, ..cell }
}

/// The cells at the middle's level and within `radius_m` of it along each axis, ring by ring.
fn columns_around(middle: BlockPos, radius_m: i32) -> impl Iterator<Item = BlockPos> {
    let ring = |size: i32| {
        let square = (-size..=size).flat_map(|dx| (-size..=size).map(move |dz| (dx, dz)));
        let mut ring: Vec<_> = square.filter(|(dx, dz)| dx.abs().max(dz.abs()) == size).collect();
        ring.sort_by_key(|(dx, dz)| dx * dx + dz * dz);
        ring
    };
    (0..=radius_m).flat_map(ring).map(move |(dx, dz)| BlockPos::new(middle.x + dx, middle.y, middle.z + dz))
}

/// Metres up, the smallest first, to `max_rise_m` up and [`NEAR_M`] down.
fn levels(max_rise_m: i32) -> impl Iterator<Item = i32> {
    let others = (1..=NEAR_M).flat_map(|metres| [-metres, metres]);
    std::iter::once(0).chain(others).filter(move |&rise| rise <= max_rise_m)
}

impl<S: Solids> Search<'_, S> {
    /// The cell of the wish, whose height may be a little off a whole metre.
    fn wished_cell(&self) -> BlockPos {
        self.wish.raised(500).block()
    }

    fn has_room(&mut self, footprint: Footprint, at: Position) -> bool {
        let (floor, top) = (footprint.floor(at), at.raised(i64::from(footprint.size_mm[1]) - 1).block().y);
        let mut cells =
            (at.block().y..=top).flat_map(|y| floor.iter().map(move |&cell| BlockPos { y, ..cell }));
        cells.all(|cell| !footprint.meets(at, cell, self.form(cell)))
    }

    fn has_ground(&mut self, footprint: Footprint, at: Position) -> bool {
        footprint.floor(at).into_iter().any(|cell| self.is_solid(above(cell, -1)))
    }

    fn arrival(&mut self, footprint: Footprint) -> Option<Position> {
        let wish = self.wish;
        if self.has_room(footprint, wish) {
            return Some(wish);
        }
        self.nearby(footprint, NEAR_M, |_, _| true).or_else(|| {
            let heights = (wish.block().y + 1..=Terrain::BUILD_HEIGHTS.end).map(|y| i64::from(y) * 1000);
            heights.map(|y| Position { y, ..wish }).find(|&at| self.has_room(footprint, at))
        })
    }

    /// Straight above or below the wish, else in the middle of a cell.
    fn nearby(
        &mut self,
        footprint: Footprint,
        max_rise_m: i32,
        mut suits: impl FnMut(&mut Self, Position) -> bool,
    ) -> Option<Position> {
        let (bounds, middle) = (self.bounds, self.wished_cell());
        let straight = Position { y: i64::from(middle.y) * 1000, ..self.wish };
        let others = columns_around(middle, NEAR_M).map(|cell| Body::standing_in(cell).position);
        let columns = std::iter::once(straight).chain(others.filter(|&at| bounds.is_well_inside(at)));
        let mut places =
            columns.flat_map(|at| levels(max_rise_m).map(move |up| at.raised(i64::from(up) * 1000)));
        places.find(|&at| self.has_ground(footprint, at) && self.has_room(footprint, at) && suits(self, at))
    }

    fn has_headroom(&mut self, cell: BlockPos) -> bool {
        !self.is_solid(cell) && !self.is_solid(above(cell, 1))
    }

    /// Where a player who is let go in a free cell comes to rest.
    fn landing(&mut self, mut cell: BlockPos) -> BlockPos {
        while cell.y > 0 && !self.is_solid(above(cell, -1)) {
            cell.y -= 1;
        }
        cell
    }

    /// Where one step takes a player: along, up one block, or down any number.
    fn step(&mut self, from: BlockPos, (dx, dz): (i32, i32)) -> Option<BlockPos> {
        let beside = BlockPos::new(from.x + dx, from.y, from.z + dz);
        if !self.bounds.is_well_inside(beside.centre()) {
            None
        } else if self.has_headroom(beside) {
            Some(self.landing(beside))
        } else {
            Some(above(beside, 1)).filter(|&up| self.has_headroom(up) && !self.is_solid(above(from, 2)))
        }
    }

    /// The nearest cell with a way out: at about the wish's level, or else at any.
    fn open_ground(&mut self) -> Option<BlockPos> {
        let (way_out_m, radius_m) = match self.bounds {
            Bounds::Hex(_) => (HEX_WAY_OUT_M, HEX_WAY_OUT_M * 3 / 4),
            Bounds::Owned(_) => (OWNED_WAY_OUT_M, NEAR_M),
        };
        let (bounds, middle, mut dead_ends) = (self.bounds, self.wished_cell(), BTreeSet::new());
        let columns = || columns_around(middle, radius_m).filter(|cell| bounds.is_well_inside(cell.centre()));
        for cell in columns().flat_map(|column| levels(NEAR_M).map(move |up| above(column, up))) {
            let is_standable = self.is_solid(above(cell, -1)) && self.has_headroom(cell);
            if is_standable && self.has_way_out(cell, way_out_m, &mut dead_ends) {
                return Some(cell);
            }
        }
        columns().find_map(|column| {
            let mut upwards = (column.y..=Terrain::BUILD_HEIGHTS.end).map(|y| BlockPos { y, ..column });
            let free = upwards.find(|&cell| self.has_headroom(cell))?;
            Some(self.landing(free)).filter(|&cell| self.has_way_out(cell, way_out_m, &mut dead_ends))
        })
    }

    /// Whether a player can walk from `start` to `distance_m` from the wish. If not, all that they can reach
    /// becomes a dead end, which later searches skip.
    fn has_way_out(&mut self, start: BlockPos, distance_m: i32, dead_ends: &mut BTreeSet<BlockPos>) -> bool {
        let middle = self.wished_cell();
        let metres_out = |cell: BlockPos| (cell.x - middle.x).abs().max((cell.z - middle.z).abs());
        let mut furthest_first = BinaryHeap::from_iter(dead_ends.insert(start).then_some((0, start)));
        while let Some((metres, cell)) = furthest_first.pop() {
            if metres >= distance_m {
                return true;
            }
            let next = STEPS.into_iter().filter_map(|step| self.step(cell, step));
            furthest_first.extend(next.filter(|&to| dead_ends.insert(to)).map(|to| (metres_out(to), to)));
        }
        false
    }

    /// The nearest free cell from which a player can walk back to `start`.
    fn spread(&mut self, start: BlockPos, taken: &BTreeSet<BlockPos>) -> BlockPos {
        let (mut seen, mut nearest_first) = (BTreeSet::from([start]), VecDeque::from([start]));
        while let Some(cell) = nearest_first.pop_front().filter(|_| seen.len() < SPREAD_CELLS) {
            if !taken.contains(&cell) {
                return cell;
            }
            for (dx, dz) in STEPS {
                let next = self.step(cell, (dx, dz)).filter(|&to| self.step(to, (-dx, -dz)) == Some(cell));
                nearest_first.extend(next.filter(|&to| seen.insert(to)));
            }
        }
        seen.iter().nth(taken.len() % seen.len()).copied().unwrap_or(start)
    }
}
