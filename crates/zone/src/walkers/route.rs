//! A planned route, and how far along it a walker is.

use hexshard_world::{Body, Cuboid, Edges, Fence, Mover, Position, Yaw, level_distance_mm};

use super::gait::{AT_MM, Stride};
use super::ground::STEP_MM;
use super::limits::Limits;

/// A walker steers for a point at least this far ahead on its line, so that it keeps to the line.
const LOOK_AHEAD_MM: i64 = 200;
/// Changes this near to a route have it planned again. One that falls short of its goal heeds them from further off.
const HEEDED_MM: i64 = 4000;
const HEEDED_IF_SHORT_MM: i64 = 48_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Goal,
    /// A good way towards a far goal.
    Leg,
    /// As near as it found a way to.
    Nearest,
}

pub(super) enum Progress {
    Going(Stride),
    /// It is over a corner, and has yet to land.
    Falling,
    Done,
    /// It is on another floor than the route is.
    Astray,
}

pub(super) struct Route {
    /// The first is where it starts.
    corners: Vec<Position>,
    /// The corner that the walker is heading for.
    next: usize,
    end: End,
    goal: Position,
    heeded: Cuboid,
    edges: Edges,
}

impl Route {
    pub(super) fn new(
        corners: Vec<Position>,
        end: End,
        goal: Position,
        mover: &Mover,
        limits: &Limits,
    ) -> Self {
        let start = corners.first().copied().unwrap_or(goal);
        let (margin, far_end) =
            if end == End::Nearest { (HEEDED_IF_SHORT_MM, goal) } else { (HEEDED_MM, start) };
        let corner = |pick: fn(i64, i64) -> i64, margin: i64| {
            let along =
                |axis: fn(&Position) -> i64| corners.iter().map(axis).fold(axis(&far_end), pick) + margin;
            Position::new(along(|it| it.x), along(|it| it.y), along(|it| it.z)).block()
        };
        let margin = margin + mover.half_width_mm.max(mover.height_mm);
        let heeded = Cuboid { min: corner(i64::min, -margin), max: corner(i64::max, margin) };
        let past = corners.iter().skip(1).map(|&it| limits.edges_past(it, Fence::SHUT_DEPTH_MM - AT_MM));
        let edges = Edges(past.fold(0, |all, edges| all | edges.0));
        Self { corners, next: 1, end, goal, heeded, edges }
    }

    pub(super) fn end(&self) -> End {
        self.end
    }

    /// The one that it was planned for.
    pub(super) fn goal(&self) -> Position {
        self.goal
    }

    /// Those that it passes.
    pub(super) fn edges(&self) -> Edges {
        self.edges
    }

    pub(super) fn heeds(&self, changed: Cuboid) -> bool {
        self.heeded.overlaps(changed)
    }

    /// How many corners are ahead, and the distance to the first of them.
    pub(super) fn left(&self, at: Position) -> (usize, i64) {
        let distance_mm = self.corners.get(self.next).map_or(0, |&corner| level_distance_mm(at, corner));
        (self.corners.len().saturating_sub(self.next), distance_mm)
    }

    /// Passes the corners that the body has come to, and says how it goes on at a speed in millimetres a step.
    pub(super) fn follow(&mut self, body: &Body, speed: i64) -> Progress {
        let at = body.position;
        while let Some(&corner) = self.corners.get(self.next) {
            if level_distance_mm(at, corner) > AT_MM {
                return Progress::Going(stride(self.corners[self.next - 1], corner, at, speed));
            }
            let (above_mm, is_last) = (at.y - corner.y, self.next + 1 == self.corners.len());
            if !body.grounded && (is_last || above_mm.abs() > STEP_MM) {
                return Progress::Falling;
            }
            // On the way it may be higher, on top of a solid thing.
            if above_mm < -STEP_MM || is_last && above_mm > STEP_MM {
                return Progress::Astray;
            }
            self.next += 1;
        }
        Progress::Done
    }
}

/// Along the line from `start` to `end`, for a body that is on it or near it.
fn stride(start: Position, end: Position, at: Position, speed: i64) -> Stride {
    let (dx, dz, length) = (end.x - start.x, end.z - start.z, level_distance_mm(start, end).max(1));
    let passed = ((at.x - start.x) * dx + (at.z - start.z) * dz) / length;
    let ahead = (passed + speed.max(LOOK_AHEAD_MM)).clamp(0, length);
    let towards = Position::new(start.x + dx * ahead / length, at.y, start.z + dz * ahead / length);
    let facing = (length > LOOK_AHEAD_MM).then(|| Yaw::towards(dx as f64, dz as f64));
    Stride { towards, is_to_corner: ahead == length, speed, facing }
}
