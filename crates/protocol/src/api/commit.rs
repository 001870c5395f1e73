//! The one way a server changes what is stored: `POST /api/zones/servers/commit`.

use std::collections::BTreeSet;

use hexshard_world::{Block, BlockPos, Hex};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Amount, Avatar, Channel, Mail, Mark, Petition, PortalRequest, Read, Recipient, RecordChanges, Saved,
    Thing, Timer, WorldPart,
};
use crate::{
    EntityId, Epoch, GameState, Inventory, ItemId, MailId, PlayerId, PlayerState, Refusal, ServerId, Unique,
    UniqueId,
};

/// A batch of actions, applied in order. Refused whole with `server_gone` unless the server is live.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Commit {
    pub server_id: ServerId,
    pub epoch: Epoch,
    /// Grows with each commit; a server sends the next only when it has this one's reply. A retry of the
    /// latest gets the same outcomes again, and an earlier number is refused with `stale_commit`.
    pub sequence: u64,
    pub actions: Vec<Action>,
    /// The last log entry that the server has seen. Without it the reply's log is empty.
    #[serde(default)]
    pub log_after: Option<u64>,
    /// In an owned zone, the revision of its records that the actions were made from. An action is then refused with
    /// `changed` if another has since written a record that it reads or writes, or is waiting for its turn at one that
    /// it writes. Without it, an action that reads or writes any is refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records_after: Option<u64>,
}

impl Commit {
    /// The most chunks in which one commit reads or sets cells. It bounds the memory of a transaction.
    pub const MAX_CHUNKS: usize = 4096;
}

/// A player at an epoch. Naming one is a precondition: the committing server, or the action's partner,
/// holds that player at that epoch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Hold {
    pub player_id: PlayerId,
    pub epoch: Epoch,
}

/// Operations that succeed or fail together. One action's failure leaves the others alone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Action {
    /// Makes a retry harmless even on another server. It is scoped to the actor, else to the zone, checked
    /// before any precondition, and recorded only when the action applies and has operations. So an
    /// action with a key and no operations asks whether that key has been applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The player who asked for this, and whom the log names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<Hold>,
    /// For an action across a border: the neighbour's server, which must be live too. Its players' items
    /// may change, and nothing else of theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partner: Option<super::Registered>,
    /// The places in this commit, from 0, of earlier actions that this one builds on. Unless each of them
    /// came out as `applied`, this one is refused with `undone`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<u32>,
    pub operations: Vec<Operation>,
    /// With `records_after`: what it has read, besides the records that it writes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Read>,
}

impl Action {
    /// Those that it reads or sets.
    pub fn cells(&self) -> impl Iterator<Item = BlockPos> {
        let read = self.reads.iter().filter_map(Read::as_cell).map(|(cell, _)| cell);
        read.chain(self.operations.iter().filter_map(Operation::cell))
    }
}

impl Operation {
    /// The cell that it sets, if any.
    pub fn cell(&self) -> Option<BlockPos> {
        if let Self::SetCell { cell, .. } | Self::SetCellForZone { cell, .. } = *self {
            Some(cell)
        } else {
            None
        }
    }

