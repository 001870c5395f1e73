//! Bounds on what requests may hold of this process's memory, disk and threads.

pub(crate) mod in_flight;
pub(crate) mod spool;
pub(crate) mod workers;
