//! The form of a link's messages: a row of envelopes in postcard, each after its length in four bytes, lowest
//! first. A reader can so pass over a kind of envelope that it does not know, and fields at one's end.

use hexshard_zone::Envelope;

const LENGTH_BYTES: usize = size_of::<u32>();

pub(super) fn append(envelope: &Envelope, mut batch: Vec<u8>) -> Vec<u8> {
    let start = batch.len();
    batch.extend([0; LENGTH_BYTES]);
    let mut batch =
        postcard::to_extend(envelope, batch).expect("envelopes hold only what postcard can encode");
    let (length, body) = batch[start..].split_at_mut(LENGTH_BYTES);
    length.copy_from_slice(&(body.len() as u32).to_le_bytes());
    batch
}

/// The first envelope and what follows it, or `None` if the batch ends within it.
pub(super) fn split_first(batch: &[u8]) -> Option<(postcard::Result<Envelope>, &[u8])> {
    let (length, rest) = batch.split_first_chunk::<LENGTH_BYTES>()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((postcard::from_bytes(body), rest))
}
