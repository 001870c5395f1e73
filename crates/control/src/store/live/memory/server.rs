//! One server as the live store knows it.

use hexshard_protocol::api::ZoneStatus;

use super::seats::Seats;
use crate::clock::Time;
use crate::store::durable::{Phase, ServerRow};
use crate::store::live::{ServerView, Shut};

pub(super) struct Server {
    pub(super) row: ServerRow,
    pub(super) soft_cap: u32,
    pub(super) heard_at: Time,
    pub(super) reported: u32,
    pub(super) seats: Seats,
    pub(super) closed_until: Time,
}

impl Server {
    fn players(&self) -> u32 {
        if self.row.redeems { self.row.held } else { self.reported }
    }

    pub(super) fn occupancy(&self) -> u32 {
        self.players().saturating_add(self.seats.taking_room())
    }

    pub(super) fn shut(&self, now: Time) -> Option<Shut> {
        match self.row.phase {
            Phase::Starting => Some(Shut::Starting),
            Phase::Active if self.closed_until <= now => None,
            Phase::Active | Phase::Draining => Some(Shut::Draining),
        }
    }

    pub(super) fn view(&mut self, now: Time) -> ServerView {
        self.seats.expire(now);
        let status = match self.shut(now) {
            Some(Shut::Starting) => ZoneStatus::Starting,
            Some(_) => ZoneStatus::Draining,
            None if self.occupancy() >= self.soft_cap => ZoneStatus::Full,
            None => ZoneStatus::Active,
        };
        let (players, seats) = (self.players(), self.seats.taking_room());
        ServerView { row: self.row.clone(), heard_at: self.heard_at, status, players, seats }
    }
}
