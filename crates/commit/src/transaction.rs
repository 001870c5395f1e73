//! What a store hands to a commit, and what it gets back.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{ChatLine, Outcome, PlayerInventory, Terms};
use hexshard_protocol::{BagLimits, Inventory, ItemId, PlayerId, PlayerState, ServerId, ZoneId};

use crate::blocks::{BlockChanges, ChunkEditor};
use crate::chat::StoredChat;
use crate::events::GameEvent;
use crate::fencing::Receipt;
use crate::ledger::LedgerBatch;
use crate::mail::{MailChanges, MailRow, Party};
use crate::orders::Order;
use crate::records::{ChangeTable, ChangeTableUpdate, News, RecordWrites, StoredRecords};
use crate::roster::{Player, RosterChanges, Server};
use crate::safeguards::Safeguards;
use crate::scores::{ScoreChanges, StoredScores};

/// The kind of key that a call came with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// The server key or the admin key.
    Cluster,
    /// A key that was issued for one zone or world.
    Issued,
}

pub struct Input {
    pub context: Context,
    pub blocks: ChunkEditor,
    pub rows: Rows,
}

/// Who commits, when, and under which settings.
#[derive(Debug, Clone, Copy)]
pub struct Context {
    pub server: ServerId,
    pub trust: Trust,
    pub records_after: Option<u64>,
    /// Milliseconds since 1970.
    pub now_ms: u64,
    /// The most JSON in one value, timer, thing, event or letter.
    pub state_bytes: usize,
    pub game_overdraft: u64,
    pub safeguards: Safeguards,
}

/// What the store has of a commit's [`crate::Needs`]. Whatever it lacks is left out.
#[derive(Default)]
pub struct Rows {
    pub zones: BTreeSet<ZoneId>,
    /// Those of `zones` that are archived, and the committing zone if it is.
    pub archived: BTreeSet<ZoneId>,
    /// Those of `zones`, and the zones of `servers`, where players have another bag than in the committing zone.
    pub foreign: BTreeSet<ZoneId>,
    pub named: BTreeMap<String, PlayerId>,
    pub servers: Vec<(ServerId, Server)>,
    pub players: Vec<(PlayerId, Player)>,
    pub states: Vec<(PlayerId, PlayerState)>,
    pub bags: Vec<(PlayerId, Inventory)>,
    /// The game's, if a bag may gain anything.
    pub bag_limits: BagLimits,
    pub issued: Vec<(ItemId, i64)>,
    pub ledger: LedgerBatch,
    pub mail: Vec<MailRow>,
    pub mail_counts: Vec<(Party, u64)>,
    pub mail_bytes: Vec<(Party, u64)>,
    pub used_keys: Vec<(Party, String)>,
    pub granted_keys: Vec<(Party, String)>,
    pub records: StoredRecords,
    pub chat: StoredChat,
    pub scores: StoredScores,
    /// The first of the numbers that were set aside.
    pub first_number: u64,
    /// The same for the ids of new unique items.
    pub first_unique_id: u64,
    /// An owned zone's, for the builders in order of id, if there are any.
    pub terms: Option<Terms>,
    /// An owned zone's.
    pub terms_version: u64,
    /// An owned zone's, if the commit has `records_after`.
    pub change_table: Option<ChangeTable>,
}

pub struct Reply {
    pub outcomes: Vec<Outcome>,
    pub inventories: Vec<PlayerInventory>,
    /// Given with `records_after` in an owned zone.
    pub news: Option<News>,
}

impl Reply {
    pub fn receipt(&self) -> Receipt {
        Receipt::new(&self.outcomes, self.inventories.iter().map(|bag| bag.player_id).collect())
    }
}

/// All that the store must save of a commit, and whom to tell afterwards.
pub struct Changes {
    pub roster: RosterChanges,
    pub bags: Vec<(PlayerId, Inventory)>,
    /// To add to the running totals.
    pub issued: Vec<(ItemId, i64)>,
    pub ledger: LedgerBatch,
    pub mail: MailChanges,
    /// To keep for as long as a request may be sent again.
    pub retry_keys: Vec<(Party, String)>,
    /// Those that have moved credits. They last as the ledger does, so that a game can pay for something once.
    pub lasting_keys: Vec<(Party, String)>,
    pub records: RecordWrites,
    pub change_table: Option<ChangeTableUpdate>,
    pub blocks: BlockChanges,
    pub orders: Vec<Order>,
    /// In order, for the store to number. A group's line lists all its members.
    pub chat: Vec<ChatLine>,
    pub scores: ScoreChanges,
    /// In order, for webhooks.
    pub events: Vec<GameEvent>,
    pub notices: Notices,
}

/// Who should sync once the commit is durable, besides the targets of its handoffs.
#[derive(Default)]
pub struct Notices {
    /// Those that hold a player who has mail.
    pub servers: BTreeSet<ServerId>,
    /// An idle hex among them is to be started.
    pub zones_with_mail: BTreeSet<ZoneId>,
    /// Every server of the world, whose values have changed.
    pub whole_world: bool,
    /// The other instances of the owned zone, whose log or records have changed.
    pub other_instances: bool,
}
