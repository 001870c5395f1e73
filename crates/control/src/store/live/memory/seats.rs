//! One server's unused seats.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;

use hexshard_protocol::{PlayerId, ServerId};

use crate::clock::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Claim {
    Join(Option<IpAddr>),
    Border(ServerId),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Seat {
    pub(super) claim: Claim,
    pub(super) until: Time,
    /// False while the server holds the player, who is counted already.
    pub(super) takes_room: bool,
}

#[derive(Default)]
pub(super) struct Seats {
    by_player: HashMap<PlayerId, Seat>,
    by_expiry: BTreeSet<(Time, PlayerId)>,
    taking_room: u32,
}

impl Seats {
    pub(super) fn get(&self, player: PlayerId) -> Option<Seat> {
        self.by_player.get(&player).copied()
    }

    pub(super) fn put(&mut self, player: PlayerId, seat: Seat) {
        self.remove(player);
        self.by_player.insert(player, seat);
        self.by_expiry.insert((seat.until, player));
        self.taking_room += u32::from(seat.takes_room);
    }

    pub(super) fn remove(&mut self, player: PlayerId) {
        if let Some(seat) = self.by_player.remove(&player) {
            self.by_expiry.remove(&(seat.until, player));
            self.taking_room -= u32::from(seat.takes_room);
        }
    }

    pub(super) fn remove_oldest(&mut self, count: u32) {
        let oldest: Vec<_> = self.by_expiry.iter().take(count as usize).copied().collect();
        oldest.into_iter().for_each(|(_, player)| self.remove(player));
    }

    pub(super) fn expire(&mut self, now: Time) {
        while let Some(&(_, player)) = self.by_expiry.first().filter(|(until, _)| *until <= now) {
            self.remove(player);
        }
    }

    pub(super) fn taking_room(&self) -> u32 {
        self.taking_room
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_player.is_empty()
    }
}
