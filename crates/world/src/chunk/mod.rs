//! The blocks of one chunk, held as 32 level layers so that ground and sky take almost no memory.

mod codec;

pub use codec::ChunkError;

use crate::block::Block;
use crate::position::{BlockPos, ChunkPos};

const LAYER_CELLS: usize = 1024;

#[derive(Debug, Clone)]
enum Layer {
    Uniform(Block),
    Mixed(Box<[Block; LAYER_CELLS]>),
}

impl Layer {
    fn of(cells: [Block; LAYER_CELLS]) -> Self {
        if cells == [cells[0]; LAYER_CELLS] { Self::Uniform(cells[0]) } else { Self::Mixed(Box::new(cells)) }
    }

    fn get(&self, index: usize) -> Block {
        match self {
            Self::Uniform(block) => *block,
            Self::Mixed(cells) => cells[index],
        }
    }

    fn set(&mut self, index: usize, block: Block) {
        match self {
            Self::Uniform(same) if *same == block => {}
            Self::Uniform(other) => {
                let mut cells = Box::new([*other; LAYER_CELLS]);
                cells[index] = block;
                *self = Self::Mixed(cells);
            }
            Self::Mixed(cells) => cells[index] = block,
        }
    }

    /// The cells that hold something other than `background`.
    fn others(&self, background: Block) -> impl Iterator<Item = (usize, Block)> {
        let end = if matches!(self, Self::Uniform(block) if *block == background) { 0 } else { LAYER_CELLS };
        (0..end).map(|index| (index, self.get(index))).filter(move |&(_, block)| block != background)
    }
}

/// 32×32×32 blocks. Cells are addressed by world position; the chunk uses the low five bits.
///
/// The same type holds a zone's edits, with [`Block::UNEDITED`] wherever there is none.
#[derive(Debug, Clone)]
pub struct Chunk {
    layers: [Layer; 32],
}

fn address(cell: BlockPos) -> (usize, usize) {
    ((cell.y & 31) as usize, ((cell.z & 31) << 5 | (cell.x & 31)) as usize)
}

impl Chunk {
    pub fn filled(block: Block) -> Self {
        Self { layers: std::array::from_fn(|_| Layer::Uniform(block)) }
    }

    /// Builds a chunk from each layer's cells, given in order of z, then x.
    pub(crate) fn from_layers(mut layer: impl FnMut(i32) -> [Block; LAYER_CELLS]) -> Self {
        Self { layers: std::array::from_fn(|y| Layer::of(layer(y as i32))) }
    }

    pub fn get(&self, cell: BlockPos) -> Block {
        let (layer, index) = address(cell);
        self.layers[layer].get(index)
    }

    pub fn set(&mut self, cell: BlockPos, block: Block) {
        let (layer, index) = address(cell);
        self.layers[layer].set(index, block);
    }

    /// Lays edits over this chunk.
    pub fn apply(&mut self, edits: &Self) {
        for (layer, edits) in self.layers.iter_mut().zip(&edits.layers) {
            edits.others(Block::UNEDITED).for_each(|(index, block)| layer.set(index, block));
        }
    }

    /// Every cell that holds something other than `background`, for a chunk that lies `at`.
    pub fn cells_other_than(
        &self,
        background: Block,
        at: ChunkPos,
    ) -> impl Iterator<Item = (BlockPos, Block)> {
        self.layers.iter().zip(0..).flat_map(move |(layer, y)| {
            layer.others(background).map(move |(n, block)| (at.cell(n as i32 & 31, y, n as i32 >> 5), block))
        })
    }
}

impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        self.layers.iter().zip(&other.layers).all(|(a, b)| (0..LAYER_CELLS).all(|n| a.get(n) == b.get(n)))
    }
}

impl Eq for Chunk {}
