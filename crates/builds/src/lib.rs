//! Builds in and out: MagicaVoxel `.vox` and Sponge `.schem` files to chunks, and chunks to `.vox`.
//!
//! Files come from players, so reading one is bounded in time and memory, and never panics.

mod build;
mod error;
mod palette;
mod schem;
mod vox;

pub use build::{Build, Limits};
pub use error::BuildError;
pub use palette::Palette;
pub use vox::{Voxels, write_vox, write_vox_in};
