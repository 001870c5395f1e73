//! Looking after the stores: the duties of a running control, and the commands that work beside one.

pub(crate) mod assets;
pub(crate) mod audit;
pub(crate) mod backup;
pub(crate) mod duties;
pub(crate) mod gauges;
mod ledger;
mod rows;
mod things;
