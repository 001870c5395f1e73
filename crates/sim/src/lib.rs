//! The seeded fault simulator. `docs/simulator.md` is its manual.
//!
//! A [`Sim`] runs real zones and real clients on one thread, among models of the node, control and the
//! network, and checks the design's invariants after every step. Tests script one; [`run_seed`] improvises.

mod api;
mod checks;
mod client;
mod control;
mod fault;
mod haulage;
mod net;
mod node;
mod random;
mod sim;
mod tally;

pub use api::{Order, Request, Response};
pub use checks::{Breach, Invariant};
pub use client::Client;
pub use control::Control;
pub use fault::{Fault, Flaw};
pub use haulage::{Haul, Leg, Subject};
pub use net::{Fate, Host, Packet};
pub use random::{Failure, Run, run_seed};
pub use sim::{Setup, Sim};
pub use tally::{Feat, Tally};
