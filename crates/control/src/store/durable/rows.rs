//! What the durable store holds, in the same shape on every back end.

use std::fmt;

pub(crate) use hexshard_commit::{MailRow, Party, ZoneRow};
use hexshard_protocol::api::LogEntry;
use hexshard_protocol::{Epoch, NodeId, PlayerId, ServerId, ZoneId};
use hexshard_world::{Chunk, ChunkPos};
use serde::{Deserialize, Serialize};

use super::InventoryScope;
use crate::store::{StoreError, Stored};
use crate::system::clock::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counter {
    /// Also numbers servers, nodes and mail, none of which may come back after a restore.
    Epoch,
    Player,
    World,
    OwnedZone,
    Role,
    Transaction,
    SubZone,
    Lease,
    Thing,
    ChatLine,
    ChatGroup,
    Webhook,
    /// Above 0 once an outside server has moved items, which it need not have declared.
    OutsideItems,
}

/// An offset and a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) offset: u64,
    pub(crate) limit: u64,
}

impl Span {
    pub(crate) const ALL: Self = Self { offset: 0, limit: u64::MAX };
    /// For a caller who wants only the count that comes with a page.
    pub(crate) const NONE: Self = Self { offset: 0, limit: 0 };
}

#[derive(Debug, Clone)]
pub(crate) struct NewPlayer {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    /// The name with case and Unicode form folded away. Unique.
    pub(crate) name_key: String,
    /// Absent for a guest.
    pub(crate) password_hash: Option<String>,
    pub(crate) created_at: Time,
    pub(crate) scope: InventoryScope,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PlayerRow {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    pub(crate) guest: bool,
    pub(crate) created_at: Time,
    pub(crate) muted: bool,
    pub(crate) banned: bool,
    pub(crate) holder: Option<ServerId>,
    pub(crate) epoch: Epoch,
    /// Where the next login goes.
    pub(crate) zone: Option<ZoneId>,
    /// Set when the holder ends: until then the player counts as reconnecting to `zone`.
    pub(crate) resume_until: Time,
    /// Of the last visit token redeemed, and the attempt that redeemed it.
    pub(crate) ticket: u64,
    pub(crate) attempt: String,
    /// The id of the login whose join was last redeemed.
    pub(crate) playing_login: Option<String>,
    /// Rises each time that all of the account's logins are ended. Only `end_sessions` writes it.
    pub(crate) session: u64,
    /// Of their bag and their saved state. While a server holds them, it is that of the server's zone.
    pub(crate) scope: InventoryScope,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct PlayerFilter {
    /// Matches this player, or any whose name key contains the text.
    pub(crate) search: Option<(Option<PlayerId>, String)>,
    pub(crate) online: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum NodeStanding {
    Online,
    Offline,
    Replaced,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct NodeRow {
    pub(crate) id: NodeId,
    pub(crate) name: String,
    pub(crate) url: String,
    pub(crate) started_at: Time,
    pub(crate) draining: bool,
    pub(crate) standing: NodeStanding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ServerPhase {
    Starting,
    Active,
    Draining,
}

/// A live server. One that has ended has no row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ServerRow {
    pub(crate) id: ServerId,
    pub(crate) epoch: Epoch,
    pub(crate) zone: ZoneId,
    pub(crate) node: Option<NodeId>,
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) url: String,
    pub(crate) link_url: Option<String>,
    pub(crate) max_players: u32,
    pub(crate) started_at: Time,
    pub(crate) phase: ServerPhase,
    /// How many players name it as their holder.
    pub(crate) held: u32,
    /// Whether `held` is its head count. An outside server may check tokens itself and never redeem one.
    pub(crate) redeems: bool,
    /// Grows with every change, so that the live store can tell the later of two copies.
    pub(crate) version: u64,
}

impl ServerRow {
    #[cfg(test)]
    pub(crate) fn sample(number: u64, zone: ZoneId, max_players: u32) -> Self {
        Self {
            id: ServerId(number),
            epoch: Epoch(number),
            zone,
            node: None,
            host: "host".into(),
            port: 9,
            url: "ws://host:9".into(),
            link_url: None,
            max_players,
            started_at: Time(0),
            phase: ServerPhase::Active,
            held: 0,
            redeems: true,
            version: 0,
        }
    }

    pub(crate) fn admit(&mut self) {
        (self.held, self.redeems, self.version) = (self.held + 1, true, self.version + 1);
    }

    pub(crate) fn let_go(&mut self) {
        (self.held, self.version) = (self.held.saturating_sub(1), self.version + 1);
    }
}

/// Names the content of one zone's part of one chunk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ChunkStamp {
    pub(crate) zone: ZoneId,
    pub(crate) position: ChunkPos,
    pub(crate) version: u64,
    pub(crate) checksum: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ChunkRow {
    pub(crate) stamp: ChunkStamp,
    pub(crate) edits: Vec<u8>,
}

impl ChunkRow {
    pub(crate) fn new(zone: ZoneId, position: ChunkPos, version: u64, edits: &Chunk) -> Self {
        let edits = edits.encode();
        Self { stamp: ChunkStamp { zone, position, version, checksum: crc32fast::hash(&edits) }, edits }
    }

    pub(crate) fn verify(&self) -> Stored<()> {
        let intact = crc32fast::hash(&self.edits) == self.stamp.checksum;
        if intact { Ok(()) } else { Err(self.damaged("it does not match its checksum")) }
    }

    pub(crate) fn decode(&self) -> Stored<Chunk> {
        self.verify()?;
        Chunk::decode(&self.edits).map_err(|error| self.damaged(error))
    }

    fn damaged(&self, cause: impl fmt::Display) -> StoreError {
        let ChunkStamp { zone, position: ChunkPos { x, y, z }, .. } = self.stamp;
        StoreError::Damaged(format!("chunk {x},{y},{z} of zone {zone}: {cause}"))
    }
}

/// What an event weighs in a page of the log. It may be as large as a piece of mail.
pub(crate) const EDITS_PER_EVENT: usize = 100;

/// The entries that one transaction added to a zone's log. Never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LogBatch {
    /// The writer's. Absent for an operator's edit.
    pub(crate) epoch: Option<Epoch>,
    pub(crate) at: Time,
    pub(crate) entries: Vec<LogEntry>,
}

/// What came of a request that carried an `Idempotency-Key`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RequestRow {
    pub(crate) fingerprint: Vec<u8>,
    pub(crate) reply: String,
    pub(crate) expires_at: Time,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct AdminRow {
    pub(crate) at: Time,
    pub(crate) action: String,
    pub(crate) target: String,
    pub(crate) detail: String,
    pub(crate) address: String,
}
