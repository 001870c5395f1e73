//! What each command does, once its settings are known.

pub(crate) mod builds;
pub(crate) mod drain;
pub(crate) mod game_folder;
pub(crate) mod games;
pub(crate) mod health;
pub(crate) mod keys;
pub(crate) mod serve;
pub(crate) mod stores;
pub(crate) mod test;

mod admin;
mod listening;

pub(crate) use admin::{ImportTarget, Succession};
