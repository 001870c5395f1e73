//! A whole cluster on one thread and a virtual clock: real zones, real clients and control's real commit rules, among
//! models of the node, the rest of control, the store and the network. The same calls always give the same results.
//!
//! The fault simulator and `hexshard test` both drive a [`Cluster`]. All of this is public for them alone, and any
//! release may change it.
#![doc(hidden)]

mod api;
mod client;
mod cluster;
mod control;
mod fault;
mod game;
mod net;
mod node;

pub use api::{Order, Request, Response};
pub use client::Client;
pub use cluster::{Cluster, ClusterSetup};
pub use control::{Control, Fact, OWNED_SPAWN, OWNED_ZONE, OwnedZone, PlayerRow, Store, Venue};
pub use fault::Fault;
pub use game::{HostedGame, StartRules};
pub use net::{DatagramFaults, Fate, Host, NetSetup, Packet};
pub use node::EarlyReply;
