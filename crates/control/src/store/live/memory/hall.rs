//! Servers, and who may sit on them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;
use std::time::Duration;

use hexshard_protocol::api::ZoneStatus;
use hexshard_protocol::{PlayerId, ServerId, ZoneId};

use super::instances::{self, Instance};
use super::queue::{Waiting, owed};
use super::seats::{Claim, Seat, Seats};
use super::server::Server;
use crate::clock::Time;
use crate::store::durable::ServerRow;
use crate::store::live::{Admission, Crossing, Group, Joiner, LiveRules, Moves, ServerView, Shut, Start};

/// Long enough for a deregistration to commit. If it fails instead, the server opens again by itself.
const CLOSING: Duration = Duration::from_secs(10);

pub(super) struct Hall {
    rules: LiveRules,
    servers: BTreeMap<ServerId, Server>,
    by_zone: HashMap<ZoneId, BTreeSet<ServerId>>,
    queues: HashMap<ZoneId, Vec<Waiting>>,
    /// These two say where to look for seats. They may name some that are gone.
    by_player: HashMap<PlayerId, Vec<ServerId>>,
    by_address: HashMap<IpAddr, Vec<(ServerId, PlayerId)>>,
}

impl Hall {
    pub(super) fn new(rules: LiveRules) -> Self {
        let (servers, by_zone, queues, by_player, by_address) = Default::default();
        Self { rules, servers, by_zone, queues, by_player, by_address }
    }

    /// Says whether the server is new.
    pub(super) fn put(&mut self, row: &ServerRow, moves: &Moves, now: Time) -> bool {
        let percent = if row.zone.world().is_some() { self.rules.soft_cap_percent } else { 100 };
        let server = self.servers.entry(row.id).or_insert_with(|| Server {
            row: row.clone(),
            soft_cap: (u64::from(row.max_players) * u64::from(percent)).div_ceil(100) as u32,
            heard_at: now,
            reported: 0,
            seats: Seats::default(),
            closed_until: Time::default(),
        });
        if row.version > server.row.version {
            server.row = row.clone();
        }
        moves.arrived.iter().for_each(|&player| server.seats.remove(player));
        for &player in &moves.left {
            if let Some(seat) = server.seats.get(player) {
                server.seats.put(player, Seat { takes_room: true, ..seat });
            }
        }
        moves.left.iter().for_each(|&player| self.unseat(player, |claim| claim == Claim::Border(row.id)));
        self.by_zone.entry(row.zone).or_default().insert(row.id)
    }

    pub(super) fn heard(&mut self, id: ServerId, reported: u32, now: Time) {
        let Some(server) = self.servers.get_mut(&id) else { return };
        if !server.row.redeems {
            // It never says which seats were used, but each player more has used one.
            server.seats.expire(now);
            server.seats.remove_oldest(reported.saturating_sub(server.reported));
        }
        (server.heard_at, server.reported) = (now, reported);
    }

    pub(super) fn confirm_seat(&mut self, id: ServerId, player: PlayerId, now: Time) -> bool {
        // A server that has never redeemed may be counting this player already.
        let Some(server) = self.servers.get_mut(&id).filter(|server| server.row.redeems) else { return true };
        server.seats.expire(now);
        if server.seats.get(player).is_some() {
            return true;
        }
        let has_room = server.occupancy() < server.row.max_players;
        if has_room {
            self.seat(
                id,
                player,
                Seat { claim: Claim::Join(None), until: now + self.rules.seat, takes_room: true },
            );
        }
        has_room
    }

    pub(super) fn close_if_unseated(&mut self, id: ServerId, now: Time) -> bool {
        let Some(server) = self.servers.get_mut(&id) else { return true };
        server.seats.expire(now);
        if server.seats.is_empty() {
            server.closed_until = now + CLOSING;
        }
        server.seats.is_empty()
    }

    pub(super) fn remove(&mut self, id: ServerId) {
        if let Some(server) = self.servers.remove(&id)
            && let Some(others) = self.by_zone.get_mut(&server.row.zone)
            && others.remove(&id)
            && others.is_empty()
        {
            self.by_zone.remove(&server.row.zone);
        }
    }

    /// Oldest first. Of a hex's servers only the newest counts: the end of the other is yet to be heard of.
    fn servers_of(&self, zone: ZoneId) -> Vec<ServerId> {
        let all = self.by_zone.get(&zone).into_iter().flatten().copied();
        if zone.world().is_some() { all.max().into_iter().collect() } else { all.collect() }
    }

