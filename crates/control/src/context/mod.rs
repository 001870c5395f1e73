//! What every service works with.

pub(crate) mod current_game;
pub(crate) mod write_lock;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use hexshard_protocol::api::ControlEvent;
use hexshard_protocol::key_guard::KeyGuard;
use hexshard_protocol::{GameId, OwnedZoneId, PlayerId, ServerId, ZoneId};
use parking_lot::RwLock;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::auth::oidc::Issuer;
use crate::auth::passwords::Passwords;
use crate::auth::tokens::{KeyRing, LoginClaims, LoginTokens, VisitTokens};
use crate::cache::chunks::ChunkCache;
use crate::cache::reads::ReadCache;
use crate::cache::worlds::WorldCache;
use crate::capacity::in_flight::InFlight;
use crate::capacity::spool::Transfers;
use crate::capacity::workers::Workers;
use crate::game_revision::GameRevision;
use crate::metrics::Metrics;
use crate::names::naming;
use crate::settings::{ControlSettings, Limits, Secret, Timings};
use crate::starter::Starter;
use crate::startup::backends::Backends;
use crate::startup::error::OpenError;
use crate::startup::folder::DataFolder;
use crate::startup::master_keys;
use crate::store::Stored;
use crate::store::assets::AssetStore;
use crate::store::durable::{Durable, OwnedZoneRow, ServerRow};
use crate::store::live::{Live, Topic};
use crate::system::clock::Time;
use crate::system::disk;
use crate::system::random;
use crate::worlds::maps::MapLoads;

/// With less than this free, a large commit fails.
const FULL_BELOW_BYTES: u64 = 16 << 20;

pub(crate) struct Context {
    pub(crate) settings: ControlSettings,
    pub(crate) durable: Box<dyn Durable>,
    database_file: Option<PathBuf>,
    pub(crate) live: Live,
    pub(crate) assets: Arc<AssetStore>,
    pub(crate) transfers: Transfers,
    pub(crate) in_flight: InFlight,
    pub(crate) admin_key: Secret,
    pub(crate) server_key: Secret,
    pub(crate) key_guard: KeyGuard,
    pub(crate) issuer: Option<Issuer>,
    pub(crate) key_ring: Arc<KeyRing>,
    pub(crate) login_tokens: LoginTokens,
    pub(crate) visit_tokens: VisitTokens,
    pub(crate) worlds: WorldCache,
    pub(crate) map_loads: MapLoads,
    /// The games as last read. Go through `current_game`, which asks the store whether they are still in force.
    games: RwLock<Arc<BTreeMap<GameId, Arc<GameRevision>>>>,
    /// The one that this process last published from its folder.
    pub(crate) watched_game: RwLock<GameId>,
    pub(crate) chunks: ChunkCache,
    /// What each good login token says.
    pub(crate) logins: ReadCache<String, LoginClaims>,
    pub(crate) owned_zones: ReadCache<OwnedZoneId, Arc<OwnedZoneRow>>,
    /// Who may enter where.
    pub(crate) entries: ReadCache<(OwnedZoneId, PlayerId), ()>,
    pub(crate) passwords: Passwords,
    pub(crate) generators: Workers,
    /// One at a time, as a build is held whole in memory.
    pub(crate) builders: Workers,
    pub(crate) starter: Starter,
    /// Each brings the next round of a background duty forward.
    pub(crate) chat_lines_added: Notify,
    pub(crate) webhook_events_added: Notify,
    /// Tells this process from any other that may be serving from the same store.
    pub(crate) process_name: String,
    pub(crate) metrics: Metrics,
    pub(crate) stopping: CancellationToken,
    pub(crate) folder: DataFolder,
}

impl Context {
    pub(crate) async fn open(settings: ControlSettings) -> Result<Self, OpenError> {
        let issuer = Issuer::new(&settings.oidc).map_err(OpenError::BadSetting)?;
        let backends = Backends::named_by(&settings.stores)?;
        let folder = backends.open_folder()?;
        let assets = Arc::new(backends.assets_to_change().await?);
        let durable = backends.durable_to_serve().await?;
        let shared = backends.are_shared().then_some(&*durable);
        let [admin_key, server_key] = master_keys::settle(&settings, &folder, shared).await?;
        let key_ring = Arc::new(KeyRing::open(&*durable).await?);
        let mut tx = durable.write().await?;
        // So that two clusters can share a Redis, and a new database never meets an old one's servers.
        let live_name = tx.secret("live_store", &random::bytes()).await?;
        let live_name = random::hex(live_name.get(..6).unwrap_or(&live_name));
        tx.commit().await?;
        naming::review_stored(&*durable, settings.limits.player_name_chars).await?;
        // On one machine a data folder has one process, which so keeps its name and its leases through a crash.
        let process_name = match std::path::absolute(&settings.stores.data_dir) {
            Ok(folder) if backends.database_file().is_some() => folder.display().to_string(),
            _ => random::token(),
        };
        Ok(Self {
            durable,
            database_file: backends.database_file(),
            live: Live::open(&settings, &live_name).await.map_err(OpenError::BadSetting)?,
            assets: assets.clone(),
            transfers: Transfers::new(settings.stores.data_dir.clone(), &settings.limits),
            admin_key,
            server_key,
            key_guard: KeyGuard::default(),
            login_tokens: LoginTokens::new(key_ring.clone()),
            visit_tokens: VisitTokens::new(key_ring.clone(), settings.timings.seat),
            key_ring,
            issuer,
            in_flight: InFlight::default(),
            worlds: WorldCache::default(),
            map_loads: MapLoads::new(assets),
            games: RwLock::default(),
            watched_game: RwLock::default(),
            chunks: ChunkCache::new(settings.limits.chunk_cache_bytes),
            logins: ReadCache::default(),
            owned_zones: ReadCache::default(),
            entries: ReadCache::default(),
            passwords: Passwords::new(),
            generators: Workers::new(4096),
            builders: Workers::at_most(1, 32),
            starter: Starter::new(&settings.starts).map_err(OpenError::BadSetting)?,
            chat_lines_added: Notify::new(),
            webhook_events_added: Notify::new(),
            process_name,
            metrics: Metrics::new(),
            stopping: CancellationToken::new(),
            settings,
            folder,
        })
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.settings.limits
    }

    pub(crate) fn timings(&self) -> &Timings {
        &self.settings.timings
    }

    /// A full disk still answers reads. PostgreSQL's cannot be seen from here.
    pub(crate) fn is_database_disk_full(&self) -> bool {
        self.database_file.as_deref().and_then(disk::free_bytes).is_some_and(|free| free < FULL_BELOW_BYTES)
    }

    /// Sends an event on the server's own stream and on its node's.
    pub(crate) async fn tell(&self, server: &ServerRow, event: ControlEvent) -> Stored<()> {
        if let Some(node) = server.node {
            self.live.publish(Topic::Node(node), event.clone()).await?;
        }
        self.live.publish(Topic::Server(server.id), event).await
    }

    /// Tells all the zone's servers that its terms or its log have moved on.
    pub(crate) async fn nudge_zone(&self, zone: ZoneId) -> Stored<()> {
        for server in self.live.zone_servers(zone, Time::now()).await? {
            self.tell(&server.row, ControlEvent::Changed { server_id: server.row.id }).await?;
        }
        Ok(())
    }

    /// Tells a server that it has something to sync.
    pub(crate) async fn nudge(&self, server_id: ServerId) -> Stored<()> {
        let server = self.durable.peek().await?.server(server_id).await?;
        match server {
            Some(server) => self.tell(&server, ControlEvent::Changed { server_id }).await,
            None => Ok(()),
        }
    }
}
