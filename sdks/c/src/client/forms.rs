//! What a game's blocks are to a body or a ray, and the game's other settings that the client predicts by.

use std::mem::MaybeUninit;

use hexshard_client::Session;
use hexshard_world::{Block, CellBox, Nature};

use super::state::{HsClient, with};
use crate::boundary::{Fault, HsResult, give};
use crate::space::{HsCell, HsVec3};

/// Its boxes stop bodies and shots. Those of the other natures are only drawn.
pub const HS_NATURE_SOLID: u8 = 0;
pub const HS_NATURE_PASSABLE: u8 = 1;
pub const HS_NATURE_LIQUID: u8 = 2;
pub const HS_NATURE_CLIMBABLE: u8 = 3;
const STEPS_PER_SECOND: f64 = 20.0;

/// In metres from a cell's lowest corner.
#[repr(C)]
#[derive(Default)]
pub struct HsCellBox {
    pub min: HsVec3,
    pub max: HsVec3,
}

#[repr(C)]
pub struct HsForm {
    pub boxes: [HsCellBox; 2],
    /// 0 for air.
    pub box_count: u8,
    /// An `HS_NATURE_` value.
    pub nature: u8,
    /// Whether it takes time to dig.
    pub is_slow: bool,
    /// Room for later versions.
    pub reserved: [u64; 4],
}

/// Speeds are metres a second, and 0 where the game has no such way of moving.
#[repr(C)]
pub struct HsMechanics {
    pub crouch_speed: f64,
    pub swim_speed: f64,
    pub climb_speed: f64,
    /// In metres from the eye, for building and giving.
    pub reach: f64,
    /// Room for later versions.
    pub reserved: [u64; 4],
}

/// A block that the player looks at.
#[repr(C)]
pub struct HsPick {
    pub cell: HsCell,
    pub block: u16,
    /// Where the line of sight meets it.
    pub position: HsVec3,
    /// The cell on that side of it, where a block would be placed.
    pub beside: HsCell,
    /// Room for later versions.
    pub reserved: [u64; 4],
}

fn export_form(session: &Session, block: Block) -> HsForm {
    let form = session.form_of(block);
    let metres = |corner: [u16; 3]| corner.map(|mm| f64::from(mm) / 1000.0).into();
    let export = |CellBox { min, max }| HsCellBox { min: metres(min), max: metres(max) };
    HsForm {
        boxes: [export(form.first), form.second.map(export).unwrap_or_default()],
        box_count: if block == Block::AIR { 0 } else { 1 + u8::from(form.second.is_some()) },
        nature: match form.nature {
            Nature::Solid => HS_NATURE_SOLID,
            Nature::Passable => HS_NATURE_PASSABLE,
            Nature::Liquid => HS_NATURE_LIQUID,
            Nature::Climbable => HS_NATURE_CLIMBABLE,
        },
        is_slow: session.mechanics().slow_blocks.contains(&block),
        reserved: [0; 4],
    }
}

/// Of `hs_client_block`. `HS_RESULT_NONE` unless the cell's chunk is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_form(
    client: Option<&mut HsClient>,
    cell: HsCell,
    form: Option<&mut MaybeUninit<HsForm>>,
) -> HsResult {
    with(client, |state| {
        give(form, || {
            let cell = cell.to_cell()?;
            let form = state.joined()?.view(|session, _| Some(export_form(session, session.block(cell)?)));
            form.ok_or(Fault::Nothing)
        })
    })
}

/// For a mesher. It may change with `GAME_CHANGED`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_form_of(
    client: Option<&mut HsClient>,
    block: u16,
    form: Option<&mut MaybeUninit<HsForm>>,
) -> HsResult {
    with(client, |state| {
        give(form, || Ok(state.joined()?.view(|session, _| export_form(session, Block(block)))))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_client_mechanics(
    client: Option<&mut HsClient>,
    mechanics: Option<&mut MaybeUninit<HsMechanics>>,
) -> HsResult {
    with(client, |state| {
        give(mechanics, || {
            let known = state
                .joined()?
                .view(|session, _| Some((session.mechanics().modes, session.welcome()?.build_reach_mm)));
            let (modes, reach_mm) = known.ok_or(Fault::Nothing)?;
            let speed = |mm: u16| f64::from(mm) * STEPS_PER_SECOND / 1000.0;
            Ok(HsMechanics {
                crouch_speed: speed(modes.crouch_speed),
                swim_speed: speed(modes.swim_speed),
                climb_speed: speed(modes.climb_speed),
                reach: f64::from(reach_mm) / 1000.0,
                reserved: [0; 4],
            })
        })
    })
}

/// The first block along the player's yaw and pitch, by its boxes. `HS_RESULT_NONE` if none is within reach.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_pick(
    client: Option<&mut HsClient>,
    pick: Option<&mut MaybeUninit<HsPick>>,
) -> HsResult {
    with(client, |state| {
        give(pick, || {
            let pick = state.joined()?.view(|session, now| session.pick(now)).ok_or(Fault::Nothing)?;
            Ok(HsPick {
                cell: pick.cell.into(),
                block: pick.block.0,
                position: HsVec3::of(pick.position),
                beside: pick.beside.into(),
                reserved: [0; 4],
            })
        })
    })
}
