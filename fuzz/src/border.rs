//! A batch from a border link, delivered to a zone.

// The node keeps its parser private.
#[allow(dead_code)]
#[path = "../../crates/node/src/border/batch.rs"]
mod batch;

use hexshard_zone::Event;

use crate::golden;
use crate::stage::Stage;

pub(crate) fn run(mut input: &[u8]) -> bool {
    let mut stage = Stage::new();
    while let Some((envelope, rest)) = batch::split_first(input) {
        let Ok(envelope) = envelope else { return false };
        stage.handle(Event::Border(envelope));
        stage.ticks(1);
        input = rest;
    }
    stage.ticks(4);
    input.is_empty()
}

/// Each kind after a `Start`, since a zone ignores some until its link is in step.
pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let envelopes = golden::bytes("link-v1.json", "", "bytes");
    let mut start = envelopes[0].clone();
    // Their number, 300, becomes 299.
    let number = start.windows(2).position(|bytes| bytes == [0xac, 0x02]).unwrap();
    start[number] -= 1;
    envelopes.iter().map(|envelope| [&start[..], envelope].concat()).collect()
}
