//! One zone: its servers, who may sit on them, and its start lock.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use hexshard_protocol::{PlayerId, ServerId};
use serde::{Deserialize, Serialize};

use super::instances::{self, Instance};
use super::node::REMEMBER_REMOVED;
use super::queue::{Waiting, owed, step_out};
use super::server::{Claim, Seat, Server};
use crate::store::durable::ServerRow;
use crate::store::live::backing::Record;
use crate::store::live::types::{
    Admission, Crossing, Group, Joiner, LiveRules, Moves, NoSeat, ServerLoad, ServerView, Start,
};
use crate::system::clock::Time;

/// Long enough for a deregistration to commit. If it fails instead, the server opens again by itself.
const CLOSING: Duration = Duration::from_secs(10);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SeatRecord {
    servers: BTreeMap<ServerId, Server>,
    removed: BTreeMap<ServerId, Time>,
    queue: Vec<Waiting>,
    start_lock: Option<Time>,
}

impl Record for SeatRecord {
    const NAME: &str = "zone";
    const LISTED: bool = true;

    fn expire(&mut self, now: Time) {
        self.servers.values_mut().for_each(|server| server.seats.retain(|_, seat| seat.until > now));
        self.removed.retain(|_, until| *until > now);
        self.queue.retain(|waiting| waiting.until > now);
        self.start_lock.take_if(|until| *until <= now);
    }

    fn until(&self) -> Option<Time> {
        let servers = self.servers.values().map(|server| server.kept_until);
        let queue = self.queue.iter().map(|waiting| waiting.until);
        servers.chain(queue).chain(self.removed.values().copied()).chain(self.start_lock).max()
    }
}

/// Servers.
impl SeatRecord {
    /// Says whether the server is new.
    pub(crate) fn put(&mut self, row: &ServerRow, moves: &Moves, rules: &LiveRules, now: Time) -> bool {
        if self.removed.contains_key(&row.id) {
            return false;
        }
        let is_new = !self.servers.contains_key(&row.id);
        let server = self.servers.entry(row.id).or_insert_with(|| Server::new(row, rules, now));
        if row.version > server.row.version {
            server.row = row.clone();
        }
        for player in &moves.arrived {
            server.seats.remove(player);
        }
        for &player in &moves.left {
            server.seats.entry(player).and_modify(|seat| seat.takes_room = true);
        }
        self.start_lock.take_if(|_| is_new);
        is_new
    }

    /// Says whether the server is new.
    pub(crate) fn heard(&mut self, vitals: &ServerLoad, rules: &LiveRules, now: Time) -> bool {
        let is_new = self.put(&vitals.row, &Moves::default(), rules, now);
        self.servers.entry(vitals.row.id).and_modify(|server| server.heard(vitals, rules, now));
        is_new
    }

    pub(crate) fn remove(&mut self, id: ServerId, now: Time) {
        self.servers.remove(&id);
        self.removed.insert(id, now + REMEMBER_REMOVED);
    }

    pub(crate) fn close_if_unseated(&mut self, id: ServerId, now: Time) -> bool {
        let Some(server) = self.servers.get_mut(&id) else { return true };
        if server.seats.is_empty() {
            server.closed_until = now + CLOSING;
        }
        server.seats.is_empty()
    }

    /// Oldest first.
    pub(crate) fn views(&self, now: Time) -> Vec<ServerView> {
        let spare = instances::spare(&self.instances(now));
        self.servers.iter().map(|(id, server)| server.view(spare.contains(id), now)).collect()
    }

    pub(crate) fn current_views(&self, now: Time) -> Vec<ServerView> {
        self.views(now).split_off(self.superseded())
    }

    fn is_hex(&self) -> bool {
        self.servers.values().any(|server| server.row.zone.world().is_some())
    }

    /// Only a hex's newest server counts. Any older one has ended, and its removal is on its way.
    fn superseded(&self) -> usize {
        if self.is_hex() { self.servers.len() - 1 } else { 0 }
    }

    fn current(&self) -> impl Iterator<Item = &Server> {
        self.servers.values().skip(self.superseded())
    }

