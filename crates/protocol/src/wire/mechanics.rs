//! What a client needs of a game in order to predict. The order of fields is the wire format: only add at the end.

use hexshard_world::{Block, Drive, Form, Modes, MovementOverrides};
use serde::{Deserialize, Serialize};

use crate::api::Manifest;

/// A `Welcome` resets it to the default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mechanics {
    pub modes: Modes,
    /// Of the blocks whose form is not [`Form::usual`].
    pub forms: Vec<(Block, Form)>,
    /// The blocks that take time to dig. A client does not predict their removal.
    pub slow_blocks: Vec<Block>,
    /// Of the kinds that are solid or can be driven.
    pub kinds: Vec<KindBody>,
    /// It replaces the `Welcome`'s, unless it is the default.
    pub build_reach_mm: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct KindBody {
    pub kind: u16,
    /// Length along its facing, height and width.
    pub size_mm: [u32; 3],
    pub is_solid: bool,
    pub drive: Option<Drive>,
    /// Where its driver's feet are: ahead of, above and to the right of its position.
    pub seat_mm: [i32; 3],
}

impl Mechanics {
    pub fn of(manifest: &Manifest) -> Self {
        let slow_blocks = manifest.blocks.iter().filter(|block| block.digging.time_ms > 0);
        let kinds = manifest.kinds.iter().filter(|kind| kind.solid || kind.drive().is_some());
        let kinds = kinds.map(|kind| KindBody {
            kind: kind.id,
            size_mm: kind.size_mm,
            is_solid: kind.solid,
            drive: kind.drive(),
            seat_mm: kind.seats_mm.first().copied().unwrap_or_default(),
        });
        Self {
            modes: manifest.modes,
            forms: manifest.forms().collect(),
            slow_blocks: slow_blocks.flat_map(|block| block.variants()).collect(),
            kinds: kinds.collect(),
            build_reach_mm: manifest.reach_mm,
        }
    }
}

/// A change to one player's movement. It holds from the first input whose `adjusted` is its number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjust {
    pub number: u8,
    /// All of them, as they are from then on.
    pub overrides: MovementOverrides,
    /// Millimetres a step, added to the body's velocity before that input's step.
    pub impulse: [i16; 3],
}
