//! Finding each neighbour's server, and keeping a numbered stream of messages with it.

use std::time::Duration;

use hexshard_protocol::api::{Peer, Registered, WakeRequest, Woken};
use hexshard_protocol::{Epoch, ServerId, ZoneId};
use hexshard_world::{Direction, Edges, Fence, Position};

use super::blocks;
use crate::area::{Area, HexArea};
use crate::context::Context;
use crate::io::border::{BorderMessage, ChunkEdits, Envelope};
use crate::io::{Call, Output};
use crate::outbox::{Outbox, PendingCall};
use crate::retry::{Attempt, RETRY_AFTER};

const LINK_SILENCE: Duration = Duration::from_secs(2);
const RESTART_EVERY: Duration = Duration::from_millis(500);
/// A neighbour is woken this long before it comes into sight: a few seconds' run.
const WAKE_MARGIN_MM: i64 = 16_000;

pub(crate) struct Links {
    identity: Peer,
    /// `None` at the world's rim, and all around an owned zone.
    neighbours: [Option<Neighbour>; 6],
}

struct Neighbour {
    zone_id: ZoneId,
    /// For measuring how far something here is from the neighbour.
    fence: Fence,
    /// The latest epoch heard of there. Earlier servers are ignored.
    epoch: Epoch,
    /// The number of the last message sent there, and of the latest heard from its server. Both outlast a
    /// link, whose last messages may still turn up once the next has begun.
    sent: u64,
    heard: u64,
    /// Whether anything here can see the neighbour, is heading there, or waits for its reply.
    is_wanted: bool,
    wake: Attempt,
    link: Option<Link>,
}

struct Link {
    peer: Peer,
    /// The number of the `Start` that opened the outgoing stream.
    stream: u64,
    heard_at: Duration,
    /// Whether no message has been lost since the peer's last `Start`.
    is_in_step: bool,
    restart_at: Duration,
    /// Whether the peer's players can see this hex.
    is_watching: bool,
}

/// A link as the sender of ghosts needs it.
pub(super) struct LinkStatus {
    pub(super) fence: Fence,
    /// It changes whenever the peer must be told everything afresh.
    pub(super) stream: u64,
    pub(super) is_wanted: bool,
    pub(super) is_watching: bool,
}

impl Links {
    pub(crate) fn new(identity: Peer, area: &Area, now: Duration) -> Self {
        let neighbours = Direction::ALL.map(|edge| {
            let HexArea { world, grid, rings, hex, .. } = area.as_hex()?;
            let hex = Some(hex.neighbour(edge)).filter(|hex| hex.ring() <= rings.into())?;
            Some(Neighbour {
                zone_id: ZoneId::Hex(world, hex),
                fence: Fence::new(grid, hex),
                epoch: Epoch::default(),
                sent: 0,
                heard: 0,
                is_wanted: false,
                wake: Attempt::DueAt(now),
                link: None,
            })
        });
        Self { identity, neighbours }
    }

    fn neighbour(&self, edge: Direction) -> Option<&Neighbour> {
        self.neighbours[edge.index()].as_ref()
    }

    fn link(&self, edge: Direction) -> Option<&Link> {
        self.neighbour(edge)?.link.as_ref()
    }

    /// `None` at the world's rim.
    pub(crate) fn zone_behind(&self, edge: Direction) -> Option<ZoneId> {
        self.neighbour(edge).map(|neighbour| neighbour.zone_id)
    }

    /// The neighbour's server, as a commit names it.
    pub(crate) fn partner(&self, edge: Direction) -> Option<Registered> {
        self.link(edge).map(|Link { peer, .. }| Registered { server_id: peer.server_id, epoch: peer.epoch })
    }

    /// The neighbour's server, if its blocks and ghosts are up to date here.
    pub(super) fn peer_in_step(&self, edge: Direction) -> Option<ServerId> {
        self.link(edge).filter(|link| link.is_in_step).map(|link| link.peer.server_id)
    }

    /// Where a thing with no riders may go: it needs no seat.
    pub(crate) fn open_to_things(&self, cx: &Context) -> Edges {
        Direction::ALL
            .into_iter()
            .filter(|&edge| cx.can_commit() && self.peer_in_step(edge).is_some())
            .collect()
    }

    pub(super) fn status(&self, edge: Direction) -> Option<LinkStatus> {
        let (&Neighbour { fence, is_wanted, .. }, link) = self.neighbour(edge).zip(self.link(edge))?;
        Some(LinkStatus { fence, stream: link.stream, is_wanted, is_watching: link.is_watching })
    }

    pub(crate) fn is_watched(&self) -> bool {
        Direction::ALL.into_iter().any(|edge| self.link(edge).is_some_and(|link| link.is_watching))
    }

    /// Sends a message if there is a link.
    pub(crate) fn tell(&mut self, outbox: &mut Outbox, edge: Direction, message: BorderMessage) {
        let Some(Neighbour { link: Some(link), sent, .. }) = &mut self.neighbours[edge.index()] else {
            return;
        };
        *sent += 1;
        let envelope =
            Envelope { to: link.peer.server_id, from: self.identity.clone(), number: *sent, message };
        outbox.push(Output::Border { to: link.peer.clone(), envelope });
    }

    pub(crate) fn tell_all(&mut self, outbox: &mut Outbox, message: &BorderMessage) {
        for edge in Direction::ALL {
            self.tell(outbox, edge, message.clone());
        }
    }

