//! Real `hexshard` processes on loopback, and the means to break them, for tests and benchmarks.
//!
//! Whatever goes wrong here panics, and a [`Cluster`] that is dropped in a panic prints its logs.

mod admin;
pub mod art;
mod backbone;
mod bots;
mod chaos;
mod cluster;
pub mod maps;
mod player;
mod process;
mod proxy;
pub mod services;
mod setup;
mod upheaval;
mod wait;
mod wire;

pub use admin::{Admin, PlayerRow, ServerRow};
pub use backbone::Backbone;
pub use bots::{BotReport, Bots};
pub use chaos::{ChaosReport, chaos};
pub use cluster::Cluster;
pub use player::Player;
pub use process::Process;
pub use proxy::{Link, Proxy, Trap};
pub use setup::{ADMIN_KEY, Audit, ItemTotals, SERVER_KEY, Setup};
pub use upheaval::{UpheavalReport, upheaval};
pub use wait::{eventually, in_time, until};
pub use wire::Wire;
