//! Why a client's socket ends.

use hexshard_protocol::{Code, Refusal};

#[derive(Debug)]
pub(crate) enum Hangup {
    /// The connection is broken.
    Lost,
    /// The client has closed it in good order.
    Closed,
    Refused(Refusal),
}

impl From<Refusal> for Hangup {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl Hangup {
    pub(super) fn too_large(limit: usize) -> Self {
        Refusal::new(Code::TooLarge, format!("a message may be at most {limit} bytes long")).into()
    }

    pub(super) fn too_slow(limit: usize) -> Self {
        Refusal::new(Code::TooSlow, format!("the client has fallen more than {limit} bytes behind")).into()
    }
}