    /// The players whose bags it names.
    pub fn bags(&self) -> impl Iterator<Item = Hold> + use<> {
        let players = match *self {
            Self::ChangeItems { player, .. }
            | Self::MakeUnique { player, .. }
            | Self::PutUnique { player, .. }
            | Self::TakeUnique { player, .. }
            | Self::SetUniqueData { player, .. } => [Some(player), None],
            Self::MoveUnique { from, to, .. } => [Some(from), Some(to)],
            _ => [None, None],
        };
        players.into_iter().flatten()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Operation {
    /// The cell must belong to the zone. A cell set back to its terrain no longer counts as an edit.
    SetCell {
        #[schema(value_type = [i32; 3])]
        cell: BlockPos,
        #[schema(value_type = u16)]
        block: Block,
        /// What the cell must hold, terrain included. Else `cell_occupied`, or `cell_empty` if it is not solid.
        #[serde(default)]
        #[schema(value_type = Option<u16>)]
        expect: Option<Block>,
    },
    /// Refused with `not_enough_items` or `bag_full` if the count would leave its range, or if the action as a whole
    /// takes the bag past one of the game's limits. It takes plain items first. Any with data that it takes go to a bag
    /// to which the action adds that item, and are otherwise destroyed.
    ChangeItems {
        player: Hold,
        item: ItemId,
        change: i64,
    },
    /// Debits the action's actor, who must be held by the committing server. The platform gets the credits.
    /// Refused with `insufficient_credits`.
    Charge {
        amount: Amount,
        /// What it is for, in up to 128 bytes. The player's statement shows it.
        #[serde(default)]
        subject: Option<String>,
    },
    SavePlayer {
        player: Hold,
        state: PlayerState,
    },
    /// As `save_player`, in an outside engine's terms.
    SaveAvatar {
        player: Hold,
        avatar: Avatar,
    },
    /// The player leaves, and no server holds them.
    ReleasePlayer {
        player: Hold,
    },
    /// Gives the player a new epoch and another holder, which must be active and below its `max_players`.
    HandOff {
        player: Hold,
        to: ServerId,
    },
    Post {
        to: Recipient,
        mail: Mail,
    },
    /// Adds an event to the log, for the zone's other instances.
    Announce {
        event: ZoneEvent,
    },
    /// Removes mail addressed to the zone or the actor. Refused with `mail_taken` the second time.
    Take {
        mail_id: MailId,
    },
    /// Declares that the action makes items from nothing or destroys them, so that the audit's totals balance.
    Issue {
        item: ItemId,
        change: i64,
    },
    /// Sets one of the zone's values, or with null removes it.
    PutValue {
        name: String,
        saved: Option<Saved>,
    },
    /// Sets one of the zone's timers, or with null removes it.
    PutTimer {
        name: String,
        timer: Option<Timer>,
    },
    /// Refused with `not_held` if another zone has it, or if it is in the mail: take the letter first.
    PutThing {
        thing: Box<Thing>,
    },
    /// Refused with `not_held` unless this zone has it.
    RemoveThing {
        #[schema(value_type = u64)]
        id: EntityId,
    },
    /// Sets how any hex of this world looks on the map, or with null clears it.
    Mark {
        #[schema(value_type = Object)]
        hex: Hex,
        mark: Option<Mark>,
    },
    /// The ruling goes by mail, to the player whose credits it concerns and else to this zone. `key` is scoped
    /// to that player, or to the world, and is used up only if it is granted. The action is refused only if the
    /// key or the note is out of bounds, or if the zone has left 10,000 letters untaken.
    Petition {
        key: String,
        petition: Petition,
        note: Saved,
    },
    /// As `set_cell`, but the zone's own doing: the actor needs no right to build there, and is not its placer.
    SetCellForZone {
        #[schema(value_type = [i32; 3])]
        cell: BlockPos,
        #[schema(value_type = u16)]
        block: Block,
        #[serde(default)]
        #[schema(value_type = Option<u16>)]
        expect: Option<Block>,
    },
    /// Makes a dead letter of the zone's mail, with all that it carries. Refused as `take` is, and for a thing.
    SetAside {
        mail_id: MailId,
        /// For the operator, in up to 1,024 bytes.
        reason: String,
        /// Whether it goes back into the mail when the zone next loads.
        until_next_load: bool,
    },
    /// Control finds the destination, and posts the player a `portal`, or else a ruling that says why not.
    OpenPortal {
        player: Hold,
        portal: PortalRequest,
    },
    /// Posts the player the ruling of a portal that their holder will not let them through.
    FailPortal {
        player: Hold,
        refusal: Refusal,
        note: Saved,
    },
    /// Has this hex's world reset, soon after the commit.
    ResetWorld {
        parts: BTreeSet<WorldPart>,
    },
    /// Adds one item with data to the bag, under a new id.
    MakeUnique {
        player: Hold,
        item: ItemId,
        data: GameState,
    },
    /// Adds an item with data that the action takes from cargo or a shipment, or has made with an id of the server's.
    PutUnique {
        player: Hold,
        unique: Unique,
    },
    /// Takes one item with data out of the bag. Refused with `not_enough_items` if it is not there.
    TakeUnique {
        player: Hold,
        id: UniqueId,
        /// If given, refused with `changed` unless the item is at this revision.
        #[serde(default)]
        revision: Option<u32>,
    },
    /// From one bag to another, with its data.
    MoveUnique {
        from: Hold,
        to: Hold,
        id: UniqueId,
    },
    /// Refused as `take_unique` is.
    SetUniqueData {
        player: Hold,
        id: UniqueId,
        #[serde(default)]
        revision: Option<u32>,
        /// The game's version, or 0 for data that is never to be migrated.
        #[serde(default)]
        version: u32,
        data: GameState,
    },
    /// Says a line in a channel, to whoever is online. No zone is started for it. Refused with `muted`, and with
    /// `forbidden` in a chat group of which `from` is not a member.
    Speak {
        channel: Channel,
        /// A player whom the committing server holds. Null for a line from the game.
        #[serde(default)]
        from: Option<PlayerId>,
        /// Up to 1,024 characters, with no control characters.
        text: String,
    },
    /// Moves credits from the action's actor, who must be held by the committing server, to another player, online or
    /// not. Refused with `insufficient_credits`.
    PaySeller {
        seller: PlayerId,
        amount: Amount,
        /// What was sold, in up to 128 bytes. Both statements show it.
        #[serde(default)]
        subject: Option<String>,
        /// A line to show the seller, if they are online.
        #[serde(default)]
        notice: Option<String>,
    },
    /// Sends an event to the webhooks that want its topic, after the commit.
    Publish {
        /// Refused with `forbidden` if it is one of the platform's.
        topic: String,
        /// Up to 16 KiB.
        data: GameState,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Committed {
    /// One for each action, in order.
    pub outcomes: Vec<Outcome>,
    /// The entries after `log_after`, this commit's included.
    pub log: LogPage,
    /// As they now stand, for each player whose items an action changed or may have changed: those that
    /// an operation on a bag names, that of a grant's `take`, and the actor of a `repeated` action.
    pub inventories: Vec<PlayerInventory>,
    /// What others have changed since `records_after`, if that was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records: Option<RecordChanges>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Applied {
        /// The new epoch of each player handed off.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        handed_off: Vec<Hold>,
        /// The id of each piece of `thing` mail that it posted, and of the rest of each grant that it took in part.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        posted: Vec<MailId>,
    },
    /// An earlier action with this key applied, and this one did nothing.
    Repeated,
    Refused(Refusal),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PlayerInventory {
    pub player_id: PlayerId,
    pub inventory: Inventory,
}

/// A stretch of a zone's log, which has an entry for each accepted action that changed its blocks or
/// announced something.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LogPage {
    /// Consecutive, from the one asked for. If they stop short of `head`, sync for more.
    pub entries: Vec<LogEntry>,
    /// The number of the newest entry.
    pub head: u64,
    /// The entries asked for are no longer kept: load the zone again.
    #[serde(default)]
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LogEntry {
    /// Counted from 1.
    pub number: u64,
    pub player_id: Option<PlayerId>,
    /// Each raises the version of its chunk by one.
    pub edits: Vec<CellEdit>,
    /// The server that committed it, if one did.
    #[serde(default)]
    pub server_id: Option<ServerId>,
    /// An import or an eviction, whose edits are too many to list: load the zone again.
    #[serde(default)]
    pub bulk: bool,
    #[serde(default, deserialize_with = "super::versions::known_items")]
    pub events: Vec<ZoneEvent>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoneEvent {
    Chat {
        from: PlayerId,
        name: String,
        text: String,
    },
    /// A game's own event, which nodes pass on to every client.
    Game(GameState),
    /// A line from the game, which nodes show to every player.
    Notice(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CellEdit {
    #[schema(value_type = [i32; 3])]
    pub cell: BlockPos,
    #[schema(value_type = u16)]
    pub block: Block,
    #[schema(value_type = u16)]
    pub was: Block,
}
