//! The model's durable store, and the facts that it reports to the checks.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_protocol::api::{
    Action, HeldPlayer, Hold, Letter, LogEntry, LogPage, Mail, Outcome, Recipient, Registered, World,
    ZoneStatus,
};
use hexshard_protocol::{
    Code, Epoch, Inventory, ItemId, MailId, NodeId, PlayerId, PlayerState, Refusal, Rights, ServerId, ZoneId,
};
use hexshard_world::{Block, BlockPos, ChunkPos, Hex};

use super::game::GameTables;
use super::refusals::refuse;

pub(super) const RIGHTS: Rights = Rights { is_owner: false, can_build: true, can_moderate: false };

/// Something that control has done, whether or not it should have.
pub(crate) enum Fact {
    Started(ServerId, ZoneId),
    Ended(ServerId),
    /// With the number of the visit token that was redeemed, unless it was a handoff.
    Admitted {
        server: ServerId,
        hold: Hold,
        ticket: Option<u64>,
        had_seat: bool,
    },
    /// With the tables as it has left them.
    Applied {
        server: ServerId,
        zone: ZoneId,
        action: Action,
        tables: Box<Tables>,
    },
    Repeated,
    Replayed,
    Fenced,
}

#[derive(Clone, Default)]
pub(crate) struct PlayerRow {
    pub(crate) name: String,
    pub(crate) holder: Option<ServerId>,
    pub(crate) epoch: Epoch,
    pub(crate) state: Option<PlayerState>,
    pub(crate) inventory: Inventory,
    /// Where the next login goes.
    pub(super) zone: Option<ZoneId>,
    /// Until then the player is no newcomer to `zone`, whose server ended under them.
    pub(super) resume_until: Duration,
    /// The last visit token redeemed, and the attempt that redeemed it.
    pub(super) ticket: u64,
    pub(super) attempt: String,
    pub(super) is_banned: bool,
}

/// What is kept of a server's latest commit.
#[derive(Clone, Default)]
pub(super) struct Receipt {
    pub(super) sequence: u64,
    pub(super) outcomes: Vec<Outcome>,
    pub(super) bags: BTreeSet<PlayerId>,
}

#[derive(Clone)]
pub(crate) struct ServerRow {
    pub(crate) zone: ZoneId,
    pub(crate) url: String,
    pub(super) epoch: Epoch,
    pub(super) node: NodeId,
    pub(super) status: ZoneStatus,
    pub(super) receipt: Receipt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Online,
    Offline,
    Replaced,
}

pub(super) struct NodeRow {
    pub(super) name: String,
    pub(super) standing: Standing,
    pub(super) is_draining: bool,
}

/// All that an action can change. It works on a copy, which is dropped if it is refused.
#[derive(Clone, Default)]
pub(crate) struct Tables {
    /// Numbers epochs, servers, nodes, mail and tokens alike.
    counter: u64,
    pub(crate) players: BTreeMap<PlayerId, PlayerRow>,
    /// Every cell that has ever been edited.
    pub(crate) cells: BTreeMap<BlockPos, Block>,
    pub(crate) mail: BTreeMap<MailId, Letter>,
    /// Starter blocks, grants and what servers declare: the items that came from nowhere.
    pub(crate) issued: BTreeMap<ItemId, i64>,
    pub(crate) game: GameTables,
}

impl Tables {
    pub(super) fn next_number(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    pub(super) fn player(&mut self, player: PlayerId) -> Result<&mut PlayerRow, Refusal> {
        self.players.get_mut(&player).map_or_else(|| refuse(Code::NotFound), Ok)
    }

    pub(crate) fn held_by(&self, server: ServerId) -> impl Iterator<Item = (PlayerId, &PlayerRow)> {
        self.players.iter().filter(move |(_, row)| row.holder == Some(server)).map(|(&id, row)| (id, row))
    }

    pub(super) fn post(&mut self, to: Recipient, mail: Mail) -> MailId {
        let id = MailId(self.next_number());
        self.mail.insert(id, Letter { id, to, mail });
        id
    }

    pub(super) fn mail_for(&self, is_wanted: impl Fn(&Recipient) -> bool) -> Vec<Letter> {
        self.mail.values().filter(|letter| is_wanted(&letter.to)).cloned().collect()
    }

    pub(super) fn held_player(&self, player_id: PlayerId) -> HeldPlayer {
        let PlayerRow { name, epoch, state, inventory, .. } = self.players[&player_id].clone();
        let mail = self.mail_for(|to| *to == Recipient::Player(player_id));
        HeldPlayer {
            player_id,
            epoch,
            name,
            rights: RIGHTS,
            muted: false,
            state,
            inventory,
            mail,
            terms: None,
        }
    }
}

pub(crate) struct Store {
    pub(crate) world: World,
    pub(crate) tables: Tables,
    pub(crate) servers: BTreeMap<ServerId, ServerRow>,
    pub(super) ended: BTreeMap<ServerId, ServerRow>,
    pub(super) nodes: BTreeMap<NodeId, NodeRow>,
    pub(super) registrations: BTreeMap<u64, Registered>,
    pub(super) versions: BTreeMap<ChunkPos, BTreeMap<Hex, u64>>,
    pub(super) logs: BTreeMap<ZoneId, Vec<LogEntry>>,
    /// Each with its scope: a player's id or a zone's.
    pub(super) keys: BTreeSet<(String, String)>,
}

impl Store {
    pub(super) fn new(world: World) -> Self {
        let (tables, servers, ended, nodes, registrations, versions, logs, keys) = Default::default();
        Self { world, tables, servers, ended, nodes, registrations, versions, logs, keys }
    }

    pub(super) fn server(&self, server: ServerId) -> Result<&ServerRow, Refusal> {
        self.servers.get(&server).map_or_else(|| refuse(Code::ServerGone), Ok)
    }

    pub(crate) fn server_of(&self, zone: ZoneId) -> Option<ServerId> {
        self.servers.iter().find(|(_, row)| row.zone == zone).map(|(&id, _)| id)
    }

    pub(super) fn check_zone(&self, zone: ZoneId) -> Result<(), Refusal> {
        if zone.world() == Some(self.world.id) && zone.part().ring() <= self.world.rings.into() {
            Ok(())
        } else {
            refuse(Code::NotFound)
        }
    }

    pub(super) fn check_neighbour(&self, server: ServerId, zone: ZoneId) -> Result<(), Refusal> {
        match self.server(server)?.zone.part().direction_to(zone.part()) {
            Some(_) => self.check_zone(zone).or_else(|_| refuse(Code::WorldRim)),
            None => refuse(Code::BadRequest),
        }
    }

    pub(crate) fn block(&self, cell: BlockPos) -> Block {
        self.tables.cells.get(&cell).copied().unwrap_or_else(|| self.world.terrain.block_at(cell))
    }

    pub(super) fn log_after(&self, zone: ZoneId, after: Option<u64>) -> LogPage {
        let log = self.logs.get(&zone).map_or(&[][..], Vec::as_slice);
        let entries = after.and_then(|after| log.get(after as usize..)).unwrap_or_default().to_vec();
        LogPage { entries, head: log.len() as u64, truncated: false }
    }
}
