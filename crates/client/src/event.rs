//! What a session tells the game.

use std::time::Duration;

use hexshard_protocol::wire::WireError;
use hexshard_protocol::{EntityId, ItemId, Refusal, Ride, ZoneId};
use hexshard_world::{BlockPos, ChunkPos, Direction, Hex, Position};

use crate::requests::RequestId;

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The player is in the world. It happens once.
    Joined,
    /// The request is done, and durable if it changed anything stored.
    Accepted {
        id: RequestId,
    },
    Refused {
        id: RequestId,
        refusal: Refusal,
    },
    /// The player was moved out of a world or zone before this request was answered.
    Abandoned {
        id: RequestId,
    },
    Chat {
        from: EntityId,
        name: String,
        text: String,
        whisper: bool,
        /// `world`, `faction` or a chat group's id. `None` for a whisper or a line said aloud.
        channel: Option<String>,
    },
    /// From the server or the game, whose broadcasts come this way too.
    Notice {
        text: String,
    },
    /// A game's own event, for this player or for all in the zone.
    Game {
        json: String,
    },
    /// Another revision of the game is in force. Its movement and health apply already; fetch the rest with
    /// [`crate::Api::game`].
    GameChanged,
    /// A window, a HUD part or a label is new or has changed. [`crate::Session::shown`] has them all.
    Shown {
        id: String,
        shared: bool,
        json: String,
    },
    Hidden {
        id: String,
        shared: bool,
    },
    /// Of a thing that an item grid shows.
    ContentsChanged(EntityId),
    /// By its key in the game's presentation. With no position it comes from nowhere.
    Sound {
        name: String,
        position: Option<Position>,
    },
    Particles {
        name: String,
        position: Position,
    },
    /// A clip to play once, by its name or its role.
    Animate {
        entity: EntityId,
        name: String,
    },
    /// The player has taken a seat, changed it or left it.
    Ride(Option<Ride>),
    Swing {
        attacker: EntityId,
        target: Option<EntityId>,
        damage: u16,
    },
    /// The weapon in hand has been fired, or its reload has begun or ended.
    Magazine {
        item: ItemId,
        rounds: u16,
        /// The time left of a reload, or 0.
        reload_ms: u32,
    },
    /// Someone has used their held item.
    Used {
        entity: EntityId,
        item: ItemId,
        /// Where each ray of a hitscan shot ended.
        ends: Vec<Position>,
    },
    /// Harm by anything but a bare-handed swing.
    Hurt {
        victim: EntityId,
        by: Option<EntityId>,
        damage: u16,
    },
    /// The end of a projectile.
    Impact {
        id: u32,
        kind: u16,
        position: Position,
    },
    /// A player will have dug the cell after this time. At 0 they have given up.
    Digging {
        entity: EntityId,
        cell: BlockPos,
        left_ms: u32,
    },
    /// A block has this much of its health left. It mends after 30 s with no more damage.
    Cracked {
        cell: BlockPos,
        left_percent: u8,
    },
    Border {
        direction: Direction,
        state: Border,
    },
    /// `gap` lies between the old server's last update and the new one's first.
    Crossed {
        from: Hex,
        to: Hex,
        gap: Duration,
    },
    /// The server has teleported or respawned the player.
    Warped,
    /// A rejoin has led to another world or owned zone. Nothing of the last one is left in the session.
    Relocated(ZoneId),
    /// An owned zone has stated the player's rights, its settings or its sub-zones.
    TermsChanged,
    InventoryChanged,
    /// It follows [`Self::InventoryChanged`] while the bag has items with data of their own.
    UniqueItems,
    Appeared(EntityId),
    /// A property or the parent has changed, of an entity in sight or of the player's own.
    Described(EntityId),
    Disappeared(EntityId),
    /// The chunk has loaded, or one of its blocks reads differently.
    ChunkChanged(ChunkPos),
    ChunkUnloaded(ChunkPos),
    /// The session is finding its way back. Requests wait for it.
    Reconnecting(Interruption),
    Reconnected,
    /// The last event.
    Closed(Ending),
}

/// How one edge of the hex stands for this player.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Border {
    #[default]
    Far,
    Open,
    /// A wall for now. `place` is the place in the queue, from 1, or 0 if there is no queue.
    Shut {
        reason: Refusal,
        place: u32,
    },
}

/// Why a session joins again.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Interruption {
    /// Planned: a drain or a teleport.
    #[error("the player has been moved to another server")]
    Moved,
    #[error("the player crossed a border, and no standby connection took over")]
    Crossing,
    #[error("the server closed the connection: {0}")]
    Closed(Refusal),
    #[error("the connection broke: {0}")]
    Broken(String),
    #[error("the server has gone silent")]
    Silence,
    #[error("control has given the player to another server")]
    Reassigned,
    #[error("the server sent a frame that cannot be read: {0}")]
    Malformed(WireError),
}

/// Why a session is over.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Ending {
    #[error("the player has left")]
    Left,
    /// Such as `replaced`, `kicked`, `banned` or `forbidden`, or `zone_full` for a first join.
    #[error(transparent)]
    Refused(Refusal),
    /// The patience ran out. It holds what went wrong last.
    #[error("gave up joining: {0}")]
    GaveUp(String),
}
