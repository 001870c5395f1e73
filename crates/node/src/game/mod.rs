//! Keeps the node's zones on the game that control has published.

mod faults;
mod game_revision;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{Peer, PublishedGame, RunningGame, ScriptFault};
use hexshard_protocol::{ServerId, ZoneId};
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
/// How long a start waits for the node's first game.
const START_PATIENCE: Duration = Duration::from_secs(3);
/// Even a script that would not load is tried again, since it may only have overrun on a busy machine.
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LAST_RETRY: Duration = Duration::from_secs(30);

pub(crate) struct Games {
    api: Arc<ControlApi>,
    directory: Arc<Directory>,
    settings: NodeSettings,
    faults: Faults,
    /// The revision that control last named.
    wanted: watch::Sender<u64>,
    /// The latest that compiled and started.
    good: watch::Sender<Option<Arc<GameRevision>>>,
    running: Mutex<BTreeMap<ServerId, (ZoneId, Arc<GameRevision>)>>,
    /// A zone may be behind.
    review: Notify,
}

impl Games {
    pub(crate) fn new(api: Arc<ControlApi>, directory: Arc<Directory>, settings: NodeSettings) -> Self {
        let (faults, wanted, good, running, review) = Default::default();
        Self { api, directory, settings, faults, wanted, good, running, review }
    }

    pub(crate) fn hear(&self, revision: u64) {
        self.wanted.send_if_modified(|wanted| std::mem::replace(wanted, revision) != revision);
    }

    /// What heartbeats say of the game.
    pub(crate) fn describe(&self) -> Option<RunningGame> {
        let good = self.good.borrow();
        good.as_ref()
            .map(|good| RunningGame { revision: good.revision, has_travel_hook: good.has_travel_hook })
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
    pub(crate) async fn game_revision(&self) -> Option<Arc<GameRevision>> {
        let mut good = self.good.subscribe();
        timeout(START_PATIENCE, good.wait_for(Option::is_some)).await.ok()?.ok()?.clone()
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
        let (mut wanted, mut retry, mut reported) = (self.wanted.subscribe(), FIRST_RETRY, None);
        loop {
            wanted.mark_unchanged();
            let patience = if self.fetch(&mut reported).await { Duration::MAX } else { retry };
            let has_news = timeout(patience, wanted.changed()).await.is_ok();
            retry = if has_news { FIRST_RETRY } else { LAST_RETRY.min(retry * 2) };
        }
    }

    /// Whether control's game is now the good one. `reported` is the last revision found broken.
    async fn fetch(&self, reported: &mut Option<u64>) -> bool {
        let request = self.api.get("/api/game/bundle").timeout(FETCH_TIMEOUT);
        let game: PublishedGame = match read_json(request).await {
            Ok(game) => game,
            Err(error) => {
                tracing::warn!(%error, "could not fetch the game");
                return false;
            }
        };
        if self.good.borrow().as_ref().is_some_and(|good| good.is(&game)) {
            return true;
        }
        let revision = game.revision;
        match GameRevision::prepare(game, &self.settings).await {
            Ok(game_revision) => {
                tracing::info!(revision, "took up the game");
                self.good.send_replace(Some(game_revision));
                self.review.notify_one();
                true
            }
            Err(fault) => {
                if reported.replace(revision) != Some(revision) {
                    self.faults.add(None, revision, fault);
                }
                false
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

    /// Whether every open zone now runs the good game. One for which it will not start keeps its rules.
    async fn reload(&self) -> bool {
        let Some(good) = self.good.borrow().clone() else { return true };
        let behind: Vec<_> = {
            let mut running = self.running.lock();
            running.retain(|&server, _| self.directory.is_open(server).is_some());
            let behind = running.iter().filter(|(_, (_, game_revision))| !Arc::ptr_eq(game_revision, &good));
            behind.map(|(&server, &(zone, _))| (server, zone)).collect()
        };
        let mut is_complete = true;
        for (server, zone) in behind {
            if self.directory.is_open(server) != Some(true) {
                continue;
            }
            match self.start(zone, &good).await {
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
