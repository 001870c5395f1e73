//! Seats. The zone's record decides; a player's and an address's records only say where to look for theirs.

use std::net::IpAddr;

use futures_util::future::try_join_all;
use hexshard_protocol::{PlayerId, ZoneId};

use super::records::{AddressSeat, LastJoin};
use super::store::Live;
use super::types::{Admission, Crossing, Group, Joiner, NoSeat};
use crate::store::Stored;
use crate::store::durable::ServerRow;
use crate::system::clock::Time;

impl Live {
    /// A player has one such seat at most: success frees any other. In an owned zone it is on the server that
    /// holds or has seated them, else on the emptiest that is not spare.
    pub(crate) async fn seat_joiner(&self, zone: ZoneId, joiner: Joiner, now: Time) -> Stored<Admission> {
        let (rules, player) = (self.rules, joiner.player);
        let seat = AddressSeat { player, zone, until: now + rules.seat };
        let within_limit = match joiner.address {
            Some(address) => self.ask_address(address, seat, now).await?,
            None => true,
        };
        let (admission, is_counted) = self
            .seat_records
            .update(zone, now, move |seat_record| seat_record.seat_joiner(joiner, within_limit, &rules, now))
            .await?;
        if let Some(address) = joiner.address.filter(|_| within_limit) {
            self.addresses.update(address, now, move |seats| seats.settle(seat, is_counted)).await?;
        }
        match admission {
            Admission::Seated(_) => {
                let earlier =
                    self.last_joins.update(player, now, move |it| it.replace(zone, seat.until)).await?;
                if let Some(earlier) = earlier.filter(|&earlier| earlier != zone) {
                    self.seat_records
                        .update(earlier, now, move |seat_record| seat_record.free_join_seat(player))
                        .await?;
                }
            }
            Admission::NoSeat(NoSeat::Idle) if !self.is_filled(now).await? => {
                return Ok(Admission::NoSeat(NoSeat::Starting));
            }
            Admission::NoSeat(_) | Admission::AddressLimit => {}
        }
        Ok(admission)
    }

    /// Counts the seat against the address if it is within its limit. Its record is not told when a seat is used,
    /// so now and then the zones are asked.
    async fn ask_address(&self, address: IpAddr, seat: AddressSeat, now: Time) -> Stored<bool> {
        let most = self.rules.seats_per_address;
        let ask = |used: Option<Vec<AddressSeat>>| {
            self.addresses.update(address, now, move |seats| seats.ask(seat, used.as_deref(), most, now))
        };
        let Err(given) = ask(None).await? else { return Ok(true) };
        let zones: Vec<_> = given.iter().map(|seat| seat.zone).collect();
        let unused = self
            .seat_records
            .read_many(zones, now, |seat_record| seat_record.players_seated_from(address))
            .await?;
        let used = given.into_iter().zip(unused).filter(|(seat, unused)| !unused.contains(&seat.player));
        let used: Vec<_> = used.map(|(seat, _)| seat).collect();
        Ok(ask(Some(used)).await?.is_ok())
    }

    /// Seats all or none, and never ahead of those with a higher priority, or with the same and a longer wait.
    pub(crate) async fn seat_group(&self, group: Group<'_>, now: Time) -> Stored<Crossing> {
        let (Group { from, to, priority, .. }, players, rules) = (group, group.players.to_vec(), self.rules);
        self.seat_records
            .update(to, now, move |seat_record| {
                seat_record.seat_group(Group { from, to, players: &players, priority }, &rules, now)
            })
            .await
    }

    /// Gives up the seats and the place in the queue, unless another server has asked for them since.
    pub(crate) async fn unseat_group(&self, group: Group<'_>, now: Time) -> Stored<()> {
        let (Group { from, to, priority, .. }, players) = (group, group.players.to_vec());
        self.seat_records
            .update(to, now, move |seat_record| {
                seat_record.unseat_group(Group { from, to, players: &players, priority })
            })
            .await
    }

    /// Whether the player has a seat on the server. One whose seat was freed or lost gets another if there is room.
    pub(crate) async fn confirm_seat(&self, server: &ServerRow, player: PlayerId, now: Time) -> Stored<bool> {
        let (id, until) = (server.id, now + self.rules.seat);
        self.seat_records
            .update(server.zone, now, move |seat_record| seat_record.confirm_seat(id, player, until))
            .await
    }

    /// Unless the server has an unused seat, gives out no more for a moment and says so.
    pub(crate) async fn close_if_unseated(&self, server: &ServerRow, now: Time) -> Stored<bool> {
        let id = server.id;
        self.seat_records
            .update(server.zone, now, move |seat_record| seat_record.close_if_unseated(id, now))
            .await
    }

    /// Seats the players of a zone's last server on its next, ahead of any newcomer, unless they have joined
    /// elsewhere.
    pub(crate) async fn keep_places(
        &self,
        server: &ServerRow,
        players: &[PlayerId],
        until: Time,
        now: Time,
    ) -> Stored<()> {
        try_join_all(players.iter().map(|&player| self.keep_place(server, player, until, now)))
            .await
            .map(drop)
    }

    async fn keep_place(&self, server: &ServerRow, player: PlayerId, until: Time, now: Time) -> Stored<()> {
        let (id, zone) = (server.id, server.zone);
        let last = self.last_joins.read(player, now, LastJoin::zone).await?;
        if let Some(last) = last
            && self.seat_records.read(last, now, |seat_record| seat_record.has_join_seat(player)).await?
        {
            return Ok(());
        }
        self.seat_records
            .update(zone, now, move |seat_record| seat_record.keep_place(id, player, until))
            .await?;
        let note = move |join: &mut LastJoin| {
            if join.zone() == last {
                join.replace(zone, until);
            }
        };
        self.last_joins.update(player, now, note).await
    }
}
