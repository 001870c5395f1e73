//! What a designer has drawn and built: images of heights and biomes, and builds at fixed spots. Stored worlds depend on
//! every number in `images.rs` and `placed.rs`, and on the layout of `file.rs`.

mod builds;
mod file;
mod images;
mod placed;

pub use builds::{BuildCells, FixedBuild};
pub use file::{BadMap, Map};
pub use images::{Beyond, BiomeImage, Heightmap, Image, ImageArea};
pub(super) use placed::PlacedMap;
