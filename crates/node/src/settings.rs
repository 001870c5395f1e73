//! The limits and timings that an operator can set for a node and for a listener.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::GameBundle;
use hexshard_rules::Budget;
use hexshard_zone::Rules;

use crate::address::BaseUrl;

type MakeRules = dyn Fn(&GameBundle) -> Box<dyn Rules> + Send + Sync;

/// A game's rules in Rust. Its blocks, kinds and settings still come from the game that control has.
///
/// ```
/// use hexshard_node::{NodeSettings, RustGame};
/// use hexshard_protocol::EntityId;
/// use hexshard_zone::{Entrance, HookResult, Rules, Scene};
///
/// struct Greeter;
///
/// impl Rules for Greeter {
///     fn join(&mut self, scene: &mut dyn Scene, player: EntityId, _: Entrance) -> HookResult {
///         scene.notice(Some(player), "Welcome")
///     }
/// }
///
/// let mut settings = NodeSettings::default();
/// settings.rust_game = Some(RustGame::new(|_| Box::new(Greeter)));
/// ```
#[derive(Clone)]
pub struct RustGame(pub(crate) Arc<MakeRules>);

impl RustGame {
    /// `make` is called for each zone, again for each revision of the game, and once more to try the revision.
    pub fn new(make: impl Fn(&GameBundle) -> Box<dyn Rules> + Send + Sync + 'static) -> Self {
        Self(Arc::new(make))
    }
}

impl std::fmt::Debug for RustGame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("RustGame(..)")
    }
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NodeSettings {
    pub tick_threads: usize,
    /// How long a socket may take to say `Hello`.
    pub hello_timeout: Duration,
    /// How many sockets may be waiting to say it.
    pub max_handshakes: usize,
    /// The largest frame that a client may send.
    pub message_bytes: usize,
    /// How much may wait to be sent to one client before it is dropped.
    pub unsent_bytes: usize,
    /// How long a drain waits for zones to save.
    pub drain_timeout: Duration,
    /// Where other nodes reach this one, if not where clients do.
    pub advertise_links: Option<BaseUrl>,
    /// For the scripts of each zone.
    pub script_budget: Budget,
    /// Runs in place of the game's scripts.
    pub rust_game: Option<RustGame>,
}

impl Default for NodeSettings {
    fn default() -> Self {
        Self {
            tick_threads: std::thread::available_parallelism().map_or(1, NonZero::get),
            hello_timeout: Duration::from_secs(5),
            max_handshakes: 8192,
            message_bytes: 16 << 10,
            unsent_bytes: 2 << 20,
            drain_timeout: Duration::from_secs(25),
            advertise_links: None,
            script_budget: Budget::default(),
            rust_game: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HttpSettings {
    /// How long a connection may take to send a request's head, or lie idle between requests.
    pub header_timeout: Duration,
    /// Connections beyond this many wait to be accepted. WebSockets do not count.
    pub max_connections: usize,
    /// How long a TLS handshake may take. It counts as a connection meanwhile.
    pub tls_timeout: Duration,
}

impl Default for HttpSettings {
    fn default() -> Self {
        Self {
            header_timeout: Duration::from_secs(30),
            max_connections: 20_000,
            tls_timeout: Duration::from_secs(10),
        }
    }
}
