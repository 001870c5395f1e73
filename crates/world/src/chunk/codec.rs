//! The compact form of a chunk, as stored and served. `docs/wire.md` specifies it.

use super::{Chunk, LAYER_CELLS, Layer};
use crate::block::Block;

const FORMAT: u8 = 1;
const UNIFORM: u8 = 0;
const PACKED: u8 = 1;
const RUNS: u8 = 2;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChunkError {
    #[error("the chunk is in format {0}, and this version reads format {FORMAT}")]
    UnknownFormat(u8),
    #[error("the chunk ends early")]
    Truncated,
    #[error("the chunk is damaged: {0}")]
    Damaged(&'static str),
}

impl Chunk {
    /// Equal chunks give equal bytes.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![FORMAT];
        for layer in &self.layers {
            match layer {
                Layer::Uniform(block) => write_uniform(*block, &mut out),
                Layer::Mixed(cells) => write_mixed(cells, &mut out),
            }
        }
        out
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, ChunkError> {
        let mut input = Input(bytes);
        match input.take(1)?[0] {
            FORMAT => {}
            other => return Err(ChunkError::UnknownFormat(other)),
        }
        let mut chunk = Self::filled(Block::AIR);
        for layer in &mut chunk.layers {
            *layer = match input.take(1)?[0] {
                UNIFORM => Layer::Uniform(Block(input.number()?)),
                PACKED => Layer::of(input.packed()?),
                RUNS => Layer::of(input.runs()?),
                _ => return Err(ChunkError::Damaged("a layer has an unknown mode")),
            };
        }
        if input.0.is_empty() { Ok(chunk) } else { Err(ChunkError::Damaged("bytes follow the last layer")) }
    }
}

fn write_number(mut value: u16, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

fn write_uniform(block: Block, out: &mut Vec<u8>) {
    out.push(UNIFORM);
    write_number(block.0, out);
}

fn index_bits(palette_len: usize) -> usize {
    palette_len.next_power_of_two().trailing_zeros() as usize
}

/// Writes the layer as runs, then replaces them with packed indices if those are shorter.
fn write_mixed(cells: &[Block; LAYER_CELLS], out: &mut Vec<u8>) {
    let start = out.len();
    let mut palette = Vec::new();
    out.push(RUNS);
    for run in cells.chunk_by(|a, b| a == b) {
        write_number(run.len() as u16, out);
        write_number(run[0].0, out);
        if let Err(place) = palette.binary_search(&run[0]) {
            palette.insert(place, run[0]);
        }
    }
    let bits = index_bits(palette.len());
    if out.len() - start <= 2 + palette.len() + bits * LAYER_CELLS / 8 && palette.len() > 1 {
        return;
    }
    out.truncate(start);
    if let [only] = palette[..] {
        return write_uniform(only, out);
    }
    out.push(PACKED);
    write_number(palette.len() as u16, out);
    palette.iter().for_each(|block| write_number(block.0, out));
    // Eight indices always fill a whole number of bytes.
    for eight in cells.chunks_exact(8) {
        let index = |block| palette.partition_point(|entry| entry < block) as u128;
        let word = eight.iter().rev().fold(0, |word, block| word << bits | index(block));
        out.extend_from_slice(&word.to_le_bytes()[..bits]);
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8], ChunkError> {
        self.0.split_off(..count).ok_or(ChunkError::Truncated)
    }

    fn number(&mut self) -> Result<u16, ChunkError> {
        let too_large = ChunkError::Damaged("a number is too large");
        let mut value = 0u32;
        for shift in [0, 7, 14] {
            let byte = self.take(1)?[0];
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return u16::try_from(value).or(Err(too_large));
            }
        }
        Err(too_large)
    }

    fn packed(&mut self) -> Result<[Block; LAYER_CELLS], ChunkError> {
        let len = usize::from(self.number()?);
        if !(2..=LAYER_CELLS).contains(&len) {
            return Err(ChunkError::Damaged("a palette has an impossible size"));
        }
        let palette = (0..len).map(|_| self.number().map(Block)).collect::<Result<Vec<_>, _>>()?;
        let bits = index_bits(len);
        let mut cells = [Block::AIR; LAYER_CELLS];
        for eight in cells.chunks_exact_mut(8) {
            let mut word = [0; 16];
            word[..bits].copy_from_slice(self.take(bits)?);
            let mut word = u128::from_le_bytes(word);
            for cell in eight {
                let index = word as usize & ((1 << bits) - 1);
                *cell = *palette.get(index).ok_or(ChunkError::Damaged("an index is outside the palette"))?;
                word >>= bits;
            }
        }
        Ok(cells)
    }

    fn runs(&mut self) -> Result<[Block; LAYER_CELLS], ChunkError> {
        let mut cells = [Block::AIR; LAYER_CELLS];
        let mut rest = &mut cells[..];
        while !rest.is_empty() {
            let len = usize::from(self.number()?);
            let run = rest.split_off_mut(..len).filter(|run| !run.is_empty());
            run.ok_or(ChunkError::Damaged("a run does not fit its layer"))?.fill(Block(self.number()?));
        }
        Ok(cells)
    }
}
