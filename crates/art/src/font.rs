//! Fonts, by their headers.

use crate::Flaw;

pub fn check_font(file: &[u8]) -> Result<(), Flaw> {
    let number = |at: usize| Some(u32::from_be_bytes(file.get(at..at + 4)?.try_into().ok()?) as usize);
    let is_whole = match file.first_chunk() {
        Some(b"wOF2" | b"wOFF") => number(8) == Some(file.len()),
        // A count of tables, and from byte 12 an entry for each that ends with its offset and its length.
        Some(b"\0\x01\0\0" | b"OTTO" | b"true") => number(4).is_some_and(|head| {
            let end_of = |table: usize| number(20 + 16 * table)?.checked_add(number(24 + 16 * table)?);
            (0..head >> 16).all(|table| end_of(table).is_some_and(|end| end <= file.len()))
        }),
        _ => return Flaw::new("is not a WOFF2, WOFF, TrueType or OpenType font"),
    };
    if is_whole { Ok(()) } else { Err(Flaw::damaged("its length is not what its header says")) }
}
