//! Minecraft's builds. Their axes are ours: east is +x and south is +z.
//!
//! `formats` reads a file's block states, `names` knows what each looks like, and `stand_in` chooses a game's block
//! for it. A palette may come after its blocks, so a file is unpacked several times rather than held in memory.

mod formats;
mod names;
mod placing;
mod stand_in;
mod state;
mod tally;

use formats::Layout;
use formats::nbt::Packed;
pub use names::{is_minecraft_name, minecraft_names, newer_minecraft_name};
pub(crate) use placing::Placing;
use stand_in::StandIn;
use state::StateId;
pub(crate) use tally::Tally;

use crate::error::BuildError;
use crate::limits::Limits;
use crate::palette::Palette;

pub(crate) struct Schematic<'a> {
    file: Packed<'a>,
    layout: Layout,
    /// By [`StateId`].
    stand_ins: Vec<StandIn>,
}

impl<'a> Schematic<'a> {
    pub(crate) fn read(file: &'a [u8], limits: Limits, game: &impl Palette) -> Result<Self, BuildError> {
        let file = Packed::new(file, limits.max_unpacked_bytes);
        let (layout, states) = Layout::read(file, limits.max_cells())?;
        let stand_ins = states.into_iter().map(|state| StandIn::choose(state, game)).collect();
        Ok(Self { file, layout, stand_ins })
    }

    /// Visits each cell that is not air.
    pub(crate) fn each_block(
        &self,
        mut visit: impl FnMut([i64; 3], StateId, Placing) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        self.layout.each_cell(self.file, &mut |place, state| match self.stand_ins[state.index()].placing {
            Placing::Air => Ok(()),
            placing => visit(place, state, placing),
        })
    }
}
