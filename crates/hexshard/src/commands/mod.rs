//! What each command does, once its settings are known.

pub(crate) mod builds;
pub(crate) mod drain;
pub(crate) mod serve;
pub(crate) mod stores;

mod admin;
