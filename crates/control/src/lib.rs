//! Control: the HTTP API for accounts, discovery, joining, the server registry and storage.
//!
//! Imports run one way. `http` calls the services, a folder to a subject. They share a `context`, and see the stores
//! only through the interfaces in `store`.

mod access;
mod accounts;
mod admin;
mod assets;
mod auth;
mod blocks;
mod builds;
mod cache;
mod capacity;
mod chat;
mod commit;
mod context;
mod credits;
mod game;
mod game_revision;
mod http;
mod inventories;
mod joining;
mod keys;
mod land;
mod leaderboards;
mod ledger;
mod mail;
mod metrics;
mod names;
mod outbound;
mod privacy;
mod refusals;
mod registry;
mod requests;
mod settings;
mod starter;
mod startup;
mod store;
mod system;
mod upkeep;
mod webhooks;
mod world_jobs;
mod worlds;
mod zones;

use std::sync::Arc;

use context::{Context, current_game};
use hexshard_protocol::Refusal;
use hexshard_protocol::api::{FaultReport, GameBundle, Published, ScriptFault};
use requests::retry::Retry;
pub use settings::proxies::Proxies;
pub use settings::{
    ControlSettings, Limits, NewWorld, OidcSettings, S3Settings, Secret, StartSettings, StartingGame,
    StoreSettings, Timings,
};
pub use starter::{kill_server, server_command};
pub use startup::error::OpenError;
use startup::marker;
use tokio_util::sync::CancellationToken;
pub use upkeep::audit::{AuditReport, ItemTotals, audit};
pub use upkeep::backup::{BackupSummary, backup, restore};

/// A running control. Clones share it. On SQLite the data folder stays locked until it is closed or dropped.
#[derive(Clone)]
pub struct Control {
    cx: Arc<Context>,
    router: axum::Router,
}

impl Control {
    /// Opens the stores. A first start makes the folder, the keys and a world. A later one stops if they are lost.
    pub async fn open(mut settings: ControlSettings) -> Result<Self, OpenError> {
        settings.check().map_err(OpenError::BadSetting)?;
        // Its art need not stay in memory.
        let game = std::mem::replace(&mut settings.game, StartingGame::BuiltIn(Arc::default()));
        let cx = Arc::new(Context::open(settings).await?);
        upkeep::assets::check_not_lost(&*cx.durable, &cx.assets).await?;
        let router = http::router(cx.clone())?;
        let bad_game = |refusal: Refusal| format!("cannot publish the game: {}", refusal.message);
        game::publishing::at_start(&cx, game).await.map_err(bad_game).map_err(OpenError::BadSetting)?;
        let bad_world = |refusal: Refusal| format!("cannot make the first world: {}", refusal.message);
        worlds::create_first(&cx).await.map_err(bad_world).map_err(OpenError::BadSetting)?;
        marker::record(&cx.settings.stores, &*cx.durable).await?;
        registry::watch::refill(&cx).await.map_err(|refusal| OpenError::Store(refusal.message))?;
        Ok(Self { cx, router })
    }

    /// Every route, with no fallback. Each request needs the `ConnectInfo<SocketAddr>` extension.
    pub fn router(&self) -> axum::Router {
        self.router.clone()
    }

    /// Does the background duties until `stop` is cancelled, then ends the event streams.
    pub async fn run(&self, stop: CancellationToken) {
        stop.run_until_cancelled(upkeep::duties::run(&self.cx)).await;
        self.cx.stopping.cancel();
    }

    /// Closes the stores and unlocks the data folder. Call it once the listener has stopped.
    pub async fn close(&self) {
        self.cx.stopping.cancel();
        webhooks::sender::hand_over(&self.cx).await;
        marker::advance(&self.cx.settings.stores, &*self.cx.durable).await;
        self.cx.durable.close().await;
        self.cx.folder.unlock();
    }

    /// Makes it the latest revision of the game of its name, or else of the only game. Refused with `bad_game` if it
    /// cannot follow the stored one.
    pub async fn publish(&self, bundle: GameBundle) -> Result<Published, Refusal> {
        game::publishing::publish(&self.cx, bundle).await
    }

    /// Lists a mistake that kept a game from being published among the faults of its stored revision.
    pub async fn report(&self, fault: ScriptFault) -> Result<(), Refusal> {
        let game = *self.cx.watched_game.read();
        let revision = current_game::find(&self.cx, game).await?.revision;
        let report = FaultReport { zone_id: None, revision, count: 1, fault };
        game::faults::report(&self.cx, report, Retry::default()).await
    }

    pub fn admin_key(&self) -> &str {
        self.cx.admin_key.expose()
    }

    pub fn server_key(&self) -> &str {
        self.cx.server_key.expose()
    }
}
