//! Seats, by a join or across a border, and the queues for them.

use std::time::Duration;

use hexshard_client::Destination;
use hexshard_protocol::api::{self, Hold, Join, Reservation, SeatsRequest};
use hexshard_protocol::{Code, PlayerId, Refusal, ServerId, VisitClaims, ZoneId};
use hexshard_world::Hex;

use super::refusals::refuse;
use super::state::{Control, Seat, Waiting};
use super::store::Fact;

const SEAT: Duration = Duration::from_secs(60);
const KEPT_PLACE: Duration = Duration::from_secs(15);
const QUEUE_PLACE: Duration = Duration::from_secs(3);
const SOFT_CAP_PERCENT: usize = 85;

impl Control {
    pub(super) fn soft_cap(&self) -> usize {
        (self.store.max_players() * SOFT_CAP_PERCENT).div_ceil(100)
    }

    pub(super) fn has_place(&self, server: ServerId, player: PlayerId) -> bool {
        self.live.seats.contains_key(&(server, player)) || self.store.players[&player].holder == Some(server)
    }

    /// The players that the server holds or has a seat for.
    pub fn occupancy(&self, server: ServerId) -> usize {
        self.store.players.keys().filter(|&&player| self.has_place(server, player)).count()
    }

    /// The seats that the first `places` of the queue wait for. A group that could never fit holds nobody up.
    fn owed(&self, zone: ZoneId, places: usize) -> usize {
        let queue = self.live.queues.get(&zone).into_iter().flatten().take(places);
        queue.map(|waiting| waiting.players.len()).filter(|&size| size <= self.store.max_players()).sum()
    }

    /// Returns the visit token: its claims as JSON, since forgery is not among the faults.
    fn seat(&mut self, server: ServerId, player: PlayerId, from: Option<ServerId>) -> String {
        self.live.seats.insert((server, player), Seat { from, until: self.now + SEAT });
        let row = &self.store.servers[&server];
        let claims = VisitClaims {
            sub: player,
            zone_id: row.zone,
            aud: server,
            epoch: row.epoch,
            rights: self.store.rights(row.zone, player),
            jti: self.store.take_numbers(1).to_string(),
            iat: self.now.as_secs(),
            exp: (self.now + SEAT).as_secs(),
            crossing: from.is_some(),
        };
        serde_json::to_string(&claims).expect("claims are plain data")
    }

    pub(super) fn join(&mut self, player: PlayerId, destination: Destination) -> Result<Join, Refusal> {
        let Some(row) = self.store.players.get(&player) else { return refuse(Code::NotFound) };
        if row.is_banned {
            return refuse(Code::Banned);
        }
        let held_in = row.holder.map(|holder| self.store.servers[&holder].zone);
        match (destination, held_in.or(row.zone)) {
            (Destination::Zone(zone), _) | (_, Some(zone)) => self.join_zone(player, zone),
            (Destination::World(world), None) => Hex::spiral(self.store.world.rings.min(1))
                .map(|hex| self.join_zone(player, ZoneId::Hex(world, hex)))
                .find(|joined| !joined.as_ref().is_err_and(|refusal| refusal.code == Code::ZoneFull))
                .unwrap_or_else(|| refuse(Code::ZoneFull)),
            (_, None) => refuse(Code::NotFound),
        }
    }

    fn join_zone(&mut self, player: PlayerId, zone_id: ZoneId) -> Result<Join, Refusal> {
        self.store.check_zone(zone_id)?;
        let is_owned = zone_id.world().is_none();
        let server =
            if is_owned { self.open_instance(zone_id, player) } else { self.open_server(zone_id).ok() };
        let Some(server_id) = server else { return refuse(Code::NoServer) };
        let has_room = if is_owned || self.is_resuming(player, zone_id) {
            self.occupancy(server_id) < self.store.max_players()
        } else {
            self.occupancy(server_id) + self.owed(zone_id, usize::MAX) < self.soft_cap()
        };
        if !has_room && !self.has_place(server_id, player) {
            return refuse(Code::ZoneFull);
        }
        self.live.seats.retain(|&(_, whose), seat| whose != player || seat.from.is_some());
        let visit_token = self.seat(server_id, player, None);
        let url = self.store.servers[&server_id].url.clone();
        Ok(Join { server_host: url.clone(), server_port: 0, visit_token, server_id, zone_id, url })
    }

