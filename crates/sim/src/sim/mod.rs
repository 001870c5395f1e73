//! One simulated deployment: its hosts, the loop that runs them, and the handles that a script pulls.

mod faults;
mod players;
mod running;
mod state;

pub use state::{Setup, Sim};
