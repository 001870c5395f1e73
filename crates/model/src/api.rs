//! Control's API as values, which the model answers directly and the contract tests also send over HTTP.

use hexshard_client::Destination;
use hexshard_protocol::api::{
    Join, Loaded, NodeHeartbeat, NodeOrders, NodeRegistered, NodeRegistration, Registered, Registration,
    ServedChunk,
};
use hexshard_protocol::{ItemId, NodeId, PlayerId, ServerId, ZoneId};
use hexshard_world::{ChunkPos, Position};
use hexshard_zone::{Call, Reply};

#[derive(Debug, Clone)]
pub enum Request {
    Join(PlayerId, Destination),
    Chunks(ZoneId, Vec<ChunkPos>),
    RegisterNode(NodeRegistration),
    Heartbeat(NodeHeartbeat),
    DeregisterNode(NodeId),
    /// With its `Idempotency-Key`.
    Register(Registration, u64),
    Load(ServerId),
    Zone(Call),
    Order(PlayerId, Order),
}

/// What an operator does to a player.
#[derive(Debug, Clone)]
pub enum Order {
    Grant(ItemId, u32),
    Kick(String),
    Ban,
    Teleport(Position),
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a packet boxes the whole of it")]
pub enum Response {
    Join(Join),
    Chunks(Vec<ServedChunk>),
    Node(NodeRegistered),
    Orders(NodeOrders),
    Registered(Registered),
    Loaded(Box<Loaded>),
    Zone(Reply),
    Done,
}
