//! Sponge's `.schem`, versions 1 to 3: a palette, and a varint for each cell.

use std::collections::BTreeMap;

use super::nbt::{Array, Packed, Reader, Value};
use super::{CellVisitor, NOT_IN_PALETTE, Sides, WRONG_SIZE};
use crate::error::BuildError;
use crate::minecraft::state::{Spelling, StateId, States};

#[derive(Default)]
pub(super) struct Survey {
    /// Files of version 1 may lack it.
    version: Option<i64>,
    palette: BTreeMap<i64, StateId>,
    data: Option<Array>,
}

impl Survey {
    pub(super) fn note(
        &mut self,
        path: &[&str],
        value: Value,
        states: &mut States,
    ) -> Result<(), BuildError> {
        match (path, value) {
            (["Version"], Value::Integer(version)) => self.version = Some(version),
            (["Palette", state] | ["Blocks", "Palette", state], Value::Integer(number)) => {
                self.palette.insert(number, states.add(&Spelling::parse(state))?);
            }
            (["BlockData"] | ["Blocks", "Data"], Value::Bytes(data)) => self.data = Some(data),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn finish(self, sides: Sides) -> Result<Option<Sponge>, BuildError> {
        let Self { version, palette, data } = self;
        match data {
            None if palette.is_empty() => Ok(None),
            _ if !matches!(version, None | Some(1..=3)) => Err(BuildError::UnknownFormat),
            None => Err(BuildError::Damaged("it has a palette and no blocks")),
            Some(_) if palette.is_empty() => Err(BuildError::Damaged("it has no palette")),
            Some(data) => sides.check().map(|_| Some(Sponge { sides, palette, data })),
        }
    }
}

pub(in crate::minecraft) struct Sponge {
    sides: Sides,
    palette: BTreeMap<i64, StateId>,
    data: Array,
}

impl Sponge {
    pub(super) fn each_cell(&self, file: Packed, visit: &mut CellVisitor<'_>) -> Result<(), BuildError> {
        let (mut reader, mut left) = (file.open_at(self.data)?, self.data.length);
        self.sides.each(|place| {
            visit(place, *self.palette.get(&read_varint(&mut reader, &mut left)?).ok_or(NOT_IN_PALETTE)?)
        })?;
        if left == 0 { Ok(()) } else { Err(WRONG_SIZE) }
    }
}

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
