//! What a client sends. The order of variants and fields is the wire format: only add at the end.

use hexshard_world::{Block, BlockPos};
use serde::{Deserialize, Serialize};

use super::{Input, Message};
use crate::{EntityId, ItemId, UniqueId};

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ClientMessage {
    /// The first message. `session` is random, and stays the same across reconnects and crossings: it
    /// scopes the numbers of inputs and requests. `token` may be empty if the URL had `?VisitToken=`.
    Hello {
        version: u16,
        session: u32,
        token: String,
    },
    Input(Input),
    /// Answered by `Accepted` or `Refused`. `id` counts up from 1. After each `Welcome` the client sends
    /// every unanswered request again, in order, with `again` set.
    Request {
        id: u32,
        again: bool,
        request: Request,
    },
    Ping {
        nonce: u32,
    },
    /// Logs out now. Without it the body waits for the client to come back.
    Bye,
    /// Gives up the `Remove` that is waiting for its block's digging time. It is refused with `cancelled`.
    StopDigging,
}

// Written out because a Hello holds a token.
impl std::fmt::Debug for ClientMessage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Hello { version, session, .. } => write!(f, "Hello({version}, {session})"),
            Self::Input(input) => write!(f, "{input:?}"),
            Self::Request { id, again, request } => write!(f, "Request({id}, again: {again}, {request:?})"),
            Self::Ping { nonce } => write!(f, "Ping({nonce})"),
            Self::Bye => f.write_str("Bye"),
            Self::StopDigging => f.write_str("StopDigging"),
        }
    }
}

impl Message for ClientMessage {
    const KINDS: u8 = 6;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request {
    /// Moves a block from the bag into a cell.
    Place {
        cell: BlockPos,
        block: Block,
    },
    /// Moves a cell's block into the bag.
    Remove {
        cell: BlockPos,
    },
    Give {
        to: EntityId,
        item: ItemId,
        count: u32,
    },
    /// To everyone in the hex, and those within sight across its borders.
    Say {
        text: String,
    },
    /// To one player, wherever they are.
    Whisper {
        to: String,
        text: String,
    },
    /// Players who choose the same number cross borders together. 0 leaves the group.
    Group {
        number: u32,
    },
    /// Uses an entity within 6 m of the eye, as the game sees fit.
    Interact {
        entity: EntityId,
    },
    /// A message for the game's rules. `json` is empty or any JSON.
    Game {
        name: String,
        json: String,
    },
    /// Leaves the vehicle.
    Dismount,
    /// Opens or shuts a door within 6 m of the eye.
    Open {
        cell: BlockPos,
        open: bool,
    },
    /// Gives one item that has data of its own.
    GiveUnique {
        to: EntityId,
        id: UniqueId,
    },
    /// Uses a widget of what is shown under `id`. `json` is an object of its inputs' values.
    Answer {
        id: String,
        action: String,
        json: String,
        shared: bool,
    },
    /// Closes a window.
    Close {
        id: String,
    },
    /// Moves items out of a grid of what is shown under `id`, to where that grid leads. With `unique`, that one alone.
    MoveItems {
        id: String,
        grid: u16,
        item: ItemId,
        count: u32,
        unique: Option<UniqueId>,
    },
    /// The player is stuck, and asks for a way back to a spawn.
    Rescue,
    /// Says a line in a channel: `world`, `faction`, or a chat group by its id.
    Speak {
        channel: String,
        text: String,
    },
    /// One that a later version has. It is never sent, and stays last.
    #[serde(other)]
    Unknown,
}
