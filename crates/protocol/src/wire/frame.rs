//! Putting messages into frames and taking them out.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    #[error("a message ends early")]
    Truncated,
    #[error("a message is malformed: {0}")]
    Malformed(&'static str),
}

impl From<postcard::Error> for WireError {
    fn from(error: postcard::Error) -> Self {
        match error {
            postcard::Error::DeserializeUnexpectedEnd => Self::Truncated,
            postcard::Error::DeserializeBadUtf8 => Self::Malformed("text is not UTF-8"),
            postcard::Error::DeserializeBadVarint => Self::Malformed("a number is too large"),
            _ => Self::Malformed("a field has an impossible value"),
        }
    }
}

pub(crate) fn append(value: &impl Serialize, out: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, out).expect("wire types have known lengths, and a Vec always has room")
}

pub trait Message: Serialize {
    /// The number of kinds that this version knows. Later ones are skipped.
    const KINDS: u8;

    /// Adds the message to the end of a frame.
    fn write(&self, frame: &mut Vec<u8>) {
        let start = frame.len();
        frame.push(0);
        *frame = append(&self, std::mem::take(frame));
        match frame.len() - start - 1 {
            short @ ..0x80 => frame[start] = short as u8,
            long => drop(frame.splice(start..=start, append(&long, Vec::new()))),
        }
    }

    /// A frame of this message alone.
    fn to_frame(&self) -> Vec<u8> {
        let mut frame = Vec::new();
        self.write(&mut frame);
        frame
    }
}

/// The messages of a frame, ending after the first error.
pub fn read_frame<'a, M: Message + Deserialize<'a>>(
    frame: &'a [u8],
) -> impl Iterator<Item = Result<M, WireError>> {
    read_some(frame, |_| true)
}

/// As [`read_frame`], decoding only the messages whose bytes are wanted.
pub(super) fn read_some<'a, M: Message + Deserialize<'a>>(
    mut frame: &'a [u8],
    is_wanted: impl Fn(&[u8]) -> bool,
) -> impl Iterator<Item = Result<M, WireError>> {
    std::iter::from_fn(move || {
        while !frame.is_empty() {
            let (body, rest) = match postcard::take_from_bytes::<&[u8]>(std::mem::take(&mut frame)) {
                Ok(parts) => parts,
                Err(error) => return Some(Err(error.into())),
            };
            if body.first().is_none_or(|&kind| kind < M::KINDS && is_wanted(body)) {
                return Some(postcard::from_bytes(body).inspect(|_| frame = rest).map_err(WireError::from));
            }
            frame = rest;
        }
        None
    })
}
