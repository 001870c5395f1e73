//! Replacing runs of a path's spots by straight lines.

use hexshard_world::Position;

use super::ground::Ground;

/// The most spots that one line replaces, which bounds the work of testing it.
const MAX_RUN: usize = 64;

/// From each corner, it tries the furthest spot and then bisects.
pub(super) struct Smoothing {
    path: Vec<Position>,
    /// Places in `path`. The last is where the next line begins.
    corners: Vec<usize>,
    /// The furthest place that the next line is known to reach, and the nearest that it is known not to.
    reached: usize,
    missed: Option<usize>,
}

impl Smoothing {
    /// The body can get from each place of the path to the next.
    pub(super) fn new(from: Position, path: Vec<Position>) -> Self {
        Self { path: [vec![from], path].concat(), corners: vec![0], reached: 1, missed: None }
    }

    /// Tests one line. When all is done, it gives the corners, from the start to the end.
    pub(super) fn advance(&mut self, ground: &mut Ground) -> Option<Vec<Position>> {
        let (corner, last) = (*self.corners.last()?, self.path.len() - 1);
        if corner == last {
            return Some(self.corners.iter().map(|&index| self.path[index]).collect());
        }
        let tried = self.missed.map_or(last.min(corner + MAX_RUN), |missed| self.reached.midpoint(missed));
        if tried == self.reached || ground.is_shortcut(self.path[corner], self.path[tried]) {
            self.reached = tried;
        } else {
            self.missed = Some(tried);
        }
        if self.missed.is_none_or(|missed| missed == self.reached + 1) {
            self.corners.push(self.reached);
            (self.reached, self.missed) = (self.reached + 1, None);
        }
        None
    }
}
