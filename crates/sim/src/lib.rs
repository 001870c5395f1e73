//! The seeded fault simulator. `docs/simulator.md` is its manual.
//!
//! A [`Sim`] runs a cluster of `hexshard_model`, with a small game of its own.
//! It checks the design's invariants after every step. Tests script one;
//! [`run_seed`] improvises.

mod checks;
mod coverage;
mod flaw;
mod game;
mod haulage;
mod kennel;
mod market;
mod random;
mod sim;
mod skirmish;
mod smithy;

pub use checks::{Breach, Invariant};
pub use coverage::{Coverage, Probe};
pub use flaw::Flaw;
pub use haulage::{Haul, Leg, Subject};
pub use hexshard_model::{Client, Control, Fate, Fault, Host, Order, Packet, Request, Response, Venue};
pub use kennel::Dog;
pub use market::Trade;
pub use random::{Failure, Run, run_seed};
pub use sim::{Setup, Sim};
pub use skirmish::Gun;
pub use smithy::{COAL, Craft, SWORD};
