//! Every setting, once. Its flag, its variable, its key in the file and its help all come from here, and its
//! default from the crate that uses it.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use hexshard_control::{ControlSettings, Secret};
use hexshard_node::{BaseUrl, ControlUrls, HttpSettings, NodeSettings};
use hexshard_zone::ZoneSettings;

use super::value::{FilePath, HostAndPort, Value, within};

pub(crate) struct Settings {
    pub(crate) listen: SocketAddr,
    pub(crate) url: ControlUrls,
    pub(crate) name: Option<String>,
    pub(crate) advertise: Option<BaseUrl>,
    pub(crate) webtransport: bool,
    pub(crate) advertise_udp: Option<HostAndPort>,
    pub(crate) bots: u32,
    pub(crate) game: Option<PathBuf>,
    pub(crate) token: Option<Secret>,
    pub(crate) tls_cert: Option<FilePath>,
    pub(crate) tls_key: Option<FilePath>,
    pub(crate) http: HttpSettings,
    pub(crate) control: ControlSettings,
    pub(crate) node: NodeSettings,
    pub(crate) zone: ZoneSettings,
}

impl Default for Settings {
    fn default() -> Self {
        let listen = SocketAddr::from((Ipv4Addr::LOCALHOST, 7700));
        let url = BaseUrl::try_from(listen).expect("loopback can be connected to").into();
        let (name, advertise, bots, token, http, control, node, zone) = Default::default();
        Self {
            listen,
            url,
            name,
            advertise,
            webtransport: true,
            advertise_udp: None,
            bots,
            token,
            game: None,
            tls_cert: None,
            tls_key: None,
            http,
            control,
            node,
            zone,
        }
    }
}

pub(super) struct Group {
    /// Groups with a heading are listed by `--help`, but not by `-h`.
    pub(super) heading: Option<&'static str>,
    pub(super) commands: &'static [&'static str],
    pub(super) settings: &'static [Setting],
}

