//! What a server sends. The order of variants and fields is the wire format: only add at the end.

use std::borrow::Cow;

use hexshard_world::{Block, BlockPos, Body, ChunkPos, Cuboid, Hex, Movement, Position};
use serde::{Deserialize, Serialize};

use super::frame::read_some;
use super::{Adjust, Entry, Mechanics, Message, PageId, WireError};
use crate::growth::trailing;
use crate::property::{Property, Value};
use crate::{EntityId, Epoch, ItemId, Refusal, Ride, Rights, ServerId, SubZoneId, UniqueId, ZoneId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ServerMessage<'a> {
    /// The last message on a socket. It has this form in every version of the wire.
    Close(Refusal),
    /// This connection now owns the player. Pages from any earlier connection are void.
    Welcome(Box<Welcome>),
    Tick(Tick),
    You(You),
    /// Introduces an entity or changes what is known of it. Properties not listed keep their values.
    Describe(Cow<'a, Description>),
    /// A whole page as of the latest key tick.
    Snapshot {
        page: PageId,
        entries: Cow<'a, [Entry]>,
    },
    /// Moves a page on to this key tick: drop the entries at the `removed` indices, apply `deltas` to the
    /// rest, then append `added`. An unknown page starts empty, and one left empty is dropped.
    Key {
        page: PageId,
        removed: &'a [u8],
        deltas: &'a [u8],
        added: Cow<'a, [Entry]>,
    },
    /// Where a page's entities are between key ticks. It leaves the page as it is, so it may be lost.
    Motion {
        page: PageId,
        deltas: &'a [u8],
    },
    /// The page has gone out of sight.
    Forget {
        page: PageId,
    },
    /// Committed edits to one hex's part of a chunk. The first brings it to `version` and each of the rest
    /// to one more. A cell is `y << 10 | z << 5 | x` within the chunk.
    Edits {
        hex: Hex,
        chunk: ChunkPos,
        version: u64,
        cells: Cow<'a, [(u16, Block)]>,
    },
    /// The version that a part has reached. A client whose copy is older fetches the chunk again.
    Version {
        hex: Hex,
        chunk: ChunkPos,
        version: u64,
    },
    /// The request is done, and durable if it changed anything stored.
    Accepted {
        id: u32,
    },
    Refused {
        id: u32,
        refusal: Refusal,
    },
    /// The whole bag.
    Inventory {
        items: Vec<(ItemId, u32)>,
    },
    Chat {
        from: EntityId,
        name: &'a str,
        text: &'a str,
        whisper: bool,
        /// `world`, `faction` or a chat group's id. Empty for a whisper or a line said aloud.
        #[serde(default, skip_serializing_if = "str::is_empty", deserialize_with = "trailing")]
        channel: &'a str,
    },
    /// A melee swing, and whom it hit.
    Swing {
        attacker: EntityId,
        target: Option<EntityId>,
        damage: u16,
    },
    /// How the edge in `direction` stands for this player. Every edge starts as `Far`.
    Border {
        direction: u8,
        state: BorderState,
    },
    /// The server has lost touch with control. Ask control where the player belongs, and play on meanwhile.
    Doubt,
    Pong {
        nonce: u32,
    },
    /// Something that the player should be told, such as a grant or a mute.
    Notice {
        text: &'a str,
        /// `world` or `faction` for a game's broadcast, and otherwise empty.
        #[serde(default, skip_serializing_if = "str::is_empty", deserialize_with = "trailing")]
        channel: &'a str,
    },
    /// In an owned zone: after the `Welcome`, and whenever they change.
    Terms(Box<Terms>),
    /// A game's own event, for this player or for all in the zone.
    GameEvent {
        json: &'a str,
    },
    /// Another revision of the game is in force: fetch it again. These replace what the `Welcome` said.
    GameChanged {
        movement: Movement,
        max_health: u16,
    },
    /// After a `Welcome` unless it is the default, and with each `GameChanged`.
    Mechanics(Box<Mechanics>),
    Adjust(Adjust),
    /// The weapon in the player's hand, whenever its magazine changes.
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
        ends: Cow<'a, [Position]>,
    },
    /// Harm by anything but a bare-handed swing.
    Hurt {
        victim: EntityId,
        by: Option<EntityId>,
        damage: u16,
    },
    /// At its launch, and twice a second after. Forget one that has not been heard of for a second.
    Projectile {
        id: u32,
        kind: u16,
        position: Position,
        velocity_mm_s: [i32; 3],
        gravity_mm_s2: u32,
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
    /// A block has been damaged, and has this much of its health left. It mends after 30 s with no more.
    Cracked {
        cell: BlockPos,
        left_percent: u8,
    },
    /// Follows an `Inventory`, which counts these too and empties this list: the bag's items that have data of their
    /// own, each with its data as JSON.
    UniqueItems {
        items: Vec<(UniqueId, ItemId, String)>,
    },
    /// A [`crate::widget::Root`], in place of any with that id. Those that are `shared` by all in the zone have ids of
    /// their own. Whatever the frame of a `Welcome` does not show again is gone.
    Show {
        id: &'a str,
        json: &'a str,
        shared: bool,
    },
    Hide {
        id: &'a str,
        shared: bool,
    },
    /// What a thing holds, while one of the player's grids shows it.
    Contents {
        entity: EntityId,
        items: Vec<(ItemId, u32)>,
        uniques: Vec<(UniqueId, ItemId, String)>,
    },
    /// By its key. With no position it comes from nowhere.
    Sound {
        name: &'a str,
        position: Option<Position>,
    },
    Particles {
        name: &'a str,
        position: Position,
    },
    /// A clip to play once, by its name or its role.
    Animate {
        entity: EntityId,
        name: &'a str,
    },
    /// Control's time, for the sky. It comes with each `Welcome` and `GameChanged` of a game that has day and night.
    Clock {
        unix_ms: u64,
    },
}

impl Message for ServerMessage<'_> {
    const KINDS: u8 = 40;
}

