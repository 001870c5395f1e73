//! A map and its file: the line `hexshard-map 1`, and then a [`Map`] in postcard, deflated. In the file, each level of
//! the heightmap is its difference from the one before.

use std::fmt;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use sha2::{Digest, Sha256};

use super::builds::{BuildCells, FixedBuild};
use super::images::{BiomeImage, Heightmap};

const FIRST_LINE: &[u8] = b"hexshard-map 1\n";

/// Why a file cannot be a terrain's map.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadMap {
    #[error("its content does not match its id")]
    OtherContent,
    #[error("it is not a map that this version of Hexshard reads")]
    UnknownFormat,
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
}

/// What a designer has drawn and built, free of the formats that it came in.
#[doc(hidden)]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Map {
    pub heightmap: Option<Heightmap>,
    pub biome_image: Option<BiomeImage>,
    #[serde(deserialize_with = "bounded_cells")]
    pub cells: Vec<BuildCells>,
    /// Where two meet, the earlier one wins.
    pub builds: Vec<FixedBuild>,
}

impl Map {
    pub const MAX_BUILDS: usize = 1000;
    /// Of all [`BuildCells::volume`]s together.
    pub const MAX_BUILD_VOLUME: usize = 1 << 24;
    /// Packed or not. It is above what the other limits allow.
    pub const MAX_BYTES: usize = 128 << 20;

    pub fn id_of(file: &[u8]) -> String {
        format!("{:x}", Sha256::digest(file))
    }

    pub fn encode(mut self) -> Vec<u8> {
        let mut before = 0;
        for level in self.levels() {
            (*level, before) = (level.wrapping_sub(before), *level);
        }
        let plain = postcard::to_stdvec(&self).expect("postcard takes every type in a map");
        let mut packer = DeflateEncoder::new(FIRST_LINE.to_vec(), Compression::new(2));
        packer.write_all(&plain).and_then(|()| packer.finish()).expect("memory takes every write")
    }

    pub(in crate::terrain) fn decode(file: &[u8]) -> Result<Self, BadMap> {
        let packed = file.strip_prefix(FIRST_LINE).ok_or(BadMap::UnknownFormat)?;
        let mut plain = Vec::new();
        let unpacked = DeflateDecoder::new(packed).take(Self::MAX_BYTES as u64).read_to_end(&mut plain);
        unpacked.map_err(|_| BadMap::Damaged("it cannot be unpacked"))?;
        let mut map: Self = postcard::from_bytes(&plain).map_err(|_| BadMap::Damaged("it cannot be read"))?;
        let mut sum = 0;
        for level in map.levels() {
            sum = level.wrapping_add(sum);
            *level = sum;
        }
        map.check().map_err(BadMap::Damaged)?;
        Ok(map)
    }

    fn levels(&mut self) -> &mut [i16] {
        self.heightmap.as_mut().map_or(&mut [], |heightmap| &mut heightmap.image.pixels)
    }

    /// Whatever passes makes land without a panic.
    fn check(&self) -> Result<(), &'static str> {
        let volume: usize = self.cells.iter().map(BuildCells::volume).sum();
        if !self.heightmap.as_ref().is_none_or(Heightmap::is_sound) {
            Err("its heightmap is out of bounds")
        } else if !self.biome_image.as_ref().is_none_or(|biomes| biomes.image.is_sound()) {
            Err("its biome image is out of bounds")
        } else if self.builds.len() > Self::MAX_BUILDS || volume > Self::MAX_BUILD_VOLUME {
            Err("it has too many builds")
        } else if !self.cells.iter().all(BuildCells::is_sound)
            || !self.builds.iter().all(|build| build.is_sound(&self.cells))
        {
            Err("a build is out of bounds")
        } else {
            Ok(())
        }
    }
}

/// Stops at the limit, since an empty entry is five bytes in the file and a dozen times that in memory.
fn bounded_cells<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<BuildCells>, D::Error> {
    struct Bounded;
    impl<'de> Visitor<'de> for Bounded {
        type Value = Vec<BuildCells>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(out, "at most {} builds", Map::MAX_BUILDS)
        }

        fn visit_seq<Entries: SeqAccess<'de>>(
            self,
            mut entries: Entries,
        ) -> Result<Self::Value, Entries::Error> {
            let mut cells = Vec::new();
            while let Some(entry) = entries.next_element()? {
                cells.push(entry);
                if cells.len() > Map::MAX_BUILDS {
                    return Err(Error::invalid_length(cells.len(), &self));
                }
            }
            Ok(cells)
        }
    }
    deserializer.deserialize_seq(Bounded)
}
