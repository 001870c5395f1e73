//! Structures, unpacked and put in their places.

use super::ground::{Ground, NoiseStream, Spot};
use super::rules::{Scatter, Structure};
use crate::block::Block;
use crate::cuboid::Cuboid;
use crate::position::BlockPos;

/// A structure in the middle of a box with a square floor, which is the same box however it is turned.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Figure {
    place: u32,
    width: i32,
    height: i32,
    sink: i32,
    /// In order of y, then z, then x.
    cells: Vec<Block>,
    scatter: Scatter,
}

pub(super) struct PlacedFigure<'a> {
    figure: &'a Figure,
    turns: u32,
    pub(super) bounds: Cuboid,
}

impl Figure {
    pub(super) fn new(structure: &Structure, place: u32) -> Self {
        let [length, height, depth] = structure.size.map(|side| side as usize);
        let width = length.max(depth);
        let mut cells = vec![Block::AIR; width * width * height];
        let blocks =
            structure.runs.iter().flat_map(|&(count, block)| std::iter::repeat_n(block, count as usize));
        for (n, block) in blocks.enumerate() {
            let (x, z) = (n % length + (width - length) / 2, n / length % depth + (width - depth) / 2);
            cells[(n / (length * depth) * width + z) * width + x] = block;
        }
        let (sink, scatter) = (structure.sink as i32, structure.scatter.clone());
        Self { place, width: width as i32, height: height as i32, sink, cells, scatter }
    }

    /// Those that reach into the columns from `low` to `high`, each given as `[x, z]`.
    pub(super) fn standing_in<'a>(
        &'a self,
        ground: Ground<'a>,
        low: [i32; 2],
        high: [i32; 2],
    ) -> impl Iterator<Item = PlacedFigure<'a>> {
        let spacing = self.scatter.spacing as i32;
        let squares = move |axis: usize| low[axis].div_euclid(spacing)..=high[axis].div_euclid(spacing);
        let stream = ground.stream(NoiseStream::Structure, self.place);
        squares(1)
            .flat_map(move |z| squares(0).filter_map(move |x| self.scatter.spot(stream, [x, z], self.width)))
            .filter(move |it| (0..2).all(|n| it.corner[n] <= high[n] && it.corner[n] + self.width > low[n]))
            .filter_map(move |spot| self.stand(ground, spot))
    }

    fn stand(&self, ground: Ground, Spot { corner: [x, z], turns }: Spot) -> Option<PlacedFigure<'_>> {
        let (middle_x, middle_z) = (x + self.width / 2, z + self.width / 2);
        let height = ground.height(middle_x, middle_z);
        let is_dry = height >= ground.rules.water_level as i32;
        let min = BlockPos::new(x, height - self.sink, z);
        let max = BlockPos::new(x + self.width - 1, min.y + self.height - 1, z + self.width - 1);
        let bounds = Cuboid { min, max };
        let stands = is_dry
            && self.scatter.allows(|| ground.biome(middle_x, middle_z, height))
            && !ground.map.is_some_and(|map| map.is_built_on(bounds));
        stands.then_some(PlacedFigure { figure: self, turns, bounds })
    }
}

impl PlacedFigure<'_> {
    /// For a cell in one of its columns.
    pub(super) fn block_at(&self, cell: BlockPos) -> Block {
        let (Cuboid { min, max }, width) = (self.bounds, self.figure.width);
        if cell.y > max.y {
            return Block::AIR;
        }
        let (x, z) = (0..self.turns).fold((cell.x - min.x, cell.z - min.z), |(x, z), _| (z, width - 1 - x));
        self.figure.cells[(((cell.y - min.y).max(0) * width + z) * width + x) as usize]
    }
}
