//! The spots at which a search may end.

use hexshard_world::{Position, level_distance_mm};

use super::ground::Ground;

/// How far above or below an entity a follower may be, and still be with it.
pub(super) const BESIDE_HEIGHT_MM: i64 = 2500;
/// The heights that one look for floors covers.
const SLICE_MM: i64 = 16_000;

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// A point on the ground.
    Floor(Position),
    /// Any floor above or below the point.
    Column(Position),
    /// Near an entity's feet, with a clear line to its chest.
    Beside { feet: Position, reach_mm: i64, chest_mm: i64 },
    /// Anywhere this near to a goal that is too far for one search.
    Nearer { goal: Position, within_mm: i64 },
}

impl Target {
    pub(super) fn position(self) -> Position {
        match self {
            Self::Floor(at) | Self::Column(at) => at,
            Self::Beside { feet, .. } => feet,
            Self::Nearer { goal, .. } => goal,
        }
    }

    pub(super) fn distance_mm(self, from: Position) -> i64 {
        match self {
            Self::Floor(at) | Self::Beside { feet: at, .. } => from.distance_mm(at),
            Self::Column(at) | Self::Nearer { goal: at, .. } => level_distance_mm(from, at),
        }
    }

    pub(super) fn is_met_at(self, spot: Position, ground: &mut Ground) -> bool {
        let (at, side_mm) = (self.position(), ground.side_mm());
        let (is_over, height_mm) =
            ((spot.x - at.x).abs().max((spot.z - at.z).abs()) <= side_mm / 2, spot.y - at.y);
        match self {
            // On a slope, a wide body stands on the highest block under it.
            Self::Floor(_) => is_over && height_mm.abs() <= side_mm,
            Self::Column(_) => is_over,
            Self::Beside { reach_mm, chest_mm, .. } => {
                level_distance_mm(spot, at) <= reach_mm
                    && height_mm.abs() <= BESIDE_HEIGHT_MM
                    && ground.sees(spot, at.raised(chest_mm))
            }
            Self::Nearer { within_mm, .. } => level_distance_mm(spot, at) <= within_mm,
        }
    }

    /// Upright stretches that hold every spot at which it is met, as the lowest place and the height of the top.
    /// `None` if there are too many to list.
    pub(super) fn stretches(self, ground: &Ground) -> Option<Vec<(Position, i64)>> {
        let (at, side_mm) = (self.position(), ground.side_mm());
        let (reach_mm, low, high) = match self {
            Self::Floor(_) => (side_mm / 2, at.y - side_mm, at.y + side_mm),
            Self::Column(_) => (side_mm / 2, 0, ground.limits().top_mm()),
            Self::Beside { reach_mm, .. } => (reach_mm, at.y - BESIDE_HEIGHT_MM, at.y + BESIDE_HEIGHT_MM),
            Self::Nearer { .. } => return None,
        };
        let slices = |spot: Position| {
            let bottoms = (low..=high).step_by(SLICE_MM as usize);
            bottoms.map(move |y| (Position { y, ..spot }, high.min(y + SLICE_MM - 1)))
        };
        Some(ground.spots_around(at, reach_mm).into_iter().flat_map(slices).collect())
    }
}
