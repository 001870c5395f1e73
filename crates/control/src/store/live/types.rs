//! What the live store is told, and what it answers.

use std::net::IpAddr;
use std::time::Duration;

use hexshard_protocol::api::{NodeLoad, ZoneStatus};
use hexshard_protocol::{NodeId, PlayerId, ServerId, ZoneId};
use serde::{Deserialize, Serialize};

use crate::settings::ControlSettings;
use crate::store::durable::{NodeRow, ServerRow};
use crate::system::clock::Time;

/// The settings that the live store applies by itself.
#[derive(Debug, Clone, Copy)]
pub(super) struct LiveRules {
    pub(super) soft_cap_percent: u32,
    pub(super) instances_per_zone: u32,
    pub(super) seats_per_address: u32,
    pub(super) seat: Duration,
    pub(super) queue_place: Duration,
    pub(super) start_lock: Duration,
    pub(super) node_offline: Duration,
    /// A node or a server that is not heard of is kept for this long, well past when it is judged silent.
    pub(super) unheard: Duration,
    /// The share of its tick threads' time above which a node is hot.
    pub(super) shed_above: f64,
    pub(super) shed_after: Duration,
    pub(super) shed_rest: Duration,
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
            node_offline: timings.node_offline,
            unheard: timings
                .node_offline
                .max(timings.server_offline)
                .max(Duration::from_secs(60))
                .saturating_mul(3),
            shed_above: f64::from(limits.shed_above_percent) / 100.0,
            shed_after: timings.shed_after,
            shed_rest: timings.shed_rest,
        }
    }
}

/// What a heartbeat says of one server.
#[derive(Debug, Clone)]
pub(crate) struct ServerLoad {
    pub(crate) row: ServerRow,
    pub(crate) players: u32,
    /// The share of one thread's time that it takes, if it is on a node.
    pub(crate) busy: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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
    /// The share of one thread's time that it has lately taken.
    pub(crate) busy: f64,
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
    /// The zone's last server ended while it held them, so they may fill a server past the newcomers' share.
    pub(crate) resuming: bool,
    /// Absent when the per-address limits are off.
    pub(crate) address: Option<IpAddr>,
    /// This instance of an owned zone, or none at all.
    pub(crate) only: Option<ServerId>,
}

/// Why a zone has no seat to give.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NoSeat {
    Idle,
    Starting,
    Draining,
    Full,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Admission {
    Seated(ServerRow),
    NoSeat(NoSeat),
    AddressLimit,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Crossing {
    Seated(ServerRow),
    Queued { place: u32, why: NoSeat },
}

/// Players who ask together for seats in `to`, through the server that holds them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Group<'a> {
    pub(crate) from: ServerId,
    pub(crate) to: ZoneId,
    pub(crate) players: &'a [PlayerId],
    /// It queues ahead of all those with a lower one.
    pub(crate) priority: i32,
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
    Writes,
    Refreshes,
    /// From one network, device or session, at one account.
    Passwords,
    /// At one account, from all the networks that it does not know: the first try of each.
    FirstPasswords,
    /// Their other tries.
    LaterPasswords,
    Starts,
    /// Of one cause, to one player.
    Notices,
}
