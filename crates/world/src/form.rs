//! What a block is to a body or a ray: its boxes, and whether they stop anything.

use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::position::BlockPos;

/// What a block does to a body that is in it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nature {
    /// Its boxes stop bodies and rays. Those of the other natures are only drawn.
    #[default]
    Solid,
    Passable,
    Liquid,
    Climbable,
}

/// A box within a cell, in millimetres from the cell's lowest corner, as `[x, y, z]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellBox {
    pub min: [u16; 3],
    pub max: [u16; 3],
}

impl CellBox {
    pub const WHOLE: Self = Self { min: [0; 3], max: [1000; 3] };

    /// Turned about the cell's middle, from +x towards +z.
    fn turned(self, quarters: u8) -> Self {
        (0..quarters % 4).fold(self, |Self { min, max }, _| Self {
            min: [1000 - max[2], min[1], min[0]],
            max: [1000 - min[2], max[1], max[0]],
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    pub nature: Nature,
    pub first: CellBox,
    pub second: Option<CellBox>,
}

impl Form {
    pub const CUBE: Self = Self::whole(Nature::Solid);
    pub const AIR: Self = Self::whole(Nature::Passable);
    pub const WATER: Self = Self::whole(Nature::Liquid);

    const fn whole(nature: Nature) -> Self {
        Self { nature, first: CellBox::WHOLE, second: None }
    }

    /// For a block of which the game says nothing.
    #[inline]
    pub fn usual(block: Block) -> Self {
        match block {
            Block::AIR => Self::AIR,
            Block::WATER => Self::WATER,
            _ => Self::CUBE,
        }
    }

    #[inline]
    pub fn is_solid(self) -> bool {
        self.nature == Nature::Solid
    }

    /// Those that stop bodies and rays.
    pub fn solid_boxes(self) -> impl Iterator<Item = CellBox> {
        [Some(self.first), self.second].into_iter().flatten().filter(move |_| self.is_solid())
    }
}

/// A block of any shape but a cube or a post has several variants, whose ids follow its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    #[default]
    Cube,
    /// The cell's lower half, and then its upper half.
    Slab,
    /// They rise towards +x, +z, -x and -z.
    Stairs,
    /// Thin, against the cell's side towards +x, +z, -x and -z.
    Panel,
    /// Four shut, which stand as panels do, and then the same four open.
    Door,
    /// Thin and upright, in the cell's middle.
    Post,
}

impl Shape {
    /// What opening a door adds to its variant.
    pub const OPEN: u16 = 4;

    pub fn variants(self) -> u16 {
        match self {
            Self::Cube | Self::Post => 1,
            Self::Slab => 2,
            Self::Stairs | Self::Panel => 4,
            Self::Door => 8,
        }
    }

    pub fn form(self, variant: u16, nature: Nature) -> Form {
        const LOWER: CellBox = CellBox { min: [0; 3], max: [1000, 500, 1000] };
        const PANEL: CellBox = CellBox { min: [875, 0, 0], max: [1000; 3] };
        let facing = (variant % 4) as u8;
        let (first, second) = match self {
            Self::Cube => (CellBox::WHOLE, None),
            Self::Slab if variant == 0 => (LOWER, None),
            Self::Slab => (CellBox { min: [0, 500, 0], max: [1000; 3] }, None),
            Self::Stairs => (LOWER, Some(CellBox { min: [500, 500, 0], max: [1000; 3] }.turned(facing))),
            Self::Door if variant >= Self::OPEN => (PANEL.turned(facing + 1), None),
            Self::Panel | Self::Door => (PANEL.turned(facing), None),
            Self::Post => (CellBox { min: [375, 0, 375], max: [625, 1000, 625] }, None),
        };
        Form { nature, first, second }
    }
}

/// The forms of a game's blocks, for quick look-up.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Forms {
    /// By block id: a place in `forms`, counted from 1, or 0 for the usual form.
    places: Vec<u16>,
    forms: Vec<Form>,
}

impl Forms {
    #[inline]
    pub fn get(&self, block: Block) -> Form {
        match self.places.get(usize::from(block.0)) {
            Some(&place @ 1..) => self.forms[usize::from(place) - 1],
            _ => Form::usual(block),
        }
    }
}

impl FromIterator<(Block, Form)> for Forms {
    fn from_iter<I: IntoIterator<Item = (Block, Form)>>(listed: I) -> Self {
        let mut table = Self::default();
        for ((Block(id), form), place) in listed.into_iter().zip(1..=u16::MAX) {
            table.places.resize(table.places.len().max(usize::from(id) + 1), 0);
            table.places[usize::from(id)] = place;
            table.forms.push(form);
        }
        table
    }
}

/// Tells which cells are solid. It takes `&mut self` so that terrain can be made on first use.
pub trait Solids {
    /// Whether any of the cell is.
    fn is_solid(&mut self, cell: BlockPos) -> bool;

    fn form(&mut self, cell: BlockPos) -> Form {
        if self.is_solid(cell) { Form::CUBE } else { Form::AIR }
    }
}

impl<F: FnMut(BlockPos) -> bool> Solids for F {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self(cell)
    }
}
