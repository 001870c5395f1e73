//! Everything about control that an operator can set.

mod oidc;
pub(crate) mod proxies;
pub(crate) mod tiers;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{GameBundle, Hosting, Tier};
use hexshard_world::Terrain;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::oidc::OidcSettings;
use self::proxies::Proxies;

/// A key, or a URL that may hold a password. It cannot be printed by accident.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// Where the data lives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StoreSettings {
    pub data_dir: PathBuf,
    /// `postgres://…` or `sqlite://PATH`. By default `hexshard.db` in the data folder.
    pub database: Option<Secret>,
    /// The most that this process opens to PostgreSQL. Fewer than 6 count as 6.
    pub database_connections: u32,
    /// `redis://` or `rediss://`. By default the live store is inside the process.
    pub redis: Option<Secret>,
    /// The authorities to trust for `rediss://`, in PEM, in place of the system's.
    pub redis_ca_file: Option<PathBuf>,
    /// `s3://BUCKET/PREFIX`, a folder, or a `file://` URL of one. By default `assets` in the data folder.
    pub assets: Option<Secret>,
    pub s3: S3Settings,
}

impl Default for StoreSettings {
    fn default() -> Self {
        Self {
            data_dir: "hexshard-data".into(),
            database: None,
            database_connections: 20,
            redis: None,
            redis_ca_file: None,
            assets: None,
            s3: S3Settings::default(),
        }
    }
}

/// How to reach the bucket, if the assets are in one. Both keys must be set: they come from nowhere else.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct S3Settings {
    /// By default Amazon's for the region.
    pub endpoint: Option<Secret>,
    pub region: String,
    pub access_key: Option<Secret>,
    pub secret_key: Option<Secret>,
    /// The authorities to trust, as PEM, in place of the system's.
    pub ca_file: Option<PathBuf>,
}

impl Default for S3Settings {
    fn default() -> Self {
        Self { endpoint: None, region: "us-east-1".into(), access_key: None, secret_key: None, ca_file: None }
    }
}

