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
mod program;
mod sandbox;
mod widgets;

pub use budget::Budget;
pub use program::Program;

/// The types of the scripts' API, as a Luau module for editors.
pub const API_SOURCE: &str = include_str!("../../luau/hexshard.luau");
