//! The interface of the live store: what expires, and can be lost without breaking an invariant.
//!
//! Each method is one atomic step that is told the time, so that a shared back end can run it as one script.

pub(crate) mod memory;
#[cfg(test)]
mod suite;

use std::net::IpAddr;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use hexshard_protocol::api::{ControlEvent, NodeLoad, ZoneStatus};
use hexshard_protocol::{NodeId, PlayerId, ServerId, ZoneId};

use super::Stored;
use super::durable::{NodeRow, ServerRow};
use crate::clock::Time;
use crate::settings::ControlSettings;

/// How far back a node's load is remembered.
const HISTORY: Duration = Duration::from_secs(180);

/// The settings that the live store applies by itself.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LiveRules {
    soft_cap_percent: u32,
    instances_per_zone: u32,
    seats_per_address: u32,
    seat: Duration,
    queue_place: Duration,
    start_lock: Duration,
    /// A node silent for this long is the last choice for a start.
    node_late: Duration,
}

impl From<&ControlSettings> for LiveRules {
    fn from(ControlSettings { limits, timings, .. }: &ControlSettings) -> Self {
        Self {
            soft_cap_percent: limits.soft_cap_percent,
            instances_per_zone: limits.instances_per_zone,
            seats_per_address: limits.seats_per_address,
            seat: timings.seat,
            queue_place: timings.queue_place,
            start_lock: timings.start_lock,
            node_late: timings.node_offline / 2,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct LoadSample {
    pub(crate) at: Time,
    pub(crate) players: u32,
    pub(crate) load: NodeLoad,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct NodeView {
    pub(crate) row: NodeRow,
    pub(crate) heard_at: Time,
    pub(crate) load: NodeLoad,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ServerView {
    pub(crate) row: ServerRow,
    pub(crate) heard_at: Time,
    pub(crate) status: ZoneStatus,
    pub(crate) players: u32,
    /// Unused ones, of players that it does not hold.
    pub(crate) seats: u32,
}

/// The players that one transaction brought to a server and took from it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Moves {
    /// Their seats there are used.
    pub(crate) arrived: Vec<PlayerId>,
    /// The seats that the server reserved for them across its borders are free.
    pub(crate) left: Vec<PlayerId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// The caller took the lock for this node, and must tell it.
    Placed(NodeId),
    /// The zone has a server that can take a player or soon will, or its lock is held.
    UnderWay,
    /// There is no node to start it, or the owned zone may have no more instances.
    NoNode,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Joiner {
    pub(crate) player: PlayerId,
    pub(crate) holder: Option<ServerId>,
    /// The zone's last server ended while it held them, so they may use the headroom.
    pub(crate) resuming: bool,
    /// Absent when the per-address limits are off.
    pub(crate) address: Option<IpAddr>,
    /// This instance of an owned zone, or none at all.
    pub(crate) only: Option<ServerId>,
}

/// Why a zone has no seat to give.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shut {
    Idle,
    Starting,
    Draining,
    Full,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Admission {
    Seated(ServerRow),
    Shut(Shut),
    AddressLimit,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Crossing {
    Seated(ServerRow),
    Queued { place: u32, why: Shut },
}

/// Players who ask together for seats in `to`, through the server that holds them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Group<'a> {
    pub(crate) from: ServerId,
    pub(crate) to: ZoneId,
    pub(crate) players: &'a [PlayerId],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Node(NodeId),
    Server(ServerId),
    /// For joins that wait: the zone's server has come, gone or changed its status.
    Zone(ZoneId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Meter {
    Requests,
    Logins,
}

#[async_trait]
pub(crate) trait Live: Send + Sync {
    /// A node not known before counts as heard now. One that was removed stays removed, and one that is
    /// draining stays draining, since the row may be an old copy.
    async fn put_node(&self, node: &NodeRow, now: Time) -> Stored<()>;
    async fn node_heard(&self, node: NodeId, sample: LoadSample) -> Stored<()>;
    async fn remove_node(&self, node: NodeId, now: Time) -> Stored<()>;
    /// By name.
    async fn nodes(&self) -> Stored<Vec<NodeView>>;
    async fn node_history(&self, node: NodeId) -> Stored<Vec<LoadSample>>;

    /// As for nodes, and a row only replaces one of a lower version. A new server ends the zone's start lock.
    async fn put_server(&self, server: &ServerRow, moves: &Moves, now: Time) -> Stored<()>;
    /// With the number of players that each reports.
    async fn servers_heard(&self, reports: &[(ServerId, u32)], now: Time) -> Stored<()>;
    /// Whether the player has a seat on the server. One whose seat was freed or lost gets another if there is room.
    async fn confirm_seat(&self, server: ServerId, player: PlayerId, now: Time) -> Stored<bool>;
    /// Unless the server has an unused seat, gives out no more for a moment and says so.
    async fn close_if_unseated(&self, server: ServerId, now: Time) -> Stored<bool>;
    async fn remove_server(&self, server: ServerId, now: Time) -> Stored<()>;
    async fn server(&self, server: ServerId, now: Time) -> Stored<Option<ServerView>>;
    /// Oldest first. A hex has one at most.
    async fn zone_servers(&self, zone: ZoneId, now: Time) -> Stored<Vec<ServerView>>;
    /// Oldest first.
    async fn servers(&self, now: Time) -> Stored<Vec<ServerView>>;

    /// Takes the zone's start lock for the least-loaded node, which is `avoid` only if there is no other.
    async fn claim_start(&self, zone: ZoneId, avoid: Option<NodeId>, now: Time) -> Stored<Start>;
    async fn starts(&self, now: Time) -> Stored<Vec<(ZoneId, NodeId)>>;
    /// Ends the node's start locks, and says which they were.
    async fn release_starts(&self, node: NodeId, now: Time) -> Stored<Vec<ZoneId>>;

    /// A player has one such seat at most: success frees any other. In an owned zone it is on the server that
    /// holds or has seated them, else on the emptiest that is not spare.
    async fn seat_joiner(&self, zone: ZoneId, joiner: Joiner, now: Time) -> Stored<Admission>;
    /// Seats all or none, and never ahead of those who have queued for longer.
    async fn seat_group(&self, group: Group<'_>, now: Time) -> Stored<Crossing>;
    /// Gives up the seats and the place in the queue, unless another server has asked for them since.
    async fn unseat_group(&self, group: Group<'_>) -> Stored<()>;
    /// Seats the players of a zone's last server on its next, ahead of any newcomer.
    async fn keep_places(&self, server: ServerId, players: &[PlayerId], until: Time) -> Stored<()>;

    /// Counts one more use in the address's current window, and gives the total.
    async fn count(&self, meter: Meter, address: IpAddr, window: Duration, now: Time) -> Stored<u32>;

    async fn publish(&self, topic: Topic, event: ControlEvent) -> Stored<()>;
    /// The stream ends if its reader falls so far behind that events would be lost.
    async fn subscribe(&self, topic: Topic) -> Stored<BoxStream<'static, ControlEvent>>;

    /// Frees what has expired, on a back end that does not do so by itself.
    async fn tidy(&self, now: Time) -> Stored<()>;
}
