//! Looking after the stores: the duties of a running control, and the commands that work beside one.

pub(crate) mod assets;
pub(crate) mod audit;
pub(crate) mod backup;
mod books;
pub(crate) mod duties;
mod rows;
mod things;
pub(crate) mod vitals;
