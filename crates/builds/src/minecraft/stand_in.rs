//! Choosing the block of a game that stands in for one of Minecraft's.
//!
//! The game's `[import]` comes first, then its own block of the same name, then its block of the right shape that is
//! nearest in colour. What it has no shape for becomes a cube, or is left out if a cube would bar a way through.

use hexshard_protocol::api::{BlockType, ImportRule};
use hexshard_world::{Block, Nature, Shape};

use super::names::{self, Figure, Finish, Look, Material};
use super::placing::{Joints, Placing};
use super::state::{Half, State};
use crate::palette::{Palette, colour_of};

/// The distance in colour that a pane will go to keep its shape, a glowing cube its light, and wood to stay wood.
const NEAR_COLOUR: u32 = 9 * 60 * 60;

pub(super) struct StandIn {
    pub(super) name: String,
    pub(super) placing: Placing,
    /// Whether its look is a guess.
    pub(super) is_unknown: bool,
    /// The sort of block that it needs and the game lacks.
    pub(super) lacking: Option<&'static str>,
}

impl StandIn {
    pub(super) fn choose(state: State, game: &impl Palette) -> Self {
        let known = names::look_of(&state.name);
        let Look { figure, material } = known.unwrap_or_else(|| names::guess(&state.name));
        let mut choice = Choice { state: &state, figure, material, types: game.block_types(), lacking: None };
        let named = ImportRule::find(game.import_rules(), &state.name).or_else(|| choice.namesake());
        let placing = match named {
            _ if figure == Figure::Air => Placing::Air,
            Some(Block::AIR) => Placing::LeftOut,
            Some(block) => choice.named(block),
            None => choice.by_look(),
        };
        let lacking = choice.lacking;
        Self { name: state.name, placing, is_unknown: known.is_none() && named.is_none(), lacking }
    }
}

struct Choice<'a> {
    state: &'a State,
    figure: Figure,
    material: Material,
    types: &'a [BlockType],
    lacking: Option<&'static str>,
}

impl<'a> Choice<'a> {
    /// A built-in name may mean something else in Minecraft, as `grass` and `snow` do.
    fn own_types(&self) -> impl Iterator<Item = &'a BlockType> + use<'a> {
        self.types.iter().filter(|block| block.id.kind().is_none())
    }

    fn namesake(&self) -> Option<Block> {
        let block = self.own_types().find(|block| block.name == self.state.name)?;
        (self.figure != Figure::Unseen).then_some(block.id)
    }

    fn named(&mut self, block: Block) -> Placing {
        match self.own_types().find(|known| known.id == block) {
            Some(slab) if slab.shape == Shape::Slab && self.state.half == Half::Both => self.cube(),
            Some(stairs)
                if (stairs.shape, self.figure, self.state.half)
                    == (Shape::Stairs, Figure::Stairs, Half::Upper) =>
            {
                self.material.colour = colour_of(stairs).unwrap_or(self.material.colour);
                self.by_look()
            }
            Some(panel)
                if panel.shape == Shape::Panel && matches!(self.figure, Figure::Wall | Figure::Pane) =>
            {
                self.joining(panel, panel.id, panel.id)
            }
            Some(shaped) => self.turned(shaped),
            None => Placing::Block(block),
        }
    }

    fn by_look(&mut self) -> Placing {
        let State { half, is_open, is_lying, layers, .. } = *self.state;
        match self.figure {
            Figure::Air => Placing::Air,
            Figure::Unseen | Figure::Thin => self.left_out(),
            Figure::Layers if layers < 4 => self.left_out(),
            Figure::Rod if is_lying => self.left_out(),
            Figure::Cube => self.cube(),
            Figure::Layers if layers > 6 => self.cube(),
            Figure::Slab if half == Half::Both => self.cube(),
            Figure::Slab | Figure::Layers => self.shaped(Shape::Slab).unwrap_or_else(|| self.cube()),
            // No stairs hang upside down here.
            Figure::Stairs if half == Half::Upper => self.shaped(Shape::Slab).unwrap_or_else(|| self.cube()),
            Figure::Stairs => self.shaped(Shape::Stairs).unwrap_or_else(|| self.cube()),
            Figure::Fence => self.shaped(Shape::Post).unwrap_or_else(|| self.cube()),
            Figure::Rod => self.shaped(Shape::Post).unwrap_or_else(|| self.left_out()),
            Figure::Door | Figure::Gate => self.shaped(Shape::Door).unwrap_or_else(|| self.left_out()),
            Figure::Trapdoor if is_open => self.shaped(Shape::Panel).unwrap_or_else(|| self.left_out()),
            Figure::Trapdoor => self.shaped(Shape::Slab).unwrap_or_else(|| self.left_out()),
            Figure::Ladder => self.shaped(Shape::Panel).unwrap_or_else(|| self.left_out()),
            Figure::Wall | Figure::Pane => self.wall(),
        }
    }

