//! One registration from start to end: heartbeats, the lease that they renew, control's orders, the drain.

use std::convert::Infallible;
use std::time::Duration;

use hexshard_protocol::api::{ControlEvent, NodeHeartbeat, NodeOrders, NodeRegistered};
use hexshard_protocol::{Code, NodeId};
use hexshard_zone::Event;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::start::{Starter, Starts};
use crate::control::{ControlError, read_json};
use crate::host::Surroundings;
use crate::play::Tokens;

/// Less than the notice that control gives of a new signing key by default.
const KEYS_EVERY: Duration = Duration::from_secs(30);

pub(super) enum TermEnd {
    Emptied,
    /// Control has given this node's zones to others.
    Gone,
    Replaced,
}

pub(super) struct Term<'a> {
    life: &'a super::Life,
    around: &'a Surroundings,
    node_id: NodeId,
    heartbeat: Duration,
    offline: Duration,
    starts: Starts,
    renewed: Notify,
    stream_opened: Notify,
    drain: CancellationToken,
}

impl<'a> Term<'a> {
    pub(super) fn new(life: &'a super::Life, registered: NodeRegistered) -> Self {
        let NodeRegistered { node_id, heartbeat_ms, offline_ms, game_revision, .. } = registered;
        life.around.games.hear(game_revision);
        let Starter { name, advertise, .. } = &*life.starter;
        tracing::info!(name, node = %node_id, %advertise, "registered with control");
        Self {
            life,
            around: &life.around,
            node_id,
            heartbeat: Duration::from_millis(heartbeat_ms),
            offline: Duration::from_millis(offline_ms),
            starts: Starts::new(life.starter.clone(), node_id),
            renewed: Notify::new(),
            stream_opened: Notify::new(),
            drain: CancellationToken::new(),
        }
    }

    pub(super) async fn run(mut self, stop: &CancellationToken) -> TermEnd {
        self.drain = stop.child_token();
        let end = tokio::select! {
            end = self.beat() => end,
            never = self.around.api.follow(self.node_id, |event| self.take_event(event)) => match never {},
            never = self.around.games.follow() => match never {},
            never = self.watch_lease() => match never {},
            never = self.refresh_keys(&self.life.tokens) => match never {},
        };
        self.starts.abort().await;
        end
    }

    /// Sends heartbeats one after another, so that control never hears an older state last.
    async fn beat(&self) -> TermEnd {
        let directory = &self.around.directory;
        let mut drain_deadline = None;
        let mut is_failing = false;
        loop {
            let began = Instant::now();
            let draining = self.drain.is_cancelled();
            self.starts.forget_finished();
            match self.send_heartbeat(draining).await {
                Ok(orders) => {
                    if std::mem::take(&mut is_failing) {
                        tracing::info!("control is back");
                    }
                    self.renewed.notify_one();
                    self.take_orders(orders);
                }
                Err(error) if error.code() == Some(Code::NodeGone) => return TermEnd::Gone,
                Err(error) if error.code() == Some(Code::NodeReplaced) => return TermEnd::Replaced,
                Err(error) if !std::mem::replace(&mut is_failing, true) => {
                    tracing::warn!(%error, "heartbeats are failing; zones play on");
                }
                Err(_) => {}
            }
            self.life.settled.cancel();

            // Only now, so that control does not place the zones that leave back on this node.
            if draining {
                let deadline = *drain_deadline.get_or_insert_with(|| {
                    tracing::info!("draining");
                    began + self.life.drain_timeout
                });
                directory.drain(|_| true);
                if directory.is_empty() && self.starts.is_empty() {
                    return TermEnd::Emptied;
                }
                if Instant::now() >= deadline {
                    tracing::warn!("some zones could not save in time; their players lose recent movement");
                    return TermEnd::Emptied;
                }
            }
            tokio::select! {
                () = sleep_until(began + self.heartbeat) => {}
                () = directory.changed() => {}
                () = self.drain.cancelled(), if !draining => {}
            }
        }
    }

    async fn send_heartbeat(&self, draining: bool) -> Result<NodeOrders, ControlError> {
        let Surroundings { api, directory, games, meters, .. } = self.around;
        let (servers, running) = (directory.reports(draining), games.describe());
        let body = NodeHeartbeat {
            node_id: self.node_id,
            draining,
            servers,
            load: meters.take_load(),
            games: running,
        };
        // Short enough that one request lost on a dead connection does not cost the lease.
        read_json(api.post("/api/nodes/heartbeat", &body, self.offline / 2)).await
    }

    fn take_orders(&self, orders: NodeOrders) {
        self.around.games.hear(orders.game_revision);
        let gone = orders.gone.into_iter().map(|server_id| ControlEvent::Gone { server_id });
        let start = orders.start.into_iter().map(|zone_id| ControlEvent::Start { zone_id });
        let drain = orders.drain.then_some(ControlEvent::Drain);
        gone.chain(drain).chain(start).for_each(|event| self.take_event(event));
        self.around.directory.drain(|server| orders.shed == Some(server));
    }

    fn take_event(&self, event: ControlEvent) {
        let directory = &self.around.directory;
        match event {
            ControlEvent::Ready => {
                self.stream_opened.notify_one();
                directory.tell_all(|_| Event::Control(ControlEvent::Ready));
            }
            ControlEvent::Start { zone_id } if !self.drain.is_cancelled() => self.starts.begin(zone_id),
            ControlEvent::Stop { server_id } => directory.drain(|server| server == server_id),
            ControlEvent::Drain => self.drain.cancel(),
            ControlEvent::Arrival { server_id, .. }
            | ControlEvent::Changed { server_id }
            | ControlEvent::Chat { server_id }
            | ControlEvent::Gone { server_id } => directory.tell(server_id, Event::Control(event)),
            ControlEvent::Start { .. } | ControlEvent::Unknown => {}
        }
    }

    async fn watch_lease(&self) -> Infallible {
        loop {
            if timeout(self.offline, self.renewed.notified()).await.is_err() {
                self.around.directory.tell_all(|_| Event::Lease { held: false });
                self.renewed.notified().await;
                self.around.directory.tell_all(|_| Event::Lease { held: true });
            }
        }
    }

    /// Control may have come back with other keys, or rotated them, and no player should wait for them.
    async fn refresh_keys(&self, tokens: &Tokens) -> Infallible {
        loop {
            timeout(KEYS_EVERY, self.stream_opened.notified()).await.ok();
            tokens.refresh().await;
        }
    }
}
