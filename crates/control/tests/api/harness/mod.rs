//! A control on a loopback port, and stand-ins that call it as players, servers and nodes do.

mod actors;
mod events;
mod files;
mod stores;

use std::future::IntoFuture;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

pub(crate) use actors::*;
pub(crate) use events::Events;
pub(crate) use files::vox;
use hexshard_control::{Control, ControlSettings, StoreSettings};
use hexshard_protocol::api::{HexList, HexSummary};
use hexshard_protocol::{Code, Refusal, WorldId, ZoneId};
use hexshard_testbed::services::Stores;
use hexshard_world::{Hex, Terrain};
use reqwest::{Method, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub(crate) use stores::*;
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
/// The first free cell of the tests' flat world.
pub(crate) const GROUND: i32 = 32;
pub(crate) const HOME: ZoneId = hex(0, 0);
pub(crate) const EAST: ZoneId = hex(1, 0);

pub(crate) type ApiResult<T> = Result<T, Refusal>;

pub(crate) const fn hex(q: i32, r: i32) -> ZoneId {
    ZoneId::Hex(WorldId(1), Hex::new(q, r))
}

#[track_caller]
pub(crate) fn code<T>(answer: ApiResult<T>) -> Code {
    answer.map(drop).expect_err("it should have been refused").code
}

pub(crate) async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let began = Instant::now();
    while !holds().await {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// On the stores that `TEST_STORES` chooses.
pub(crate) fn settings(folder: &TempDir) -> ControlSettings {
    if Stores::are_default() { shared_settings(folder) } else { embedded_settings(folder) }
}

pub(crate) fn shared_settings(folder: &TempDir) -> ControlSettings {
    let mut settings = embedded_settings(folder);
    share(&mut settings.stores, folder.path());
    settings
}

/// Nothing lapses by itself unless a test shortens its time.
pub(crate) fn embedded_settings(folder: &TempDir) -> ControlSettings {
    let mut settings = ControlSettings::default();
    settings.stores.data_dir = folder.path().join("data");
    settings.rate_limits = false;
    settings.limits.disk_reserve_bytes = 0;
    settings.first_world.terrain = Some(Terrain::Flat { height: GROUND as u8 });
    // So that a story can start its players in any hex.
    settings.first_world.free_travel = true;
    let timings = &mut settings.timings;
    (timings.node_offline, timings.server_offline, timings.seat) = (PATIENCE * 9, PATIENCE * 9, PATIENCE * 9);
    (timings.queue_place, timings.start_lock, timings.kept_place) = (PATIENCE, PATIENCE, PATIENCE);
    timings.join_wait = PATIENCE;
    settings
}

/// Calls with one credential.
#[derive(Clone)]
pub(crate) struct Api {
    client: reqwest::Client,
    pub(crate) url: String,
    pub(crate) credential: Option<String>,
}

impl Api {
    pub(crate) fn with(&self, credential: &str) -> Self {
        Self { credential: Some(credential.into()), ..self.clone() }
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        match &self.credential {
            Some(credential) => request.bearer_auth(credential),
            None => request,
        }
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> ApiResult<T> {
        answer(self.request(Method::GET, path)).await
    }

    pub(crate) async fn post<T: DeserializeOwned>(&self, path: &str, body: impl Serialize) -> ApiResult<T> {
        answer(self.request(Method::POST, path).json(&body)).await
    }

    pub(crate) async fn read(&self, path: &str) -> Value {
        self.get(path).await.unwrap()
    }

    pub(crate) async fn send(&self, path: &str, body: impl Serialize) -> ApiResult<Value> {
        self.post(path, body).await
    }

    pub(crate) async fn send_keyed(&self, key: &str, path: &str, body: impl Serialize) -> ApiResult<Value> {
        answer(self.request(Method::POST, path).header("Idempotency-Key", key).json(&body)).await
    }
}

/// Also holds every error to its shape and its status.
pub(crate) async fn answer<T: DeserializeOwned>(request: RequestBuilder) -> ApiResult<T> {
    let response = request.send().await.unwrap();
    let status = response.status().as_u16();
    if status == 200 {
        return Ok(response.json().await.unwrap());
    }
    let refusal: Refusal = response.json().await.expect("an error is {error, message}");
    assert_eq!(refusal.code.http_status(), status, "{refusal}");
    Err(refusal)
}

pub(crate) struct Cluster {
    pub(crate) anyone: Api,
    pub(crate) servers: Api,
    pub(crate) admin: Api,
    pub(crate) settings: ControlSettings,
    control: Control,
    stop: CancellationToken,
    serving: JoinHandle<()>,
    pub(crate) folder: TempDir,
}

impl Cluster {
    pub(crate) async fn start() -> Self {
        Self::with(|_| {}).await
    }

    /// For a test that holds on only one set of stores: `choose` is `embedded_settings` or `shared_settings`.
    pub(crate) async fn on(choose: fn(&TempDir) -> ControlSettings) -> Self {
        let folder = TempDir::new().unwrap();
        let settings = choose(&folder);
        Self::open(folder, settings).await
    }

    pub(crate) async fn with(adjust: impl FnOnce(&mut ControlSettings)) -> Self {
        let folder = TempDir::new().unwrap();
        let mut settings = settings(&folder);
        adjust(&mut settings);
        Self::open(folder, settings).await
    }

    pub(crate) async fn open(folder: TempDir, settings: ControlSettings) -> Self {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the one provider built")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let control = Control::open(settings.clone()).await.unwrap();
        let listener = tokio::net::TcpSocket::new_v4().unwrap();
        listener.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = listener.listen(1024).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let client =
            reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE * 2).build().unwrap();
        let anyone = Api { client, url, credential: None };
        let stop = CancellationToken::new();
        let service = control.router().into_make_service_with_connect_info::<SocketAddr>();
        let http = axum::serve(listener, service).with_graceful_shutdown(stop.clone().cancelled_owned());
        let (duties, stopped) = (control.clone(), stop.clone());
        let serving =
            tokio::spawn(async move { tokio::join!(http.into_future(), duties.run(stopped)).0.unwrap() });
        let (servers, admin) = (anyone.with(control.server_key()), anyone.with(control.admin_key()));
        Self { anyone, servers, admin, settings, control, stop, serving, folder }
    }

    /// Another control on the same stores, with a data folder of its own.
    pub(crate) async fn beside(&self) -> Self {
        let (folder, mut settings) = (TempDir::new().unwrap(), self.settings.clone());
        let file = format!("sqlite://{}", settings.stores.data_dir.join("hexshard.db").display());
        settings.stores.database.get_or_insert(file.into());
        settings.stores.data_dir = folder.path().join("data");
        Self::open(folder, settings).await
    }

    pub(crate) async fn stop(self) -> (TempDir, ControlSettings) {
        self.stop.cancel();
        self.serving.await.unwrap();
        self.control.close().await;
        (self.folder, self.settings)
    }

    /// With an empty live store, and on another port: stand-ins follow with their `at`.
    pub(crate) async fn restart(self) -> Self {
        let (folder, settings) = self.stop().await;
        if Stores::are_default() {
            with_stores(folder.path(), |stores| stores.redis.run(&["FLUSHALL"]));
        }
        Self::open(folder, settings).await
    }

    pub(crate) fn stores(&self) -> &StoreSettings {
        &self.settings.stores
    }

    pub(crate) async fn hex(&self, zone: ZoneId) -> HexSummary {
        let world = zone.world().unwrap();
        let list: HexList = self.anyone.get(&format!("/api/worlds/{world}/hexes")).await.unwrap();
        list.hexes.into_iter().find(|hex| hex.zone_id == zone).unwrap()
    }

    /// Players and unused seats, as an operator sees them.
    pub(crate) async fn occupancy(&self, zone: ZoneId) -> (u64, u64) {
        let list = self.admin.read("/api/admin/servers").await;
        let server =
            list["servers"].as_array().unwrap().iter().find(|it| it["zone_id"] == zone.to_string()).unwrap();
        (server["player_count"].as_u64().unwrap(), server["seats"].as_u64().unwrap())
    }

    pub(crate) async fn assert_sound(&self) {
        let report = hexshard_control::audit(self.stores()).await.unwrap();
        assert!(report.is_clean() && report.items_are_conserved(), "{report}");
    }
}
