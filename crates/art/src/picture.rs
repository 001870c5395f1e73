//! Images.

use std::io::Cursor;

use image::{ImageFormat, ImageReader};

use crate::Flaw;

/// In pixels. Every device with WebGL 2 in use takes a texture of this size.
pub const MAX_IMAGE_SIDE: u32 = 4096;

/// Decodes all of it, once its header has shown that it is within the limit.
pub fn check_image(file: &[u8]) -> Result<(), Flaw> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(file)
    else {
        return Flaw::new("is not a PNG, JPEG or WebP image");
    };
    let reader = || ImageReader::with_format(Cursor::new(file), format);
    let (width, height) = reader().into_dimensions().map_err(Flaw::damaged)?;
    if width.max(height) > MAX_IMAGE_SIDE {
        return Flaw::new(format_args!(
            "is {width}×{height} pixels: no side may be more than {MAX_IMAGE_SIDE}"
        ));
    }
    reader().decode().map_err(Flaw::damaged)?;
    // The decoder fills in the missing part of a JPEG. Inside a scan, the end marker's bytes cannot occur.
    let last = |marker: u8| file.windows(2).rposition(|pair| pair == [0xff, marker]);
    if format == ImageFormat::Jpeg && last(0xd9) < last(0xda) {
        return Err(Flaw::damaged("it ends early"));
    }
    Ok(())
}
