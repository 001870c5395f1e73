//! One server and its unused seats.

use std::collections::BTreeMap;
use std::net::IpAddr;

use hexshard_protocol::api::ZoneStatus;
use hexshard_protocol::{PlayerId, ServerId};
use serde::{Deserialize, Serialize};

use super::node::smooth;
use crate::store::durable::{ServerPhase, ServerRow};
use crate::store::live::types::{LiveRules, NoSeat, ServerLoad, ServerView};
use crate::system::clock::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Claim {
    Join(Option<IpAddr>),
    Border(ServerId),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Seat {
    pub(super) claim: Claim,
    pub(super) until: Time,
    /// False while the server holds the player, who is counted already.
    pub(super) takes_room: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Server {
    pub(super) row: ServerRow,
    pub(super) soft_cap: u32,
    pub(super) seats: BTreeMap<PlayerId, Seat>,
    pub(super) closed_until: Time,
    pub(super) kept_until: Time,
    heard_at: Time,
    reported: u32,
    busy: Option<f64>,
}

impl Server {
    pub(super) fn new(row: &ServerRow, rules: &LiveRules, now: Time) -> Self {
        let percent = if row.zone.world().is_some() { rules.soft_cap_percent } else { 100 };
        Self {
            row: row.clone(),
            soft_cap: (u64::from(row.max_players) * u64::from(percent)).div_ceil(100) as u32,
            seats: BTreeMap::new(),
            closed_until: Time::default(),
            kept_until: now + rules.unheard,
            heard_at: now,
            reported: 0,
            busy: None,
        }
    }

    pub(super) fn heard(&mut self, vitals: &ServerLoad, rules: &LiveRules, now: Time) {
        if !self.row.redeems {
            // Such a server does not report which seats were used, so each rise in its player count uses one up.
            let mut oldest_first: Vec<_> =
                self.seats.iter().map(|(&player, seat)| (seat.until, player)).collect();
            oldest_first.sort_unstable();
            for (_, player) in oldest_first.iter().take(vitals.players.saturating_sub(self.reported) as usize)
            {
                self.seats.remove(player);
            }
        }
        self.busy = Some(smooth(self.busy, vitals.busy, now.since(self.heard_at)));
        (self.heard_at, self.kept_until, self.reported) = (now, now + rules.unheard, vitals.players);
    }

    pub(super) fn claim_of(&self, player: PlayerId) -> Option<Claim> {
        self.seats.get(&player).map(|seat| seat.claim)
    }

    pub(super) fn has_room_kept_for(&self, player: PlayerId) -> bool {
        self.seats.get(&player).is_some_and(|seat| seat.takes_room)
    }

    fn players(&self) -> u32 {
        if self.row.redeems { self.row.held } else { self.reported }
    }

    fn seats_taking_room(&self) -> u32 {
        self.seats.values().filter(|seat| seat.takes_room).count() as u32
    }

    pub(super) fn occupancy(&self) -> u32 {
        self.players().saturating_add(self.seats_taking_room())
    }

    /// Seats a reconnecting player, who may fill the server past the newcomers' share. Says whether there was room.
    pub(super) fn seat_in_headroom(&mut self, player: PlayerId, until: Time) -> bool {
        let has_room = self.occupancy() < self.row.max_players;
        if has_room {
            self.seats.insert(player, Seat { claim: Claim::Join(None), until, takes_room: true });
        }
        has_room
    }

    pub(super) fn no_seat(&self, now: Time) -> Option<NoSeat> {
        match self.row.phase {
            ServerPhase::Starting => Some(NoSeat::Starting),
            ServerPhase::Active if self.closed_until <= now => None,
            ServerPhase::Active | ServerPhase::Draining => Some(NoSeat::Draining),
        }
    }

    pub(super) fn view(&self, is_spare: bool, now: Time) -> ServerView {
        let status = match self.no_seat(now) {
            Some(NoSeat::Starting) => ZoneStatus::Starting,
            Some(_) => ZoneStatus::Draining,
            None if is_spare => ZoneStatus::Draining,
            None if self.occupancy() >= self.soft_cap => ZoneStatus::Full,
            None => ZoneStatus::Active,
        };
        let (players, seats, busy) =
            (self.players(), self.seats_taking_room(), self.busy.unwrap_or_default());
        ServerView { row: self.row.clone(), heard_at: self.heard_at, status, players, seats, busy }
    }
}
