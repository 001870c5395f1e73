//! The game that worlds are played by: publishing it, its scripts' faults, and reading what it has stored.

mod art_bounds;
mod bounds;
pub(crate) mod changes;
pub(crate) mod faults;
pub(crate) mod files;
pub(crate) mod publishing;
pub(crate) mod running;
pub(crate) mod state;