impl<'a> ServerMessage<'a> {
    /// A notice that belongs to no channel.
    pub fn notice(text: &'a str) -> Self {
        Self::Notice { text, channel: "" }
    }

    /// Who speaks in the frame's first chat line, if it has one.
    pub fn speaker_in(frame: &'a [u8]) -> Option<EntityId> {
        const CHAT: u8 = 14;
        let line = read_some(frame, |body| body[0] == CHAT).next();
        if let Some(Ok(Self::Chat { from, .. })) = line { Some(from) } else { None }
    }

    /// The messages of a frame. If it is `only_for` one entity, those that tell only of others are passed over, which
    /// costs next to nothing.
    pub fn read_all(
        frame: &'a [u8],
        only_for: Option<EntityId>,
    ) -> impl Iterator<Item = Result<Self, WireError>> {
        const DESCRIBE: u8 = 4;
        const PAGES: std::ops::RangeInclusive<u8> = 5..=8;
        const SWING: u8 = 15;
        read_some(frame, move |body| match (only_for, body[0]) {
            (Some(own), DESCRIBE) => postcard::from_bytes(&body[1..]).ok().is_none_or(|entity| own == entity),
            (Some(own), SWING) => postcard::from_bytes(&body[1..])
                .ok()
                .is_none_or(|(attacker, target): (_, Option<_>)| own == attacker || Some(own) == target),
            (Some(_), kind) => !PAGES.contains(&kind),
            (None, _) => true,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    pub version: u16,
    pub server_id: ServerId,
    pub zone_id: ZoneId,
    /// The name of the node.
    pub node: String,
    pub entity: EntityId,
    /// The player's. A client ignores a `Welcome` whose epoch is below the last one's.
    pub epoch: Epoch,
    pub rights: Rights,
    /// `None` in an owned zone, which has no borders and where building takes and gives no items.
    pub place: Option<HexPlace>,
    pub movement: Movement,
    /// The blocks that bodies pass through.
    pub passable: Vec<Block>,
    pub build_reach_mm: u32,
    pub max_health: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct HexPlace {
    pub hex: Hex,
    pub radius_m: u32,
    pub rings: u32,
}

/// These replace what the `Welcome` said.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    pub rights: Rights,
    pub movement: Movement,
    pub pvp: bool,
    /// Each with whether this player may build in it.
    pub sub_zones: Vec<(Outline, bool)>,
}

/// A sub-zone. Both corners are in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    pub id: SubZoneId,
    pub name: String,
    pub min: BlockPos,
    pub max: BlockPos,
    pub is_leased: bool,
}

impl Outline {
    pub fn cells(&self) -> Cuboid {
        Cuboid { min: self.min, max: self.max }
    }
}

/// Dates the messages that follow it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tick {
    pub number: u32,
    /// Until the next tick. It grows when the server is overloaded, and clients step at this pace.
    pub period_ms: u16,
    /// Ticks since the key tick that this tick's deltas build on.
    pub key_age: u8,
    pub is_key: bool,
}

impl Tick {
    /// The number of the key tick that pages stand at once this tick's messages are read.
    pub(super) fn latest_key(self) -> u32 {
        if self.is_key { self.number } else { self.number.wrapping_sub(self.key_age.into()) }
    }
}

/// The player's own body after input `last_input`, exactly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct You {
    pub last_input: u32,
    pub body: Body,
    /// The bits of the [`hexshard_world::Edges`] that are open to this player.
    pub open_edges: u8,
    /// At 0 the player is dead, and their inputs only turn them.
    pub health: u16,
    /// Counts teleports and respawns, across which a client should not smooth.
    pub warps: u8,
    /// While riding, the body goes with its seat. The controls of seat 0 steer, by the kind's `Drive`.
    pub ride: Option<Ride>,
    /// The kind and the body, after the same input, of what the player is driving.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "trailing")]
    pub driven: Option<(u16, Body)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    pub entity: EntityId,
    pub kind: u16,
    /// What the entity rides on.
    pub parent: Option<EntityId>,
    pub properties: Vec<(Property, Value)>,
}

impl Description {
    pub const PLAYER: u16 = 0;
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BorderState {
    /// The player is not approaching. Close any standby connection for this edge.
    Far,
    /// A seat is held. Open a standby connection with this token, unless one to that server is open.
    Open { server_id: ServerId, url: String, token: String },
    /// A wall for now. `place` is the place in the queue, from 1, or 0 if there is no queue.
    Shut { reason: Refusal, place: u32 },
}

impl std::fmt::Debug for BorderState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Far => f.write_str("Far"),
            Self::Open { server_id, .. } => write!(f, "Open({server_id})"),
            Self::Shut { reason, place } => write!(f, "Shut({}, {place})", reason.code),
        }
    }
}
