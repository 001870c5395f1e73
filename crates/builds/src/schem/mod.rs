//! Sponge schematics, versions 2 and 3. Their axes are ours.
//!
//! The palette may come after the blocks, so the file is unpacked once for each rather than held in memory.

mod materials;
mod nbt;

use std::collections::BTreeMap;

use hexshard_world::Block;

use crate::error::BuildError;
use nbt::{Reader, Value};

const MAX_PALETTE: usize = 1 << 17;

pub(crate) struct Schematic<'a> {
    file: &'a [u8],
    max_unpacked_bytes: u64,
    /// Along x, y and z.
    size: [i64; 3],
    palette: BTreeMap<i64, Block>,
}

/// Version 3 wraps everything in `Schematic`, and the blocks in `Blocks`.
fn unwrapped(path: &[String]) -> Vec<&str> {
    let path = path.iter().map(String::as_str);
    path.skip_while(|&name| name == "Schematic").take(4).collect()
}

impl<'a> Schematic<'a> {
    pub(crate) fn read(file: &'a [u8], max_unpacked_bytes: u64) -> Result<Self, BuildError> {
        let (mut version, mut size, mut palette) = (0, [0; 3], BTreeMap::new());
        nbt::walk(file, max_unpacked_bytes, &mut |path, value| {
            let Value::Integer(number) = value else { return Ok(()) };
            match unwrapped(path)[..] {
                ["Version"] => version = number,
                ["Width"] => size[0] = number,
                ["Height"] => size[1] = number,
                ["Length"] => size[2] = number,
                ["Palette", state] | ["Blocks", "Palette", state] => {
                    _ = palette.insert(number, materials::block_for(state));
                }
                _ => {}
            }
            if palette.len() > MAX_PALETTE {
                Err(BuildError::Damaged("its palette is far too long"))
            } else {
                Ok(())
            }
        })?;
        if !matches!(version, 2 | 3) {
            return Err(BuildError::UnknownFormat);
        }
        if size.iter().any(|side| !(1..=0xffff).contains(side)) {
            return Err(BuildError::Damaged("its width, height or length is missing or impossible"));
        }
        Ok(Self { file, max_unpacked_bytes, size, palette })
    }

    pub(crate) fn each_block(
        &self,
        mut visit: impl FnMut([i64; 3], Block) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        let [width, height, length] = self.size;
        nbt::walk(self.file, self.max_unpacked_bytes, &mut |path, value| {
            let (["BlockData"] | ["Blocks", "Data"], Value::Bytes(reader, mut left)) =
                (&unwrapped(path)[..], value)
            else {
                return Ok(());
            };
            for index in 0..width * height * length {
                match self.palette.get(&read_varint(reader, &mut left)?) {
                    None => return Err(BuildError::Damaged("a block is not in its palette")),
                    Some(&Block::AIR) => {}
                    Some(&block) => {
                        visit([index % width, index / width / length, index / width % length], block)?
                    }
                }
            }
            if left == 0 { Ok(()) } else { Err(WRONG_SIZE) }
        })
    }
}

const WRONG_SIZE: BuildError = BuildError::Damaged("its blocks do not match its width, height and length");

fn read_varint(reader: &mut Reader<'_>, left: &mut u64) -> Result<i64, BuildError> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        *left = left.checked_sub(1).ok_or(WRONG_SIZE)?;
        let byte = reader.byte()?;
        value |= i64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(BuildError::Damaged("a block's number is too long"))
}
