//! What a client sends: as one frame, and as the bytes of a WebSocket.

// The node keeps its framing private.
#[allow(dead_code)]
#[path = "../../../crates/node/src/socket/backlog.rs"]
mod backlog;
#[allow(dead_code)]
#[path = "../../../crates/node/src/socket/framing.rs"]
mod framing;
#[allow(dead_code)]
#[path = "../../../crates/node/src/socket/hangup.rs"]
mod hangup;

use std::ops::ControlFlow;

use hexshard_protocol::wire::{ClientMessage, read_frame};

use crate::golden;
use crate::stage::Stage;

const MESSAGE_BYTES: usize = 2048;

pub(crate) fn run(input: &[u8]) -> bool {
    let (mut stage, mut has_framed) = (Stage::new(), false);
    let mut framing = framing::Framing::new(&[], MESSAGE_BYTES);
    for piece in input.chunks(61) {
        let take = |frame: &[u8]| {
            assert!(frame.len() <= MESSAGE_BYTES);
            stage.receive(frame);
            has_framed = true;
            ControlFlow::Continue(())
        };
        if framing.read(piece, take).is_err() {
            break;
        }
    }
    stage.ticks(1);
    stage.receive(input);
    stage.ticks(4);
    has_framed || read_frame::<ClientMessage>(input).all(|message| message.is_ok())
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let mut frames = golden::bytes("wire-v1.json", "/client", "frame");
    let input = &frames[1];
    let (ping, start, end) = ([0x89, 0x80, 0, 0, 0, 0], [0x02, 0x81, 0, 0, 0, 0], [0, 0, 0, 0]);
    let fragments =
        [&start, &input[..1], &ping, &[0x80, 0x7f + input.len() as u8], &end, &input[1..]].concat();
    frames.extend([frames[1..].concat(), fragments]);
    frames
}
