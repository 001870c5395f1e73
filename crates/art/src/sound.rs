//! Sounds. Their containers are read to the end, and their samples are left to the browser.

use std::io::{Cursor, ErrorKind};

use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use crate::Flaw;

/// A program that streams a WAV cannot know its length, and writes one of over a billion bytes.
const LONGEST_CLAIM_FRAMES: u64 = 100_000_000;

pub fn check_sound(file: &[u8]) -> Result<(), Flaw> {
    let source = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
    let probe = symphonia::default::get_probe();
    let mut container = match probe.probe(&Default::default(), source, Default::default(), Default::default())
    {
        Ok(container) => container,
        Err(error) if [&b"OggS"[..], b"RIFF", b"ID3"].iter().any(|magic| file.starts_with(magic)) => {
            return Err(Flaw::damaged(error));
        }
        Err(_) => return Flaw::new("is not an Ogg, MP3 or WAV sound"),
    };
    let Some(track) = container.default_track(TrackType::Audio) else { return Flaw::new("holds no sound") };
    let (claimed, mut frames) = (track.num_frames.filter(|&frames| frames < LONGEST_CLAIM_FRAMES), 0_u64);
    loop {
        match container.next_packet() {
            Ok(Some(packet)) => frames = frames.saturating_add(packet.block_dur().get()),
            Ok(None) | Err(Error::ResetRequired) => break,
            // An MP3 or a WAV may end in a tag or in padding. An Ogg marks its last page.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                if file.starts_with(b"OggS") {
                    return Err(Flaw::damaged("it ends early"));
                }
                break;
            }
            Err(error) => return Err(Flaw::damaged(error)),
        }
    }
    match claimed {
        Some(claimed) if frames < claimed - claimed / 20 => Err(Flaw::damaged("it ends early")),
        _ if frames == 0 => Flaw::new("holds no sound"),
        _ => Ok(()),
    }
}
