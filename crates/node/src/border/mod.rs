//! Links between nodes, over which neighbouring zones exchange envelopes.
//!
//! A link is a WebSocket that carries one way. Each message is a row of postcard-encoded envelopes.

mod incoming;
mod outgoing;

use std::time::Duration;

pub(crate) use self::incoming::route;
pub(crate) use self::outgoing::Links;

pub(crate) const ROUTE: &str = "/border";
const VERSION_HEADER: &str = "hexshard-link";
/// Raise this with any change to the encoding of an envelope.
const VERSION: &str = "1";
/// The sender closes a link that has carried nothing for this long.
const UNUSED: Duration = Duration::from_secs(30);
