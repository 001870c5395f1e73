//! What goes into a cell, which for a few blocks depends on the cells around it.

use hexshard_world::{Block, Shape};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placing {
    Air,
    LeftOut,
    Block(Block),
    /// A door's upper half, which stands as the half below it does. Older files do not tell that twice.
    UpperDoor {
        first: Block,
        block: Block,
    },
    /// A wall or a pane whose file does not say what it joins.
    Joining(Joints),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Joints {
    pub(super) alone: Block,
    pub(super) along_x: Block,
    pub(super) along_z: Block,
    pub(super) corner: Block,
}

impl Joints {
    /// `joins` says whether it joins a neighbour along x, and along z.
    pub(super) fn block(self, joins: [bool; 2]) -> Block {
        match joins {
            [false, false] => self.alone,
            [true, false] => self.along_x,
            [false, true] => self.along_z,
            [true, true] => self.corner,
        }
    }
}

impl Placing {
    /// Before its neighbours are known.
    pub(crate) fn block(self) -> Option<Block> {
        match self {
            Self::Air | Self::LeftOut => None,
            Self::Block(block) | Self::UpperDoor { block, .. } => Some(block),
            Self::Joining(joints) => Some(joints.alone),
        }
    }

    pub(crate) fn needs_neighbours(self) -> bool {
        matches!(self, Self::UpperDoor { .. } | Self::Joining(_))
    }

    /// `beside` gives the block at an offset, or [`Block::UNEDITED`] for none.
    pub(crate) fn among(self, beside: impl Fn([i32; 3]) -> Block) -> Option<Block> {
        match self {
            Self::UpperDoor { first, block } => {
                let below = beside([0, -1, 0]);
                Some(if below.0.wrapping_sub(first.0) < Shape::Door.variants() { below } else { block })
            }
            Self::Joining(joints) => {
                let count = |offsets: [[i32; 3]; 2]| {
                    offsets
                        .map(&beside)
                        .into_iter()
                        .filter(|&it| it != Block::UNEDITED && it.is_solid())
                        .count()
                };
                let (x, z) = (count([[1, 0, 0], [-1, 0, 0]]), count([[0, 0, 1], [0, 0, -1]]));
                // A window with a shutter or a shelf before it still lies along its wall.
                Some(joints.block([x > 0 && x >= z, z > 0 && z >= x]))
            }
            other => other.block(),
        }
    }
}