    fn is_resuming(&self, player: PlayerId, zone: ZoneId) -> bool {
        let row = &self.store.players[&player];
        row.holder.is_none() && row.zone == Some(zone) && row.resume_until > self.now
    }

    /// Seats the players of the zone's last server on its next.
    pub(super) fn keep_places(&mut self, server: ServerId, zone: ZoneId) {
        for player in self.store.players.keys().copied().collect::<Vec<_>>() {
            if self.is_resuming(player, zone) && self.occupancy(server) < self.store.max_players() {
                self.live.seats.insert((server, player), Seat { from: None, until: self.now + KEPT_PLACE });
            }
        }
    }

    pub(super) fn reserve(&mut self, request: &SeatsRequest) -> Result<Reservation, Refusal> {
        let SeatsRequest { server_id: from, zone_id: zone, ref players, priority } = *request;
        self.store.check_neighbour(from, zone)?;
        for &player in players {
            match self.store.player(player)? {
                row if row.holder != Some(from) => return refuse(Code::NotHeld),
                row if row.is_banned => return self.unreserve(request).and_then(|()| refuse(Code::Banned)),
                _ => {}
            }
        }
        let overlaps = |waiting: &Waiting| waiting.players.iter().any(|player| players.contains(player));
        let queue = self.live.queues.entry(zone).or_default();
        let place = queue.iter().position(overlaps).unwrap_or(queue.len());
        queue.retain(|waiting| !overlaps(waiting));
        let ahead = |least: i64| queue.iter().filter(|waiting| i64::from(waiting.priority) >= least).count();
        let place = place.clamp(ahead(i64::from(priority) + 1), ahead(priority.into()));
        let seating = self.open_server(zone).and_then(|server| {
            let seated = players.iter().filter(|&&player| self.has_place(server, player)).count();
            let others = self.occupancy(server) - seated + self.owed(zone, place);
            let fits = others < self.soft_cap() && others + players.len() <= self.store.max_players();
            if fits || seated == players.len() { Ok(server) } else { Err(Code::ZoneFull) }
        });
        Ok(match seating {
            Ok(server_id) => {
                let url = self.store.servers[&server_id].url.clone();
                let seat = |&player_id| api::Seat {
                    player_id,
                    visit_token: self.seat(server_id, player_id, Some(from)),
                };
                Reservation::Seated { server_id, url, seats: players.iter().map(seat).collect() }
            }
            Err(code) => {
                self.free_border_seats(request);
                let waiting =
                    Waiting { from, players: players.clone(), priority, until: self.now + QUEUE_PLACE };
                self.live.queues.entry(zone).or_default().insert(place, waiting);
                Reservation::Queued { place: place as u32 + 1, reason: Refusal::new(code, "wait your turn") }
            }
        })
    }

    pub(super) fn unreserve(&mut self, request: &SeatsRequest) -> Result<(), Refusal> {
        self.store.server(request.server_id)?;
        self.free_border_seats(request);
        self.live.queues.entry(request.zone_id).or_default().retain(|waiting| {
            waiting.from != request.server_id
                || !waiting.players.iter().any(|it| request.players.contains(it))
        });
        Ok(())
    }

    fn free_border_seats(&mut self, request: &SeatsRequest) {
        let target = self.store.server_of(request.zone_id);
        self.live.seats.retain(|(on, player), seat| {
            Some(*on) != target || seat.from != Some(request.server_id) || !request.players.contains(player)
        });
    }

    /// For a player who has left the server that reserved them.
    pub(super) fn free_seats_from(&mut self, server: ServerId, player: PlayerId) {
        self.live.seats.retain(|&(_, whose), seat| whose != player || seat.from != Some(server));
    }

    pub(super) fn admitted(&mut self, server: ServerId, hold: Hold, ticket: Option<u64>) {
        let had_seat = self.live.seats.remove(&(server, hold.player_id)).is_some();
        self.facts.push(Fact::Admitted { server, hold, ticket, had_seat });
    }
}
