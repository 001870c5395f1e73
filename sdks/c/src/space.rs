//! Points, cells and chunks as C sees them, and their conversion to Unreal's axes and centimetres.

use std::mem::MaybeUninit;

use hexshard_protocol::api::Avatar;
use hexshard_protocol::{GameState, Rights};
use hexshard_world::{Block, BlockPos, Body, Chunk, ChunkPos, Pitch, Position, Stance, Yaw};

use crate::boundary::{Fault, FfiResult, bad};
pub use crate::vector::HsVec3;

/// The cells along one side of a chunk.
pub const HS_CHUNK_SIDE: i32 = 32;
pub const HS_CHUNK_CELLS: usize = 32768;

pub const HS_STANCE_STANDING: u8 = 0;
pub const HS_STANCE_CROUCHING: u8 = 1;
pub const HS_STANCE_SWIMMING: u8 = 2;
pub const HS_STANCE_CLIMBING: u8 = 3;

/// A 1 m cell by its lowest corner, in world coordinates; or a chunk, counted in chunks.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct HsCell {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct HsBody {
    /// Of the feet.
    pub position: HsVec3,
    pub velocity: HsVec3,
    /// Degrees from +x towards +z, which is Unreal's yaw as it is.
    pub yaw: f64,
}

#[repr(C)]
pub struct HsChunk {
    /// The cell at `x, y, z` within the chunk is at `y * 1024 + z * 32 + x`. 0 is air.
    pub blocks: [u16; HS_CHUNK_CELLS],
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct HsRights {
    pub is_owner: bool,
    pub can_build: bool,
    pub can_moderate: bool,
}

/// To Unreal's centimetres, with Z up. Swapping two axes also changes the handedness, so nothing is mirrored.
#[unsafe(no_mangle)]
pub extern "C" fn hs_to_unreal(metres: HsVec3) -> HsVec3 {
    HsVec3 { x: metres.x * 100.0, y: metres.z * 100.0, z: metres.y * 100.0 }
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_from_unreal(centimetres: HsVec3) -> HsVec3 {
    HsVec3 { x: centimetres.x / 100.0, y: centimetres.z / 100.0, z: centimetres.y / 100.0 }
}

/// The cell that holds a point which is given relative to `origin`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_cell_at(origin: HsVec3, local: HsVec3) -> HsCell {
    let floor = |origin: f64, local: f64| (origin + local).floor() as i32;
    HsCell { x: floor(origin.x, local.x), y: floor(origin.y, local.y), z: floor(origin.z, local.z) }
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_chunk_of(cell: HsCell) -> HsCell {
    BlockPos::from(cell).chunk().into()
}

/// Whether a block is neither air nor water. `hs_client_form_of` knows a game's own shapes and passable blocks.
#[unsafe(no_mangle)]
pub extern "C" fn hs_block_is_solid(block: u16) -> bool {
    Block(block).is_solid()
}

/// `0xRRGGBB` for one of the built-in blocks or plain colours, else 0.
#[unsafe(no_mangle)]
pub extern "C" fn hs_block_colour(block: u16) -> u32 {
    Block(block).colour().unwrap_or(0)
}

impl HsVec3 {
    pub(crate) fn of(Position { x, y, z }: Position) -> Self {
        [x, y, z].map(|mm| mm as f64 / 1000.0).into()
    }

    pub(crate) fn to_position(self, name: &str) -> FfiResult<Position> {
        Position::from_metres(self.x, self.y, self.z).map_err(|error| bad(name, error))
    }
}

impl From<[f64; 3]> for HsVec3 {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl HsBody {
    pub(crate) fn relative(body: Body, origin: Position) -> Self {
        let Avatar { position, velocity, facing, .. } = Avatar::of(body, origin, GameState::default());
        Self { position: position.into(), velocity: velocity.into(), yaw: facing }
    }

    pub(crate) fn to_body(self, origin: Position) -> FfiResult<Body> {
        let [position, velocity] = [self.position, self.velocity].map(|HsVec3 { x, y, z }| [x, y, z]);
        let is_finite = velocity.iter().chain([&self.yaw]).all(|number| number.is_finite());
        let body = Avatar { position, velocity, facing: self.yaw, ..Avatar::default() }.body(origin);
        body.filter(|_| is_finite).ok_or_else(|| bad("body", "it is not finite, or beyond the edge of space"))
    }
}

pub(crate) fn degrees(yaw: Yaw) -> f64 {
    f64::from(yaw.0) * 360.0 / 65_536.0
}

pub(crate) fn yaw(degrees: f64) -> FfiResult<Yaw> {
    if !degrees.is_finite() {
        return Err(bad("yaw", "it is not finite"));
    }
    Ok(Yaw((degrees.rem_euclid(360.0) / 360.0 * 65_536.0).round() as u32 as u16))
}

pub(crate) fn pitch_degrees(pitch: Pitch) -> f64 {
    pitch.radians().to_degrees()
}

pub(crate) fn pitch(degrees: f64) -> FfiResult<Pitch> {
    if !degrees.is_finite() {
        return Err(bad("pitch", "it is not finite"));
    }
    Ok(Pitch((degrees.clamp(-90.0, 90.0) / 360.0 * 65_536.0).round() as i16))
}

pub(crate) fn stance_number(stance: Stance) -> u8 {
    match stance {
        Stance::Standing => HS_STANCE_STANDING,
        Stance::Crouching => HS_STANCE_CROUCHING,
        Stance::Swimming => HS_STANCE_SWIMMING,
        Stance::Climbing => HS_STANCE_CLIMBING,
    }
}

impl HsCell {
    pub(crate) fn to_cell(self) -> FfiResult<BlockPos> {
        Some(BlockPos::from(self)).filter(|cell| cell.is_in_range()).ok_or_else(|| beyond_space("cell"))
    }

    pub(crate) fn to_chunk(self) -> FfiResult<ChunkPos> {
        let chunk = ChunkPos::new(self.x, self.y, self.z);
        chunk.is_in_range().then_some(chunk).ok_or_else(|| beyond_space("chunk"))
    }
}

fn beyond_space(name: &str) -> Fault {
    bad(name, format_args!("it is more than {} m from the origin", BlockPos::LIMIT))
}

impl From<HsCell> for BlockPos {
    fn from(HsCell { x, y, z }: HsCell) -> Self {
        Self { x, y, z }
    }
}

impl From<BlockPos> for HsCell {
    fn from(BlockPos { x, y, z }: BlockPos) -> Self {
        Self { x, y, z }
    }
}

impl From<ChunkPos> for HsCell {
    fn from(ChunkPos { x, y, z }: ChunkPos) -> Self {
        Self { x, y, z }
    }
}

impl From<Rights> for HsRights {
    fn from(Rights { is_owner, can_build, can_moderate }: Rights) -> Self {
        Self { is_owner, can_build, can_moderate }
    }
}

/// Writes in place: a chunk is too large for the small stacks of an engine's threads.
pub(crate) fn write_chunk<'a>(out: &'a mut MaybeUninit<HsChunk>, chunk: &Chunk) -> &'a mut HsChunk {
    // SAFETY: the struct is an array of integers, for which all zeros is a value.
    let out = unsafe {
        out.as_mut_ptr().write_bytes(0, 1);
        out.assume_init_mut()
    };
    for (cell, block) in chunk.cells_other_than(Block::AIR, ChunkPos::default()) {
        out.blocks[usize::from(cell.index())] = block.0;
    }
    out
}
