//! What operators see and do. Each change goes into the admin log, in the transaction that does it.

pub(crate) mod blocks;
pub(crate) mod cluster;
pub(crate) mod log;
pub(crate) mod players;
pub(crate) mod worlds;
