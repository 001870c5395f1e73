//! Borders: links to the neighbours, what is seen over them, seats behind them, and crossing them.

mod approaches;
mod blocks;
mod crossings;
mod fences;
mod ghosts;
mod links;
mod relay;

pub(crate) use approaches::Approaches;
pub(crate) use crossings::{Crossings, arrive};
pub(crate) use fences::ThingFences;
pub(crate) use ghosts::Ghosts;
pub(crate) use links::Links;
pub(crate) use relay::Relay;
