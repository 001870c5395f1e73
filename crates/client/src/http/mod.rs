//! The HTTP API, typed. Each call is tried once; [`crate::Failure::is_transient`] tells whether to repeat it.

mod account;
mod api;
mod reply;

pub use account::Account;
pub use api::{Api, BadUrl};
