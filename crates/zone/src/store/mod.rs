//! Keeping in step with the durable store: checkpoints out, and the log and other changes in.

mod checkpoints;
mod log;
mod sync;

pub(crate) use checkpoints::Checkpoints;
pub(crate) use log::LogFollower;
pub(crate) use sync::Syncs;
