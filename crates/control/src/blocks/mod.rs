//! A zone's blocks: editing them, logging the edits, and serving both.

pub(crate) mod cells;
pub(crate) mod chunks;
pub(crate) mod editor;
pub(crate) mod log;
