//! Small art files, made from nothing.

use std::io::Cursor;

pub use image::ImageFormat;
use serde_json::{Value, json};

pub fn image(format: ImageFormat, side: u32, shade: u8) -> Vec<u8> {
    let pixels = image::RgbImage::from_fn(side, 8, |x, y| [shade, (x * 31) as u8, (y * 17) as u8].into());
    let mut file = Cursor::new(Vec::new());
    pixels.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Eight pixels a side. Each shade gives another file.
pub fn png(shade: u8) -> Vec<u8> {
    image(ImageFormat::Png, 8, shade)
}

/// A second of a saw wave.
pub fn wav() -> Vec<u8> {
    const RATE: u32 = 8000;
    let (one, bits) = (1_u16.to_le_bytes(), 8_u16.to_le_bytes());
    let [whole, format, rate] = [36 + RATE, 16, RATE].map(u32::to_le_bytes);
    let header: [&[u8]; 12] =
        [b"RIFF", &whole, b"WAVEfmt ", &format, &one, &one, &rate, &rate, &one, &bits, b"data", &rate];
    header.concat().into_iter().chain((0..RATE).map(|sample| (sample * 8) as u8)).collect()
}

/// What [`gltf`] needs as its buffer: three corners, and then one moment.
pub fn triangle() -> Vec<u8> {
    [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0_f32].into_iter().flat_map(f32::to_le_bytes).collect()
}

/// A triangle with a `RightHand` node and these clips. Its buffer has no URI, as in a `.glb`.
pub fn gltf(clips: &[&str]) -> Value {
    let clip = |name| {
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
        json!({ "name": name, "channels": [channel], "samplers": [{ "input": 1, "output": 2 }] })
    };
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "Body", "mesh": 0, "children": [1] }, { "name": "RightHand" }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "buffers": [{ "byteLength": 40 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }, { "buffer": 0, "byteOffset": 36, "byteLength": 4 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 1, "componentType": 5126, "count": 1, "type": "SCALAR", "min": [0], "max": [0] },
            { "bufferView": 0, "componentType": 5126, "count": 1, "type": "VEC3" },
        ],
        "animations": Vec::from_iter(clips.iter().map(clip)),
    })
}

/// The document with [`triangle`] as its binary chunk.
pub fn glb(document: &Value) -> Vec<u8> {
    let (mut json, data) = (document.to_string().into_bytes(), triangle());
    json.resize(json.len().next_multiple_of(4), b' ');
    let [version, whole, json_bytes, data_bytes] =
        [2, 28 + json.len() + data.len(), json.len(), data.len()].map(|number| (number as u32).to_le_bytes());
    [&b"glTF"[..], &version, &whole, &json_bytes, b"JSON", &json, &data_bytes, b"BIN\0", &data].concat()
}
