//! What the store or a neighbour has made of a request, on its way to the client.

use hexshard_protocol::api::{Outcome, PlayerInventory};
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, Inventory, Refusal};

use super::{Incoming, MAX_PENDING, Pending, RequestHandler, commit};
use crate::io::border::{BorderMessage, RequestId};
use crate::origin::{RequestKind, Requester};
use crate::scripts::{Payer, Task};

impl RequestHandler<'_> {
    /// Refuses a request unless the store has applied a copy of it.
    pub(super) fn probe(&mut self, requester: Requester, refusal: Refusal) {
        commit(self.cx.world.begin(), self.links, requester, RequestKind::Probe(refusal));
    }

    /// `inventories` came with the outcome. Without `was_sent`, the request fell before the store saw it.
    pub(crate) fn committed(
        &mut self,
        requester: Requester,
        kind: RequestKind,
        outcome: Outcome,
        was_sent: bool,
        inventories: &[PlayerInventory],
    ) {
        let refusal = match (outcome, kind) {
            (Outcome::Refused(refusal), _) if refusal.code == Code::Changed => return self.rerun(requester),
            // Only the store knows whether an earlier copy was applied.
            (Outcome::Refused(refusal), _) if !was_sent => return self.probe(requester, refusal),
            (Outcome::Refused(refusal), _) | (Outcome::Applied { .. }, RequestKind::Probe(refusal)) => {
                Some(refusal)
            }
            (Outcome::Applied { .. }, RequestKind::ReadOnly) => {
                self.sessions.remember_unkeyed(requester.id, false);
                None
            }
            (Outcome::Applied { .. } | Outcome::Repeated, _) => None,
        };
        // A neighbour's player gets their bag with the reply.
        let bag = requester
            .via
            .and_then(|_| inventories.iter().find(|bag| bag.player_id == requester.id.player_id));
        self.conclude(requester, refusal, bag.map(|bag| bag.inventory.clone()));
    }

    fn rerun(&mut self, Requester { id, via }: Requester) {
        if let Some((edge, &(request, _))) = via.zip(self.requests.guests.get(&id)) {
            self.cx.scripts.scheduler().defer(Payer::Player(id.player_id), Task::GuestRequest(edge, request));
        } else if let Some(player) = self.requests.players.get_mut(&id.hold())
            && let Some(Pending::Committing(incoming)) = player.pending.remove(&id)
            && self.sessions.progress(id.player_id).session == Some(id.session)
        {
            player.pending.insert(id, Pending::Deferred(Incoming { is_rerun: true, ..incoming }));
        }
    }

    pub(super) fn conclude(
        &mut self,
        Requester { id, via }: Requester,
        refusal: Option<Refusal>,
        inventory: Option<Inventory>,
    ) {
        let Some(edge) = via else { return self.reply(id, refusal) };
        let attempt = self.requests.guests.remove(&id).map_or(0, |(_, attempt)| attempt);
        let uniques = inventory.as_ref().map(|bag| bag.uniques.clone()).unwrap_or_default();
        self.links.tell(
            &mut self.cx.outbox,
            edge,
            BorderMessage::Reply { request: id, attempt, refusal, inventory, uniques },
        );
    }

    /// Takes a neighbour's reply to a request that was forwarded to it.
    pub(crate) fn receive_reply(
        &mut self,
        id: RequestId,
        attempt: u32,
        refusal: Option<Refusal>,
        inventory: Option<Inventory>,
    ) {
        if let Some(inventory) = inventory {
            self.sessions.send_bag(id.player_id, &inventory);
            self.cx.world.receive_inventory(id.player_id, inventory);
        }
        let Some(player) = self.cx.world.entities().held(id.hold()) else { return };
        let Some(&Pending::Forwarded { attempt: latest, .. }) = self.requests.of(id.hold()).pending.get(&id)
        else {
            return;
        };
        // A later copy may yet succeed, and one that met the player's own crossing is sent again from there.
        if refusal
            .as_ref()
            .is_none_or(|no| attempt == latest && (no.code != Code::NotHeld || player.is_staying()))
        {
            self.reply(id, refusal);
        }
    }

    pub(super) fn reply(&mut self, id: RequestId, refusal: Option<Refusal>) {
        if self.cx.world.entities().held(id.hold()).is_none() {
            return;
        }
        self.end_dig(id, refusal.is_some());
        let player = self.requests.of(id.hold());
        player.pending.remove(&id);
        if player.closings.remove(&id).is_some() {
            // A copy would close whatever has that id by then, before the store could say that it is one.
            self.sessions.remember_unkeyed(id, false);
        }
        if let Some(refusal) = &refusal {
            if player.refused.len() == MAX_PENDING {
                player.refused.pop_front();
            }
            player.refused.push_back((id, refusal.clone()));
        }
        if self.sessions.progress(id.player_id).session == Some(id.session) {
            let message = match refusal {
                Some(refusal) => ServerMessage::Refused { id: id.number, refusal },
                None => ServerMessage::Accepted { id: id.number },
            };
            self.sessions.send(id.player_id, &message);
        }
    }
}
