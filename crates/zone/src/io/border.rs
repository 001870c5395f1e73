//! What the servers of neighbouring hexes say to each other. The order of variants and fields is the link's format.
//! Serde's names appear only in the golden files.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Goal, HeldPlayer, Hold, Letter, Peer, Thing, Walk};
use hexshard_protocol::growth::{is_default, trailing};
use hexshard_protocol::wire::{Description, Pose, Rotation};
use hexshard_protocol::{
    Character, EntityId, Epoch, GameState, Inventory, ItemId, Items, MailId, PlayerId, PlayerState, Refusal,
    Rights, ServerId, UniqueId, Uniques,
};
use hexshard_world::{Block, BlockPos, Body, ChunkPos, MovementOverrides, Position, Yaw};
use serde::{Deserialize, Serialize};

use crate::attack::Relayed;
use crate::shown::Shown;
use crate::transient::Transient;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Envelope {
    pub to: ServerId,
    pub from: Peer,
    /// Counts the sender's messages to this hex, so that a loss or a straggler shows.
    pub(crate) number: u64,
    pub(crate) message: BorderMessage,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum BorderMessage {
    /// Opens the stream, or opens it afresh: the sender's edited chunks within the receiver's sight.
    Start(Vec<SharedPart>),
    /// Something was lost: send `Start` again.
    Restart,
    /// The sender has stopped.
    Stop,
    /// Sent every tick while there are ghosts, and a few times a second otherwise.
    Ghosts {
        /// Whether any of the sender's players can see into the receiver's hex.
        watching: bool,
        ghosts: Vec<Ghost>,
    },
    /// A player has logged out or a thing is gone, rather than merely gone unlisted.
    Left {
        entity: EntityId,
        epoch: Epoch,
    },
    Edits(Vec<ChunkEdits>),
    /// Wire messages for viewers who can see a place.
    Show {
        at: Position,
        near_only: bool,
        frame: Vec<u8>,
    },
    Strike(Strike),
    // The renamed variants and fields keep the names that version 1 of the link gave them.
    #[serde(rename = "Deed")]
    Request {
        #[serde(rename = "deed")]
        request: CheckedRequest,
        attempt: u32,
    },
    #[serde(rename = "Verdict")]
    Reply {
        #[serde(rename = "ask")]
        request: RequestId,
        attempt: u32,
        refusal: Option<Refusal>,
        inventory: Option<Inventory>,
        /// The inventory's.
        #[serde(default, skip_serializing_if = "Uniques::is_empty", deserialize_with = "trailing")]
        uniques: Uniques,
    },
    /// The handoff has committed, and this is the player as of the sender's last tick.
    Arrive(Box<Arrival>),
    /// The latest state of a thing that has crossed. Its saved state follows in this letter.
    Thing(MailId, Box<ArrivingThing>),
    /// Follows the `Arrive` of a player who has fought of late: their body must stay this much longer.
    InCombat {
        player: Hold,
        left_ms: u32,
    },
    Relay(RelayBatch),
    /// The sender has taken all that was relayed with a lower number.
    RelayTaken {
        next: u64,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RelayBatch {
    /// The sender has given up any with a lower number.
    pub(crate) oldest: u64,
    /// The number of the first of `items`.
    pub(crate) first: u64,
    pub(crate) items: Vec<Relayed>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SharedPart {
    pub(crate) chunk: ChunkPos,
    pub(crate) version: u64,
    /// The version's first nodes send it only for chunks that the receiver's players can touch.
    pub(crate) edits: Option<Vec<u8>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ChunkEdits {
    pub(crate) chunk: ChunkPos,
    /// The version after the first edit.
    pub(crate) version: u64,
    pub(crate) cells: Vec<(BlockPos, Block)>,
}

impl ChunkEdits {
    pub(crate) fn last_version(&self) -> u64 {
        self.version.saturating_add(self.cells.len() as u64).saturating_sub(1)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Ghost {
    pub(crate) entity: EntityId,
    pub(crate) epoch: Epoch,
    pub(crate) pose: Pose,
    /// Whole when the ghost is new to the receiver, and after that only what changes.
    pub(crate) description: Option<Description>,
    pub(crate) is_new: bool,
}

/// A swing that its own server found to reach a ghost. The ghost's owner decides.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Strike {
    pub(crate) attacker: EntityId,
    pub(crate) from: Position,
    pub(crate) yaw: Yaw,
    pub(crate) target: EntityId,
}

/// Names one request of one client, as received by the server that held the player at `epoch`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RequestId {
    pub(crate) player_id: PlayerId,
    pub(crate) epoch: Epoch,
    pub(crate) session: u32,
    #[serde(rename = "id")]
    pub(crate) number: u32,
}

impl RequestId {
    pub(crate) fn hold(self) -> Hold {
        Hold { player_id: self.player_id, epoch: self.epoch }
    }

    /// The retry key. It leaves out the epoch, so that it stays the same on the player's next server.
    pub(crate) fn key(self) -> String {
        format!("{:x}.{}", self.session, self.number)
    }
}

/// A request that has passed the checks of the player's server, for the owner of its target to decide.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct CheckedRequest {
    #[serde(rename = "ask")]
    pub(crate) id: RequestId,
    /// An earlier copy may have been applied already.
    pub(crate) again: bool,
    /// The owner refuses for this, so that the checks keep one order on both sides of a border.
    pub(crate) over_rate: bool,
    #[serde(rename = "work")]
    pub(crate) intent: Intent,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Intent {
    /// Places a block, or with `None` removes one.
    Build {
        cell: BlockPos,
        block: Option<Block>,
    },
    Give {
        to: PlayerId,
        item: ItemId,
        count: u32,
    },
    /// Removes a block that the player has had the time and the tool to dig, and no other.
    Dig {
        cell: BlockPos,
        block: Block,
    },
    Open {
        cell: BlockPos,
        open: bool,
    },
    GiveUnique {
        to: PlayerId,
        id: UniqueId,
        item: ItemId,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Arrival {
    pub(crate) player: ArrivingPlayer,
    pub(crate) progress: Progress,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "trailing")]
    pub(crate) extra: ArrivalExtra,
}

/// What the version's first nodes do not send, and skip.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ArrivalExtra {
    /// Of the player's [`Character`].
    pub(crate) movement: MovementOverrides,
    pub(crate) transient: Transient,
    /// Of the player's [`Inventory`].
    pub(crate) uniques: Uniques,
    /// What they are being shown, by id.
    pub(crate) screen: Vec<(String, Shown)>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "trailing")]
    pub(crate) hearing: Hearing,
}

/// What a player's server knows of them for chat.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hearing {
    /// Every line of the channels up to this number has been sent to them, or is not for them.
    pub(crate) cursor: u64,
    pub(crate) blocked: BTreeSet<PlayerId>,
}

/// The fields of [`HeldPlayer`] that the link carries. That type may grow, and this one may not.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ArrivingPlayer {
    pub(crate) player_id: PlayerId,
    pub(crate) epoch: Epoch,
    pub(crate) name: String,
    pub(crate) rights: Rights,
    pub(crate) muted: bool,
    pub(crate) state: Option<PlayerState>,
    pub(crate) inventory: Inventory,
    pub(crate) mail: Vec<Letter>,
}