    fn left_out(&self) -> Placing {
        if self.state.is_waterlogged { Placing::Block(Block::WATER) } else { Placing::LeftOut }
    }

    fn cube(&mut self) -> Placing {
        Placing::Block(self.cube_block())
    }

    fn cube_block(&mut self) -> Block {
        let Material { colour, finish } = self.material;
        let within = match finish {
            Finish::Kind(block) => return block,
            // As with a model's voxels, only the very colour makes it the game's block.
            Finish::Plain => 0,
            Finish::Glowing => NEAR_COLOUR,
            Finish::Clear => u32::MAX,
        };
        let nearest = self.nearest(Shape::Cube).filter(|&(distance, _)| distance <= within);
        if nearest.is_none() && finish == Finish::Clear {
            self.lacking = Some("see_through");
        }
        nearest.map_or(Block::of_colour(colour), |(_, block)| block.id)
    }

    /// Of the game's blocks that have the shape and are as clear, bright and climbable as this one.
    fn nearest(&self, shape: Shape) -> Option<(u32, &'a BlockType)> {
        let Material { colour, finish } = self.material;
        let nature = if self.figure == Figure::Ladder { Nature::Climbable } else { Nature::Solid };
        // A door may have a window, and a ladder gaps.
        let may_be_clear = shape == Shape::Door || nature == Nature::Climbable;
        let fitting = self.own_types().filter(|block| {
            (block.shape, block.form(0).nature) == (shape, nature)
                && (may_be_clear || block.see_through == (finish == Finish::Clear))
                && (block.light > 0) == (finish == Finish::Glowing)
        });
        // Birch has the colour of sandstone, and only the names can tell them apart.
        let is_wooden = names::is_wooden(&self.state.name);
        let mismatch = |block: &BlockType| shape != Shape::Cube && names::is_wooden(&block.name) != is_wooden;
        let measured = fitting.filter_map(|block| {
            Some((distance(colour_of(block)?, colour) + if mismatch(block) { NEAR_COLOUR } else { 0 }, block))
        });
        measured.min_by_key(|&(distance, _)| distance)
    }

    fn shaped(&mut self, shape: Shape) -> Option<Placing> {
        let nearest = self.nearest(shape);
        if nearest.is_none() {
            self.lacking = Some(match shape {
                _ if self.figure == Figure::Ladder => "climbable",
                _ if self.material.finish == Finish::Glowing => "light",
                Shape::Cube => "cube",
                Shape::Slab => "slab",
                Shape::Stairs => "stairs",
                Shape::Panel => "panel",
                Shape::Door => "door",
                Shape::Post => "post",
            });
        }
        nearest.map(|(_, block)| self.turned(block))
    }

    /// A straight run is a panel, a corner a cube, and one that stands alone a post.
    fn wall(&mut self) -> Placing {
        let cube = self.cube_block();
        let Some((distance, panel)) = self.nearest(Shape::Panel) else {
            self.lacking.get_or_insert("panel");
            return Placing::Block(cube);
        };
        // Stained glass keeps its colour rather than its shape.
        let is_cube_nearer = |(of_cube, _)| of_cube + NEAR_COLOUR < distance;
        if self.material.finish == Finish::Clear && self.nearest(Shape::Cube).is_some_and(is_cube_nearer) {
            return Placing::Block(cube);
        }
        self.joining(panel, self.nearest(Shape::Post).map_or(cube, |(_, post)| post.id), cube)
    }

    fn joining(&self, panel: &BlockType, alone: Block, corner: Block) -> Placing {
        let joints = Joints { alone, along_x: variant(panel, 3), along_z: variant(panel, 2), corner };
        self.state.joins.map_or(Placing::Joining(joints), |joins| Placing::Block(joints.block(joins)))
    }

    fn turned(&self, block: &BlockType) -> Placing {
        let State { facing, half, is_open, .. } = *self.state;
        // A ladder, an open trapdoor and a shut door all lie against the side that they face away from.
        let back = (facing + 2) % 4;
        let number = match block.shape {
            Shape::Cube | Shape::Post => 0,
            Shape::Slab => u16::from(half == Half::Upper),
            Shape::Stairs => facing,
            Shape::Panel => back,
            Shape::Door => back + if is_open { Shape::OPEN } else { 0 },
        };
        if (block.shape, self.figure, half) == (Shape::Door, Figure::Door, Half::Upper) {
            return Placing::UpperDoor { first: block.id, block: variant(block, number) };
        }
        Placing::Block(variant(block, number))
    }
}

fn variant(block: &BlockType, number: u16) -> Block {
    block.variants().nth(number.into()).unwrap_or(block.id)
}

/// Squared, with the channels weighted roughly as the eye weighs them. The weights add up to 9.
fn distance(a: u32, b: u32) -> u32 {
    let channels = a.to_be_bytes().into_iter().zip(b.to_be_bytes()).skip(1);
    channels.zip([3, 4, 2]).map(|((a, b), weight)| weight * u32::from(a.abs_diff(b)).pow(2)).sum()
}
