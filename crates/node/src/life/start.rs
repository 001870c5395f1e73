//! Starting a zone at control's order: register a server, load it, and put it on a tick thread.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hexshard_protocol::api::{API_VERSION, LoadRequest, Loaded, Peer, Registered, Registration, Space};
use hexshard_protocol::{Code, NodeId, ZoneId};
use hexshard_zone::{Zone, ZoneSettings};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use super::maps;
use crate::address::BaseUrl;
use crate::control::{ControlError, read, read_json};
use crate::game::{GameRevision, StartError};
use crate::host::{Pool, Surroundings};
use crate::play;

const REGISTER_TIMEOUT: Duration = Duration::from_secs(3);
const REGISTER_TRIES: u32 = 3;
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// A zone that failed to start is left alone for this long, however often control asks.
const REST: Duration = Duration::from_secs(1);
const LOADS_AT_ONCE: usize = 16;

pub(crate) struct Starter {
    pub(crate) name: String,
    pub(crate) advertise: BaseUrl,
    pub(crate) link_url: String,
    pub(crate) settings: ZoneSettings,
    pub(crate) pool: Pool,
    pub(crate) around: Arc<Surroundings>,
}

/// The starts under way for one registration. Control repeats its orders, and each is obeyed once.
pub(super) struct Starts {
    starter: Arc<Starter>,
    node_id: NodeId,
    loads: Arc<Semaphore>,
    tasks: Mutex<BTreeMap<ZoneId, JoinHandle<()>>>,
}

impl Starts {
    pub(super) fn new(starter: Arc<Starter>, node_id: NodeId) -> Self {
        Self { starter, node_id, loads: Arc::new(Semaphore::new(LOADS_AT_ONCE)), tasks: Mutex::default() }
    }

    pub(super) fn begin(&self, zone_id: ZoneId) {
        let mut tasks = self.tasks.lock();
        // Control refuses a hex a second server. For an owned zone, an echo would start another instance.
        tasks.retain(|zone, task| !task.is_finished() || matches!(zone, ZoneId::Owned(_)));
        tasks.entry(zone_id).or_insert_with(|| {
            let (starter, node_id, loads) = (self.starter.clone(), self.node_id, self.loads.clone());
            tokio::spawn(async move {
                if let Err(error) = starter.start(node_id, zone_id, &loads).await {
                    tracing::warn!(zone = %zone_id, %error, "could not start a zone");
                    sleep(REST).await;
                }
            })
        });
    }

    /// Before a heartbeat: its orders will know of every start that has finished by now.
    pub(super) fn forget_finished(&self) {
        self.tasks.lock().retain(|_, task| !task.is_finished());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tasks.lock().values().all(JoinHandle::is_finished)
    }

    /// After this no more zones open.
    pub(super) async fn abort(&self) {
        let tasks = std::mem::take(&mut *self.tasks.lock());
        tasks.values().for_each(JoinHandle::abort);
        futures_util::future::join_all(tasks.into_values()).await;
    }
}

impl Starter {
    async fn start(&self, node_id: NodeId, zone_id: ZoneId, loads: &Semaphore) -> Result<(), StartError> {
        let games = &self.around.games;
        let game_revision = games.game_of(zone_id).await?;
        let Registered { server_id, epoch } = match self.register(node_id, zone_id).await {
            // An order that was repeated just as it was being carried out.
            Err(error) if error.code() == Some(Code::ZoneHosted) => return Ok(()),
            registered => registered?,
        };
        let identity = Peer { server_id, epoch, zone_id, link_url: self.link_url.clone() };
        let starting = self.around.directory.begin(identity.clone());
        match self.load(identity.clone(), &game_revision, loads).await {
            Ok(zone) => {
                games
                    .open(&identity, game_revision, || starting.open(Box::new(zone), self.pool.least_busy()));
                tracing::debug!(zone = %zone_id, server = %server_id, "zone started");
                Ok(())
            }
            Err(error) => {
                self.around.api.deregister_server(server_id).await;
                Err(error)
            }
        }
    }

    async fn register(&self, node_id: NodeId, zone_id: ZoneId) -> Result<Registered, ControlError> {
        let body = Registration {
            zone_id,
            host: self.advertise.host().into(),
            port: self.advertise.port(),
            // The zone's own limit is the only one.
            max_players: u32::MAX,
            url: Some(self.advertise.websocket(play::ROUTE)),
            link_url: Some(self.link_url.clone()),
            node_id: Some(node_id),
            starting: true,
            address: None,
            instance: None,
            api_version: API_VERSION,
        };
        let key = format!(
            "{node_id}-{zone_id}-{}",
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()
        );
        let mut tries = 0;
        loop {
            tries += 1;
            let request = self.around.api.post("/api/zones/servers/register", &body, REGISTER_TIMEOUT);
            match read_json(request.header("idempotency-key", &key)).await {
                Err(ControlError::Unanswered(_)) if tries < REGISTER_TRIES => sleep(REST / 4).await,
                outcome => return outcome,
            }
        }
    }

    async fn load(
        &self,
        identity: Peer,
        game_revision: &Arc<GameRevision>,
        loads: &Semaphore,
    ) -> Result<Zone, StartError> {
        let mut permit = loads.acquire().await?;
        let game = self.around.games.start(identity.zone_id, game_revision).await?;
        let body = LoadRequest { server_id: identity.server_id };
        let request = self.around.api.post("/api/zones/servers/load", &body, LOAD_TIMEOUT);
        let json = read(request.query(&[("game_id", game_revision.id())])).await?;
        let answered_at = self.around.meters.now();
        let parse = move || {
            let loaded: Loaded = serde_json::from_slice(&json)?;
            // With a map that the node holds already, this places its builds, which may take milliseconds.
            let lacks_map =
                matches!(&loaded.space, Space::Hex { world } if world.terrain.missing_map().is_some());
            Ok::<_, StartError>((loaded, lacks_map))
        };
        let (mut loaded, lacks_map) = tokio::task::spawn_blocking(parse).await??;
        if lacks_map && let Space::Hex { world } = &loaded.space {
            // Zones that need no map must not queue behind those that wait for one.
            drop(permit);
            maps::load(&self.around.api, world).await?;
            permit = loads.acquire().await?;
        }
        let (settings, name, around) = (self.settings.clone(), self.name.clone(), self.around.clone());
        let build = move || {
            // The zone sets its clock by this, for as long as it runs.
            let now = around.meters.now();
            loaded.records.time_ms += now.saturating_sub(answered_at).as_millis() as u64;
            let mut zone = Zone::new(settings, identity, name, loaded, now)?;
            zone.handle(around.meters.now(), game);
            Ok(zone)
        };
        let built = tokio::task::spawn_blocking(build).await?;
        drop(permit);
        built
    }
}
