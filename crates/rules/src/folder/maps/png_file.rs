//! The pixels of a PNG file of any colour type and depth, as they are stored: no gamma or profile is applied.

use std::io::Cursor;

use hexshard_world::Image;
use png::{BitDepth, ColorType, Decoder, DecodingError, Transformations};

use super::source::Source;

const MAX_SIDE: u32 = Image::<u8>::MAX_SIDE;

pub(super) struct PngFile {
    pub(super) size: [u32; 2],
    colour: ColorType,
    is_16_bit: bool,
    bytes: Vec<u8>,
}

impl PngFile {
    pub(super) fn read(source: &Source) -> Option<Self> {
        Self::decode(source.content).map_or_else(|problem| source.wrong(problem), Some)
    }

    /// Nothing is unpacked until the header has shown that the image is within the limit.
    fn decode(file: &[u8]) -> Result<Self, String> {
        if !file.starts_with(b"\x89PNG") {
            return Err("is not a PNG image: save it as one".into());
        }
        let damaged = |error: DecodingError| match error {
            DecodingError::IoError(_) => "is damaged (it ends early): export it again".to_owned(),
            other => format!("is damaged ({:.120}): export it again", other.to_string().trim()),
        };
        let mut decoder = Decoder::new(Cursor::new(file));
        decoder.set_transformations(Transformations::EXPAND);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
        if width.max(height) > MAX_SIDE {
            return Err(format!(
                "is {width}×{height} pixels, and no side may be more than {MAX_SIDE}: \
                 scale it down, and raise metres_per_pixel"
            ));
        }
        let mut reader = decoder.read_info().map_err(damaged)?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
        bytes.truncate(frame.buffer_size());
        let is_16_bit = frame.bit_depth == BitDepth::Sixteen;
        Ok(Self { size: [frame.width, frame.height], colour: frame.color_type, is_16_bit, bytes })
    }

    /// Converts each pixel from `[red, green, blue, alpha]`, which run from 0 to 65,535.
    pub(super) fn convert<Pixel: Copy>(&self, convert: impl Fn([u32; 4]) -> Pixel) -> Vec<Pixel> {
        let width = if self.is_16_bit { 2 } else { 1 };
        let rgba = |bytes: &[u8]| {
            // An 8-bit sample is both bytes of its 16-bit one.
            let sample =
                |n: usize| u32::from(bytes[n * width]) << 8 | u32::from(bytes[n * width + width - 1]);
            match self.colour {
                ColorType::Rgba => [sample(0), sample(1), sample(2), sample(3)],
                ColorType::Rgb => [sample(0), sample(1), sample(2), 0xffff],
                ColorType::GrayscaleAlpha => [sample(0), sample(0), sample(0), sample(1)],
                // A palette has been expanded by now.
                ColorType::Grayscale | ColorType::Indexed => [sample(0), sample(0), sample(0), 0xffff],
            }
        };
        // Most of a painted image is runs of one colour.
        let mut last: Option<(&[u8], Pixel)> = None;
        let pixels = self.bytes.chunks_exact(self.colour.samples() * width).map(|bytes| match last {
            Some((same, pixel)) if same == bytes => pixel,
            _ => last.insert((bytes, convert(rgba(bytes)))).1,
        });
        pixels.collect()
    }
}
