//! Reads the `Hello` in a client's first frame.

use hexshard_protocol::wire::{self, ClientMessage, read_frame};
use hexshard_protocol::{Code, Refusal};

pub(super) struct Hello {
    pub(super) session: u32,
    pub(super) token: String,
}

pub(super) fn parse(frame: &[u8]) -> Result<Hello, Refusal> {
    // Only the kind and the version are the same in every version of the wire.
    let opening = postcard::from_bytes::<&[u8]>(frame).and_then(postcard::from_bytes::<(u8, u64)>);
    if let Ok((0, version)) = opening
        && version != u64::from(wire::VERSION)
    {
        let older = if version < u64::from(wire::VERSION) { "client" } else { "server" };
        let message = format!(
            "this client speaks version {version} of the wire and the server version {}; update the {older}",
            wire::VERSION
        );
        return Err(Refusal::new(Code::UnsupportedVersion, message));
    }
    let mut messages = read_frame(frame);
    match (messages.next(), messages.next()) {
        (Some(Ok(ClientMessage::Hello { session, token, .. })), None) => Ok(Hello { session, token }),
        (Some(Err(error)), _) => Err(Refusal::new(Code::BadMessage, format!("expected Hello, but {error}"))),
        _ => Err(Refusal::new(Code::BadMessage, "the first frame must hold a Hello and nothing else")),
    }
}
