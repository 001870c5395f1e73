//! Webhooks. An event is stored in the transaction that causes it, and sent after that has committed.

mod attempt;
pub(crate) mod backlog;
mod discord;
mod event;
pub(crate) mod operator;
pub(crate) mod sender;

pub(crate) use event::{Event, publish};
