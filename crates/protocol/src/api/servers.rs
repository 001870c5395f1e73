//! A server's life, as nodes and outside engines both live it: `/api/zones/servers/*` and `/api/events`.

use hexshard_world::ChunkPos;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    ChatPage, Letter, LogPage, PlaySettings, RecordChanges, Records, Terms, World, WorldValue, ZoneStatus,
};
use crate::{Epoch, Inventory, NodeId, PlayerId, PlayerState, Rights, ServerId, ZoneId};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Registration {
    pub zone_id: ZoneId,
    /// With `port`, where clients connect. Both may be left out if there is an `address`.
    #[serde(default)]
    pub host: String,
    #[serde(default)]
    pub port: u16,
    /// The zone's own limit applies if it is lower.
    pub max_players: u32,
    /// What a join gives clients to open. By default `ws://host:port`.
    #[serde(default)]
    pub url: Option<String>,
    /// Where neighbours open their border links, if the server takes them.
    #[serde(default)]
    pub link_url: Option<String>,
    /// The node that hosts the server and sends its heartbeats.
    #[serde(default)]
    pub node_id: Option<NodeId>,
    /// Joins wait until a heartbeat says `active`.
    #[serde(default)]
    pub starting: bool,
    /// In place of `url`: any text of up to 1,024 bytes that leads to the server, such as a Roblox access code.
    #[serde(default)]
    pub address: Option<String>,
    /// For a server that will not run until its first player is sent to it: a name of up to 128 bytes that it
    /// will know itself by, such as a Roblox `PrivateServerId`. It then calls `attach` in place of `register`.
    #[serde(default)]
    pub instance: Option<String>,
    /// The version of the server API that it speaks, by default 1. Refused with `unsupported_version` unless
    /// control speaks it too.
    #[serde(default = "super::versions::first")]
    pub api_version: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Registered {
    pub server_id: ServerId,
    pub epoch: Epoch,
}

/// The reply to a [`Registration`]. It can also be read as a [`Registered`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ServerRegistered {
    pub server_id: ServerId,
    pub epoch: Epoch,
    /// The latest version of the server API that control speaks.
    pub api_version: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Heartbeat {
    pub server_id: ServerId,
    pub player_count: u32,
    /// `starting`, `active` or `draining`. Unchanged if absent.
    #[serde(default)]
    pub status: Option<ZoneStatus>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Deregistration {
    pub server_id: ServerId,
    /// For going idle: refuse with `server_busy` while the server has a player or an unused seat.
    /// Otherwise the players that it still holds keep their places on the zone's next server.
    #[serde(default)]
    pub only_if_empty: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LoadRequest {
    pub server_id: ServerId,
}

/// A zone as of one point in its log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Loaded {
    pub zone_id: ZoneId,
    pub space: Space,
    pub max_players: u32,
    pub block_limit: u64,
    /// The cells that differ from the terrain.
    pub block_count: u64,
    /// The number of the last log entry that `chunks` includes.
    pub log_head: u64,
    pub chunks: Vec<StoredChunk>,
    #[serde(default)]
    pub records: Records,
    /// An owned zone's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terms: Option<Terms>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Space {
    Hex {
        world: World,
    },
    /// Building here takes and gives no items.
    Owned {
        /// Cells along `[x, y, z]`, from 0.
        size: [u32; 3],
        settings: PlaySettings,
    },
}

/// A zone's edits to one chunk.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct StoredChunk {
    #[schema(value_type = [i32; 3])]
    pub position: ChunkPos,
    pub version: u64,
    /// The compact form in base64, with block 65535 wherever the terrain shows through.
    #[serde(with = "base64_text")]
    #[schema(value_type = String, format = Byte)]
    pub edits: Vec<u8>,
}

mod base64_text {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

/// Makes the server the token's player's holder, in place of any other. The reply is a [`super::Redeemed`],
/// whose epoch is new unless the server held the player already.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Redemption {
    pub server_id: ServerId,
    pub visit_token: String,
    /// The same on a retry, and different for each socket that shows the token. A used token is refused
    /// unless this matches the attempt that used it and the server still holds the player.
    pub attempt: String,
}

impl std::fmt::Debug for Redemption {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Redemption").field("server_id", &self.server_id).finish_non_exhaustive()
    }
}

/// A player as their holder sees them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HeldPlayer {
    pub player_id: PlayerId,
    pub epoch: Epoch,
    pub name: String,
    /// In the holder's zone.
    pub rights: Rights,
    pub muted: bool,
    /// Null until a server has saved one.
    pub state: Option<PlayerState>,
    pub inventory: Inventory,
    /// Not yet taken, oldest first.
    #[serde(deserialize_with = "super::versions::known_items")]
    pub mail: Vec<Letter>,
    /// In an owned zone, its terms, with this player's alone in `players`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terms: Option<Terms>,
    /// The number of the newest line of any chat channel. A player who logs in hears those after it.
    #[serde(default)]
    pub chat_head: u64,
    /// The players whose words they are not to be shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<PlayerId>,
}

/// Asks what has changed behind the server's back. Events only say when it is worth asking.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SyncRequest {
    pub server_id: ServerId,
    /// The epoch of each player that the server believes it holds.
    #[serde(default)]
    pub held: Vec<Epoch>,
    pub log_after: u64,
    /// The version of an owned zone's terms that the server has.
    #[serde(default)]
    pub terms_after: u64,
    /// The latest revision of the world's values that the server has. Without it the reply has none.
    #[serde(default)]
    pub world_after: Option<u64>,
    /// The revision of an owned zone's records that the server has. Without it the reply has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records_after: Option<u64>,
    /// The number of the last line of the chat channels that all the server's players have had. Without it the reply
    /// has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chat_after: Option<u64>,
}

/// Read in one transaction.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Synced {
    /// Held, and not listed in the request.
    pub arrived: Vec<HeldPlayer>,
    /// Listed in the request, and not held.
    pub lost: Vec<Epoch>,
    /// Not yet taken, for the zone and the players listed in the request, oldest first.
    #[serde(deserialize_with = "super::versions::known_items")]
    pub mail: Vec<Letter>,
    pub log: LogPage,
    /// For an owned zone, if they are later than `terms_after`.
    #[serde(default)]
    pub terms: Option<Terms>,
    /// Those later than `world_after`.
    #[serde(default)]
    pub world: Vec<WorldValue>,
    /// What others have changed since `records_after`, if that was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records: Option<RecordChanges>,
    /// With `records`: the zone's live servers, oldest first. The first fires its timers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<ServerId>,
    /// If `chat_after` was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chat: Option<ChatPage>,
}

/// One `data:` line of `GET /api/events?node_id=` or `?server_id=`. Events may be lost or repeated.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum ControlEvent {
    /// The stream is open. Anything before it was missed: sync.
    Ready,
    /// To a node: register a server for this zone.
    Start { zone_id: ZoneId },
    /// To a node: move every zone away. To an outside server: as `drain` in the reply to a heartbeat.
    Drain,
    /// A handoff to this server has committed.
    Arrival { server_id: ServerId, player_id: PlayerId, epoch: Epoch },
    /// A player was lost to a new login, mail has come, or the log or the terms have moved on: sync.
    Changed { server_id: ServerId },
    /// The server is offline or replaced, and must stop.
    Gone { server_id: ServerId },
    /// To a node: save this server's zone and deregister it, as its world is closing or being reset.
    Stop { server_id: ServerId },
    /// A chat channel has new lines for some of the server's players: sync with `chat_after`.
    Chat { server_id: ServerId },
    /// An event from a later version.
    #[serde(other)]
    Unknown,
}