    /// The servers that are open.
    fn instances(&self, now: Time) -> Vec<Instance> {
        let instance = |server: &Server| {
            let ServerRow { id, max_players, node, .. } = server.row;
            Instance { id, occupancy: server.occupancy(), max_players, on_node: node.is_some() }
        };
        self.current().filter(|server| server.no_seat(now).is_none()).map(instance).collect()
    }

    /// Why the zone has no seat for a newcomer, when none of its servers has.
    fn why_shut(&self, now: Time) -> NoSeat {
        let states: Vec<_> =
            self.current().map(|server| server.no_seat(now).unwrap_or(NoSeat::Full)).collect();
        let first =
            [NoSeat::Starting, NoSeat::Full, NoSeat::Draining].into_iter().find(|it| states.contains(it));
        first.unwrap_or(NoSeat::Idle)
    }
}

/// The start lock.
impl SeatRecord {
    pub(crate) fn reason_not_to_start(&self, rules: &LiveRules, now: Time) -> Option<Start> {
        if self.is_hex()
            || self.why_shut(now) == NoSeat::Starting
            || instances::emptiest(&self.instances(now)).is_some()
        {
            return Some(Start::UnderWay);
        }
        let has_outsider = self.servers.values().any(|server| server.row.node.is_none());
        if has_outsider || self.servers.len() >= rules.instances_per_zone as usize {
            return Some(Start::NoNode);
        }
        self.start_lock.map(|_| Start::UnderWay)
    }

    /// Gives the time at which the lock lapses.
    pub(crate) fn lock_start(&mut self, rules: &LiveRules, now: Time) -> Result<Time, Start> {
        match self.reason_not_to_start(rules, now) {
            Some(reason) => Err(reason),
            None => Ok(*self.start_lock.insert(now + rules.start_lock)),
        }
    }

    /// Unless it is a later lock than the one that lapses at `until`.
    pub(crate) fn unlock_start(&mut self, until: Time) {
        self.start_lock.take_if(|lock| *lock == until);
    }
}

/// Seats by a join.
impl SeatRecord {
    /// Also says whether the seat counts against the joiner's address.
    pub(crate) fn seat_joiner(
        &mut self,
        joiner: Joiner,
        within_limit: bool,
        rules: &LiveRules,
        now: Time,
    ) -> (Admission, bool) {
        let chosen = if self.is_hex() { self.open_server(now) } else { self.choose_instance(joiner, now) };
        let server = match chosen {
            Ok(server) => server,
            Err(no_seat) => return (Admission::NoSeat(no_seat), false),
        };
        let row = server.row.clone();
        let held = joiner.holder == Some(row.id);
        let has_room = if joiner.resuming {
            server.occupancy() < row.max_players
        } else {
            server.occupancy().saturating_add(owed(&self.queue, row.max_players)) < server.soft_cap
        };
        if !(held || server.has_room_kept_for(joiner.player) || has_room) {
            return (Admission::NoSeat(NoSeat::Full), false);
        }
        // After a crash everyone behind one address comes back at once.
        let address = joiner.address.filter(|_| !held && !joiner.resuming);
        if address.is_some() && !within_limit {
            return (Admission::AddressLimit, false);
        }
        self.free_join_seat(joiner.player);
        let seat = Seat { claim: Claim::Join(address), until: now + rules.seat, takes_room: !held };
        self.seat(row.id, &[joiner.player], seat);
        (Admission::Seated(row), address.is_some())
    }

    pub(crate) fn confirm_seat(&mut self, id: ServerId, player: PlayerId, until: Time) -> bool {
        // A server that has never redeemed may be counting this player already.
        let Some(server) = self.servers.get_mut(&id).filter(|server| server.row.redeems) else { return true };
        server.seats.contains_key(&player) || server.seat_in_headroom(player, until)
    }

    pub(crate) fn keep_place(&mut self, id: ServerId, player: PlayerId, until: Time) {
        if !self.has_join_seat(player)
            && let Some(server) = self.servers.get_mut(&id)
        {
            server.seat_in_headroom(player, until);
        }
    }

