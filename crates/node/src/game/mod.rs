//! Keeps the node's zones on the games that control has published.

mod faults;
mod game_revision;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{GameList, GameSummary, Peer, PublishedGame, RunningGame, ScriptFault};
use hexshard_protocol::{GameId, ServerId, ZoneId};
use hexshard_zone::Event;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::time::timeout;

use self::faults::Faults;
pub(crate) use self::game_revision::GameRevision;
use crate::control::{ControlApi, read_json};
use crate::directory::Directory;
use crate::settings::NodeSettings;

const FETCH_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a start waits for its game.
const START_PATIENCE: Duration = Duration::from_secs(3);
/// Even a script that would not load is tried again, since it may only have overrun on a busy machine.
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LAST_RETRY: Duration = Duration::from_secs(30);

pub(crate) type StartError = Box<dyn std::error::Error + Send + Sync>;

pub(crate) struct Games {
    api: Arc<ControlApi>,
    directory: Arc<Directory>,
    settings: NodeSettings,
    faults: Faults,
    /// The latest revision of any game, as control last named it.
    wanted: watch::Sender<u64>,
    /// Each game's latest revision that compiled and started.
    good: watch::Sender<BTreeMap<GameId, Arc<GameRevision>>>,
    running: Mutex<BTreeMap<ServerId, (ZoneId, Arc<GameRevision>)>>,
    /// A zone may be behind.
    review: Notify,
}

/// With the revision.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fetched {
    Good(u64),
    Broken(u64),
}

impl Games {
    pub(crate) fn new(api: Arc<ControlApi>, directory: Arc<Directory>, settings: NodeSettings) -> Self {
        let (faults, wanted, good, running, review) = Default::default();
        Self { api, directory, settings, faults, wanted, good, running, review }
    }

    pub(crate) fn hear(&self, revision: u64) {
        self.wanted.send_if_modified(|wanted| std::mem::replace(wanted, revision) != revision);
    }

    /// What heartbeats say of the games.
    pub(crate) fn describe(&self) -> Vec<RunningGame> {
        let describe = |good: &Arc<GameRevision>| RunningGame {
            id: good.id(),
            revision: good.revision,
            has_travel_hook: good.has_travel_hook,
        };
        self.good.borrow().values().map(describe).collect()
    }

    /// Runs for one registration. Each fetches afresh, as control may have come back with another store.
    pub(crate) async fn follow(&self) -> Infallible {
        tokio::select! {
            never = self.keep_fetching() => never,
            never = self.keep_reloading() => never,
            never = self.faults.keep_sending(&self.api) => never,
        }
    }

    /// The game for a new zone. No zone runs without one, as it would allow what the rules forbid.
    pub(crate) async fn game_of(&self, zone: ZoneId) -> Result<Arc<GameRevision>, StartError> {
        let request = self.api.get("/api/games").query(&[("zone", zone)]).timeout(START_PATIENCE);
        let GameList { mut games } = read_json(request).await?;
        let GameSummary { id, name, revision, .. } = games.pop().ok_or("control names no game for it")?;
        // The game may be newer than the last heartbeat.
        if revision > *self.wanted.borrow() {
            self.hear(revision);
        }
        let mut good = self.good.subscribe();
        match timeout(START_PATIENCE, good.wait_for(|good| good.contains_key(&id))).await {
            Ok(Ok(good)) => Ok(good[&id].clone()),
            _ => Err(format!("this node has no revision of {name:?} that loads").into()),
        }
    }

    /// Starts the rules for one zone.
    pub(crate) async fn start(
        &self,
        zone: ZoneId,
        game_revision: &Arc<GameRevision>,
    ) -> Result<Event, ScriptFault> {
        let started = game_revision.clone().start().await;
        started
            .map(Event::Game)
            .inspect_err(|fault| self.faults.add(Some(zone), game_revision.revision, fault.clone()))
    }

    /// Notes what a zone runs, around `open`, which lists it as open.
    pub(crate) fn open(&self, identity: &Peer, game_revision: Arc<GameRevision>, open: impl FnOnce()) {
        self.running.lock().insert(identity.server_id, (identity.zone_id, game_revision));
        open();
        // A later game may have come while it was loading.
        self.review.notify_one();
    }

