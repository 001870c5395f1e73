//! Builds in and out: MagicaVoxel's and Minecraft's files to chunks, and chunks to `.vox`.
//!
//! Files come from players, so reading one is bounded in time and memory, and never panics.

mod build;
mod error;
mod limits;
mod minecraft;
mod palette;
mod vox;

pub use build::Build;
pub use error::BuildError;
pub use limits::Limits;
pub use minecraft::{is_minecraft_name, minecraft_names, newer_minecraft_name};
pub use palette::{GameBlocks, Palette};
pub use vox::{Voxels, write_vox, write_vox_in};
