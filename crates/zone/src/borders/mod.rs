//! Borders: links to the neighbours, what is seen over them, seats behind them, and crossing them.

mod approaches;
mod blocks;
mod crossings;
mod ghosts;
mod links;

pub(crate) use approaches::Approaches;
pub(crate) use crossings::{Crossings, arrive};
pub(crate) use ghosts::Ghosts;
pub(crate) use links::Links;
