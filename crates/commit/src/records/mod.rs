//! A game's records: a zone's values, timers and things, and a world's values and marks.

mod change_table;
mod concurrency;
mod tables;
mod wait_queue;

pub use change_table::{Change, ChangeHead, ChangeTable, ChangeTableUpdate, News};
pub(crate) use concurrency::{Concurrency, require_no_records};
pub(crate) use tables::GameRecords;
pub use tables::{RecordNeeds, RecordSort, RecordWrites, StoredRecords};
