//! Puts a node together from its parts.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use hexshard_protocol::Code;
use hexshard_zone::ZoneSettings;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::address::{BaseUrl, ControlUrls};
use crate::border::{self, Links};
use crate::control::{Calls, ControlApi};
use crate::directory::Directory;
use crate::game::Games;
use crate::host::{Pool, Surroundings};
use crate::http::refuse;
use crate::life::{Ending, Life, NodeError, Starter};
use crate::meters::Meters;
use crate::play::{self, Admission, Quic, Tokens, UdpPort};
use crate::settings::NodeSettings;
use crate::socket::Closer;

pub struct NodeConfig {
    /// Unique among the nodes of one control.
    pub name: String,
    pub control: ControlUrls,
    pub server_key: String,
    /// Where clients and other nodes reach [`Node::router`].
    pub advertise: BaseUrl,
    /// Without one, clients have WebSocket alone.
    pub udp: Option<UdpPort>,
    pub settings: NodeSettings,
    pub zones: ZoneSettings,
}

/// Its tick threads end when it is dropped.
pub struct Node {
    pub(crate) life: Life,
    router: Router,
    _serving_quic: DropGuard,
}

impl Node {
    /// Starts the tick threads. Call it within a tokio runtime.
    pub fn new(config: NodeConfig) -> Result<Self, NodeError> {
        let NodeConfig { name, control, server_key, advertise, udp, settings, zones } = config;
        let threads = settings.tick_threads.max(1);
        let api = ControlApi::new(control, server_key.clone())
            .map_err(|error| NodeError::Setup(format!("no HTTP client: {error}")))?;
        let api = Arc::new(api);
        let directory = Arc::<Directory>::default();
        let around = Arc::new(Surroundings {
            runtime: tokio::runtime::Handle::current(),
            api: api.clone(),
            calls: Calls::new(api.clone()),
            games: Games::new(api.clone(), directory.clone(), settings.clone()),
            directory,
            links: Links::new(&server_key)
                .ok_or_else(|| NodeError::Setup("the server key holds a control character".into()))?,
            closer: Closer::new(Duration::from_secs(10)),
            meters: Meters::new(threads),
            tick_threads: threads,
        });
        let pool = Pool::start(threads, zones.tick, &around)
            .map_err(|error| NodeError::Setup(format!("no tick thread: {error}")))?;
        let tokens = Arc::new(Tokens::new(api));
        let drain_timeout = settings.drain_timeout;
        let link_url = settings.advertise_links.as_ref().unwrap_or(&advertise).websocket(border::ROUTE);
        let admission = Arc::new(Admission::new(settings, tokens.clone(), around.directory.clone()));
        let quic = udp.map(Quic::open).transpose();
        let quic = quic.map_err(|error| NodeError::Setup(format!("no WebTransport: {error}")))?.map(Arc::new);
        let dropped = CancellationToken::new();
        if let Some(quic) = quic.clone() {
            tokio::spawn(dropped.clone().run_until_cancelled_owned(quic.serve(admission.clone())));
        }
        let router =
            play::routes(admission, quic).merge(border::route(&server_key, around.directory.clone()));
        let starter =
            Arc::new(Starter { name, advertise, link_url, settings: zones, pool, around: around.clone() });
        let life = Life {
            around,
            starter,
            tokens,
            drain_timeout,
            settled: CancellationToken::new(),
            is_registered: Arc::default(),
        };
        Ok(Self { life, router, _serving_quic: dropped.drop_guard() })
    }

    /// `/play` and `/border`, to be served by [`crate::serve`].
    pub fn router(&self) -> Router {
        self.router.clone()
    }

    /// `/healthz` and `/readyz`, for a node that has a port to itself. It is ready while it is registered.
    pub fn probes(&self) -> Router {
        let ok = || Json(serde_json::json!({ "status": "ok" }));
        let is_registered = self.life.is_registered.clone();
        let readiness = async move || match is_registered.load(Relaxed) {
            true => ok().into_response(),
            false => refuse(Code::Unavailable, "this node is not registered with control"),
        };
        Router::new().route("/healthz", get(async move || ok())).route("/readyz", get(readiness))
    }

    /// Registers with control and hosts what it asks for, until an operator drains the node or `stop` is
    /// cancelled. After a drain it may be called again.
    pub async fn run(&self, stop: &CancellationToken) -> Result<Ending, NodeError> {
        self.life.run(stop).await
    }

    /// Returns once [`Self::run`] is taking zones, or has found control away and is waiting for it.
    pub async fn settled(&self) {
        self.life.settled.cancelled().await;
    }
}
