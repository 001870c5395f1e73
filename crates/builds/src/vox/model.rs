//! A `.vox` file as a model, in its own colours.

use std::collections::BTreeMap;

use super::read::Scene;
use crate::error::BuildError;

/// The smallest box that holds a file's voxels.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Voxels {
    /// Along `[x, y, z]`. Y is up.
    pub size: [u32; 3],
    /// `0xRRGGBB` by `[x, y, z]`, from the box's lowest corner.
    pub colours: BTreeMap<[u32; 3], u32>,
}

impl Voxels {
    /// Voxels that overlap each count towards `max_voxels`.
    pub fn read(file: &[u8], max_side: u32, max_voxels: u64) -> Result<Self, BuildError> {
        if !file.starts_with(b"VOX ") {
            return Err(BuildError::UnknownFormat);
        }
        let mut listed = Vec::new();
        let scene = Scene::read(file)?;
        scene.each_voxel(&scene.colours(), |place, colour| {
            listed.push((place, colour));
            if listed.len() as u64 > max_voxels { Err(BuildError::TooManyBlocks(max_voxels)) } else { Ok(()) }
        })?;
        if listed.is_empty() {
            return Err(BuildError::Empty);
        }
        let along = |axis: usize| listed.iter().map(move |(place, _)| place[axis]);
        let low = [0, 1, 2].map(|axis| along(axis).fold(i64::MAX, i64::min));
        let size = [0, 1, 2].map(|axis| along(axis).fold(i64::MIN, i64::max) - low[axis] + 1);
        if size.iter().any(|&side| side > i64::from(max_side)) {
            return Err(BuildError::DoesNotFit { size });
        }
        let within = |place: [i64; 3]| [0, 1, 2].map(|axis| (place[axis] - low[axis]) as u32);
        let colours = listed.iter().map(|&(place, colour)| (within(place), colour)).collect();
        Ok(Self { size: size.map(|side| side as u32), colours })
    }
}
