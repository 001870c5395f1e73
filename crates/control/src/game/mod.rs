//! The game that worlds are played by: publishing it, its scripts' faults, and reading what it has stored.

mod bounds;
pub(crate) mod changes;
pub(crate) mod faults;
pub(crate) mod publishing;
pub(crate) mod running;
pub(crate) mod state;
