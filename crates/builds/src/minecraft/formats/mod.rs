//! The formats, all of them gzipped NBT. One walk shows a file to each, and the one that finds its blocks has it.

mod litematica;
mod mcedit;
pub(super) mod nbt;
mod sponge;
mod structure;

use nbt::{Packed, Value};

use super::state::{State, StateId, States};
use crate::error::BuildError;

const WRONG_SIZE: BuildError = BuildError::Damaged("its blocks do not match its width, height and length");
const NOT_IN_PALETTE: BuildError = BuildError::Damaged("a block is not in its palette");

type CellVisitor<'v> = dyn FnMut([i64; 3], StateId) -> Result<(), BuildError> + 'v;

/// A file's sizes and palettes, and where in it the blocks lie.
pub(super) enum Layout {
    Sponge(sponge::Sponge),
    McEdit(mcedit::McEdit),
    Litematica(litematica::Litematica),
    Structure(structure::Structure),
}

impl Layout {
    /// With the states that its cells refer to.
    pub(super) fn read(file: Packed, max_cells: u64) -> Result<(Self, Vec<State>), BuildError> {
        let (mut states, mut sides) = (States::default(), Sides::default());
        let (mut sponge, mut mcedit) = (sponge::Survey::default(), mcedit::Survey::default());
        let (mut litematica, mut structure) = (litematica::Survey::default(), structure::Survey::default());
        file.walk(&mut |path, value| {
            // Sponge's version 3 wraps everything in one more compound.
            let path = path.strip_prefix(&["Schematic"]).unwrap_or(path);
            sides.note(path, value);
            mcedit.note(path, value);
            sponge.note(path, value, &mut states)?;
            litematica.note(path, value, &mut states)?;
            structure.note(path, value, &mut states)
        })?;
        let cells = sides.check().unwrap_or(0).max(litematica.cells());
        if cells > max_cells {
            return Err(BuildError::TooManyCells(max_cells));
        }
        let layout = if let Some(sponge) = sponge.finish(sides)? {
            Self::Sponge(sponge)
        } else if let Some(mcedit) = mcedit.finish(sides, file, &mut states)? {
            Self::McEdit(mcedit)
        } else if let Some(litematica) = litematica.finish() {
            Self::Litematica(litematica)
        } else {
            Self::Structure(structure.finish()?.ok_or(BuildError::UnknownFormat)?)
        };
        Ok((layout, states.into_list()))
    }

    pub(super) fn each_cell(&self, file: Packed, visit: &mut CellVisitor<'_>) -> Result<(), BuildError> {
        match self {
            Self::Sponge(sponge) => sponge.each_cell(file, visit),
            Self::McEdit(mcedit) => mcedit.each_cell(file, visit),
            Self::Litematica(litematica) => litematica.each_cell(file, visit),
            Self::Structure(structure) => structure.each_cell(file, visit),
        }
    }
}

/// Of a box that lists all of its cells: along x, y and z.
#[derive(Clone, Copy, Default)]
struct Sides([i64; 3]);

impl Sides {
    fn note(&mut self, path: &[&str], value: Value<'_>) {
        match (path, value) {
            (["Width"], Value::Integer(side)) => self.0[0] = side,
            (["Height"], Value::Integer(side)) => self.0[1] = side,
            (["Length"], Value::Integer(side)) => self.0[2] = side,
            _ => {}
        }
    }

    /// Gives the number of cells.
    fn check(self) -> Result<u64, BuildError> {
        if self.0.iter().any(|side| !(1..=0xffff).contains(side)) {
            return Err(BuildError::Damaged("its width, height or length is missing or impossible"));
        }
        Ok(self.0.iter().product::<i64>() as u64)
    }

    /// Visits its places in the order that they are listed.
    fn each(self, mut visit: impl FnMut([i64; 3]) -> Result<(), BuildError>) -> Result<(), BuildError> {
        let [width, height, length] = self.0;
        for y in 0..height {
            for z in 0..length {
                for x in 0..width {
                    visit([x, y, z])?;
                }
            }
        }
        Ok(())
    }
}
