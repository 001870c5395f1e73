//! Litematica's `.litematic`: regions, each with its own palette and its cells packed into longs.

use super::nbt::{Array, ENTRY, Packed, Value};
use super::{CellVisitor, NOT_IN_PALETTE, Sides, WRONG_SIZE};
use crate::error::BuildError;
use crate::minecraft::state::{Spelling, StateId, States};

/// Each region has a palette, so the limit on those bounds the regions too.
#[derive(Default)]
pub(super) struct Survey {
    has_regions: bool,
    regions: Vec<Region>,
    /// The region and the palette's entry that the walk is in.
    region: RegionSurvey,
    entry: Spelling,
}

#[derive(Default)]
struct RegionSurvey {
    position: [i64; 3],
    /// Negative where the region runs from its position towards lower coordinates.
    size: [i64; 3],
    palette: Vec<StateId>,
    cells: Option<Array>,
}

impl Survey {
    pub(super) fn note(
        &mut self,
        path: &[&str],
        value: Value,
        states: &mut States,
    ) -> Result<(), BuildError> {
        let ["Regions", path @ ..] = path else { return Ok(()) };
        self.has_regions = true;
        match (path, value) {
            ([_, vector @ ("Position" | "Size"), axis], Value::Integer(number)) => {
                let vector =
                    if *vector == "Size" { &mut self.region.size } else { &mut self.region.position };
                if let Some(axis) = ["x", "y", "z"].iter().position(|name| name == axis) {
                    let impossible = BuildError::Damaged("a region's position or size is impossible");
                    vector[axis] = i32::try_from(number).or(Err(impossible))?.into();
                }
            }
            ([_, "BlockStatePalette", ENTRY, path @ ..], Value::Text(text)) => self.entry.note(path, text),
            ([_, "BlockStatePalette", ENTRY], Value::End) => {
                self.region.palette.push(states.add(&std::mem::take(&mut self.entry))?);
            }
            ([_, "BlockStates"], Value::Longs(cells)) => self.region.cells = Some(cells),
            ([_], Value::End) => self.regions.push(std::mem::take(&mut self.region).finish()?),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn cells(&self) -> u64 {
        self.regions.iter().map(|region| region.volume).fold(0, u64::saturating_add)
    }

    pub(super) fn finish(self) -> Option<Litematica> {
        self.has_regions.then_some(Litematica { regions: self.regions })
    }
}

impl RegionSurvey {
    fn finish(self) -> Result<Region, BuildError> {
        let Self { position, size, palette, cells } = self;
        let Some(cells) = cells.filter(|_| !palette.is_empty()) else {
            return Err(BuildError::Damaged("a region lacks its palette or its blocks"));
        };
        let sides = Sides(size.map(i64::abs));
        let (volume, bits) = (sides.check()?, palette.len().next_power_of_two().ilog2().max(2));
        if cells.length < (volume * u64::from(bits)).div_ceil(64) {
            return Err(WRONG_SIZE);
        }
        let low = std::array::from_fn(|axis| position[axis] + (size[axis] + 1).min(0));
        Ok(Region { low, sides, volume, palette, bits, cells })
    }
}

struct Region {
    /// Its cells are listed from this corner, whichever way its size points.
    low: [i64; 3],
    sides: Sides,
    volume: u64,
    palette: Vec<StateId>,
    /// Of each cell. They fill a long from its lowest bit, and run on into the next.
    bits: u32,
    cells: Array,
}

pub(in crate::minecraft) struct Litematica {
    /// In the file's order.
    regions: Vec<Region>,
}

impl Litematica {
    pub(super) fn each_cell(&self, file: Packed, visit: &mut CellVisitor<'_>) -> Result<(), BuildError> {
        let mut reader = file.open();
        for &Region { low, sides, ref palette, bits, cells, .. } in &self.regions {
            reader.skip_to(cells)?;
            let (mut held, mut held_bits) = (0u128, 0);
            sides.each(|[x, y, z]| {
                if held_bits < bits {
                    held |= u128::from(reader.long()?) << held_bits;
                    held_bits += 64;
                }
                let state = *palette.get(held as usize & ((1 << bits) - 1)).ok_or(NOT_IN_PALETTE)?;
                (held, held_bits) = (held >> bits, held_bits - bits);
                visit([low[0] + x, low[1] + y, low[2] + z], state)
            })?;
        }
        Ok(())
    }
}
