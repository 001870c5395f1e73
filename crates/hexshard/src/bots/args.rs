//! The command line of `hexshard bots`.

use clap::{Args, ValueEnum, value_parser};
use hexshard_protocol::{WorldId, ZoneId};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pattern {
    /// Run, turn and jump within 20 m of one spawn point
    Crowd,
    /// Fight all comers in a square of 200 m
    Battle,
    /// Wander all over the world, or the owned zone
    Roam,
    /// Walk to and fro over a world's borders
    Cross,
    /// Place and remove blocks, and read them back at the end
    Build,
    /// Play Frontier: dig, make supplies, haul them by truck and take hexes
    War,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
#[value(rename_all = "lower")]
#[expect(clippy::enum_variant_names, reason = "WebTransport is a protocol's name")]
pub(crate) enum Transport {
    WebSocket,
    WebTransport,
    /// WebTransport if it works, as games' clients do
    Auto,
}

impl From<Transport> for hexshard_client::Transport {
    fn from(transport: Transport) -> Self {
        match transport {
            Transport::WebSocket => Self::WebSocket,
            Transport::WebTransport => Self::WebTransport,
            Transport::Auto => Self::Auto,
        }
    }
}

#[derive(Debug, Clone, Args)]
pub(crate) struct BotsArgs {
    /// The server's URL, from the setting that other commands share.
    #[arg(skip)]
    pub(crate) url: String,
    /// How many bots to run
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..=100_000))]
    pub(crate) count: u32,
    /// How long to measure for, once all have joined
    #[arg(long, value_name = "S", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    pub(crate) seconds: u32,
    /// How long to play before that
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub(crate) warm_up: u32,
    /// What the bots do
    #[arg(long, value_enum, default_value_t = Pattern::Roam)]
    pub(crate) pattern: Pattern,
    /// The world to play in [default: the default world]
    #[arg(long, value_name = "ID", conflicts_with = "zone")]
    pub(crate) world: Option<WorldId>,
    /// Start every bot in this hex or owned zone
    #[arg(long, value_name = "ID")]
    pub(crate) zone: Option<ZoneId>,
    /// Edits a second for each `build` bot
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=1000))]
    pub(crate) rate: u32,
    /// How the bots connect to their servers
    #[arg(long, value_enum, default_value_t = Transport::WebSocket)]
    pub(crate) transport: Transport,
    /// Seeds the bots' choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
    /// Print the report as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
}