impl ArrivingPlayer {
    pub(crate) fn into_held(self, Hearing { cursor, blocked }: Hearing) -> HeldPlayer {
        let Self { player_id, epoch, name, rights, muted, state, inventory, mail } = self;
        // With no cursor in their state, they start from `chat_head`.
        let (chat_head, blocked) = (cursor, blocked.into_iter().collect());
        HeldPlayer {
            player_id,
            epoch,
            name,
            rights,
            muted,
            state,
            inventory,
            mail,
            terms: None,
            chat_head,
            blocked,
        }
    }
}

/// The fields of [`Thing`] that the link carries. That type may grow, and this one may not.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ArrivingThing {
    id: EntityId,
    kind: u16,
    crossings: u64,
    body: Body,
    health: u16,
    goal: Option<Goal>,
    owner: Option<PlayerId>,
    cargo: Items,
    character: Character,
    game: GameState,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "trailing")]
    extra: ThingExtra,
}

/// What the version's first nodes do not send, and skip.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct ThingExtra {
    walk: Option<Walk>,
    rotation: Option<Rotation>,
    uniques: Uniques,
}

impl From<Thing> for ArrivingThing {
    fn from(thing: Thing) -> Self {
        let extra = ThingExtra { walk: thing.walk, rotation: thing.rotation, uniques: thing.uniques };
        let Thing { id, kind, crossings, body, health, goal, owner, cargo, character, game, .. } = thing;
        Self { id, kind, crossings, body, health, goal, owner, cargo, character, game, extra }
    }
}

impl From<ArrivingThing> for Thing {
    fn from(thing: ArrivingThing) -> Self {
        let ArrivingThing { id, kind, crossings, body, health, goal, owner, cargo, character, game, extra } =
            thing;
        Self {
            id,
            kind,
            crossings,
            body,
            health,
            goal,
            owner,
            cargo,
            character,
            game,
            pending_deaths: 0,
            walk: extra.walk,
            rotation: extra.rotation,
            uniques: extra.uniques,
        }
    }
}

/// How far a server has got with one client's session.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) session: Option<u32>,
    pub(crate) last_input: u32,
    /// The latest chat line or change of group. These need no commit, and so have no key to catch a repeat.
    #[serde(rename = "last_passing_request")]
    pub(crate) last_transient_request: u32,
    /// The game's requests that turned out to need no commit.
    pub(crate) unkeyed: RecentIds,
    /// Time earned for steps and not yet spent.
    pub(crate) credit_us: u32,
    pub(crate) swing_cooldown_ticks: u8,
    pub(crate) warps: u8,
}

/// A set of request ids that remembers the 128 up to its highest, as many as can be unanswered.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct RecentIds {
    highest: u32,
    bits: u128,
}

impl RecentIds {
    fn bit(self, id: u32) -> u128 {
        self.highest.checked_sub(id).and_then(|age| 1u128.checked_shl(age)).unwrap_or(0)
    }

    pub(crate) fn contains(self, id: u32) -> bool {
        self.bits & self.bit(id) != 0
    }

    pub(crate) fn insert(&mut self, id: u32) {
        self.bits = self.bits.checked_shl(id.saturating_sub(self.highest)).unwrap_or(0);
        self.highest = self.highest.max(id);
        self.bits |= self.bit(id);
    }
}
