//! MCEdit's `.schematic`: for each cell a block's number of 12 bits and 4 bits of data, as Minecraft had until 1.12.

use std::collections::BTreeMap;

use super::nbt::{Array, Packed, Value};
use super::{CellVisitor, NOT_IN_PALETTE, Sides, WRONG_SIZE};
use crate::error::BuildError;
use crate::minecraft::names::numbers;
use crate::minecraft::state::{Spelling, StateId, States, printable};

#[derive(Default)]
pub(super) struct Survey {
    blocks: Option<Array>,
    data: Option<Array>,
    high_bits: Option<Array>,
    is_from_worldedit: bool,
    /// By number, in a file that has a table of them. Mods number their blocks anew in each world.
    names: BTreeMap<u16, String>,
}

impl Survey {
    pub(super) fn note(&mut self, path: &[&str], value: Value) {
        match (path, value) {
            (["Blocks"], Value::Bytes(array)) => self.blocks = Some(array),
            (["Data"], Value::Bytes(array)) => self.data = Some(array),
            (["AddBlocks"], Value::Bytes(array)) => self.high_bits = Some(array),
            (["WEOriginX" | "WEOffsetX"], _) => self.is_from_worldedit = true,
            (["SchematicaMapping" | "BlockMapping", name], Value::Integer(number)) => self.name(number, name),
            (["BlockIDs", number], Value::Text(name)) => self.name(number.parse().unwrap_or(-1), name),
            _ => {}
        }
    }

    fn name(&mut self, number: i64, name: &str) {
        if let Ok(number @ ..4096) = u16::try_from(number) {
            self.names.insert(number, printable(name.strip_prefix("minecraft:").unwrap_or(name)));
        }
    }

    pub(super) fn finish(
        self,
        sides: Sides,
        file: Packed,
        states: &mut States,
    ) -> Result<Option<McEdit>, BuildError> {
        let Self { blocks: Some(blocks), data, high_bits, is_from_worldedit, names } = self else {
            return Ok(None);
        };
        let data = data.ok_or(BuildError::Damaged("it has Blocks and no Data"))?;
        if [blocks.length, data.length] != [sides.check()?; 2] {
            return Err(WRONG_SIZE);
        }
        // Two cells share a byte of `AddBlocks`. MCEdit gives the first the high half, and WorldEdit the low half.
        let shifts = if is_from_worldedit { [0, 4] } else { [4, 0] };
        let cells = Cells { sides, blocks, data, high_bits, shifts };
        let usual = BTreeMap::from_iter(
            names.iter().map(|(&number, name)| (number, numbers::of_name(name).ok_or(name))),
        );
        let state = |number: u16, data: u8| match usual.get(&number).copied().unwrap_or(Ok(number)) {
            Ok(number) => numbers::state(number, data),
            Err(name) => name.clone(),
        };
        let mut palette = vec![None; 1 << 16];
        cells.each(file, |_, code| {
            let known = &mut palette[usize::from(code)];
            if known.is_none() {
                *known = Some(states.add(&Spelling::parse(&state(code >> 4, code as u8 & 15)))?);
            }
            Ok(())
        })?;
        Ok(Some(McEdit { cells, palette }))
    }
}

struct Cells {
    sides: Sides,
    blocks: Array,
    data: Array,
    high_bits: Option<Array>,
    /// Of an even cell's and an odd cell's high bits within their byte.
    shifts: [u8; 2],
}

impl Cells {
    /// Visits each with its number times 16 plus its data.
    fn each(
        &self,
        file: Packed,
        mut visit: impl FnMut([i64; 3], u16) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        let (mut blocks, mut data) = (file.open_at(self.blocks)?, file.open_at(self.data)?);
        let mut high_bits = self.high_bits.map(|array| file.open_at(array)).transpose()?;
        let listed_pairs = self.high_bits.map_or(0, |array| array.length);
        let (mut index, mut pair) = (0, 0);
        self.sides.each(|place| {
            if index % 2 == 0 {
                pair = match &mut high_bits {
                    Some(reader) if index / 2 < listed_pairs => reader.byte()?,
                    _ => 0,
                };
            }
            let high = pair >> self.shifts[index as usize % 2] & 15;
            index += 1;
            visit(place, u16::from_be_bytes([high, blocks.byte()?]) << 4 | u16::from(data.byte()? & 15))
        })
    }
}

pub(in crate::minecraft) struct McEdit {
    cells: Cells,
    /// By number times 16 plus data.
    palette: Vec<Option<StateId>>,
}

impl McEdit {
    pub(super) fn each_cell(&self, file: Packed, visit: &mut CellVisitor<'_>) -> Result<(), BuildError> {
        self.cells
            .each(file, |place, code| visit(place, self.palette[usize::from(code)].ok_or(NOT_IN_PALETTE)?))
    }
}