    /// Wakes the neighbours that a player is about to see, and those behind `also_wanted`.
    pub(crate) fn tend(&mut self, cx: &mut Context, also_wanted: Edges) {
        let Some(HexArea { fence, grid, .. }) = cx.world.area().as_hex() else { return };
        let range_mm = i64::from(grid.sight_m()) * 1000 + WAKE_MARGIN_MM;
        let positions: Vec<_> = cx.world.entities().players().map(|player| player.body().position).collect();
        for (edge, neighbour) in Direction::ALL.into_iter().zip(&mut self.neighbours) {
            let Some(neighbour) = neighbour else { continue };
            let is_near = |&at: &Position| {
                fence.depth_mm(edge, at) > -range_mm && neighbour.fence.outside_mm(at) < range_mm
            };
            neighbour.is_wanted = also_wanted.contains(edge) || positions.iter().any(is_near);
            neighbour.link.take_if(|link| cx.now - link.heard_at > LINK_SILENCE);
            if neighbour.is_wanted && neighbour.link.is_none() && neighbour.wake.begin_if_due(cx.now) {
                let request = WakeRequest { server_id: self.identity.server_id, zone_id: neighbour.zone_id };
                cx.call(PendingCall::Wake(edge), Call::Wake(request));
            }
        }
    }

    pub(crate) fn woken(&mut self, cx: &mut Context, edge: Direction, reply: Option<Woken>) {
        let Some(neighbour) = &mut self.neighbours[edge.index()] else { return };
        neighbour.wake = Attempt::DueAt(cx.now + RETRY_AFTER);
        if let Some(peer) = reply.and_then(|woken| woken.peer) {
            self.meet(cx, edge, peer);
        }
    }

    /// Links up with the peer if it is new. Returns false if a later server has replaced it.
    fn meet(&mut self, cx: &mut Context, edge: Direction, peer: Peer) -> bool {
        let Some(neighbour) =
            self.neighbours[edge.index()].as_mut().filter(|known| known.epoch <= peer.epoch)
        else {
            return false;
        };
        if neighbour.epoch < peer.epoch {
            (neighbour.epoch, neighbour.heard, neighbour.link) = (peer.epoch, 0, None);
        }
        if neighbour.link.is_none() {
            let now = cx.now;
            neighbour.link = Some(Link {
                peer,
                stream: 0,
                heard_at: now,
                is_in_step: false,
                restart_at: now,
                is_watching: false,
            });
            self.start_stream(cx, edge);
        }
        true
    }

    pub(crate) fn start_stream(&mut self, cx: &mut Context, edge: Direction) {
        if let Some(Neighbour { link: Some(link), sent, fence, .. }) = &mut self.neighbours[edge.index()] {
            link.stream = *sent + 1;
            let parts = blocks::parts_for(&cx.world, fence);
            self.tell(&mut cx.outbox, edge, BorderMessage::Start(parts));
        }
    }

    pub(super) fn ask_for_restart(&mut self, cx: &mut Context, edge: Direction) {
        if let Some(Neighbour { link: Some(link), .. }) = &mut self.neighbours[edge.index()]
            && link.restart_at <= cx.now
        {
            link.restart_at = cx.now + RESTART_EVERY;
            self.tell(&mut cx.outbox, edge, BorderMessage::Restart);
        }
    }

    pub(crate) fn share_edits(&mut self, cx: &mut Context, edits: &[ChunkEdits]) {
        for edge in Direction::ALL {
            let Some(LinkStatus { fence, .. }) = self.status(edge) else { continue };
            let seen: Vec<_> = edits
                .iter()
                .filter(|it| blocks::is_seen_from(&cx.world, &fence, it.chunk))
                .cloned()
                .collect();
            if !seen.is_empty() {
                self.tell(&mut cx.outbox, edge, BorderMessage::Edits(seen));
            }
        }
    }

    /// Deals with the stream and with blocks, and gives any other message back with the edge that it came over. A
    /// `Stop` is given back too, if nothing before it was lost.
    pub(crate) fn receive(
        &mut self,
        cx: &mut Context,
        envelope: Envelope,
    ) -> Option<(Direction, BorderMessage)> {
        let Envelope { to, from, number, message } = envelope;
        let edge = Direction::ALL.into_iter().find(|&edge| self.zone_behind(edge) == Some(from.zone_id))?;
        if to != self.identity.server_id || !self.meet(cx, edge, from) {
            return None;
        }
        // One that was overtaken counts as lost: an early copy of a request must not follow a later one's refusal.
        let neighbour = self.neighbours[edge.index()].as_mut().filter(|known| known.heard < number)?;
        let link = neighbour.link.as_mut()?;
        let is_in_step =
            link.is_in_step && number == neighbour.heard + 1 || matches!(message, BorderMessage::Start(_));
        (neighbour.heard, link.heard_at, link.is_in_step) = (number, cx.now, is_in_step);
        if let BorderMessage::Ghosts { watching, .. } = message {
            link.is_watching = watching;
        }
        let hex = neighbour.zone_id.part();
        if !is_in_step {
            self.ask_for_restart(cx, edge);
        }
        match message {
            BorderMessage::Start(parts) => blocks::replace_parts(&mut cx.world, hex, parts),
            BorderMessage::Restart => self.start_stream(cx, edge),
            BorderMessage::Stop => {
                self.neighbours[edge.index()].as_mut()?.link = None;
                return is_in_step.then_some((edge, BorderMessage::Stop));
            }
            BorderMessage::Edits(edits) if is_in_step => blocks::apply_edits(&mut cx.world, hex, edits),
            // After a loss the next `Start` brings these.
            BorderMessage::Edits(_) => {}
            message => return Some((edge, message)),
        }
        None
    }
}
