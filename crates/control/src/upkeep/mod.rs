//! Looking after the stores: background tasks, the audit, backups and restores.

pub(crate) mod assets;
pub(crate) mod audit;
pub(crate) mod backup;
pub(crate) mod duties;
pub(crate) mod gauges;
mod ledger;
mod rows;
mod scores;
mod things;
mod uniques;
