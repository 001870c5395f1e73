//! The model's durable store, and the facts that it reports to the checks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use hexshard_commit::{MailRow, Party, Receipt, SetAside, ZoneGeometry};
use hexshard_protocol::api::{
    Account, Action, HeldPlayer, Hold, Letter, Loaded, Mail, Manifest, Outcome, Records, Registered, Space,
    Terms, World, ZoneStatus,
};
use hexshard_protocol::{
    Code, Epoch, Inventory, ItemId, MailId, NodeId, PlayerId, PlayerState, Refusal, Rights, ServerId, ZoneId,
};
use hexshard_world::{BlockPos, Cuboid, Terrain};

use super::blocks::{BLOCK_LIMIT, Blocks};
use super::chat::Chat;
use super::leaderboards::Leaderboards;
use super::outside::Outside;
use super::owned::{OWNED_ZONE, OwnedZone};
use super::records::RecordTables;
use super::refusals::refuse;

const HEX_RIGHTS: Rights = Rights { is_owner: false, can_build: true, can_moderate: false };

/// Where a whole run takes place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Venue {
    /// The hexes of the world.
    World,
    /// One owned zone. An instance takes as many players as a hex of the world would.
    OwnedZone,
}

/// Something that control has done, whether or not it should have.
pub enum Fact {
    Started(ServerId, ZoneId),
    Ended(ServerId),
    /// With the number of the visit token that was redeemed, unless it was a handoff.
    Admitted {
        server: ServerId,
        hold: Hold,
        ticket: Option<u64>,
        had_seat: bool,
    },
    Committed {
        server: ServerId,
        zone: ZoneId,
        actions: Vec<(Action, Outcome)>,
    },
    Replayed,
    Fenced,
}

#[derive(Clone, Default)]
pub struct PlayerRow {
    pub name: String,
    pub holder: Option<ServerId>,
    pub epoch: Epoch,
    pub state: Option<PlayerState>,
    pub inventory: Inventory,
    /// Where the next login goes.
    pub(super) zone: Option<ZoneId>,
    /// Until then the player is no newcomer to `zone`, whose server ended under them.
    pub(super) resume_until: Duration,
    /// The last visit token redeemed, and the attempt that redeemed it.
    pub(super) ticket: u64,
    pub(super) attempt: String,
    pub(super) is_banned: bool,
}

pub struct ServerRow {
    pub zone: ZoneId,
    pub url: String,
    pub(super) epoch: Epoch,
    pub(super) node: NodeId,
    pub(super) status: ZoneStatus,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeStanding {
    Online,
    Offline,
    Replaced,
}

pub(super) struct NodeRow {
    pub(super) name: String,
    pub(super) standing: NodeStanding,
    pub(super) is_draining: bool,
}

/// Each field is a table.
pub struct Store {
    pub world: Arc<World>,
    pub venue: Venue,
    pub owned: OwnedZone,
    pub manifest: Option<Arc<Manifest>>,
    /// Numbers epochs, servers, nodes, mail, things and tokens alike.
    counter: u64,
    pub players: BTreeMap<PlayerId, PlayerRow>,
    pub blocks: Blocks,
    pub records: RecordTables,
    pub mail: BTreeMap<MailId, MailRow>,
    pub chat: Chat,
    pub(super) leaderboards: Leaderboards,
    pub outside: Outside,
    pub dead_letters: Vec<(ZoneId, SetAside)>,
    /// Starter blocks, grants and what servers declare: the items that came from nowhere.
    pub issued: BTreeMap<ItemId, i64>,
    pub balances: BTreeMap<Account, i64>,
    pub servers: BTreeMap<ServerId, ServerRow>,
    /// For the commits that get past a flawed epoch check.
    pub(super) ended: BTreeMap<ServerId, ZoneId>,
    /// Each with the sequence number of its commit.
    pub(super) receipts: BTreeMap<ServerId, (u64, Receipt)>,
    pub(super) nodes: BTreeMap<NodeId, NodeRow>,
    pub(super) registrations: BTreeMap<u64, Registered>,
    /// Each with the time at which it is forgotten.
    pub(super) keys: BTreeMap<(Party, String), Duration>,
}

impl Store {
    pub(super) fn new(world: World, venue: Venue) -> Self {
        let blocks =
            Blocks::new(if venue == Venue::World { world.terrain.clone() } else { Terrain::OWNED_ZONE });
        let (world, (counter, players, records, mail, issued, balances)) =
            (Arc::new(world), Default::default());
        let (servers, ended, receipts, nodes, registrations, keys) = Default::default();
        Self {
            world,
            venue,
            owned: OwnedZone::default(),
            manifest: None,
            chat: Chat::default(),
            leaderboards: Leaderboards::default(),
            outside: Outside::default(),
            dead_letters: Vec::new(),
            counter,
            players,
            blocks,
            records,
            mail,
            issued,
            balances,
            servers,
            ended,
            receipts,
            nodes,
            registrations,
            keys,
        }
    }

    /// Gives the first of them.
    pub(super) fn take_numbers(&mut self, count: u64) -> u64 {
        self.counter += count;
        self.counter + 1 - count
    }

    /// Of one server.
    pub fn max_players(&self) -> usize {
        self.world.max_players as usize
    }

    pub(super) fn player(&mut self, player: PlayerId) -> Result<&mut PlayerRow, Refusal> {
        self.players.get_mut(&player).map_or_else(|| refuse(Code::NotFound), Ok)
    }

