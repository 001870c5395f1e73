//! A game's Luau scripts as the rules of a zone. Each zone has a sandbox of its own.

mod api;
mod budget;
mod builtins;
mod call;
mod faults;
mod hooks;
mod json;
mod modules;
mod names;
mod probe;
mod program;
mod sandbox;
mod vocabulary;
mod widgets;

pub use budget::Budget;
pub use program::Program;

/// What `hexshard test` needs of scripts.
pub mod testing {
    pub use super::probe::{Dealing, DealingKind, HookRecord, Observation, Probe};
    pub use super::sandbox::HOOKS;
    pub use super::vocabulary::{Vocabulary, data_from_luau, data_to_luau, suggest};
}

/// The types of the scripts' API, as a Luau module for editors.
pub const API_SOURCE: &str = include_str!("../../luau/hexshard.luau");
