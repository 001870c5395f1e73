//! Links between nodes, over which neighbouring zones exchange envelopes.
//!
//! A link is a WebSocket that carries one way. Each message is a batch of envelopes.

mod batch;
#[cfg(test)]
mod golden;
mod incoming;
mod outgoing;

use std::time::Duration;

pub(crate) use self::incoming::route;
pub(crate) use self::outgoing::Links;

pub(crate) const ROUTE: &str = "/border";
const VERSION_HEADER: &str = "hexshard-link";
/// Raise this with any change to the bytes in `fixtures/link-v1.json`. A new kind of message, added last, needs none.
const VERSION: &str = "1";
/// The sender closes a link that has carried nothing for this long.
const UNUSED: Duration = Duration::from_secs(30);