    /// The zone's open servers, cleared of lapsed seats.
    fn instances(&mut self, zone: ZoneId, now: Time) -> Vec<Instance> {
        let ids = self.servers_of(zone);
        let open = |id| {
            let server = self.servers.get_mut(&id).filter(|server| server.shut(now).is_none())?;
            server.seats.expire(now);
            let ServerRow { max_players, node, .. } = server.row;
            Some(Instance { id, occupancy: server.occupancy(), max_players, on_node: node.is_some() })
        };
        ids.into_iter().filter_map(open).collect()
    }

    /// Why the zone has no seat for a newcomer, when none of its servers has.
    fn why_shut(&self, zone: ZoneId, now: Time) -> Shut {
        let states: Vec<_> =
            self.servers_of(zone).iter().map(|id| self.servers[id].shut(now).unwrap_or(Shut::Full)).collect();
        let first = [Shut::Starting, Shut::Full, Shut::Draining].into_iter().find(|it| states.contains(it));
        first.unwrap_or(Shut::Idle)
    }

    pub(super) fn reason_not_to_start(&mut self, zone: ZoneId, now: Time) -> Option<Start> {
        let ids = self.servers_of(zone);
        if zone.world().is_some() {
            return ids.first().map(|_| Start::UnderWay);
        }
        if self.why_shut(zone, now) == Shut::Starting
            || instances::emptiest(&self.instances(zone, now)).is_some()
        {
            return Some(Start::UnderWay);
        }
        let has_outsider = ids.iter().any(|id| self.servers[id].row.node.is_none());
        (has_outsider || ids.len() >= self.rules.instances_per_zone as usize).then_some(Start::NoNode)
    }

    pub(super) fn view(&mut self, id: ServerId, now: Time) -> Option<ServerView> {
        let mut view = self.servers.get_mut(&id)?.view(now);
        let zone = view.row.zone;
        if zone.world().is_none() && instances::spare(&self.instances(zone, now)).contains(&id) {
            view.status = ZoneStatus::Draining;
        }
        Some(view)
    }

    pub(super) fn zone_views(&mut self, zone: ZoneId, now: Time) -> Vec<ServerView> {
        self.servers_of(zone).into_iter().filter_map(|id| self.view(id, now)).collect()
    }