    pub(crate) fn report(&self, identity: &Peer, fault: ScriptFault) {
        let revision = self
            .running
            .lock()
            .get(&identity.server_id)
            .map_or(0, |(_, game_revision)| game_revision.revision);
        self.faults.add(Some(identity.zone_id), revision, fault);
    }

    async fn keep_fetching(&self) -> Infallible {
        let (mut wanted, mut retry, mut tried) = (self.wanted.subscribe(), FIRST_RETRY, BTreeMap::new());
        loop {
            wanted.mark_unchanged();
            let patience = if self.fetch_all(&mut tried).await { Duration::MAX } else { retry };
            let has_news = timeout(patience, wanted.changed()).await.is_ok();
            retry = if has_news { FIRST_RETRY } else { LAST_RETRY.min(retry * 2) };
        }
    }

    /// Whether each of control's games is now the good one. `tried` has what came of each game's last fetch.
    async fn fetch_all(&self, tried: &mut BTreeMap<GameId, Fetched>) -> bool {
        let games = match read_json(self.api.get("/api/games").timeout(FETCH_TIMEOUT)).await {
            Ok(GameList { games }) => games,
            Err(error) => {
                tracing::warn!(%error, "could not list the games");
                return false;
            }
        };
        let mut is_complete = true;
        for GameSummary { id, revision, .. } in games {
            let last = tried.get(&id).copied();
            if last != Some(Fetched::Good(revision)) {
                let fetched = self.fetch(id, last).await;
                is_complete &= matches!(fetched, Some(Fetched::Good(_)));
                tried.extend(fetched.map(|fetched| (id, fetched)));
            }
        }
        is_complete
    }

    /// Nothing if control did not answer. A broken revision is reported once.
    async fn fetch(&self, id: GameId, last: Option<Fetched>) -> Option<Fetched> {
        let request = self.api.get("/api/game/bundle").query(&[("game", id)]).timeout(FETCH_TIMEOUT);
        let game: PublishedGame = match read_json(request).await {
            Ok(game) => game,
            Err(error) => {
                tracing::warn!(game = %id, %error, "could not fetch a game");
                return None;
            }
        };
        let revision = game.revision;
        if self.good.borrow().get(&id).is_some_and(|good| good.is(&game)) {
            return Some(Fetched::Good(revision));
        }
        match GameRevision::prepare(id, game, &self.settings).await {
            Ok(game_revision) => {
                tracing::info!(game = %id, revision, "took up the game");
                self.good.send_modify(|good| {
                    good.insert(id, game_revision);
                });
                self.review.notify_one();
                Some(Fetched::Good(revision))
            }
            Err(fault) => {
                if last != Some(Fetched::Broken(revision)) {
                    self.faults.add(None, revision, fault);
                }
                Some(Fetched::Broken(revision))
            }
        }
    }

    async fn keep_reloading(&self) -> Infallible {
        let mut retry = FIRST_RETRY;
        loop {
            let patience = if self.reload().await { Duration::MAX } else { retry };
            let has_news = timeout(patience, self.review.notified()).await.is_ok();
            retry = if has_news { FIRST_RETRY } else { LAST_RETRY.min(retry * 2) };
        }
    }

    /// Whether every open zone now runs the good revision of its game. One for which it will not start keeps its rules.
    async fn reload(&self) -> bool {
        let games = self.good.borrow().clone();
        let behind: Vec<_> = {
            let mut running = self.running.lock();
            running.retain(|&server, _| self.directory.is_open(server).is_some());
            let behind = running.iter().filter_map(|(&server, (zone, current))| {
                let good = games.get(&current.id()).filter(|good| !Arc::ptr_eq(current, good))?;
                Some((server, *zone, good))
            });
            behind.collect()
        };
        let mut is_complete = true;
        for (server, zone, good) in behind {
            if self.directory.is_open(server) != Some(true) {
                continue;
            }
            match self.start(zone, good).await {
                Ok(event) => {
                    self.running.lock().insert(server, (zone, good.clone()));
                    self.directory.tell(server, event);
                }
                Err(_) => is_complete = false,
            }
        }
        is_complete
    }
}
