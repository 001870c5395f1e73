//! A solid slab of eight kinds of block at random, as the files that a player would import.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos};

const KINDS: [(&str, Block); 8] = [
    ("stone", Block::STONE),
    ("dirt", Block::DIRT),
    ("grass_block", Block::GRASS),
    ("sand", Block::SAND),
    ("oak_log", Block::WOOD),
    ("oak_leaves", Block::LEAVES),
    ("snow_block", Block::SNOW),
    ("oak_planks", Block::PLANKS),
];

pub(crate) struct Slab {
    pub(crate) side: i32,
    pub(crate) height: i32,
    /// Places in [`KINDS`], in a schematic's order: by y, then z, then x.
    cells: Vec<u8>,
}

impl Slab {
    pub(crate) fn new(side: i32, height: i32) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        Self {
            side,
            height,
            cells: (0..side * side * height).map(|_| random.u8(..KINDS.len() as u8)).collect(),
        }
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.cells.len() as u64
    }

    pub(crate) fn chunks(&self) -> BTreeMap<ChunkPos, Chunk> {
        let mut chunks = BTreeMap::new();
        for (&kind, n) in self.cells.iter().zip(0..) {
            let cell = BlockPos::new(n % self.side, n / self.side / self.side, n / self.side % self.side);
            let chunk = chunks.entry(cell.chunk()).or_insert_with(|| Chunk::filled(Block::UNEDITED));
            chunk.set(cell, KINDS[usize::from(kind)].1);
        }
        chunks
    }

    /// Sponge's version 2.
    pub(crate) fn schem(&self) -> std::io::Result<Vec<u8>> {
        let (short, int, bytes, compound, end) = (2, 3, 7, 10, [0]);
        let mut file = GzEncoder::new(Vec::new(), Compression::default());
        let mut tag = |kind: u8, name: &str, payload: &[&[u8]]| {
            file.write_all(&[&[kind, 0, name.len() as u8], name.as_bytes(), &payload.concat()].concat())
        };
        tag(compound, "Schematic", &[])?;
        tag(int, "Version", &[&2i32.to_be_bytes()])?;
        for (name, cells) in [("Width", self.side), ("Height", self.height), ("Length", self.side)] {
            tag(short, name, &[&(cells as u16).to_be_bytes()])?;
        }
        tag(bytes, "BlockData", &[&(self.cells.len() as u32).to_be_bytes(), &self.cells])?;
        tag(compound, "Palette", &[])?;
        for ((name, _), number) in KINDS.iter().zip(0i32..) {
            tag(int, &format!("minecraft:{name}"), &[&number.to_be_bytes()])?;
        }
        file.write_all(&[end, end].concat())?;
        file.finish()
    }
}
