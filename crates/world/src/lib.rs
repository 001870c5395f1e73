//! Space and what fills it: hexes, blocks, chunks, terrain and the movement step.
//!
//! Everything here is a pure function, so servers and clients that share inputs share results.

mod angle;
mod block;
mod chunk;
mod cuboid;
mod fence;
mod form;
mod hex;
mod movement;
mod position;
mod ray;
mod settings;
mod terrain;

pub use angle::{Pitch, Yaw};
pub use block::{Block, BlockKind};
pub use chunk::{Chunk, ChunkError};
pub use cuboid::Cuboid;
pub use fence::{Edges, Fence};
pub use form::{CellBox, Form, Forms, Nature, Shape, Solids};
pub use hex::{Direction, Hex, HexGrid};
pub use movement::{Body, Controls, Mover, Obstacle};
pub use position::{BadCell, BlockPos, ChunkPos, OutOfRange, Position, level_distance_mm};
pub use ray::{Contact, enter_box, is_clear_line, trace_blocks};
pub use settings::{Drive, Modes, Movement, MovementOverrides, Stance};
pub use terrain::{
    BadMap, BadRule, Beyond, Biome, BiomeImage, BuildCells, Deposit, DesignedLand, FixedBuild, Heightmap,
    Image, ImageArea, LandRules, Landscape, Map, NoiseLayer, Scatter, SpawnPoint, Structure, Terrain,
};
