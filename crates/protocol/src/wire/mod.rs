//! The game wire between a client and its server. `docs/wire.md` specifies it.
//!
//! A frame is a row of messages, each with its length in front. New kinds of message and new fields at a
//! message's end are skipped by readers that do not know them, so neither needs a new version.

mod bits;
mod client;
mod frame;
mod input;
mod mechanics;
mod mirror;
mod page;
mod server;
mod transport;

pub use client::{ClientMessage, Request};
pub(crate) use frame::append;
pub use frame::{Message, WireError, read_frame};
pub use input::{Held, Input, ItemAction};
pub use mechanics::{Adjust, KindBody, Mechanics};
#[doc(hidden)]
pub use mirror::{Mirror, Sample};
#[doc(hidden)]
pub use page::write_deltas;
pub use page::{Entry, PageId, Pose};
pub use server::{BorderState, Description, HexPlace, Outline, ServerMessage, Terms, Tick, Welcome, You};
pub use transport::{DATAGRAM_BYTES, Transports, WebTransportOffer};

pub use crate::property::{Property, Rotation, Value};

/// The version of the wire that this build speaks.
pub const VERSION: u16 = 1;
