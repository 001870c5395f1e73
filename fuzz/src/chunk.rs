//! A chunk in the compact form, and a reply that holds several.

use hexshard_protocol::api::ServedChunk;
use hexshard_world::{BlockPos, Chunk};

use crate::golden;

pub(crate) fn run(input: &[u8]) -> bool {
    let _ = ServedChunk::decode_all(input);
    let Ok(chunk) = Chunk::decode(input) else { return false };
    let again = Chunk::decode(&chunk.encode()).unwrap();
    let mut cells = (0..32).map(|n| BlockPos::new(n, n * 7 % 32, n * 11 % 32));
    assert!(cells.all(|cell| again.get(cell) == chunk.get(cell)));
    true
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    golden::bytes("wire-v1.json", "/chunks", "data")
}