pub(super) struct Setting {
    pub(super) key: &'static str,
    pub(super) help: &'static str,
    pub(super) set: fn(&mut Settings, &str) -> Result<(), String>,
    /// The placeholder for a value, and the present one.
    pub(super) show: fn(&Settings) -> (&'static str, String),
}

fn show<T: Value>(value: &T) -> (&'static str, String) {
    (T::PLACEHOLDER, value.show())
}

macro_rules! settings {
    ($($key:ident: $($field:ident).+ $([$least:expr, $most:expr])? $help:literal,)*) => {
        &[$(Setting {
            key: stringify!($key),
            help: $help,
            set: |settings, text| {
                let value = Value::parse(text)?;
                $(let value = within(value, $least, $most)?;)?
                settings.$($field).+ = value;
                Ok(())
            },
            show: |settings| show(&settings.$($field).+),
        }),*]
    };
}

const fn everyday(commands: &'static [&str], settings: &'static [Setting]) -> Group {
    Group { heading: None, commands, settings }
}

const fn tuning(heading: &'static str, commands: &'static [&str], settings: &'static [Setting]) -> Group {
    Group { heading: Some(heading), commands, settings }
}

const LISTENERS: &[&str] = &["serve", "api", "node"];
const CONTROL: &[&str] = &["serve", "api"];
const NODES: &[&str] = &["serve", "node"];
const KIB: usize = 1 << 10;
const GIB: usize = 1 << 30;

#[rustfmt::skip]
pub(super) const GROUPS: &[Group] = &[
    everyday(&["serve", "api", "node", "health"], settings! {
        listen: listen "Where to listen; port 0 picks one",
        tls_cert: tls_cert "A PEM certificate chain; with it the port speaks TLS alone",
        tls_key: tls_key "Its PEM private key; both files are read again when they change",
    }),
    everyday(&["node", "drain", "publish", "bots", "import", "export", "keys"], settings! {
        url: url "Where control is; several, with commas between, are tried in turn",
    }),
    everyday(NODES, settings! {
        name: name "The node's name, which no other node may share; `local` for serve",
        advertise: advertise "The node's URL as clients and other nodes see it; by default where it listens",
        advertise_links: node.advertise_links "The node's URL for other nodes, if they have a shorter way than clients",
    }),
    everyday(CONTROL, settings! {
        game: game "A game folder to publish, at the start and whenever it is saved",
    }),
    everyday(&["serve"], settings! {
        bots: bots [0, 10_000] "Bots to fill the world with",
    }),
    everyday(&["serve", "api", "node", "drain", "publish", "audit", "backup", "restore", "import", "export", "keys"], settings! {
        data: control.stores.data_dir "The data folder, which also holds the keys unless they are set",
    }),
    everyday(&["serve", "api", "audit", "backup", "restore"], settings! {
        database: control.stores.database "The durable store, as postgres://USER:PASSWORD@HOST/DATABASE or sqlite://PATH; by default in the data folder",
        redis: control.stores.redis "The live store, as redis:// or rediss://; by default inside the process",
        assets: control.stores.assets "The asset store, as s3://BUCKET/PREFIX, a folder or a file:// URL; by default in the data folder",
    }),
    everyday(&["import", "export"], settings! {
        token: token "A player's login token, to act as them and not with the admin key",
    }),
    tuning("PostgreSQL and S3", &["serve", "api", "audit", "backup", "restore"], settings! {
        database_connections: control.stores.database_connections [6, 1000] "The most that this process opens to PostgreSQL",
        s3_endpoint: control.stores.s3.endpoint "The URL of the S3 service; by default Amazon's for the region",
        s3_region: control.stores.s3.region "The bucket's region; auto for R2",
        s3_access_key: control.stores.s3.access_key "The id of the key for the bucket",
        s3_secret_key: control.stores.s3.secret_key "That key's secret",
        s3_ca_file: control.stores.s3.ca_file "A PEM file of the authorities to trust for the endpoint, in place of the system's",
    }),
    tuning("Redis", CONTROL, settings! {
        redis_ca_file: control.stores.redis_ca_file "A PEM file of the authorities to trust for rediss://, in place of the system's",
    }),
    tuning("Keys", &["serve", "api", "drain", "publish", "import", "export", "keys"], settings! {
        admin_key: control.admin_key "The key for the console and admin routes; by default admin.key",
    }),
    tuning("Keys", LISTENERS, settings! {
        server_key: control.server_key "The key that nodes show control and each other; by default server.key",
    }),
    tuning("Listener", LISTENERS, settings! {
        header_timeout: http.header_timeout "Time to send a request's head, or to lie idle between requests",
        max_connections: http.max_connections [1, 1_000_000] "Open HTTP connections, WebSockets aside",
        tls_timeout: http.tls_timeout "How long a TLS handshake may take",
    }),
    tuning("Proxies and logins", CONTROL, settings! {
        trusted_proxies: control.trusted_proxies "Addresses and networks whose X-Forwarded-For is believed",
        oidc_issuer: control.oidc.issuer "The URL of an OpenID Connect issuer whose tokens log players in",
        oidc_audience: control.oidc.audience "The client ids that its tokens may be for",
        oidc_algorithms: control.oidc.algorithms "What its tokens may be signed with",
        oidc_name_claim: control.oidc.name_claim "The claim that names a new player",
        oidc_refresh: control.oidc.refresh "The time between fetches of its keys",
        oidc_session: control.oidc.session "How long such a login can be refreshed",
        own_logins: control.oidc.own_logins "Whether players may be guests or use passwords",
        key_notice: control.timings.key_notice "How long a new signing key is published before it signs",
    }),
    tuning("The first world, made on a first start", CONTROL, settings! {
        world_name: control.first_world.name "Its name",
        world_seed: control.first_world.seed "The seed of its terrain",
        world_hex_radius: control.first_world.hex_radius "Metres from a hex's centre to its corners",
        world_rings: control.first_world.rings "Rings of hexes around the middle one",
        world_max_players: control.first_world.max_players "Players in each hex",
        world_hosting: control.first_world.hosting "Who runs its hexes: nodes, or external for outside servers",
        world_free_travel: control.first_world.free_travel "Whether players may join any hex directly, and see all its blocks",
    }),
    tuning("Control's limits", CONTROL, settings! {
        rate_limits: control.rate_limits "Whether the limits per address and per player apply",
        seats_per_address: control.limits.seats_per_address [1, 1_000_000] "Unused seats",
        logins_per_address_minute: control.limits.logins_per_address_minute [1, 1_000_000]
            "Guests, registrations and password attempts",
        requests_per_address_second: control.limits.requests_per_address_second [1, 1_000_000]
            "Requests that carry neither key",
        requests_in_flight_per_address: control.limits.requests_in_flight_per_address [1, 1_000_000]
            "Those of them that one process has yet to answer",
        starts_per_address_minute: control.limits.starts_per_address_minute [1, 1_000_000]
            "Servers that joins start",
        writes_per_player_minute: control.limits.writes_per_player_minute [1, 1_000_000]
            "Requests that change something; also refreshes of logins from one address",
        cors_origins: control.cors_origins "Origins whose pages may call the API, or * for all",
        starter_blocks: control.starter_blocks "How many of each solid block a new player carries, unless the game lists starting items",
        starting_credits: control.starting_credits "The credits that a new account gets",
        game_overdraft: control.game_overdraft "The credits that the game may pay out beyond what it has charged",
        soft_cap_percent: control.limits.soft_cap_percent [1, 100] "The share of a hex that newcomers may fill",
        tiers: control.tiers "The sizes in which zones are sold, unless the game has its own",
        instances_per_zone: control.limits.instances_per_zone [1, 1000] "Servers that nodes or issued keys may run for one owned zone",
        body_bytes: control.limits.body_bytes [KIB, GIB] "A request's JSON body",
        commit_bytes: control.limits.commit_bytes [KIB, GIB] "A commit's body",
        state_bytes: control.limits.state_bytes [KIB, GIB] "A player's game state, or one piece of mail",
        file_bytes: control.limits.file_bytes [KIB, GIB] "An asset, or a file to import",
        unpacked_bytes: control.limits.unpacked_bytes "What a file to import may unpack to",
        zone_asset_bytes: control.limits.zone_asset_bytes "All the assets of one zone",
        zone_assets: control.limits.zone_assets [0, 100_000] "The number of assets in one zone",
        disk_reserve_bytes: control.limits.disk_reserve_bytes "The room on the data folder's disk that uploads must leave",
        player_name_chars: control.limits.player_name_chars [16, 256] "A player's name",
        zone_name_chars: control.limits.zone_name_chars [16, 256] "The name of a zone, world or node",
        page_size: control.limits.page_size [1, 10_000] "Items in a page of a list, unless asked otherwise",
        max_page_size: control.limits.max_page_size [1, 10_000] "Items in a page at most",
        hex_page_size: control.limits.hex_page_size [1, 100_000] "Hexes, nodes or servers in a page",
        hex_blocks: control.limits.hex_blocks [0, 1_000_000_000] "Cells of one hex that may differ from the terrain",
        sub_zones_per_zone: control.limits.sub_zones_per_zone [0, 1000] "Sub-zones in one owned zone",
        log_tail: control.limits.log_tail [1, 1_000_000_000] "Entries of a zone's log kept for catching up",
        chunk_cache_bytes: control.limits.chunk_cache_bytes "Memory for encoded chunks",
    }),
    tuning("Control's timings", CONTROL, settings! {
        node_heartbeat: control.timings.node_heartbeat "The time between a node's heartbeats",
        node_offline: control.timings.node_offline "The silence after which a node's hexes go to others",
        server_heartbeat: control.timings.server_heartbeat "The time between an outside server's heartbeats",
        server_offline: control.timings.server_offline "The silence after which an outside server is offline",
        seat: control.timings.seat "The life of a seat and its visit token",
        queue_place: control.timings.queue_place "How long a place in a border's queue lasts unrenewed",
        join_wait: control.timings.join_wait "How long a join waits for a hex that is starting or draining",
        start_lock: control.timings.start_lock "How long a node has to take up a hex that it was given",
        reconnect: control.timings.reconnect "How long the players of an ended server count as reconnecting",
        kept_place: control.timings.kept_place "How long the zone's next server keeps their seats against newcomers",
        login_token: control.timings.login_token "The life of a login token",
        refresh_token: control.timings.refresh_token "The life of a refresh token",
        retry_keys: control.timings.retry_keys "How long the keys of actions and requests are remembered",
    }),
    tuning("Webhooks", CONTROL, settings! {
        webhook_timeout: control.timings.webhook_timeout "How long a webhook's receiver has to answer",
        webhook_patience: control.timings.webhook_patience "How long an event waits for a webhook before it is dropped",
        webhook_backlog: control.limits.webhook_backlog [1, 100_000_000] "Events that may wait for one webhook",
    }),
    tuning("Shedding load", CONTROL, settings! {
        shed_above_percent: control.limits.shed_above_percent [1, 100]
            "The share of its tick threads' time above which a node is hot; 100 turns shedding off",
        shed_after: control.timings.shed_after "How long a node must be hot before it sheds a hex, and between two",
        shed_rest: control.timings.shed_rest "How long a hex must have run on a node before it may be shed",
    }),
    tuning("Outside servers", CONTROL, settings! {
        start_command: control.starts.command "A shell command that starts a server",
        start_webhook: control.starts.webhook "A URL to call for a server",
        start_webhook_secret: control.starts.webhook_secret "What those calls are signed with",
        start_agones: control.starts.agones "The URL of Agones's allocator service",
        start_agones_namespace: control.starts.agones_namespace "The fleet's namespace",
        start_agones_fleet: control.starts.agones_fleet "The fleet to allocate from",
        start_agones_tls: control.starts.agones_tls
            "A folder with the client's tls.crt and tls.key, and the allocator's ca.crt",
        start_control_url: control.starts.control_url
            "Where started servers reach control; by default where it listens",
        start_timeout: control.starts.timeout "How long an outside server has to register",
        start_max_servers: control.starts.max_servers [1, 1_000_000]
            "Outside servers, online or starting, at which control starts no more",
        players_choose_hosting: control.players_choose_hosting "Whether a player may make a zone's hosting external",
        server_max_age: control.starts.max_age "The age at which an outside server is drained",
    }),
    tuning("Node", NODES, settings! {
        webtransport: webtransport "Whether clients may use WebTransport, on the UDP port of the same number",
        advertise_udp: advertise_udp
            "That port as clients see it; by default as in advertise, unless that names a proxy",
        tick_threads: node.tick_threads [1, 1024] "Threads that run zones; by default one for each core",
        hello_timeout: node.hello_timeout "How long a socket may take to say Hello",
        max_handshakes: node.max_handshakes [1, 1_000_000] "Sockets that may be waiting to say Hello",
        message_bytes: node.message_bytes [KIB, 1024 * KIB] "A message from a client",
        unsent_bytes: node.unsent_bytes [KIB, GIB] "What may wait to be sent to a client before it is dropped",
        drain_timeout: node.drain_timeout "How long a drain waits for zones to save",
        script_time: node.script_budget.time "The CPU time of one hook of a game's scripts",
        script_time_per_tick: zone.script_time_per_tick "The CPU time of all of one zone's hooks in a tick",
        script_memory_bytes: node.script_budget.memory_bytes [1024 * KIB, GIB] "The memory of one zone's scripts",
    }),
    tuning("Zones", NODES, settings! {
        tick: zone.tick [Duration::from_millis(5), Duration::from_millis(250)]
            "The time between ticks; movement is per tick, so this sets the game's speed",
        idle_after: zone.idle_after "How long a hex runs on with nobody in it or looking in",
        linger: zone.linger "How long a body waits for its client to come back",
        silence: zone.silence "How long a client may send nothing",
        checkpoint: zone.checkpoint "The longest that a position goes unsaved",
        edits_per_second: zone.edits_per_second [1, 100_000] "Blocks that a player may place or remove",
        chat_lines_per_minute: zone.chat_lines_per_minute [1, 100_000] "Lines that a player may say",
    }),
    tuning("Chat", LISTENERS, settings! {
        chat_line_chars: zone.chat_line_chars [1, 4000] "The length of a chat line",
    }),
];
