//! Looking after the stores: the duties of a running control, and the commands that work beside one.

pub(crate) mod audit;
pub(crate) mod backup;
pub(crate) mod duties;
