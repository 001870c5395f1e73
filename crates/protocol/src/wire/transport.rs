//! The ways to reach a server.

use serde::{Deserialize, Serialize};

/// The most that a datagram holds, in either direction. It fits QUIC's smallest packet.
pub const DATAGRAM_BYTES: usize = 1100;

/// What a server offers beside WebSocket.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transports {
    pub webtransport: Option<WebTransportOffer>,
}

impl Transports {
    /// Where to `GET` those of the server with this WebSocket URL.
    pub fn url(websocket_url: &str) -> Option<String> {
        let rest = websocket_url.strip_prefix("ws")?;
        (!rest.contains('?')).then(|| format!("http{rest}/transports"))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WebTransportOffer {
    pub url: String,
    /// The server's certificate has one of these SHA-256 digests, each in hex with colons between its bytes.
    pub certificate_hashes: Vec<String>,
}
