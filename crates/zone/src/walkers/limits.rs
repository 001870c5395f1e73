//! Where a path may lead: anywhere in the world, or within an owned zone.

use hexshard_protocol::checks::CROSS_AT_MM;
use hexshard_world::{Direction, Edges, Fence, Hex, Position, Terrain};

use crate::area::HexArea;
use crate::world::World;

#[derive(Clone, Copy)]
pub(super) enum Limits {
    Hex(HexArea),
    Owned { size_mm: [i64; 3] },
}

fn is_rim(area: &HexArea, hex: Hex, edge: Direction) -> bool {
    hex.neighbour(edge).ring() > area.rings.into()
}

/// Whether one of the hex's edges on the world's rim keeps bodies from the place.
fn is_past_rim(area: &HexArea, hex: Hex, fence: &Fence, at: Position) -> bool {
    let is_past = |edge| is_rim(area, hex, edge) && fence.depth_mm(edge, at) > Fence::SHUT_DEPTH_MM;
    Direction::ALL.into_iter().any(is_past)
}

impl Limits {
    pub(super) fn of(world: &World) -> Self {
        let size = || world.movement().bounds.unwrap_or_default();
        match world.area().as_hex() {
            Some(area) => Self::Hex(area),
            None => Self::Owned { size_mm: size().map(|metres| i64::from(metres) * 1000) },
        }
    }

    /// No floor is higher.
    pub(super) fn top_mm(&self) -> i64 {
        match self {
            Self::Hex(_) => i64::from(Terrain::BUILD_HEIGHTS.end) * 1000,
            Self::Owned { size_mm } => size_mm[1],
        }
    }

    pub(super) fn allows(&self, at: Position, half_width_mm: i64) -> bool {
        match self {
            Self::Owned { size_mm: [width, _, depth] } => {
                let is_within = |mm, side: i64| (half_width_mm..=side - half_width_mm).contains(&mm);
                is_within(at.x, *width) && is_within(at.z, *depth)
            }
            Self::Hex(area) if area.fence.outside_mm(at) <= Fence::SHUT_DEPTH_MM => true,
            Self::Hex(area) => {
                let hex = area.grid.hex_at(at);
                // Until a body has crossed, this hex's own rim holds it, even where that line runs on into a neighbour.
                let has_crossed = |edge| {
                    !is_rim(area, area.hex, edge) && area.fence.depth_mm(edge, at) > CROSS_AT_MM + 1000
                };
                hex.ring() <= area.rings.into()
                    && !is_past_rim(area, hex, &Fence::new(area.grid, hex), at)
                    && (!self.is_past_rim(at) || Direction::ALL.into_iter().any(has_crossed))
            }
        }
    }

    /// Whether the place is behind an edge of this hex that never opens.
    pub(super) fn is_past_rim(&self, at: Position) -> bool {
        matches!(self, Self::Hex(area) if is_past_rim(area, area.hex, &area.fence, at))
    }

    /// The edges that the place lies more than `depth_mm` beyond.
    pub(super) fn edges_past(&self, at: Position, depth_mm: i64) -> Edges {
        let Self::Hex(HexArea { fence, .. }) = self else { return Edges::default() };
        Direction::ALL.into_iter().filter(|&edge| fence.depth_mm(edge, at) > depth_mm).collect()
    }
}
