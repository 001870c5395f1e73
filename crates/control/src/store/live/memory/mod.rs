//! The live store inside this process. One lock makes each operation atomic.

mod fleet;
mod hall;
mod instances;
mod queue;
mod seats;
mod server;

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use async_trait::async_trait;
use fleet::Fleet;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use hall::Hall;
use hexshard_protocol::api::ControlEvent;
use hexshard_protocol::{NodeId, PlayerId, ServerId, ZoneId};
use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::{
    Admission, Crossing, Group, Joiner, Live, LiveRules, LoadSample, Meter, Moves, NodeView, ServerView,
    Start, Topic,
};
use crate::clock::Time;
use crate::store::Stored;
use crate::store::durable::{NodeRow, ServerRow};

/// Longer than any request can hold an old copy of a row.
const REMEMBER_REMOVED: Duration = Duration::from_secs(120);
const UNREAD_EVENTS: usize = 4096;

pub(crate) struct MemoryStore {
    state: Mutex<State>,
    meters: Mutex<HashMap<(Meter, IpAddr), (Time, u32)>>,
    subscribers: Mutex<HashMap<Topic, Vec<mpsc::Sender<ControlEvent>>>>,
}

struct State {
    fleet: Fleet,
    hall: Hall,
    removed_nodes: HashMap<NodeId, Time>,
    removed_servers: HashMap<ServerId, Time>,
}

impl MemoryStore {
    pub(crate) fn new(rules: LiveRules) -> Self {
        let (removed_nodes, removed_servers) = Default::default();
        let state =
            State { fleet: Fleet::new(rules), hall: Hall::new(rules), removed_nodes, removed_servers };
        Self { state: Mutex::new(state), meters: Mutex::default(), subscribers: Mutex::default() }
    }

    fn with<T>(&self, step: impl FnOnce(&mut State) -> T) -> Stored<T> {
        Ok(step(&mut self.state.lock()))
    }
}

#[async_trait]
impl Live for MemoryStore {
    async fn put_node(&self, node: &NodeRow, now: Time) -> Stored<()> {
        self.with(|state| {
            if !state.removed_nodes.contains_key(&node.id) {
                state.fleet.put(node, now);
            }
        })
    }

    async fn node_heard(&self, node: NodeId, sample: LoadSample) -> Stored<()> {
        self.with(|state| state.fleet.heard(node, sample))
    }

    async fn remove_node(&self, node: NodeId, now: Time) -> Stored<()> {
        self.with(|state| {
            state.fleet.remove(node);
            state.removed_nodes.insert(node, now + REMEMBER_REMOVED);
        })
    }

    async fn nodes(&self) -> Stored<Vec<NodeView>> {
        self.with(|state| state.fleet.views())
    }

    async fn node_history(&self, node: NodeId) -> Stored<Vec<LoadSample>> {
        self.with(|state| state.fleet.history(node))
    }

    async fn put_server(&self, server: &ServerRow, moves: &Moves, now: Time) -> Stored<()> {
        self.with(|state| {
            if !state.removed_servers.contains_key(&server.id) && state.hall.put(server, moves, now) {
                state.fleet.started(server.zone);
            }
        })
    }

    async fn servers_heard(&self, reports: &[(ServerId, u32)], now: Time) -> Stored<()> {
        self.with(|state| {
            reports.iter().for_each(|&(server, players)| state.hall.heard(server, players, now))
        })
    }

    async fn confirm_seat(&self, server: ServerId, player: PlayerId, now: Time) -> Stored<bool> {
        self.with(|state| state.hall.confirm_seat(server, player, now))
    }

    async fn close_if_unseated(&self, server: ServerId, now: Time) -> Stored<bool> {
        self.with(|state| state.hall.close_if_unseated(server, now))
    }

    async fn remove_server(&self, server: ServerId, now: Time) -> Stored<()> {
        self.with(|state| {
            state.hall.remove(server);
            state.removed_servers.insert(server, now + REMEMBER_REMOVED);
        })
    }

    async fn server(&self, server: ServerId, now: Time) -> Stored<Option<ServerView>> {
        self.with(|state| state.hall.view(server, now))
    }

    async fn zone_servers(&self, zone: ZoneId, now: Time) -> Stored<Vec<ServerView>> {
        self.with(|state| state.hall.zone_views(zone, now))
    }

    async fn servers(&self, now: Time) -> Stored<Vec<ServerView>> {
        self.with(|state| state.hall.views(now))
    }

    async fn claim_start(&self, zone: ZoneId, avoid: Option<NodeId>, now: Time) -> Stored<Start> {
        self.with(|State { fleet, hall, .. }| {
            hall.reason_not_to_start(zone, now)
                .unwrap_or_else(|| fleet.claim_start(zone, avoid, hall.rows(), now))
        })
    }

    async fn starts(&self, now: Time) -> Stored<Vec<(ZoneId, NodeId)>> {
        self.with(|state| state.fleet.starts(now))
    }

    async fn release_starts(&self, node: NodeId, now: Time) -> Stored<Vec<ZoneId>> {
        self.with(|state| state.fleet.release_starts(node, now))
    }

    async fn seat_joiner(&self, zone: ZoneId, joiner: Joiner, now: Time) -> Stored<Admission> {
        self.with(|state| state.hall.seat_joiner(zone, joiner, now))
    }

    async fn seat_group(&self, group: Group<'_>, now: Time) -> Stored<Crossing> {
        self.with(|state| state.hall.seat_group(group, now))
    }

    async fn unseat_group(&self, group: Group<'_>) -> Stored<()> {
        self.with(|state| state.hall.unseat_group(group))
    }

    async fn keep_places(&self, server: ServerId, players: &[PlayerId], until: Time) -> Stored<()> {
        self.with(|state| state.hall.keep_places(server, players, until))
    }

    async fn count(&self, meter: Meter, address: IpAddr, window: Duration, now: Time) -> Stored<u32> {
        let mut meters = self.meters.lock();
        let (until, count) = meters.entry((meter, address)).or_default();
        if *until <= now || *until > now + window {
            (*until, *count) = (now + window, 0);
        }
        *count = count.saturating_add(1);
        Ok(*count)
    }

    async fn publish(&self, topic: Topic, event: ControlEvent) -> Stored<()> {
        if let Some(subscribers) = self.subscribers.lock().get_mut(&topic) {
            subscribers.retain(|subscriber| subscriber.try_send(event.clone()).is_ok());
        }
        Ok(())
    }

    async fn subscribe(&self, topic: Topic) -> Stored<BoxStream<'static, ControlEvent>> {
        let (sender, mut receiver) = mpsc::channel(UNREAD_EVENTS);
        self.subscribers.lock().entry(topic).or_default().push(sender);
        Ok(stream::poll_fn(move |context| receiver.poll_recv(context)).boxed())
    }

    async fn tidy(&self, now: Time) -> Stored<()> {
        self.meters.lock().retain(|_, (until, _)| *until > now);
        self.subscribers.lock().retain(|_, subscribers| {
            subscribers.retain(|subscriber| !subscriber.is_closed());
            !subscribers.is_empty()
        });
        self.with(|state| {
            state.fleet.expire(now);
            state.hall.tidy(now);
            state.removed_nodes.retain(|_, until| *until > now);
            state.removed_servers.retain(|_, until| *until > now);
        })
    }
}
