//! The simulation of one zone. It has no clock, socket or thread: a host feeds it events and the time, and
//! carries out what it asks for. The same inputs always give the same outputs.
//!
//! Each group of modules below uses only those above it.

// Plain data and pure functions.
mod area;
mod attack;
mod grid;
mod io;
mod origin;
mod pace;
mod placement;
mod retry;
mod rules;
mod settings;
mod shown;
mod table;
mod transient;

// The world's state, and what every subject needs beside it.
mod context;
mod lifecycle;
mod outbox;
mod scripts;
mod world;

// The subjects, each of which owns its fields.
mod borders;
mod channels;
mod combat;
mod events;
mod interface;
mod mail;
mod physics;
mod players;
mod replication;
mod requests;
mod sessions;
mod store;
mod timers;
mod walkers;

// The tick, and the routing of events to the subjects.
mod zone;

#[doc(hidden)]
pub use io::{Call, CallError, CallId, ConnectionId, Envelope, Event, Frame, Output, Reply, StopReason};
#[doc(hidden)]
pub use rules::Game;
pub use rules::{
    Announcing, Answer, Blow, DamageCause, Entities, EntityView, Entrance, Exit, Fighting, HookError,
    HookResult, Inventories, Land, Leaderboards, Memory, Ownership, Presenting, RayHit, RayOptions, Rules,
    Sale, SaleItems, Scene, Shipment, Subject, TopQuery, UniqueItems, UniqueView, WorldInfo, Worlds,
};
pub use settings::ZoneSettings;
#[doc(hidden)]
pub use {world::LoadError, zone::Zone};
