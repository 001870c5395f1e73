//! Sessions over real sockets, on tokio.

mod arrival;
mod client;
mod host;
mod inline;
mod socket;
mod websocket;
mod webtransport;

pub use client::Client;
pub use inline::Driver;
