//! Sessions over real sockets, on tokio.

mod client;
mod host;
mod inline;
mod socket;

pub use client::Client;
pub use inline::Driver;
