//! The seeded fault simulator. `docs/simulator.md` is its manual.
//!
//! A [`Sim`] runs real zones, real clients and control's real commit rules on one thread, among models of the node, the
//! rest of control and the network. It checks the design's invariants after every step. Tests script one;
//! [`run_seed`] improvises.

mod api;
mod checks;
mod client;
mod control;
mod coverage;
mod fault;
mod game;
mod haulage;
mod kennel;
mod market;
mod net;
mod node;
mod random;
mod sim;
mod skirmish;
mod smithy;

pub use api::{Order, Request, Response};
pub use checks::{Breach, Invariant};
pub use client::Client;
pub use control::{Control, Venue};
pub use coverage::{Coverage, Probe};
pub use fault::{Fault, Flaw};
pub use haulage::{Haul, Leg, Subject};
pub use kennel::Dog;
pub use market::Trade;
pub use net::{Fate, Host, Packet};
pub use random::{Failure, Run, run_seed};
pub use sim::{Setup, Sim};
pub use skirmish::Gun;
pub use smithy::{COAL, Craft, SWORD};
