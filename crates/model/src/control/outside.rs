//! What commits ask for beyond the model's one world. It is recorded, and not carried out.

use std::collections::{BTreeSet, VecDeque};

use hexshard_commit::{GameEvent, Order, Party};
use hexshard_protocol::api::{Mail, Portal, PortalRequest, WorldPart};
use hexshard_protocol::{PlayerId, Refusal, ServerId};

use super::store::Store;

/// Of each, the latest this many are kept.
const MAX_KEPT: usize = 10_000;

#[derive(Default)]
pub struct Outside {
    pub events: VecDeque<GameEvent>,
    pub portals: VecDeque<(PlayerId, PortalRequest)>,
    pub resets: VecDeque<BTreeSet<WorldPart>>,
    /// With one, each portal fails so. Without, its player stays and the game hears nothing.
    pub portal_refusal: Option<Refusal>,
}

fn keep<T>(list: &mut VecDeque<T>, entry: T) {
    if list.len() == MAX_KEPT {
        list.pop_front();
    }
    list.push_back(entry);
}

impl Store {
    /// Gives the servers that have mail because of it.
    pub(super) fn record_outside(&mut self, events: Vec<GameEvent>, orders: Vec<Order>) -> Vec<ServerId> {
        for event in events {
            keep(&mut self.outside.events, event);
        }
        let mut with_mail = Vec::new();
        for order in orders {
            match order {
                Order::ResetWorld { parts, .. } => keep(&mut self.outside.resets, parts),
                Order::OpenPortal { player_id, portal } => {
                    if let Some(refusal) = self.outside.portal_refusal.clone() {
                        let ruling = Portal::failure(refusal, portal.note.clone());
                        self.post(Party::Player(player_id), Mail::Ruling(ruling.into()));
                        with_mail.extend(self.players[&player_id].holder);
                    }
                    keep(&mut self.outside.portals, (player_id, portal));
                }
            }
        }
        with_mail
    }
}
