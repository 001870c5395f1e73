//! Runs a game's own tests on a cluster in memory. `docs/testing.md` is its manual.
//!
//! It is public for the `hexshard` command alone, and any release may change it. Each group of modules below uses only
//! those above it.
#![doc(hidden)]

// Plain data.
mod coverage;
mod failure;
mod files;
mod game;
mod log;
mod outcome;

// One test's cluster and its players, and what must balance there.
mod balance;
mod stage;

// What plays on a stage: random players, and a test's Luau.
mod api;
mod random;
mod sandbox;

// Running many, and telling of it.
mod junit;
mod suite;

pub use coverage::Coverage;
pub use failure::{Failure, Place};
pub use junit::to_junit;
pub use outcome::Outcome;
pub use suite::{Case, LoadError, SeedOptions, Suite};

/// The types of the tests' API, as a Luau module for editors.
pub const API_SOURCE: &str = include_str!("../luau/hexshard-test.luau");