    pub fn held_by(&self, server: ServerId) -> impl Iterator<Item = (PlayerId, &PlayerRow)> {
        self.players.iter().filter(move |(_, row)| row.holder == Some(server)).map(|(&id, row)| (id, row))
    }

    pub(super) fn held_player(&self, player_id: PlayerId, zone: ZoneId) -> HeldPlayer {
        let PlayerRow { name, epoch, state, inventory, .. } = self.players[&player_id].clone();
        let (mail, terms) = (self.mail_for(&[Party::Player(player_id)]), self.terms(zone, [player_id]));
        let rights = self.rights(zone, player_id);
        HeldPlayer {
            chat_head: self.chat.head(),
            blocked: Vec::new(),
            player_id,
            epoch,
            name,
            rights,
            muted: false,
            state,
            inventory,
            mail,
            terms,
        }
    }

    pub(super) fn rights(&self, zone: ZoneId, player: PlayerId) -> Rights {
        if zone == OWNED_ZONE { self.owned.rights(player) } else { HEX_RIGHTS }
    }

    /// Nothing for a hex.
    pub(super) fn terms(&self, zone: ZoneId, players: impl IntoIterator<Item = PlayerId>) -> Option<Terms> {
        (zone == OWNED_ZONE).then(|| self.owned.terms(players))
    }

    pub(super) fn post(&mut self, to: Party, mail: Mail) {
        let id = MailId(self.take_numbers(1));
        self.mail.insert(id, MailRow { id, to, mail });
    }

    pub fn mail_for(&self, parties: &[Party]) -> Vec<Letter> {
        self.mail.values().filter(|letter| parties.contains(&letter.to)).cloned().map(Letter::from).collect()
    }

    /// The hexes that have mail, and the zones that have a timer that is due.
    pub fn zones_with_work(&self, now: Duration) -> BTreeSet<ZoneId> {
        let written_to = self.mail.values().filter_map(|letter| match letter.to {
            Party::Zone(zone @ ZoneId::Hex(..)) => Some(zone),
            _ => None,
        });
        self.records.zones_with_timers_due(now).chain(written_to).collect()
    }

    pub(super) fn server(&self, server: ServerId) -> Result<&ServerRow, Refusal> {
        self.servers.get(&server).map_or_else(|| refuse(Code::ServerGone), Ok)
    }

    /// Oldest first.
    pub fn servers_of(&self, zone: ZoneId) -> impl Iterator<Item = ServerId> {
        self.servers.iter().filter(move |(_, row)| row.zone == zone).map(|(&id, _)| id)
    }

    pub fn server_of(&self, zone: ZoneId) -> Option<ServerId> {
        self.servers_of(zone).next()
    }

    pub fn zone_at(&self, cell: BlockPos) -> Option<ZoneId> {
        let zone = match self.venue {
            Venue::World => ZoneId::Hex(self.world.id, self.world.grid().owner_of(cell)),
            Venue::OwnedZone => OWNED_ZONE,
        };
        (self.check_zone(zone).is_ok() && self.geometry(zone).owns(cell)).then_some(zone)
    }

    pub(super) fn geometry(&self, zone: ZoneId) -> ZoneGeometry {
        match zone {
            ZoneId::Hex(_, hex) => ZoneGeometry::Hex(self.world.clone(), hex),
            ZoneId::Owned(id) => ZoneGeometry::Owned(id, Cuboid::of_size(self.owned.size())),
        }
    }

    pub fn check_zone(&self, zone: ZoneId) -> Result<(), Refusal> {
        let exists = match self.venue {
            Venue::World => {
                zone.world() == Some(self.world.id) && zone.part().ring() <= self.world.rings.into()
            }
            Venue::OwnedZone => zone == OWNED_ZONE,
        };
        if exists { Ok(()) } else { refuse(Code::NotFound) }
    }

    pub(super) fn check_neighbour(&self, server: ServerId, zone: ZoneId) -> Result<(), Refusal> {
        match self.server(server)?.zone.part().direction_to(zone.part()) {
            Some(_) => self.check_zone(zone).or_else(|_| refuse(Code::WorldRim)),
            None => refuse(Code::BadRequest),
        }
    }

    pub(super) fn load(&mut self, server: ServerId, now: Duration) -> Result<Loaded, Refusal> {
        let zone_id = self.server(server)?.zone;
        let is_due = |(zone, letter): &mut (ZoneId, SetAside)| *zone == zone_id && letter.until_next_load;
        for (_, SetAside { id, mail, .. }) in self.dead_letters.extract_if(.., is_due) {
            self.mail.insert(id, MailRow { id, to: Party::Zone(zone_id), mail });
        }
        let (totals, first_number) = (self.blocks.totals(zone_id), self.take_numbers(1) * Records::NUMBERS);
        let space = match self.venue {
            Venue::World => Space::Hex { world: World::clone(&self.world) },
            Venue::OwnedZone => Space::Owned { size: self.owned.size(), settings: self.owned.settings() },
        };
        Ok(Loaded {
            zone_id,
            space,
            max_players: self.world.max_players,
            block_limit: BLOCK_LIMIT,
            block_count: totals.block_count,
            log_head: totals.log_head,
            chunks: self.blocks.stored_chunks(zone_id),
            records: Records {
                time_ms: now.as_millis() as u64,
                first_number,
                ..self.records.load_all(zone_id)
            },
            terms: self.terms(zone_id, []),
        })
    }
}
