//! Finding each neighbour's server, and keeping a numbered stream of messages with it.

use std::time::Duration;

use hexshard_protocol::api::{Peer, Registered, WakeRequest};
use hexshard_world::Direction;

use crate::io::border::{BorderMessage, Envelope};
use crate::io::{Call, CallError, Output, Reply};
use crate::place::HexPlace;
use crate::state::calls::{Errand, RETRY_AFTER};
use crate::state::neighbour::{Link, Neighbour};
use crate::state::player::Pending;
use crate::zone::Zone;

const LINK_SILENCE: Duration = Duration::from_secs(2);
const RESTART_EVERY: Duration = Duration::from_millis(500);
/// A neighbour is woken this long before it comes into sight: a few seconds' run.
const WAKE_MARGIN_MM: i64 = 16_000;

impl Zone {
    pub(super) fn link(&mut self, edge: Direction) -> Option<&mut Link> {
        self.neighbours[edge.index()].as_mut()?.link.as_mut()
    }

    pub(super) fn sight_mm(&self) -> i64 {
        i64::from(self.place.sight_m()) * 1000
    }

    /// The neighbour's server, as a commit names it.
    pub(crate) fn partner(&self, edge: Direction) -> Option<Registered> {
        let Peer { server_id, epoch, .. } = self.neighbours[edge.index()].as_ref()?.link.as_ref()?.peer;
        Some(Registered { server_id, epoch })
    }

    /// Sends a message if there is a link.
    pub(crate) fn tell(&mut self, edge: Direction, message: BorderMessage) {
        let Some(Neighbour { link: Some(link), sent, .. }) = &mut self.neighbours[edge.index()] else {
            return;
        };
        *sent += 1;
        let (to, number) = (link.peer.clone(), *sent);
        let envelope = Envelope { to: to.server_id, from: self.identity.clone(), number, message };
        self.outputs.push_back(Output::Border { to, envelope });
    }

    pub(crate) fn tend_neighbours(&mut self) {
        let Some(HexPlace { fence, .. }) = self.place.as_hex() else { return };
        let (now, range_mm) = (self.now, self.sight_mm() + WAKE_MARGIN_MM);
        let mut is_wanted = [false; 6];
        for player in self.players.values() {
            let position = player.state.body.position;
            for (edge, neighbour) in Direction::ALL.into_iter().zip(&self.neighbours) {
                let is_near = |neighbour: &Neighbour| {
                    fence.depth_mm(edge, position) > -range_mm
                        && neighbour.fence.outside_mm(position) < range_mm
                };
                is_wanted[edge.index()] = is_wanted[edge.index()] || neighbour.as_ref().is_some_and(is_near);
            }
            for pending in player.requests.pending.values() {
                if let Pending::Forwarded { edge, .. } = pending {
                    is_wanted[edge.index()] = true;
                }
            }
        }
        for edge in Direction::ALL {
            let is_wanted = is_wanted[edge.index()] || self.has_thing_nearing(&fence, edge);
            let Some(neighbour) = &mut self.neighbours[edge.index()] else { continue };
            neighbour.is_wanted = is_wanted;
            neighbour.link.take_if(|link| now - link.heard_at > LINK_SILENCE);
            if neighbour.is_wanted
                && neighbour.link.is_none()
                && neighbour.wake_at.take_if(|at| *at <= now).is_some()
            {
                let request = WakeRequest { server_id: self.identity.server_id, zone_id: neighbour.zone_id };
                self.call(Errand::Wake(edge), Call::Wake(request));
            }
        }
    }

    pub(crate) fn woken(&mut self, edge: Direction, answer: Result<Reply, CallError>) {
        let Some(neighbour) = &mut self.neighbours[edge.index()] else { return };
        neighbour.wake_at = Some(self.now + RETRY_AFTER);
        if let Ok(Reply::Woken(woken)) = answer
            && let Some(peer) = woken.peer
        {
            self.meet(edge, peer);
        }
    }

