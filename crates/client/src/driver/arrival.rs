//! What a server sends.

use bytes::Bytes;

pub(super) const MAX_FRAME_BYTES: usize = 8 << 20;

pub(super) enum Arrival {
    Frame(Bytes),
    Datagram(Bytes),
}
