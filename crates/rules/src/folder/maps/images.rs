//! `[terrain.heightmap]` and `[terrain.biome_image]`.

use hexshard_world::{Beyond, BiomeImage, BlockPos, Heightmap, Image, ImageArea};

use super::png_file::PngFile;
use super::source::{Source, SourceType};
use crate::folder::document::{Table, Value};
use crate::folder::files::Files;

const BEYOND: &[(&str, Beyond)] = &[
    ("edge", Beyond::Edge),
    ("repeat", Beyond::Repeat),
    ("mirror", Beyond::Mirror),
    ("none", Beyond::Nothing),
];

/// The keys that lay an image on the land.
#[derive(Debug)]
struct AreaKeys {
    micrometres_per_pixel: Option<i32>,
    middle: Option<[i32; 2]>,
    beyond: Option<Beyond>,
}

impl AreaKeys {
    fn read(table: &Table) -> Self {
        let coordinate = |value: &Value| value.whole(-BlockPos::LIMIT..=BlockPos::LIMIT);
        let scale = table.get("metres_per_pixel");
        Self {
            micrometres_per_pixel: scale.and_then(|it| it.measure(0.01..=1024.0, "metres", 1e6)),
            middle: table.get("middle").and_then(|it| it.tuple("[x, z]", coordinate)),
            beyond: table.get("beyond").and_then(|it| it.choice("sort of edge", BEYOND)),
        }
    }

    /// For an image of so many pixels. What the keys leave out is as in `like`.
    fn area(&self, pixels: [u32; 2], like: Option<ImageArea>) -> ImageArea {
        let like = like.unwrap_or(ImageArea { middle: [0, 0], size: pixels, beyond: Beyond::Edge });
        let metres = |scale: i32| {
            pixels.map(|side| ((u64::from(side) * scale as u64 + 500_000) / 1_000_000).max(1) as u32)
        };
        ImageArea {
            middle: self.middle.unwrap_or(like.middle),
            size: self.micrometres_per_pixel.map_or(like.size, metres),
            beyond: self.beyond.unwrap_or(like.beyond),
        }
    }
}

#[derive(Debug)]
pub(super) struct HeightmapEntry<'a> {
    pub(super) source: Source<'a>,
    area: AreaKeys,
    heights: [u8; 2],
}

impl<'a> HeightmapEntry<'a> {
    pub(super) fn read(table: &Table<'a>, files: &'a Files) -> Option<Self> {
        let area = AreaKeys::read(table);
        let heights =
            table.get("heights").and_then(|it| it.tuple("[of black, of white]", |it| it.whole(0..=255)));
        let source = Source::find(table.need("file", "\"island.png\"")?, files, SourceType::Image)?;
        Some(Self { source, area, heights: heights.unwrap_or([0, 255]) })
    }

    pub(super) fn make(&self) -> Option<Heightmap> {
        let file = PngFile::read(&self.source)?;
        let pixels = file.convert(|[red, green, blue, alpha]| {
            // Its brightness by Rec. 709, as seen on black.
            let grey = (54 * red + 183 * green + 19 * blue) / 256 * alpha / 0xffff;
            ((grey * Heightmap::WHITE as u32 + 0x7fff) / 0xffff) as i16
        });
        let image = Image { area: self.area.area(file.size, None), size: file.size, pixels };
        Some(Heightmap { image, heights: self.heights })
    }
}

#[derive(Debug)]
pub(super) struct BiomeImageEntry<'a> {
    pub(super) source: Source<'a>,
    area: AreaKeys,
    biome_colours: Vec<Option<u32>>,
}

impl<'a> BiomeImageEntry<'a> {
    pub(super) fn read(table: &Table<'a>, files: &'a Files, biome_colours: Vec<Option<u32>>) -> Option<Self> {
        let area = AreaKeys::read(table);
        table.spot.require(
            biome_colours.iter().any(Option::is_some),
            "paints nothing: give each of its colours to a biome, with a line such as colour = \"#2e8b57\"",
        );
        let source = Source::find(table.need("file", "\"biomes.png\"")?, files, SourceType::Image)?;
        Some(Self { source, area, biome_colours })
    }

    /// Unless its keys say otherwise, it covers the same land as the heightmap.
    pub(super) fn make(&self, heightmap: Option<ImageArea>) -> Option<BiomeImage> {
        let file = PngFile::read(&self.source)?;
        // A colour's number is the place of the first biome that has it, counted from 1.
        let numbered = self.biome_colours.iter().zip(1..=u8::MAX);
        let colours = Vec::from_iter(numbered.filter_map(|(colour, number)| Some(((*colour)?, number))));
        let nearest = |rgb: [u32; 3]| {
            let distance = |colour: u32| {
                let squared = |own: u32, shift: u32| own.abs_diff(colour >> shift & 0xff).pow(2);
                squared(rgb[0], 16) + squared(rgb[1], 8) + squared(rgb[2], 0)
            };
            colours.iter().min_by_key(|&&(colour, _)| distance(colour)).map_or(0, |&(_, number)| number)
        };
        let pixels =
            file.convert(
                |[red, green, blue, alpha]| {
                    if alpha < 0x8000 { 0 } else { nearest([red >> 8, green >> 8, blue >> 8]) }
                },
            );
        let number =
            |colour: &Option<u32>| colours.iter().find(|it| Some(it.0) == *colour).map_or(0, |it| it.1);
        Some(BiomeImage {
            image: Image { area: self.area.area(file.size, heightmap), size: file.size, pixels },
            biome_colours: self.biome_colours.iter().map(number).collect(),
        })
    }
}
