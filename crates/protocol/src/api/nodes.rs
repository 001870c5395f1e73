//! What a node tells control about itself: `/api/nodes/*`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ZoneStatus;
use crate::{GameId, NodeId, ServerId, ZoneId};

/// Registering retires any earlier node of the same name with all its servers, at once.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct NodeRegistration {
    pub name: String,
    /// The node's address as clients see it.
    pub url: String,
    /// The version of the server API that it speaks, by default 1. Refused with `unsupported_version` unless
    /// control speaks it too.
    #[serde(default = "super::versions::first")]
    pub api_version: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct NodeRegistered {
    pub node_id: NodeId,
    pub heartbeat_ms: u64,
    /// After this much silence the node's hexes go to others.
    pub offline_ms: u64,
    /// The latest of any game.
    #[serde(default)]
    pub game_revision: u64,
    /// The latest version of the server API that control speaks.
    #[serde(default = "super::versions::first")]
    pub api_version: u32,
}

/// Stands for the heartbeats of all the servers that it lists.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct NodeHeartbeat {
    pub node_id: NodeId,
    /// A draining node is given no more zones.
    pub draining: bool,
    pub servers: Vec<ServerReport>,
    pub load: NodeLoad,
    /// Once any node has listed a game, control asks the node of a player in it before another server takes them.
    #[serde(default)]
    pub games: Vec<RunningGame>,
}

/// What a node has found in a game by loading its scripts, which control does not do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RunningGame {
    #[serde(default)]
    pub id: GameId,
    pub revision: u64,
    /// If so, control asks about players who have logged out too.
    pub has_travel_hook: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ServerReport {
    pub server_id: ServerId,
    pub player_count: u32,
    /// `starting`, `active` or `draining`. Control works out the rest.
    pub status: ZoneStatus,
    /// The share of one tick thread's time that it has lately taken, from 0 to 1.
    #[serde(default)]
    pub busy: f64,
}

/// Measured since the last heartbeat.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NodeLoad {
    /// The share of the tick threads' time that was spent working, from 0 to 1.
    pub busy: f64,
    /// How many tick threads there are.
    #[serde(default)]
    pub threads: u32,
    /// The longest tick of any zone, sending included.
    pub tick_ms: f64,
    /// The longest wait for a commit, counting those still unanswered.
    pub commit_lag_ms: f64,
    pub bytes_in_s: u64,
    pub bytes_out_s: u64,
}

/// Repeats whatever the event stream may have lost.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct NodeOrders {
    /// Zones whose start lock this node holds.
    pub start: Vec<ZoneId>,
    /// Listed servers that are offline or replaced.
    pub gone: Vec<ServerId>,
    /// An operator has asked for this node to be emptied.
    pub drain: bool,
    /// The node is hot. This one server is to drain, so that its hex moves to a cooler node.
    #[serde(default)]
    pub shed: Option<ServerId>,
    /// The latest of any game.
    #[serde(default)]
    pub game_revision: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct NodeDeregistration {
    pub node_id: NodeId,
}
