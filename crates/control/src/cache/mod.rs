//! What one process keeps in memory to spare the durable store.

pub(crate) mod chunks;
pub(crate) mod reads;
pub(crate) mod worlds;
