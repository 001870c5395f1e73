//! A structure block's `.nbt`: a list of blocks, each with its position and its place in a palette.

use super::nbt::{ENTRY, Packed, Value};
use super::{CellVisitor, NOT_IN_PALETTE, WRONG_SIZE};
use crate::error::BuildError;
use crate::minecraft::state::{Spelling, StateId, States};

/// A list that should hold three numbers.
#[derive(Default)]
struct Triple {
    numbers: [i64; 3],
    count: usize,
}

impl Triple {
    fn push(&mut self, number: i64) {
        if let Some(place) = self.numbers.get_mut(self.count) {
            *place = number;
        }
        self.count += 1;
    }

    fn finish(self) -> Option<[i64; 3]> {
        (self.count == 3 && self.numbers.iter().all(|&it| i32::try_from(it).is_ok())).then_some(self.numbers)
    }
}

#[derive(Default)]
pub(super) struct Survey {
    size: Triple,
    has_blocks: bool,
    palette: Vec<StateId>,
    /// Of several palettes Minecraft picks one at random. Here it is the first.
    is_palette_whole: bool,
    /// The palette's entry that the walk is in.
    entry: Spelling,
}

impl Survey {
    pub(super) fn note(
        &mut self,
        path: &[&str],
        value: Value,
        states: &mut States,
    ) -> Result<(), BuildError> {
        match (path, value) {
            (["size", ENTRY], Value::Integer(side)) => self.size.push(side),
            (["blocks"], Value::End) => self.has_blocks = true,
            (["palette", path @ ..] | ["palettes", ENTRY, path @ ..], _) if !self.is_palette_whole => {
                match (path, value) {
                    ([ENTRY, path @ ..], Value::Text(text)) => self.entry.note(path, text),
                    ([ENTRY], Value::End) => self.palette.push(states.add(&std::mem::take(&mut self.entry))?),
                    ([], Value::End) => self.is_palette_whole = !self.palette.is_empty(),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Option<Structure>, BuildError> {
        if !self.has_blocks {
            return Ok(None);
        }
        let size = self.size.finish().ok_or(BuildError::Damaged("its size is missing or impossible"))?;
        Ok(Some(Structure { size, palette: self.palette }))
    }
}

pub(in crate::minecraft) struct Structure {
    size: [i64; 3],
    palette: Vec<StateId>,
}

impl Structure {
    pub(super) fn each_cell(&self, file: Packed, visit: &mut CellVisitor<'_>) -> Result<(), BuildError> {
        let (mut position, mut state) = (Triple::default(), None);
        file.walk(&mut |path, value| {
            match (path, value) {
                (["blocks", ENTRY, "pos", ENTRY], Value::Integer(number)) => position.push(number),
                (["blocks", ENTRY, "state"], Value::Integer(number)) => {
                    state = usize::try_from(number).ok().and_then(|number| self.palette.get(number).copied());
                }
                (["blocks", ENTRY], Value::End) => {
                    let place = std::mem::take(&mut position).finish();
                    let place = place.ok_or(BuildError::Damaged("a block has no position"))?;
                    if !(0..3).all(|axis| (0..self.size[axis]).contains(&place[axis])) {
                        return Err(WRONG_SIZE);
                    }
                    visit(place, state.take().ok_or(NOT_IN_PALETTE)?)?;
                }
                _ => {}
            }
            Ok(())
        })
    }
}
