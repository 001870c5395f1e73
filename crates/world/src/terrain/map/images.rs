//! Images laid on the land, with their rows along x and their top towards -z.

use serde::{Deserialize, Serialize};

use crate::position::BlockPos;
use crate::terrain::noise::{ONE, hash};

/// Over this distance outside a heightmap, the ground goes from its edge's height to the rules' own.
const FADE_M: i64 = 64;

/// What lies outside an image.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Beyond {
    /// Its nearest pixel.
    Edge,
    Repeat,
    Mirror,
    /// The land that the rules make with no image.
    Nothing,
}

/// The land that an image covers, as `[x, z]` in metres.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageArea {
    pub middle: [i32; 2],
    pub size: [u32; 2],
    pub beyond: Beyond,
}

#[doc(hidden)]
#[derive(Clone, Serialize, Deserialize)]
pub struct Image<Pixel> {
    pub area: ImageArea,
    /// In pixels.
    pub size: [u32; 2],
    /// Row by row.
    pub pixels: Vec<Pixel>,
}

#[doc(hidden)]
#[derive(Clone, Serialize, Deserialize)]
pub struct Heightmap {
    /// Of levels from 0 to [`Self::WHITE`].
    pub image: Image<i16>,
    /// Those of black and of white.
    pub heights: [u8; 2],
}

#[doc(hidden)]
#[derive(Clone, Serialize, Deserialize)]
pub struct BiomeImage {
    /// Of colours by number, with 0 where nothing is painted.
    pub image: Image<u8>,
    /// The colour on which each of the rules' biomes may lie, or 0 for anywhere.
    pub biome_colours: Vec<u8>,
}

impl ImageArea {
    /// Of a point, from the area's lowest corner.
    fn offset(self, axis: usize, metres: i32) -> i64 {
        i64::from(metres) - i64::from(self.middle[axis]) + i64::from(self.size[axis] / 2)
    }

    /// How far a column lies outside, if nothing is there. Otherwise 0.
    fn metres_into_nothing(self, x: i32, z: i32) -> i64 {
        let outside = |axis, metres| {
            let offset = self.offset(axis, metres);
            (-offset).max(offset + 1 - i64::from(self.size[axis])).max(0)
        };
        if self.beyond == Beyond::Nothing { outside(0, x).max(outside(1, z)) } else { 0 }
    }
}

impl<Pixel: Copy> Image<Pixel> {
    /// Terrain tools export a power of two and one more.
    pub const MAX_SIDE: u32 = 4097;

    pub(super) fn is_sound(&self) -> bool {
        let ImageArea { middle: [x, z], size: metres, .. } = self.area;
        self.size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side))
            && self.pixels.len() == (self.size[0] * self.size[1]) as usize
            && metres.iter().all(|side| (1..=BlockPos::LIMIT as u32).contains(side))
            && BlockPos::new(x, 0, z).is_in_range()
    }

    /// Where the middle of a column lies in the image, in which a pixel is [`ONE`] wide.
    fn point(&self, x: i32, z: i32) -> [i64; 2] {
        let along = |axis: usize, metres| {
            let halves = self.area.offset(axis, metres) * 2 + 1;
            (halves * i64::from(self.size[axis]) * (ONE / 2)).div_euclid(i64::from(self.area.size[axis]))
        };
        [along(0, x), along(1, z)]
    }

    fn pixel(&self, x: i64, z: i64) -> Pixel {
        let inside = |place: i64, side: i64| match self.area.beyond {
            _ if (0..side).contains(&place) => place,
            Beyond::Edge | Beyond::Nothing => place.clamp(0, side - 1),
            Beyond::Repeat => place.rem_euclid(side),
            Beyond::Mirror => place.rem_euclid(side * 2).min((-1 - place).rem_euclid(side * 2)),
        };
        let [width, depth] = self.size.map(i64::from);
        self.pixels[(inside(z, depth) * width + inside(x, width)) as usize]
    }
}

impl Heightmap {
    /// Sixteen levels to each grey of 8 bits. Finer ones would be under 7 cm, and would only make the file large.
    pub const WHITE: i16 = 255 * 16;

    pub(super) fn is_sound(&self) -> bool {
        self.image.is_sound() && self.image.pixels.iter().all(|level| (0..=Self::WHITE).contains(level))
    }

    /// The ground's height, with a metre as [`ONE`], as `plain` is the height where there is no image.
    pub(super) fn height(&self, x: i32, z: i32, plain: i64) -> i64 {
        let [x_part, z_part] = self.image.point(x, z).map(|along| along - ONE / 2);
        let (left, top) = (x_part.div_euclid(ONE), z_part.div_euclid(ONE));
        let level = |dx, dz| i64::from(self.image.pixel(left + dx, top + dz));
        let mix = |a: i64, b: i64, part: i64| a * ONE + (b - a) * part.rem_euclid(ONE);
        let row = |dz| mix(level(0, dz), level(1, dz), x_part);
        let [black, white] = self.heights.map(i64::from);
        let rise = (white - black) * mix(row(0), row(1), z_part) / (ONE * i64::from(Self::WHITE));
        // The half makes the ground's whole height the nearest one.
        let drawn = black * ONE + rise + ONE / 2;
        drawn + (plain - drawn) * self.image.area.metres_into_nothing(x, z).min(FADE_M) / FADE_M
    }
}

impl BiomeImage {
    /// Whether each biome, by its place, may lie at a column.
    pub(super) fn allows(&self, x: i32, z: i32) -> impl Fn(usize) -> bool {
        // Wide pixels fray into each other. The shift is too small to leave one of up to 2 m.
        let shift = |bits: u32| (hash(0, x, z) >> bits) as i64 & (ONE / 2 - 1);
        let [x_part, z_part] = self.image.point(x, z).map(|along| along - ONE / 4);
        let colour = match self.image.area.metres_into_nothing(x, z) {
            0 => self.image.pixel((x_part + shift(0)).div_euclid(ONE), (z_part + shift(32)).div_euclid(ONE)),
            _ => 0,
        };
        move |biome| self.biome_colours.get(biome).is_none_or(|&own| own == 0 || own == colour)
    }
}
