//! The games that worlds are played by: publishing them, their scripts' faults, and reading what they have stored.

mod art_bounds;
mod bounds;
pub(crate) mod changes;
pub(crate) mod faults;
pub(crate) mod files;
pub(crate) mod publishing;
pub(crate) mod running;
pub(crate) mod state;

/// Every node loads them all.
pub(crate) const MAX_GAMES: usize = 64;
