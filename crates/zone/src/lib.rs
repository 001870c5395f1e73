//! The simulation of one zone. It has no clock, socket or thread: a host feeds it events and the time, and
//! carries out what it asks for. The same inputs always give the same outputs.
//!
//! [`Zone`] is plain state. Each subject's module adds its behaviour, and `host` puts them in order.

mod blocks;
mod border;
mod combat;
mod entities;
mod game;
mod host;
mod io;
mod lifecycle;
mod pace;
mod place;
mod placement;
mod players;
mod replication;
mod requests;
mod rules;
mod scheduler;
mod settings;
mod state;
mod store;
mod table;
mod things;
mod zone;

#[doc(hidden)]
pub use io::{Call, CallError, CallId, ConnectionId, Envelope, Event, Frame, Output, Reply, StopReason};
#[doc(hidden)]
pub use rules::Game;
pub use rules::{
    Answer, Beings, Entrance, Exit, Goods, Halt, Hooked, Land, Memory, Rules, Scene, Shipment, Sight, Subject,
};
pub use settings::ZoneSettings;
#[doc(hidden)]
pub use zone::{LoadError, Zone};