/// The game that a start publishes.
#[derive(Debug, Clone)]
pub enum StartingGame {
    /// In place of the stored one of its name, or else of the only one.
    Given(Arc<GameBundle>),
    /// As the first game, unless that was given or uploaded.
    BuiltIn(Arc<GameBundle>),
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ControlSettings {
    pub stores: StoreSettings,
    /// If absent, read from or generated into `admin.key` in the data folder.
    pub admin_key: Option<Secret>,
    /// If absent, read from or generated into `server.key` in the data folder.
    pub server_key: Option<Secret>,
    /// Whether the limits per address and per player apply.
    pub rate_limits: bool,
    /// The origins whose pages may call the API, such as `https://game.example`, or `*` for all.
    pub cors_origins: Vec<String>,
    /// By default one with the built-in blocks and no rules.
    pub game: StartingGame,
    /// How far below zero the game's account may go.
    pub game_overdraft: u64,
    pub trusted_proxies: Proxies,
    pub oidc: OidcSettings,
    /// Made when the store has no world.
    pub first_world: NewWorld,
    /// How many of each solid block a new player carries, unless the game lists starting items.
    pub starter_blocks: u32,
    /// What a new account gets.
    pub starting_credits: u32,
    /// The sizes in which zones are sold, unless the game has its own.
    pub tiers: Vec<Tier>,
    /// Whether a player may make a zone's hosting `external`. The admin key always may.
    pub players_choose_hosting: bool,
    pub starts: StartSettings,
    pub limits: Limits,
    pub timings: Timings,
}

impl Default for ControlSettings {
    fn default() -> Self {
        Self {
            stores: StoreSettings::default(),
            admin_key: None,
            server_key: None,
            rate_limits: true,
            cors_origins: Vec::new(),
            game: StartingGame::BuiltIn(Arc::default()),
            game_overdraft: 1_000_000,
            trusted_proxies: Proxies::default(),
            oidc: OidcSettings::default(),
            first_world: NewWorld { name: "Hexshard".into(), ..NewWorld::default() },
            starter_blocks: 200,
            starting_credits: 0,
            tiers: tiers::defaults(),
            players_choose_hosting: true,
            starts: StartSettings::default(),
            limits: Limits::default(),
            timings: Timings::default(),
        }
    }
}

impl ControlSettings {
    pub(crate) fn check(&self) -> Result<(), String> {
        let Self { limits, timings, .. } = self;
        let rules = [
            (tiers::are_sound(&self.tiers), tiers::RULE),
            (limits.instances_per_zone > 0, "a zone must be allowed at least one instance"),
            ((1..=100).contains(&limits.soft_cap_percent), "the soft cap must be from 1 to 100 percent"),
            (limits.player_name_chars >= 8, "a player's name must be allowed at least 8 characters"),
            (
                limits.page_size.min(limits.max_page_size).min(limits.hex_page_size) > 0,
                "a page size cannot be 0",
            ),
            (!timings.node_heartbeat.is_zero(), "the time between a node's heartbeats cannot be 0"),
            (
                timings.node_offline > timings.node_heartbeat,
                "a node's offline time must exceed its heartbeat's",
            ),
            (!timings.server_offline.is_zero(), "an outside server's offline time cannot be 0"),
            (timings.seat >= Duration::from_secs(1), "a seat must last at least a second"),
            (timings.join_wait <= Duration::from_secs(3600), "a join may wait an hour at most"),
            (
                !timings.webhook_timeout.is_zero() && timings.webhook_timeout <= Duration::from_secs(300),
                "a webhook's timeout must be above 0 and at most 5 minutes",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(rule.into()))
    }
}

/// How outside servers are started and replaced. At most one of `command`, `webhook` and `agones` may be set.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StartSettings {
    /// A line for the system's shell.
    pub command: Option<String>,
    pub webhook: Option<Secret>,
    pub webhook_secret: Option<Secret>,
    /// The base URL of Agones's allocator service.
    pub agones: Option<String>,
    pub agones_namespace: String,
    pub agones_fleet: Option<String>,
    /// A folder with the client's `tls.crt` and `tls.key`, and the allocator's `ca.crt`.
    pub agones_tls: Option<PathBuf>,
    /// Where started servers reach control.
    pub control_url: Option<String>,
    /// How long a server has to register.
    pub timeout: Duration,
    /// Control starts none while this many outside servers are online or starting.
    pub max_servers: usize,
    /// When an outside server is drained.
    pub max_age: Duration,
}

impl Default for StartSettings {
    fn default() -> Self {
        Self {
            command: None,
            webhook: None,
            webhook_secret: None,
            agones: None,
            agones_namespace: "default".into(),
            agones_fleet: None,
            agones_tls: None,
            control_url: None,
            timeout: Duration::from_secs(60),
            max_servers: 100,
            max_age: Duration::from_secs(6 * 86_400),
        }
    }
}

/// What a world is made from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NewWorld {
    #[schema(required)]
    pub name: String,
    pub seed: u64,
    /// Metres from a hex's centre to its corners.
    pub hex_radius: u32,
    pub rings: u32,
    /// For each hex.
    pub max_players: u32,
    pub hosting: Hosting,
    pub free_travel: bool,
    /// By default the game's, or else hills, from `seed`.
    #[schema(value_type = Option<Object>)]
    pub terrain: Option<Terrain>,
    /// Whether players come only by portals, and not by joins of their own.
    pub portals_only: bool,
    /// The name or id of its game. By default that of the default world.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
}

