//! The HTTP API, typed. Each call is tried once at a URL; [`crate::Failure::is_transient`] tells whether to repeat it.

mod account;
mod api;
mod chat;
mod failover;
mod game;
mod leaderboards;
mod paging;
mod player;
mod reply;
mod server;
mod sub_zone;
mod zone;

pub use account::Account;
pub use api::Api;
pub use failover::BadUrl;
pub(crate) use failover::http_client;
pub use game::GameInfo;
pub use leaderboards::LeaderboardPage;
pub use server::{ControlEvents, ServerApi};
pub use sub_zone::SubZoneRoutes;
pub use zone::ZoneRoutes;
