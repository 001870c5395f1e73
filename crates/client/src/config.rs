//! Where a session goes, and how much of the world it follows.

use std::time::Duration;

use hexshard_protocol::{OwnedZoneId, PlayerId, WorldId, ZoneId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// Where the player left this world, or its spawn.
    World(WorldId),
    Zone(ZoneId),
    /// The instance of an owned zone that a friend is in.
    Friend {
        zone: OwnedZoneId,
        friend: PlayerId,
    },
    /// Wherever the player is, or last left.
    Current,
}

impl Destination {
    /// The route to `GET` for a seat there.
    pub fn join_path(self) -> String {
        match self {
            Self::World(world) => format!("/api/worlds/{world}/join"),
            Self::Zone(zone) => format!("/api/zones/{zone}/join"),
            Self::Friend { zone, friend } => format!("/api/zones/{zone}/join?friend={friend}"),
            Self::Current => "/api/join".into(),
        }
    }
}

impl From<WorldId> for Destination {
    fn from(world: WorldId) -> Self {
        Self::World(world)
    }
}

impl From<ZoneId> for Destination {
    fn from(zone: ZoneId) -> Self {
        Self::Zone(zone)
    }
}

impl From<OwnedZoneId> for Destination {
    fn from(zone: OwnedZoneId) -> Self {
        Self::Zone(ZoneId::Owned(zone))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// WebTransport where the server offers it and UDP gets through, and else WebSocket.
    #[default]
    Auto,
    WebSocket,
    /// With no fallback.
    WebTransport,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// For the first join. Later ones ask where the player belongs.
    pub destination: Destination,
    /// The radius of the sphere of loaded chunks, at most 384. The chunks next to the player's own are
    /// always in it. `None` loads nothing, and the body then follows the server without prediction.
    pub view_distance_m: Option<u32>,
    /// Whether to decode other entities, their doings and projectiles. What concerns the player is kept either way.
    /// Without them the prediction knows of no solid things.
    pub follow_entities: bool,
    pub transport: Transport,
    /// How long the first join is retried.
    pub join_patience: Duration,
    /// How long a player who has been in the world tries to get back.
    pub rejoin_patience: Duration,
}

impl Config {
    pub fn new(destination: impl Into<Destination>) -> Self {
        Self {
            destination: destination.into(),
            view_distance_m: Some(64),
            follow_entities: true,
            transport: Transport::Auto,
            join_patience: Duration::from_secs(30),
            rejoin_patience: Duration::from_secs(600),
        }
    }
}

impl<T: Into<Destination>> From<T> for Config {
    fn from(destination: T) -> Self {
        Self::new(destination)
    }
}