    pub(super) fn views(&mut self, now: Time) -> Vec<ServerView> {
        let ids: Vec<_> = self.servers.keys().copied().collect();
        ids.into_iter().filter_map(|id| self.view(id, now)).collect()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &ServerRow> {
        self.servers.values().map(|server| &server.row)
    }

    pub(super) fn seat_joiner(&mut self, zone: ZoneId, joiner: Joiner, now: Time) -> Admission {
        let chosen = match zone {
            ZoneId::Hex(..) => self.open_server(zone, now),
            ZoneId::Owned(_) => self.choose_instance(zone, joiner, now),
        };
        let server = match chosen {
            Ok(id) => &self.servers[&id],
            Err(shut) => return Admission::Shut(shut),
        };
        let row = server.row.clone();
        let held = joiner.holder == Some(row.id);
        let seated = server.seats.get(joiner.player).is_some_and(|seat| seat.takes_room);
        let has_room = if joiner.resuming {
            server.occupancy() < row.max_players
        } else {
            let queued = self.queues.get(&zone).map_or(0, |queue| owed(queue, row.max_players));
            server.occupancy().saturating_add(queued) < server.soft_cap
        };
        if !(held || seated || has_room) {
            return Admission::Shut(Shut::Full);
        }
        // After a crash everyone behind one address comes back at once.
        let address = joiner.address.filter(|_| !held && !joiner.resuming);
        if let Some(address) = address {
            let seats = self.by_address.entry(address).or_default();
            seats.retain(|&(server, player)| {
                let seat = self.servers.get(&server).and_then(|server| server.seats.get(player));
                player != joiner.player
                    && seat.is_some_and(|seat| seat.until > now && seat.claim == Claim::Join(Some(address)))
            });
            if seats.len() >= self.rules.seats_per_address as usize {
                return Admission::AddressLimit;
            }
            seats.push((row.id, joiner.player));
        }
        self.unseat(joiner.player, |claim| matches!(claim, Claim::Join(_)));
        let seat = Seat { claim: Claim::Join(address), until: now + self.rules.seat, takes_room: !held };
        self.seat(row.id, joiner.player, seat);
        Admission::Seated(row)
    }

    pub(super) fn seat_group(&mut self, group: Group, now: Time) -> Crossing {
        let open = self.open_server(group.to, now);
        let queue = self.queues.entry(group.to).or_default();
        let place = queue.iter().position(|waiting| waiting.overlaps(group)).unwrap_or(queue.len());
        queue.retain(|waiting| !waiting.overlaps(group));
        let seating = open.and_then(|id| {
            let server = &self.servers[&id];
            let size = group.players.len() as u32;
            let seats = group.players.iter().filter_map(|&player| server.seats.get(player));
            let seated = seats.filter(|seat| seat.takes_room).count() as u32;
            let ahead = owed(&queue[..place], server.row.max_players);
            let others = (server.occupancy() - seated).saturating_add(ahead);
            let fits = others < server.soft_cap && others + size <= server.row.max_players;
            if seated == size || fits { Ok(server.row.clone()) } else { Err(Shut::Full) }
        });
        match seating {
            Ok(row) => {
                let until = now + self.rules.seat;
                let seat = Seat { claim: Claim::Border(group.from), until, takes_room: true };
                group.players.iter().for_each(|&player| self.seat(row.id, player, seat));
                Crossing::Seated(row)
            }
            Err(why) => {
                let until = now + self.rules.queue_place;
                queue.insert(place, Waiting { from: group.from, players: group.players.to_vec(), until });
                self.free_border_seats(group);
                Crossing::Queued { place: place as u32 + 1, why }
            }
        }
    }

    pub(super) fn unseat_group(&mut self, group: Group) {
        self.free_border_seats(group);
        if let Some(queue) = self.queues.get_mut(&group.to) {
            queue.retain(|waiting| waiting.from != group.from || !waiting.overlaps(group));
        }
    }

    pub(super) fn keep_places(&mut self, id: ServerId, players: &[PlayerId], until: Time) {
        for &player in players {
            let has_room = self.servers.get(&id).is_some_and(|it| it.occupancy() < it.row.max_players);
            let elsewhere = self.by_player.get(&player).into_iter().flatten();
            let mut seats = elsewhere.filter_map(|server| self.servers.get(server)?.seats.get(player));
            if has_room && !seats.any(|seat| matches!(seat.claim, Claim::Join(_))) {
                self.seat(id, player, Seat { claim: Claim::Join(None), until, takes_room: true });
            }
        }
    }

    pub(super) fn tidy(&mut self, now: Time) {
        self.servers.values_mut().for_each(|server| server.seats.expire(now));
        let is_seated =
            |server, player| self.servers.get(&server).is_some_and(|it| it.seats.get(player).is_some());
        self.by_player.retain(|&player, servers| {
            servers.retain(|&server| is_seated(server, player));
            !servers.is_empty()
        });
        self.by_address.retain(|_, seats| seats.iter().any(|&(server, player)| is_seated(server, player)));
        self.queues.retain(|_, queue| queue.iter().any(|waiting| waiting.until > now));
    }

    fn choose_instance(&mut self, zone: ZoneId, joiner: Joiner, now: Time) -> Result<ServerId, Shut> {
        let open = self.instances(zone, now);
        let among_open = |&id: &ServerId| open.iter().any(|it| it.id == id);
        if joiner.only.is_some() {
            return joiner.only.filter(among_open).ok_or(Shut::Draining);
        }
        let has_seat = |id: &ServerId| self.servers[id].seats.get(joiner.player).is_some();
        let own = joiner.holder.filter(among_open).or_else(|| open.iter().map(|it| it.id).find(has_seat));
        own.or_else(|| instances::emptiest(&open)).ok_or_else(|| self.why_shut(zone, now))
    }

    /// Also clears the zone's lapsed seats and places, ready for counting.
    fn open_server(&mut self, zone: ZoneId, now: Time) -> Result<ServerId, Shut> {
        if let Some(queue) = self.queues.get_mut(&zone) {
            queue.retain(|waiting| waiting.until > now);
        }
        let server =
            self.servers_of(zone).pop().and_then(|id| self.servers.get_mut(&id)).ok_or(Shut::Idle)?;
        server.seats.expire(now);
        server.shut(now).map_or(Ok(server.row.id), Err)
    }

    fn seat(&mut self, id: ServerId, player: PlayerId, seat: Seat) {
        let Some(server) = self.servers.get_mut(&id) else { return };
        server.seats.put(player, seat);
        let servers = self.by_player.entry(player).or_default();
        if !servers.contains(&id) {
            servers.push(id);
        }
    }

    fn unseat(&mut self, player: PlayerId, is_freed: impl Fn(Claim) -> bool) {
        for id in self.by_player.get(&player).into_iter().flatten() {
            if let Some(server) = self.servers.get_mut(id)
                && server.seats.get(player).is_some_and(|seat| is_freed(seat.claim))
            {
                server.seats.remove(player);
            }
        }
    }

    fn free_border_seats(&mut self, group: Group) {
        let Some(server) = self.servers_of(group.to).pop().and_then(|id| self.servers.get_mut(&id)) else {
            return;
        };
        for &player in group.players {
            if server.seats.get(player).is_some_and(|seat| seat.claim == Claim::Border(group.from)) {
                server.seats.remove(player);
            }
        }
    }
}
