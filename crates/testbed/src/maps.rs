//! Images for a game's `maps/` folder. Each covers the square around the origin, at a pixel to a metre.

use std::io::Cursor;

use image::{DynamicImage, GrayImage, ImageFormat, Luma, Rgb, RgbImage};

fn png(image: DynamicImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// `height` is given x and z.
pub fn heightmap(side: u32, height: impl Fn(i32, i32) -> u8) -> Vec<u8> {
    let metres = |pixel: u32| pixel as i32 - side as i32 / 2;
    png(GrayImage::from_fn(side, side, |x, z| Luma([height(metres(x), metres(z))])).into())
}

pub fn biome_image(side: u32, colour: impl Fn(i32, i32) -> [u8; 3]) -> Vec<u8> {
    let metres = |pixel: u32| pixel as i32 - side as i32 / 2;
    png(RgbImage::from_fn(side, side, |x, z| Rgb(colour(metres(x), metres(z)))).into())
}