    pub(crate) fn has_join_seat(&self, player: PlayerId) -> bool {
        self.servers.values().any(|server| matches!(server.claim_of(player), Some(Claim::Join(_))))
    }

    pub(crate) fn free_join_seat(&mut self, player: PlayerId) {
        self.unseat(&[player], |claim| matches!(claim, Claim::Join(_)));
    }

    pub(crate) fn players_seated_from(&self, address: IpAddr) -> Vec<PlayerId> {
        let seats = self.servers.values().flat_map(|server| &server.seats);
        seats
            .filter(|(_, seat)| seat.claim == Claim::Join(Some(address)))
            .map(|(&player, _)| player)
            .collect()
    }

    fn choose_instance(&self, joiner: Joiner, now: Time) -> Result<&Server, NoSeat> {
        let open = self.instances(now);
        let among_open = |&id: &ServerId| open.iter().any(|it| it.id == id);
        let has_seat = |id: &ServerId| self.servers[id].seats.contains_key(&joiner.player);
        let chosen = if joiner.only.is_some() {
            joiner.only.filter(among_open).ok_or(NoSeat::Draining)
        } else {
            let own = joiner.holder.filter(among_open).or_else(|| open.iter().map(|it| it.id).find(has_seat));
            own.or_else(|| instances::emptiest(&open)).ok_or_else(|| self.why_shut(now))
        };
        chosen.map(|id| &self.servers[&id])
    }

    fn open_server(&self, now: Time) -> Result<&Server, NoSeat> {
        let server = self.servers.values().next_back().ok_or(NoSeat::Idle)?;
        server.no_seat(now).map_or(Ok(server), Err)
    }

    fn seat(&mut self, id: ServerId, players: &[PlayerId], seat: Seat) {
        self.servers.entry(id).and_modify(|server| server.seats.extend(players.iter().map(|&it| (it, seat))));
    }

    fn unseat(&mut self, players: &[PlayerId], is_freed: impl Fn(Claim) -> bool) {
        for server in self.servers.values_mut() {
            server.seats.retain(|player, seat| !(is_freed(seat.claim) && players.contains(player)));
        }
    }
}

/// Seats across a border.
impl SeatRecord {
    pub(crate) fn seat_group(&mut self, group: Group, rules: &LiveRules, now: Time) -> Crossing {
        let place = step_out(&mut self.queue, group);
        let seating = self.open_server(now).and_then(|server| {
            let size = group.players.len() as u32;
            let seated =
                group.players.iter().filter(|&&player| server.has_room_kept_for(player)).count() as u32;
            let ahead = owed(&self.queue[..place], server.row.max_players);
            let others = (server.occupancy() - seated).saturating_add(ahead);
            let fits = others < server.soft_cap && others + size <= server.row.max_players;
            if seated == size || fits { Ok(server.row.clone()) } else { Err(NoSeat::Full) }
        });
        match seating {
            Ok(row) => {
                let seat =
                    Seat { claim: Claim::Border(group.from), until: now + rules.seat, takes_room: true };
                self.seat(row.id, group.players, seat);
                Crossing::Seated(row)
            }
            Err(why) => {
                let (Group { from, priority, .. }, until) = (group, now + rules.queue_place);
                self.queue.insert(place, Waiting { from, players: group.players.to_vec(), priority, until });
                self.free_border_seats(group.from, group.players);
                Crossing::Queued { place: place as u32 + 1, why }
            }
        }
    }

    pub(crate) fn unseat_group(&mut self, group: Group) {
        self.free_border_seats(group.from, group.players);
        self.queue.retain(|waiting| waiting.from != group.from || !waiting.overlaps(group));
    }

    pub(crate) fn has_border_seat(&self, from: ServerId, players: &[PlayerId]) -> bool {
        let has_one =
            |server: &Server| players.iter().any(|&it| server.claim_of(it) == Some(Claim::Border(from)));
        self.servers.values().any(has_one)
    }

    pub(crate) fn free_border_seats(&mut self, from: ServerId, players: &[PlayerId]) {
        self.unseat(players, |claim| claim == Claim::Border(from));
    }
}
