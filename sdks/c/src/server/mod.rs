//! An engine's own dedicated server. Positions here are in metres from the zone's origin, and cells are in
//! world coordinates.

pub mod blocks;
mod host;
pub mod life;
pub mod players;
pub mod requests;

use host::Host;

use crate::boundary::{FfiResult, Guarded, HsResult};
use crate::text::Texts;

/// One run of one zone. It acts only while it is polled, so a game that hangs goes offline.
pub struct HsServer(Guarded<State>);

/// The host, and what C has been given pointers to.
struct State {
    host: Host,
    event: Texts,
    zone: Texts,
    player: Texts,
    news: Vec<u8>,
}

fn with(server: Option<&mut HsServer>, work: impl FnOnce(&mut State) -> FfiResult) -> HsResult {
    Guarded::call(server.map(|server| &mut server.0), work)
}
