//! Servers: their coming and going, and how full each is.

use futures_util::future::try_join_all;
use hexshard_protocol::{PlayerId, ZoneId};
use hexshard_world::Direction;

use super::records::SeatRecord;
use super::store::{ALL, Live};
use super::types::{Moves, ServerLoad, ServerView};
use crate::store::Stored;
use crate::store::durable::ServerRow;
use crate::system::clock::Time;

impl Live {
    /// As for nodes, and a row only replaces one of a lower version. A new server ends the zone's start lock.
    pub(crate) async fn put_server(&self, server: &ServerRow, moves: &Moves, now: Time) -> Stored<()> {
        let (row, moved, rules) = (server.clone(), moves.clone(), self.rules);
        if self
            .seat_records
            .update(server.zone, now, move |seat_record| seat_record.put(&row, &moved, &rules, now))
            .await?
        {
            self.server_started(server, now).await?;
        }
        self.free_seats_beyond(server, &moves.left, now).await
    }

    /// Also puts the rows.
    pub(crate) async fn servers_heard(&self, reports: &[ServerLoad], now: Time) -> Stored<()> {
        try_join_all(reports.iter().map(|vitals| self.server_heard(vitals, now))).await.map(drop)
    }

    async fn server_heard(&self, vitals: &ServerLoad, now: Time) -> Stored<()> {
        let (report, rules) = (vitals.clone(), self.rules);
        if self
            .seat_records
            .update(vitals.row.zone, now, move |seat_record| seat_record.heard(&report, &rules, now))
            .await?
        {
            self.server_started(&vitals.row, now).await?;
        }
        Ok(())
    }

    /// The node counts the server before the lock goes, so that its weight is never missed.
    async fn server_started(&self, server: &ServerRow, now: Time) -> Stored<()> {
        let (id, zone, rules) = (server.id, server.zone, self.rules);
        if let Some(node) = server.node {
            self.nodes.update(node, now, move |state| state.add_server(id, &rules, now)).await?;
        }
        self.placements.update(ALL, now, move |placements| placements.started(zone)).await
    }

    /// Frees the seats that a hex's server reserved in its neighbours for players who have left it.
    async fn free_seats_beyond(&self, server: &ServerRow, players: &[PlayerId], now: Time) -> Stored<()> {
        let (ZoneId::Hex(world, hex), [_, ..]) = (server.zone, players) else { return Ok(()) };
        let (from, around) = (server.id, Direction::ALL.map(|edge| ZoneId::Hex(world, hex.neighbour(edge))));
        let reserved = self
            .seat_records
            .read_many(around, now, |seat_record| seat_record.has_border_seat(from, players))
            .await?;
        for (zone, _) in around.into_iter().zip(reserved).filter(|pair| pair.1).collect::<Vec<_>>() {
            let players = players.to_vec();
            self.seat_records
                .update(zone, now, move |seat_record| seat_record.free_border_seats(from, &players))
                .await?;
        }
        Ok(())
    }

    pub(crate) async fn remove_server(&self, server: &ServerRow, now: Time) -> Stored<()> {
        let id = server.id;
        if let Some(node) = server.node {
            self.nodes.update(node, now, move |state| state.remove_server(id)).await?;
        }
        self.seat_records.update(server.zone, now, move |seat_record| seat_record.remove(id, now)).await
    }

    /// Oldest first. A hex has one at most.
    pub(crate) async fn zone_servers(&self, zone: ZoneId, now: Time) -> Stored<Vec<ServerView>> {
        self.servers_in(&[zone], now).await
    }

    /// As [`Self::zone_servers`], for each zone in turn.
    pub(crate) async fn servers_in(&self, zones: &[ZoneId], now: Time) -> Stored<Vec<ServerView>> {
        Ok(self
            .seat_records
            .read_many(zones.to_vec(), now, |seat_record| seat_record.current_views(now))
            .await?
            .concat())
    }

    /// The zones that have a server, and some that lately had.
    pub(crate) async fn zones(&self) -> Stored<Vec<ZoneId>> {
        Ok(self.seat_records.keys().await?.iter().filter_map(|key| key.parse().ok()).collect())
    }

    /// Oldest first.
    pub(crate) async fn servers(&self, now: Time) -> Stored<Vec<ServerView>> {
        let views = self
            .seat_records
            .read_many(self.seat_records.keys().await?, now, |seat_record: &SeatRecord| {
                seat_record.views(now)
            })
            .await?;
        let mut views: Vec<_> = views.into_iter().flatten().collect();
        views.sort_by_key(|view| view.row.id);
        Ok(views)
    }
}