impl Default for NewWorld {
    fn default() -> Self {
        Self {
            name: String::new(),
            seed: 7,
            hex_radius: 256,
            rings: 3,
            max_players: 100,
            hosting: Hosting::Nodes,
            free_travel: false,
            terrain: None,
            portals_only: false,
            game: None,
        }
    }
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Limits {
    pub body_bytes: usize,
    pub commit_bytes: usize,
    /// An asset, or a file to import.
    pub file_bytes: usize,
    /// What a file to import may unpack to.
    pub unpacked_bytes: usize,
    pub zone_asset_bytes: usize,
    pub zone_assets: u64,
    /// The room on the data folder's disk that uploads must leave.
    pub disk_reserve_bytes: usize,
    pub player_name_chars: usize,
    /// Also for the names of worlds and nodes.
    pub zone_name_chars: usize,
    /// Of a line that an outside server broadcasts.
    pub chat_line_chars: usize,
    /// A player's opaque game state, or one piece of mail, as JSON.
    pub state_bytes: usize,
    pub page_size: u64,
    pub max_page_size: u64,
    pub hex_page_size: u64,
    /// The cells of one hex that may differ from the terrain.
    pub hex_blocks: u64,
    pub sub_zones_per_zone: usize,
    /// The entries of a zone's log that are kept for catching up.
    pub log_tail: u64,
    /// The share of `max_players` that newcomers may fill.
    pub soft_cap_percent: u32,
    /// The servers that nodes or issued keys may run for one owned zone.
    pub instances_per_zone: u32,
    /// The share of its tick threads' time above which a node is hot. At 100 none ever is.
    pub shed_above_percent: u32,
    pub chunk_cache_bytes: usize,
    /// The events that may wait for one webhook. Beyond that the oldest are dropped.
    pub webhook_backlog: u64,
    pub seats_per_address: u32,
    /// Guests, registrations and password attempts.
    pub logins_per_address_minute: u32,
    /// Requests that carry neither key.
    pub requests_per_address_second: u32,
    /// Those of them that this process has yet to answer.
    pub requests_in_flight_per_address: u32,
    /// Also the refreshes of logins from one address.
    pub writes_per_player_minute: u32,
    /// Servers that joins start.
    pub starts_per_address_minute: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            body_bytes: 1 << 20,
            commit_bytes: 16 << 20,
            file_bytes: 64 << 20,
            unpacked_bytes: 512 << 20,
            zone_asset_bytes: 256 << 20,
            zone_assets: 1000,
            disk_reserve_bytes: 1 << 30,
            player_name_chars: 32,
            zone_name_chars: 64,
            chat_line_chars: 500,
            state_bytes: 64 << 10,
            page_size: 20,
            max_page_size: 50,
            hex_page_size: 1000,
            hex_blocks: 2_000_000,
            sub_zones_per_zone: 256,
            log_tail: 50_000,
            soft_cap_percent: 85,
            instances_per_zone: 16,
            shed_above_percent: 80,
            chunk_cache_bytes: 32 << 20,
            webhook_backlog: 1_000_000,
            seats_per_address: 16,
            logins_per_address_minute: 120,
            requests_per_address_second: 500,
            requests_in_flight_per_address: 256,
            writes_per_player_minute: 600,
            starts_per_address_minute: 60,
        }
    }
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Timings {
    pub node_heartbeat: Duration,
    pub node_offline: Duration,
    /// What outside servers are told to keep to.
    pub server_heartbeat: Duration,
    pub server_offline: Duration,
    /// The life of a seat and of its visit token.
    pub seat: Duration,
    /// How long a place in a border's queue lasts without being asked for again.
    pub queue_place: Duration,
    /// How long a join waits for a hex that is starting or draining.
    pub join_wait: Duration,
    /// How long a node has to register a server that it was told to start.
    pub start_lock: Duration,
    /// How long a node must be hot before it sheds a hex, and between two that it sheds.
    pub shed_after: Duration,
    /// How long a hex must have run on a node before it may be shed.
    pub shed_rest: Duration,
    /// How long the players of a server that has ended count as reconnecting.
    pub reconnect: Duration,
    /// How long the zone's next server keeps their seats against newcomers.
    pub kept_place: Duration,
    pub login_token: Duration,
    pub refresh_token: Duration,
    /// How long a new signing key is published before it signs.
    pub key_notice: Duration,
    /// How long the keys of actions and requests are remembered.
    pub retry_keys: Duration,
    /// How long a webhook's receiver has to answer.
    pub webhook_timeout: Duration,
    /// How long an event waits for a webhook before it is dropped.
    pub webhook_patience: Duration,
}

impl Default for Timings {
    fn default() -> Self {
        Self {
            node_heartbeat: Duration::from_secs(1),
            node_offline: Duration::from_secs(5),
            server_heartbeat: Duration::from_secs(30),
            server_offline: Duration::from_secs(120),
            seat: Duration::from_secs(60),
            queue_place: Duration::from_secs(3),
            join_wait: Duration::from_secs(5),
            start_lock: Duration::from_secs(5),
            shed_after: Duration::from_secs(30),
            shed_rest: Duration::from_secs(300),
            reconnect: Duration::from_secs(300),
            kept_place: Duration::from_secs(15),
            login_token: Duration::from_secs(3600),
            refresh_token: Duration::from_secs(90 * 86_400),
            key_notice: Duration::from_secs(60),
            retry_keys: Duration::from_secs(86_400),
            webhook_timeout: Duration::from_secs(15),
            webhook_patience: Duration::from_secs(3 * 86_400),
        }
    }
}
