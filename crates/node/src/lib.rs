//! A node hosts zones. It owns their sockets, tick threads and border links, keeps nothing on disk, and
//! speaks to control only through the public server API.
//!
//! Tokio does everything that waits: HTTP, handshakes, calls to control. Once a client has said `Hello`, its
//! socket belongs to its zone's tick thread, which reads it once before each tick and writes it once after.

mod address;
mod border;
mod control;
mod directory;
mod game;
mod host;
mod http;
mod life;
mod meters;
mod node;
mod play;
mod settings;
mod socket;
#[cfg(test)]
mod tests;
mod tls;

pub use address::{BadUrl, BaseUrl, ControlUrls};
#[doc(hidden)]
pub use control::{Failover, http_builder, http_client};
pub use http::{Listener, bind, serve};
pub use life::{Ending, NodeError};
pub use node::{Node, NodeConfig};
pub use play::UdpPort;
pub use settings::{HttpSettings, NodeSettings, RustGame};
pub use tls::{Identity, IdentityError};
