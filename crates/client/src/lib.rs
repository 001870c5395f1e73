//! The Rust SDK for Hexshard. `docs/rust-client.md` is its manual.
//!
//! [`Session`] is the whole client as a state machine with no IO. [`Driver`] gives it sockets on the
//! caller's task, and [`Client`] on a task of its own. [`Api`] and [`Account`] speak the HTTP API.

mod blocks;
mod config;
mod driver;
mod entities;
mod event;
mod http;
mod interface;
mod io;
mod links;
mod prediction;
mod projectiles;
mod requests;
mod session;
mod tls;

pub use blocks::ChunkStream;
pub use config::{Config, Destination, Transport};
pub use driver::{Client, Driver};
pub use entities::Entity;
pub use event::{Border, Ending, Event, Interruption};
pub use hexshard_protocol as protocol;
pub use hexshard_world as world;
pub use http::{
    Account, Api, BadUrl, ControlEvents, GameInfo, LeaderboardPage, ServerApi, SubZoneRoutes, ZoneRoutes,
};
pub use interface::{Contents, Shown, UniqueItem};
pub use io::{Action, CallId, Failure, SocketId};
pub use projectiles::Projectile;
pub use requests::{RequestError, RequestId};
pub use session::{Driven, Magazine, Pick, Session, Stats, Status};
pub use tls::{BadCertificate, trust_authority};
