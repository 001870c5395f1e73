//! Where zones run: start locks, and the hexes that hot nodes shed.

use hexshard_protocol::{NodeId, ServerId, ZoneId};

use super::records::{Candidate, Placements, sheddable};
use super::store::{ALL, Live};
use super::types::Start;
use crate::store::Stored;
use crate::system::clock::Time;

impl Live {
    /// Takes the zone's start lock for the least-loaded node, which is `avoid` only if there is no other.
    ///
    /// The lock itself is in the zone's record, where one step both finds no server and takes it.
    pub(crate) async fn claim_start(&self, zone: ZoneId, avoid: Option<NodeId>, now: Time) -> Stored<Start> {
        let rules = self.rules;
        if !self.is_filled(now).await? {
            return Ok(Start::UnderWay);
        }
        if let Some(reason) = self
            .seat_records
            .read(zone, now, |seat_record| seat_record.reason_not_to_start(&rules, now))
            .await?
        {
            return Ok(reason);
        }
        let nodes = self.candidates(now).await?;
        if nodes.is_empty() {
            return Ok(Start::NoNode);
        }
        match self
            .seat_records
            .update(zone, now, move |seat_record| seat_record.lock_start(&rules, now))
            .await?
        {
            Ok(until) => {
                self.placements.update(ALL, now, move |it| it.place(zone, avoid, &nodes, until)).await
            }
            Err(reason) => Ok(reason),
        }
    }

    pub(crate) async fn starts(&self, now: Time) -> Stored<Vec<(ZoneId, NodeId)>> {
        self.placements.read(ALL, now, Placements::starts).await
    }

    /// Ends the node's start locks, and says which they were.
    pub(crate) async fn release_starts(&self, node: NodeId, now: Time) -> Stored<Vec<ZoneId>> {
        let mut zones = Vec::new();
        for (zone, until) in self.placements.update(ALL, now, move |it| it.release(node)).await? {
            self.seat_records.update(zone, now, move |seat_record| seat_record.unlock_start(until)).await?;
            zones.push(zone);
        }
        Ok(zones)
    }

    /// Which of its zones' servers the node is to give up, if it has long been hot and a cooler one has room. The
    /// answer is the same until the move is over.
    pub(crate) async fn shed(&self, node: NodeId, zones: &[ZoneId], now: Time) -> Stored<Option<ServerId>> {
        let rules = self.rules;
        if !self.nodes.read(node, now, |state| state.has_long_been_hot(&rules, now)).await? {
            return Ok(None);
        }
        let hexes = sheddable(self.servers_in(zones, now).await?, &rules, now);
        let nodes = self.candidates(now).await?;
        self.placements.update(ALL, now, move |it| it.shed(node, &hexes, &nodes, &rules, now)).await
    }

    /// The nodes that take zones.
    async fn candidates(&self, now: Time) -> Stored<Vec<Candidate>> {
        let nodes = self.nodes.read_many(self.nodes.keys().await?, now, |it| it.candidate(&self.rules, now));
        Ok(nodes.await?.into_iter().flatten().collect())
    }
}