    /// Links up with the peer if it is new. Returns false if a later server has replaced it.
    fn meet(&mut self, edge: Direction, peer: Peer) -> bool {
        let Some(neighbour) =
            self.neighbours[edge.index()].as_mut().filter(|known| known.epoch <= peer.epoch)
        else {
            return false;
        };
        if neighbour.epoch < peer.epoch {
            (neighbour.epoch, neighbour.heard, neighbour.link) = (peer.epoch, 0, None);
        }
        if neighbour.link.is_none() {
            neighbour.link = Some(Link::new(peer, self.now));
            self.start_stream(edge);
        }
        true
    }

    pub(crate) fn restart_streams(&mut self) {
        Direction::ALL.into_iter().for_each(|edge| self.start_stream(edge));
    }

    fn start_stream(&mut self, edge: Direction) {
        if let Some(link) = self.link(edge) {
            link.described.clear();
        }
        self.tell(edge, BorderMessage::Start(self.parts_for(edge)));
    }

    pub(super) fn ask_for_restart(&mut self, edge: Direction) {
        let now = self.now;
        if let Some(link) = self.link(edge).filter(|link| link.restart_at <= now) {
            link.restart_at = now + RESTART_EVERY;
            self.tell(edge, BorderMessage::Restart);
        }
    }

    pub(crate) fn open_envelope(&mut self, Envelope { to, from, number, message }: Envelope) {
        let is_sender = |edge: &Direction| {
            self.neighbours[edge.index()].as_ref().is_some_and(|known| known.zone_id == from.zone_id)
        };
        let Some(edge) = Direction::ALL.into_iter().find(is_sender).filter(|_| to == self.identity.server_id)
        else {
            return;
        };
        let now = self.now;
        if !self.meet(edge, from) {
            return;
        }
        let Some(Neighbour { link: Some(link), heard, .. }) = &mut self.neighbours[edge.index()] else {
            return;
        };
        // One that was overtaken counts as lost: an early copy of a deed must not follow a later one's refusal.
        if number <= *heard {
            return;
        }
        (*heard, link.heard_at) = (number, now);
        let is_in_step = link.expected == Some(number) || matches!(message, BorderMessage::Start(_));
        link.expected = is_in_step.then_some(number.wrapping_add(1));
        if !is_in_step {
            self.ask_for_restart(edge);
        }
        match message {
            BorderMessage::Start(parts) => self.replace_parts(edge, parts),
            BorderMessage::Restart => self.start_stream(edge),
            BorderMessage::Stop => {
                drop(self.neighbours[edge.index()].as_mut().and_then(|known| known.link.take()))
            }
            BorderMessage::Ghosts { watching, ghosts } => self.queue_ghosts(edge, watching, ghosts),
            BorderMessage::Left { entity, epoch } => self.remove_ghost(entity, epoch),
            // After a loss the next `Start` brings these.
            BorderMessage::Edits(edits) if is_in_step => self.apply_shared_edits(edge, edits),
            BorderMessage::Edits(_) => {}
            BorderMessage::Show { at, near_only, frame } => self.relay(at, near_only, &frame),
            BorderMessage::Strike(strike) if strike.from.is_in_range() => self.struck(strike),
            BorderMessage::Strike(_) => {}
            BorderMessage::Deed { deed, attempt } => self.host_deed(edge, deed, attempt),
            BorderMessage::Verdict { ask, attempt, refusal, inventory } => {
                self.heard_verdict(ask, attempt, refusal, inventory)
            }
            BorderMessage::Arrive(arrival) => self.arrive(*arrival),
            BorderMessage::Thing(letter, thing) => self.thing_announced(letter, thing),
            BorderMessage::InCombat { player, left_ms } => {
                if let Some(player) = self.holder_of(player) {
                    player.in_combat_until = now + Duration::from_millis(left_ms.into());
                }
            }
        }
    }
}
