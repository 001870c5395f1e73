//! Keeping in step with the durable store: commits out, and the log and other changes in.

mod commit;
mod log;
mod sync;
