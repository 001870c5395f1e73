//! Block ids, and the kinds of block that every game has.

use serde::{Deserialize, Serialize};

/// What a cell holds. An id keeps its meaning for ever: new kinds take new ids.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Block(pub u16);

impl Block {
    pub const AIR: Self = Self(0);
    pub const STONE: Self = Self(1);
    pub const DIRT: Self = Self(2);
    pub const GRASS: Self = Self(3);
    pub const SAND: Self = Self(4);
    pub const WOOD: Self = Self(5);
    pub const LEAVES: Self = Self(6);
    pub const SNOW: Self = Self(7);
    pub const PLANKS: Self = Self(8);
    pub const BRICK: Self = Self(9);
    pub const SLATE: Self = Self(10);
    pub const GOLD: Self = Self(11);
    pub const WATER: Self = Self(12);
    /// In a chunk of edits: the terrain shows through here.
    pub const UNEDITED: Self = Self(u16::MAX);

    /// Whether players can carry, place and remove it. Its [`crate::Form`] says whether it stops them.
    pub fn is_solid(self) -> bool {
        self != Self::AIR && self != Self::WATER
    }

    /// Ids from here up are plain colours, five bits to a channel, as imported builds bring them.
    const FIRST_COLOUR: u16 = 0x8000;

    /// The plain block nearest to `0xRRGGBB`.
    pub fn of_colour(rgb: u32) -> Self {
        let channel = |shift: u32| (((rgb >> shift & 0xff) * 31 + 127) / 255) as u16;
        // Pure white's id is taken, so it is one step less blue.
        Self(
            (Self::FIRST_COLOUR | channel(16) << 10 | channel(8) << 5 | channel(0)).min(Self::UNEDITED.0 - 1),
        )
    }

    /// `0xRRGGBB`, or `None` for air and for an id that means nothing.
    pub fn colour(self) -> Option<u32> {
        if !(Self::FIRST_COLOUR..Self::UNEDITED.0).contains(&self.0) {
            return self.kind().map(|kind| kind.colour);
        }
        let channel = |shift: u32| (u32::from(self.0 >> shift & 31) * 255 + 15) / 31;
        Some(channel(10) << 16 | channel(5) << 8 | channel(0))
    }

    pub fn kind(self) -> Option<&'static BlockKind> {
        BlockKind::ALL.iter().find(|kind| kind.block == self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockKind {
    pub block: Block,
    pub name: &'static str,
    /// `0xRRGGBB`.
    pub colour: u32,
}

impl BlockKind {
    pub const ALL: &[Self] = &[
        Self { block: Block::STONE, name: "stone", colour: 0x8d9197 },
        Self { block: Block::DIRT, name: "dirt", colour: 0x8a6240 },
        Self { block: Block::GRASS, name: "grass", colour: 0x6fae4c },
        Self { block: Block::SAND, name: "sand", colour: 0xe0cf96 },
        Self { block: Block::WOOD, name: "wood", colour: 0x6b4a2b },
        Self { block: Block::LEAVES, name: "leaves", colour: 0x3f8a42 },
        Self { block: Block::SNOW, name: "snow", colour: 0xf1f5f9 },
        Self { block: Block::PLANKS, name: "planks", colour: 0xc49a5e },
        Self { block: Block::BRICK, name: "brick", colour: 0xb3523f },
        Self { block: Block::SLATE, name: "slate", colour: 0x44526b },
        Self { block: Block::GOLD, name: "gold", colour: 0xf0bf3a },
        Self { block: Block::WATER, name: "water", colour: 0x3f86c9 },
    ];
}
